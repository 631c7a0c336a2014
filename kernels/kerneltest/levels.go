package kerneltest

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/internal/cpu"
)

// Levels runs test once for each available level, as a subtest named after the
// level and with that level forced. The level belongs to the whole process, so
// a test that uses Levels or [Check] must not call t.Parallel.
//
// A builder that lacks a level would pass without running its code. So with
// CI=true in the environment, Levels fails if avx2 is not available on amd64, or
// neon on arm64. STOA_EXPECT_CPU, if set, names the level that must be available
// instead, such as avx512, with or without CI.
func Levels(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	available := cpu.Available()
	if err := expect(available, builtFor(), os.Getenv); err != nil {
		t.Error(err)
	}
	for _, l := range available {
		t.Run(l.String(), func(t *testing.T) {
			defer force(l)()
			test(t)
		})
	}
}

// expect returns an error if the environment calls for a level that is missing.
func expect(available []cpu.Level, built cpu.Level, getenv func(string) string) error {
	want := getenv("STOA_EXPECT_CPU")
	if want == "" && getenv("CI") == "true" {
		want = built.String()
	}
	if want == "" || slices.ContainsFunc(available, func(l cpu.Level) bool { return l.String() == want }) {
		return nil
	}
	return fmt.Errorf("level %q should have run, but only %v can; if that is intended, set STOA_EXPECT_CPU to one of those", want, available)
}

// force activates l, which must be available.
func force(l cpu.Level) (restore func()) {
	restore, err := cpu.Force(l)
	if err != nil {
		panic(err)
	}
	return restore
}
