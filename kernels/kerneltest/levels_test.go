package kerneltest

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func TestLevelsForcesEachAndRestores(t *testing.T) {
	before := kernelrt.Active()
	var ran []kernelrt.Level
	Levels(t, func(*testing.T) { ran = append(ran, kernelrt.Active()) })
	if !slices.Equal(ran, kernelrt.Available()) || kernelrt.Active() != before {
		t.Errorf("ran %v and left %v, want %v and %v", ran, kernelrt.Active(), kernelrt.Available(), before)
	}
}

func TestMissingLevel(t *testing.T) {
	bare, full := []kernelrt.Level{kernelrt.Portable}, []kernelrt.Level{kernelrt.Portable, kernelrt.AVX2}
	for _, c := range []struct {
		ci, expected string
		available    []kernelrt.Level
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
		if err := expect(c.available, kernelrt.AVX2, func(k string) string { return env[k] }); (err != nil) != c.fails {
			t.Errorf("%+v: error %v", c, err)
		}
	}
}
