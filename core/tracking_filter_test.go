package core_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

// exclusion is a term, with the calls that make an entity fail it and pass it again.
type exclusion struct {
	term         core.Term
	leave, enter func(e core.Entity) error
}

func (r *rig) exclusions() map[string]exclusion {
	w := r.w
	add := func(v core.Value) func(core.Entity) error { return func(e core.Entity) error { return w.Add(e, v) } }
	remove := func(d core.Def) func(core.Entity) error { return func(e core.Entity) error { return w.Remove(e, d) } }
	return map[string]exclusion{
		"without a tag":        {core.Without(cTag), add(cTag.Default()), remove(cTag)},
		"without a sparse tag": {core.Without(cFlag), add(cFlag.Default()), remove(cFlag)},
		"disabled":             {core.Term{}, add(core.Disabled.Default()), remove(core.Disabled)},
		"with a component":     {core.Read(cVel), remove(cVel), add(cVel.Default())},
		"without a mirror": {
			core.Without(rLikes.Mirror()),
			func(e core.Entity) error { return errOf(w.Spawn(rLikes.Of(edgeTo{e}))) },
			func(e core.Entity) error { return w.DespawnBatch(rLikes.AppendHolders(nil, w, e)) },
		},
	}
}

func TestRowsThatWereLeftOutAreReportedOnce(t *testing.T) {
	onWorlds(t, func(r *rig) {
		for name, x := range r.exclusions() {
			r.Log(name)
			es := r.numbered(5, cVel.Default())
			r.ok(x.leave(es[0]))
			changed, added := r.watch(core.Changed(cNum), x.term), r.watch(core.Added(cNum), x.term)
			r.ok(fNum.Set(r.w, es[1], 9))
			es = append(es, r.spawn(cNum.Default(), cVel.Default()))
			for _, e := range es[1:] {
				r.ok(x.leave(e))
			}
			equal(r, changed(), nil)
			equal(r, added(), nil)
			r.ok(fNum.Set(r.w, es[2], 9))
			equal(r, changed(), nil)
			equal(r, added(), nil)
			equal(r, changed(), nil)
			for _, e := range es {
				r.ok(x.enter(e))
			}
			equal(r, changed(), sortedEntities(es[0], es[1], es[2], es[5]))
			equal(r, added(), sortedEntities(es[0], es[5]))
			equal(r, changed(), nil)
			equal(r, added(), nil)
			r.ok(x.leave(es[2]))
			equal(r, changed(), nil)
			r.ok(x.enter(es[2]))
			equal(r, changed(), nil)
			equal(r, added(), nil)
			r.ok(r.w.Query().Despawn())
		}
	})
}

func TestAPassInsideAPassOfTheSameQuerySeesTheSameRows(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, q := append(r.numbered(2), r.numbered(2, cTag.Default())...), r.w.Query(core.Changed(cNum))
		var outer ents
		for s := range q.Spans() {
			outer = append(outer, s.Entities()...)
			equal(r, q.AppendEntities(nil), es)
		}
		equal(r, outer, es)
		equal(r, q.Count(), 0)
	})
}

func TestHidingRowsAllocatesNothingOnceWarm(t *testing.T) {
	skipIfViewsAllocate(t)
	r := newRig(t)
	es, q := r.numbered(300), r.w.Query(core.Changed(cNum), core.Without(cTag))
	var seen ents
	frame := func() {
		check(r.w.Add(es[299], cTag.Default()))
		seen = q.AppendEntities(seen[:0])
		check(fNum.Set(r.w, es[299], 1))
		check(r.w.Remove(es[299], cTag))
		seen = q.AppendEntities(seen[:0])
	}
	frame()
	equal(r, alloctest.PerRun(10, frame), 0.0)
	equal(r, seen, es[299:])
}

func sortedEntities(es ...core.Entity) ents { return slices.Sorted(slices.Values(es)) }
