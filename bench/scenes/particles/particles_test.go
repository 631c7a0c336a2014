package particles

import (
	"image"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// simulate returns a world of n particles, made from seed 1, after some steps.
func simulate(t *testing.T, n, steps, workers int) *core.World {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w, err := core.NewWorld(core.Options{Workers: workers})
	must(err)
	t.Cleanup(func() { must(w.Close()) })
	must(Scene.Populate(w, n, 1))
	step := Scene.Prepare(w)
	for range steps {
		must(step())
	}
	must(w.Check())
	return w
}

// There are enough rows for a parallel pass to use its workers, and the last block
// has a tail.
func TestOneHashOnEveryLevelAndWorkerCount(t *testing.T) {
	const want = 0x8c5f89edbb133b6a
	kerneltest.Levels(t, func(t *testing.T) {
		for _, workers := range []int{1, 2, 8} {
			if got := Scene.Hash(simulate(t, 20_003, 20, workers)); got != want {
				t.Errorf("%d workers: hash %#x, want %#x", workers, got, uint64(want))
			}
		}
	})
}

func TestBaselineIsTheSameSimulation(t *testing.T) {
	const n, steps = 500, 50
	want := stars(n, 1)
	for range steps {
		StepPlain(want)
	}
	seen := 0
	for s := range simulate(t, n, steps, 1).Query(core.Read(Pos, Vel)).Spans() {
		for row := range s.Len() {
			p, v, q := Pos.At(s, row), Vel.At(s, row), want[seen]
			if off := math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)) + math.Hypot(float64(v.X-q.VX), float64(v.Y-q.VY)); !(off < 1e-3) {
				t.Fatalf("particle %d is %v %v, but %v in the baseline", seen, p, v, q)
			}
			seen++
		}
	}
	if seen != n {
		t.Errorf("%d particles, want %d", seen, n)
	}
}

func TestBaselineBounces(t *testing.T) {
	all := []Particle{{X: wall, VX: 10}, {Y: -wall, VY: -10}, {X: 99, VX: 10}}
	StepPlain(all)
	if all[0].VX > -9 || all[1].VY < 9 || all[2].VX < 9 {
		t.Errorf("%v: want the first two turned back", all)
	}
}

func TestPictureShowsTheCross(t *testing.T) {
	if testing.Short() {
		t.Skip("drawing is slow under emulation")
	}
	img := Scene.Draw(simulate(t, 50_000, 0, 1))
	light := func(at image.Point) (sum uint32) {
		for i := range 400 {
			r, g, b, _ := img.At(at.X+i%20, at.Y+i/20).RGBA()
			sum += r + g + b
		}
		return sum
	}
	size := img.Bounds().Dx()
	if on, off := light(image.Pt(size*3/4, size/2)), light(image.Pt(size*3/4, size/4)); on < 2*off {
		t.Errorf("light on the cross is %d, and off it %d", on, off)
	}
}
