package boids

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

func load(t *testing.T, path string, setup scenes.Setup) *core.World {
	data, err := os.ReadFile(path)
	scenetest.Must(t, err)
	w := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, w.Load(bytes.NewReader(data)))
	return w
}

// The release added up a bird's neighbours in another order, so the last bits differ.
func TestMigratedBirdsFlyAsInTheRelease(t *testing.T) {
	setup := scenes.Setup{N: 130, Seed: 7}
	w, next := load(t, "../testdata/boids.stoa", setup), load(t, "../testdata/boids-next.stoa", setup)
	scenetest.Must(t, migrate(w))
	scenetest.Must(t, w.Step(1))
	ids := map[id]bool{}
	for s := range w.Query(core.Read(pos, vel, identity), core.Without(hawk, oldCell, oldCompany)).Spans() {
		for row, e := range s.Entities() {
			wantP, err := pos.Get(next, e)
			scenetest.Must(t, err)
			wantV, err := vel.Get(next, e)
			scenetest.Must(t, err)
			p, v := pos.At(s, row), vel.At(s, row)
			if off := math.Hypot(float64(p.X-wantP.X), float64(p.Y-wantP.Y)) + math.Hypot(float64(v.X-wantV.X), float64(v.Y-wantV.Y)); !(off < 1e-5) {
				t.Errorf("%v is at %v with %v, want %v with %v", e, p, v, wantP, wantV)
			}
			ids[identity.At(s, row)] = true
		}
	}
	if len(ids) != setup.N {
		t.Errorf("%d birds have an id of their own, want %d", len(ids), setup.N)
	}
}
