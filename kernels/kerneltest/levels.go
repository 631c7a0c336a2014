package kerneltest

import (
	"fmt"
	"os"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// Levels runs test once for each available level, as a subtest named after the
// level and with that level forced. The level belongs to the whole process, so
// a test that uses Levels or [Check] must not call t.Parallel.
//
// A builder that lacks a level would pass without running its code. So with
// CI=true in the environment, Levels fails unless the best available level is
// the one that the build has assembly for. STOA_EXPECT_CPU, if set, names the
// level to expect instead, with or without CI.
func Levels(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	available := kernelrt.Available()
	if err := expect(available[len(available)-1], builtFor(), os.Getenv); err != nil {
		t.Error(err)
	}
	for _, l := range available {
		t.Run(l.String(), func(t *testing.T) {
			defer force(l)()
			test(t)
		})
	}
}

// expect reports whether best is not the level that the environment calls for.
func expect(best, built kernelrt.Level, getenv func(string) string) error {
	want := getenv("STOA_EXPECT_CPU")
	if want == "" && getenv("CI") == "true" {
		want = built.String()
	}
	if want != "" && want != best.String() {
		return fmt.Errorf("the best level here is %v, but %s should have run; if that is intended, set STOA_EXPECT_CPU=%[1]v", best, want)
	}
	return nil
}

// force activates l, which must be available.
func force(l kernelrt.Level) (restore func()) {
	restore, err := kernelrt.Force(l)
	if err != nil {
		panic(err)
	}
	return restore
}
