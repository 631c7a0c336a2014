package core_test

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSlotsAreReusedLastInFirstOut(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(4)
		differ(r, es[0], 0)
		equal(r, es[3].String(), "3v1")
		equal(r, core.Entity(0).String(), "none")
		for _, i := range []int{1, 3, 0} {
			r.ok(r.w.Despawn(es[i]))
		}
		for i, e := range append(ents{r.spawn()}, r.numbered(3)...) {
			equal(r, e.Slot(), []uint32{0, 3, 1, 4}[i])
			equal(r, e.Generation(), []uint32{2, 2, 2, 1}[i])
		}
	})
}

func TestSlotsRetire(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd := r.w, r.w.NewCommands()
		for _, despawn := range []func(core.Entity) error{
			w.Despawn,
			func(e core.Entity) error { return w.DespawnBatch(ents{e}) },
			func(core.Entity) error { return w.Query().Despawn() },
			func(e core.Entity) error { cmd.Despawn(e); return errOf(cmd.Flush()) },
		} {
			old := w.AgeEntity(r.spawn(), math.MaxUint32-1)
			r.ok(despawn(old))
			last := r.spawn()
			equal(r, last.Slot(), old.Slot())
			equal(r, last.Generation(), math.MaxUint32)
			r.ok(despawn(last))
			r.ok(w.Shrink())
			next := r.spawn()
			equal(r, next.Slot(), old.Slot()+1)
			equal(r, w.Alive(last), false)
			equal(r, w.Len(), 1)
			r.ok(w.Despawn(next))
		}
	})
}

func TestStaleHandles(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, values := r.w, []core.Value{cPos.Default(), cLabel.Default()}
		dead := r.spawn(values...)
		r.ok(w.Despawn(dead))
		heir, freed, pending := r.spawn(values...), r.spawn(values...), w.NewCommands().Spawn(values...)
		r.ok(w.Despawn(freed))
		r.spawn(rLikes.Of(edgeTo{heir}))
		for _, e := range (ents{dead, freed, 0, pending, heir + 1<<32, heir + 1000, math.MaxUint64}) {
			r.refuses(core.ErrStale, append(writesTo(w, e),
				func() error { return errOf(cPos.Get(w, e)) },
				func() error { return errOf(fX.Get(w, e)) },
				func() error { return errOf(w.Components(e)) },
				func() error { return errOf(rLikes.Target(w, e)) },
				func() error { return w.Set(e, cVel.Of(xy{X: float32(math.NaN())})) })...)
			equal(r, w.Alive(e), false)
			equal(r, w.Has(e, cPos), false)
			equal(r, rLikes.Count(w, e), 0)
			equal(r, rLikes.AppendHolders(nil, w, e), nil)
		}
		r.is(w.Despawn(dead), core.ErrStale, "generation 1", "generation 2")
	})
}

func TestSpawnBatch(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		r.refuses(core.ErrInvalid, func() error { return errOf(w.SpawnBatch(-1, cPos.Default())) })
		equal(r, must(w.SpawnBatch(0, cPos.Default())).Len(), 0)
		equal(r, w.Len(), 0)
		first := r.spawn(cPos.Of(xy{1, 1}))
		s := must(w.SpawnBatch(3, cPos.Of(xy{2, 3})))
		fX.Mut(s)[2] = 4
		equal(r, fX.Read(s), []float32{2, 2, 4})
		equal(r, fY.Read(s), []float32{3, 3, 3})
		equal(r, r.matches(), append(ents{first}, s.Entities()...))
		r.panics(core.ErrMissing, func() { fVX.Read(s) }, `"vel"`)
	})
}

func TestReusedRowsShowNothingOld(t *testing.T) {
	needy := core.Define[struct{}](core.Requires(cPos, cLabel))
	onWorlds(t, func(r *rig) {
		for _, spawn := range []func() core.Entity{
			func() core.Entity { return r.spawn(needy.Default()) },
			func() core.Entity { return must(r.w.SpawnBatch(70, needy.Default())).Entities()[69] },
			func() core.Entity { e := r.spawn(); r.ok(r.w.Add(e, needy.Default())); return e },
		} {
			must(r.w.SpawnBatch(70, needy.Default(), cPos.Of(xy{1, 2}), cLabel.Of(labelled{"old", []int32{1}, nil}), cFlag.Default()))
			r.ok(r.w.Query().Despawn())
			e := spawn()
			equal(r, must(cPos.Get(r.w, e)), xy{})
			equal(r, must(cLabel.Get(r.w, e)), labelled{})
			equal(r, r.w.Has(e, cFlag), false)
		}
	})
}
