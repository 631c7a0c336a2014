package nbody

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// At this size the kick is shared among the workers.
func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, scenes.Setup{N: 301, Seed: 1}, 3, 0x86fab494cfe7c399)
}

func measured(t *testing.T, w *core.World) totals {
	t.Helper()
	sum, err := measure(w)
	scenetest.Must(t, err)
	return sum
}

func TestMomentumAndEnergyAreKept(t *testing.T) {
	w := scenetest.Start(t, Scene, scenes.Setup{N: 100, Seed: 1}, core.Options{})
	first := measured(t, w)
	for range Scene.Steps / 10 { // through the closest approach
		scenetest.Must(t, w.Step(10))
		now := measured(t, w)
		if drift := math.Abs(now.energy/first.energy - 1); !(drift < 1e-3) {
			t.Errorf("step %d: energy %v, after %v", scenes.Now(w), now.energy, first.energy)
		}
		for i, p := range now.momentum { // each galaxy has about 0.4
			if !(math.Abs(p-first.momentum[i]) < 1e-5) {
				t.Errorf("step %d: momentum %v, after %v", scenes.Now(w), now.momentum, first.momentum)
			}
		}
	}
}

func TestTotalsAreThoseOfEachPair(t *testing.T) {
	const n = 301
	w := scenetest.Start(t, Scene, scenes.Setup{N: n, Seed: 2}, core.Options{Workers: 2})
	length2 := func(x, y, z float32) float64 { return float64(x*x + y*y + z*z) }
	var want totals
	all := copyBodies(w)
	for i, a := range all {
		m := float64(a.m)
		want = want.plus(totals{m * length2(a.v.X, a.v.Y, a.v.Z) / 2, [3]float64{m * float64(a.v.X), m * float64(a.v.Y), m * float64(a.v.Z)}})
		for _, b := range all[:i] {
			want.energy -= m * float64(b.m) / math.Sqrt(length2(a.p.X-b.p.X, a.p.Y-b.p.Y, a.p.Z-b.p.Z)+softening*softening)
		}
	}
	got := measured(t, w)
	if !(math.Abs(got.energy-want.energy) < 1e-5 && math.Abs(got.momentum[2]-want.momentum[2]) < 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
	if tables := len(appendSources(nil, w.Query(core.Read(pos, weight)))); tables != 4 || len(all) != n {
		t.Errorf("%d bodies in %d tables, want %d in 4", len(all), tables, n)
	}
}

func TestBaselineIsTheSameSimulation(t *testing.T) {
	const steps = 20
	w := scenetest.Start(t, Scene, scenes.Setup{N: 100, Seed: 1}, core.Options{})
	want := copyBodies(w)
	for range steps {
		stepPlain(want)
	}
	scenetest.Must(t, w.Step(steps))
	for i, got := range copyBodies(w) {
		p, q := got.p, want[i].p
		if off := math.Hypot(math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)), float64(p.Z-q.Z)); !(off < 1e-4) {
			t.Fatalf("body %d is at %v, but %v in the baseline", i, p, q)
		}
	}
}

func TestPictureShowsBothGalaxies(t *testing.T) {
	setup := scenes.Setup{N: 500, Seed: 1}
	light := scenetest.Light(t, Scene, setup, scenetest.Start(t, Scene, setup, core.Options{}))
	if home, other, between := light(0.314, 0.636), light(0.686, 0.364), light(0.5, 0.5); home < 0.3 || other < 0.3 || between > 0.05 {
		t.Errorf("the nuclei have light %v and %v, and between them is %v", home, other, between)
	}
}
