package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestWarmCallsAllocateNothing(t *testing.T) {
	type vec struct{ X, Y float64 }
	var (
		pos, vel = core.Define[vec](core.Name("pos")), core.Define[vec](core.Name("vel"))
		posX     = core.FieldOf[float64](pos, "X")
	)
	w, err := core.NewWorld(core.Options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := w.SpawnBatch(20_000, pos.Default())
	must(err)
	e := s.Entities()[7]
	all, moving := w.Query(core.Write(pos)), w.Query(core.With(vel))
	step := func(s core.Span) { posX.Mut(s)[0]++ }
	for name, call := range map[string]func(){
		"spawn and despawn": func() {
			e, err := w.Spawn(pos.Of(vec{1, 2}), vel.Default())
			must(err)
			must(w.Despawn(e))
		},
		"add and remove": func() { must(w.Add(e, vel.Of(vec{1, 2}))); must(w.Remove(e, vel)) },
		"set and get": func() {
			must(w.Set(e, pos.Of(vec{3, 4})))
			must(posX.Set(w, e, 5))
			_, err := pos.Get(w, e)
			must(err)
		},
		"batches": func() { must(all.Put(vel.Of(vec{}))); must(moving.Remove(vel)) },
		"spans": func() {
			for s := range all.Spans() {
				step(s)
			}
		},
		"parallel": func() { must(all.Parallel(step)) },
	} {
		call()
		if n := testing.AllocsPerRun(10, call); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
		must(w.Check())
	}
}
