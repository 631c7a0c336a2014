package nbody

import (
	"bytes"
	"os"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// The release visited tables in the order in which they were made, and so added up the four pulls on a body in another order.
// With that order, a step from its file gives its next state to the bit.
func TestAStepFromAFileOfTheFirstRelease(t *testing.T) {
	load := func(path string) *core.World {
		data, err := os.ReadFile(path)
		scenetest.Must(t, err)
		w := scenetest.Start(t, Scene, scenes.Setup{N: 40, Seed: 7}, core.Options{})
		scenetest.Must(t, w.Load(bytes.NewReader(data)))
		return w
	}
	w, next := load("../testdata/nbody.stoa"), load("../testdata/nbody-next.stoa")
	scenetest.Must(t, w.Query(driftAllAccess).Parallel(driftAll))
	var sources []source
	for _, galaxy := range []core.Term{core.Without(isVisitor), core.With(isVisitor)} {
		for _, kind := range []core.Term{core.With(isNucleus), core.Without(isNucleus)} {
			sources = appendSources(sources, w.Query(core.Read(pos, weight), galaxy, kind))
		}
	}
	for s := range w.Query(kickAllAccess).Spans() {
		for _, from := range sources {
			kickAll(s, from.x, from.y, from.z, from.m)
		}
	}
	scenetest.Must(t, w.Query(driftAllAccess).Parallel(driftAll))
	if w.Len() != 40 {
		t.Errorf("%d bodies, want 40", w.Len())
	}
	for s := range w.Query(core.Read(pos, vel)).Spans() {
		for row, e := range s.Entities() {
			wantP, err := pos.Get(next, e)
			scenetest.Must(t, err)
			wantV, err := vel.Get(next, e)
			scenetest.Must(t, err)
			if p, v := pos.At(s, row), vel.At(s, row); p != wantP || v != wantV {
				t.Errorf("%v is at %v with %v, want %v with %v", e, p, v, wantP, wantV)
			}
		}
	}
}
