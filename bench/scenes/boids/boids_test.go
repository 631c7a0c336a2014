package boids

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// At this size every pass is shared among the workers.
func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, scenes.Setup{N: 16_411, Seed: 1}, 2, 0x3c0372aa44a4d90c)
}

func near(a, b velocity) bool { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) < 1e-4 }

// The baseline finds neighbours by a grid, with 2, 3, 4 and more cells a side at these sizes. It rounds differently,
// which now and then puts a bird on the other side of a limit.
func TestBaselineIsTheSameSimulation(t *testing.T) {
	for _, c := range []struct{ n, steps int }{{1, 0}, {9, 3}, {60, 0}, {113, 20}, {200, 0}, {700, 30}} {
		setup := scenes.Setup{N: c.n, Seed: 3}
		w := scenetest.Start(t, Scene, setup, core.Options{})
		scenetest.Must(t, w.Step(c.steps))
		plain, want := copyBirds(w, setup), make([]bird, c.n)
		plain.step()
		for _, b := range plain.all {
			want[b.id] = b
		}
		scenetest.Must(t, w.Step(1))
		differ := 0
		for _, got := range copyBirds(w, setup).all {
			if !near(got.v, want[got.id].v) {
				if differ++; differ > c.n/200 {
					t.Fatalf("of %d birds, one is %+v, and %+v in the baseline", c.n, got, want[got.id])
				}
			}
		}
	}
}

// The two are in different tables, on either side of the sky's edge.
func TestAHawkChasesABirdThatFlees(t *testing.T) {
	w := scenetest.Start(t, Scene, scenes.Setup{N: 2, Seed: 1}, core.Options{})
	birds, hawks := w.Query(core.Without(hawk)), w.Query(core.With(hawk))
	scenetest.Must(t, birds.Put(pos.Of(position{1, 5}), vel.Of(velocity{0, slowest})))
	scenetest.Must(t, hawks.Put(pos.Of(position{8, 5}), vel.Of(velocity{0, swoop})))
	scenetest.Must(t, w.Step(1))
	for name, q := range map[string]*core.Query{"bird": birds, "hawk": hawks} {
		if v, err := vel.Get(w, q.AppendEntities(nil)[0]); err != nil || v.X <= 0 {
			t.Errorf("the %s has the velocity %v (error %v), want it to turn right", name, v, err)
		}
	}
}

func TestPictureShowsTheBirds(t *testing.T) {
	setup := scenes.Setup{N: 1, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, w.Query(core.With(pos)).Put(pos.Of(position{2.5, 7.5})))
	light := scenetest.Light(t, Scene, setup, w)
	if on, off := light(0.25, 0.25), light(0.75, 0.75); on < 2*off {
		t.Errorf("light on the bird is %v, and off it %v", on, off)
	}
}
