package kerneltest

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/internal/cpu"
)

func TestLevelsForcesEachAndRestores(t *testing.T) {
	before := cpu.Active()
	var ran []cpu.Level
	Levels(t, func(*testing.T) { ran = append(ran, cpu.Active()) })
	if !slices.Equal(ran, cpu.Available()) || cpu.Active() != before {
		t.Errorf("ran %v and left %v, want %v and %v", ran, cpu.Active(), cpu.Available(), before)
	}
}

func TestMissingLevel(t *testing.T) {
	bare, full := []cpu.Level{cpu.Portable}, []cpu.Level{cpu.Portable, cpu.AVX2}
	for _, c := range []struct {
		ci, expected string
		available    []cpu.Level
		fails        bool
	}{
		{"", "", bare, false},
		{"true", "", bare, true},
		{"true", "", full, false},
		{"true", "portable", bare, false},
		{"true", "neon", full, true},
		{"", "avx2", bare, true},
	} {
		env := map[string]string{"CI": c.ci, "STOA_EXPECT_CPU": c.expected}
		if err := expect(c.available, cpu.AVX2, func(k string) string { return env[k] }); (err != nil) != c.fails {
			t.Errorf("%+v: error %v", c, err)
		}
	}
}
