// Package scenetest runs scenes in tests and benchmarks.
package scenetest

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// Must ends the test on an error, or skips it if the system lacks a feature.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
}

// Start returns a world at the start of a scene, which is checked and closed when
// the test ends.
func Start(tb testing.TB, scene scenes.Scene, setup scenes.Setup, opts core.Options) *core.World {
	tb.Helper()
	w, err := core.NewWorld(opts)
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, errors.Join(w.Check(), w.Close())) })
	Must(tb, scene.Start(w, setup))
	return w
}

// HashAfter advances w, and returns its hash.
func HashAfter(tb testing.TB, w *core.World, steps int) uint64 {
	tb.Helper()
	Must(tb, w.Step(steps))
	hash, err := w.Hash()
	Must(tb, err)
	return hash
}

// OneHash wants the same hash on every level with 1, 2 and 8 workers. The hash is a
// constant so that other architectures and builds must give it too.
func OneHash(t *testing.T, scene scenes.Scene, setup scenes.Setup, steps int, want uint64) {
	kerneltest.Levels(t, func(t *testing.T) {
		for _, workers := range []int{1, 2, 8} {
			if got := HashAfter(t, Start(t, scene, setup, core.Options{Workers: workers}), steps); got != want {
				t.Errorf("%d workers: hash %#x, want %#x", workers, got, want)
			}
		}
	})
}

// Light draws w, and returns a meter of the picture's brightness around (x, y).
// All three run from 0 to 1, and the top left is (0, 0).
func Light(tb testing.TB, scene scenes.Scene, setup scenes.Setup, w *core.World) func(x, y float64) float64 {
	if testing.Short() {
		tb.Skip("drawing is slow under emulation")
	}
	const patch = 20 // pixels
	picture := scene.Draw(w, setup)
	room := float64(picture.Bounds().Dx() - patch)
	return func(x, y float64) (mean float64) {
		for i := range patch * patch {
			r, g, b, _ := picture.At(int(x*room)+i%patch, int(y*room)+i/patch).RGBA()
			mean += float64(r+g+b) / (3 * 0xffff * patch * patch)
		}
		return mean
	}
}
