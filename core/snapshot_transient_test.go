package core_test

import (
	"errors"
	"io"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSnapshotRefusesWhatItCannotHold(t *testing.T) {
	texts := core.DefineResource[struct{ Title map[int]string }](core.Name("snap.Texts"))
	pointers := core.DefineResource[struct{ Next *int }](core.Name("snap.Pointers"))
	onDefaults(t, func(r *rig) {
		w := r.world()
		cast := snapPopulate(w)
		mesh := must(core.NewSharedRef(w, 1)) // the caller's own is no part of the state
		c, want := snapCheckpoint(w), snapLife(w)
		hold := func(v snapManaged) error { return w.Set(cast.held, snapHeld.Of(v)) }
		for _, test := range []struct {
			name, field string
			give        func() error
		}{
			{"snap.Managed", "Own", func() error { return hold(snapManaged{Own: must(core.NewUniqueRef(w, 1, nil))}) }},
			{"snap.Managed", "Mesh", func() error { return hold(snapManaged{Mesh: mesh}) }},
			{"snap.Managed", "Meshes", func() error { return hold(snapManaged{Meshes: []core.SharedRef[int]{{}, mesh}}) }},
			{"snap.Settings", "Sky", func() error { return snapConfig.Set(w, snapSettings{Sky: mesh}) }},
			{"snap.Texts", "Title", func() error { return texts.Set(w, struct{ Title map[int]string }{}) }},
			{"snap.Pointers", "Next", func() error { return pointers.Set(w, struct{ Next *int }{}) }},
		} {
			r.ok(test.give())
			_, err := w.Hash()
			for _, err := range []error{err, w.Save(io.Discard), w.Checkpoint(c)} {
				r.is(err, core.ErrInvalid, `"`+test.name+`"`, `"`+test.field+`"`, "Transient")
			}
			r.ok(errors.Join(w.Restore(c), w.Check()))
			equal(r, snapLife(w), want)
			equal(r, w.Inspect().References, 1)
			equal(r, mesh.Count(w), 1)
		}
	})
}

func TestRelationCannotBeTransient(t *testing.T) {
	newRig(t).panics(core.ErrInvalid, func() { core.DefineRelation[snapParent](core.Transient()) }, "Transient")
}

func TestTransientValues(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		mesh := must(core.NewSharedRef(w, 7))
		var released []int
		warm := func(id int) snapCache {
			own := must(core.NewUniqueRef(w, id, func(id int) {
				r.ok(w.Check())
				released = append(released, id)
			}))
			return snapCache{int32(id), snapManaged{"warm", []float32{float32(id)}, nil, own, mesh, []core.SharedRef[int]{mesh}}}
		}
		var all []core.Entity
		for range 5 {
			all = append(all, must(w.Spawn(snapCaches.Of(snapCache{Hits: 100}))))
		}
		lost, kept, dead, moved, gained := all[0], all[1], all[2], all[3], all[4]
		r.ok(w.Remove(gained, snapCaches))
		c, file := snapCheckpoint(w), snapSave(w)

		want := map[core.Entity]snapCache{lost: snapNoCache, kept: warm(1), dead: snapNoCache, moved: warm(2)}
		window := map[string]int{"width": 640}
		r.ok(errors.Join(
			w.Remove(lost, snapCaches), w.Set(kept, snapCaches.Of(want[kept])), w.Despawn(dead),
			w.Put(moved, snapCaches.Of(want[moved]), snapMarked.Default()), w.Add(gained, snapCaches.Of(warm(3))),
			snapWindow.Set(w, window),
		))
		equal(r, must(w.Spawn(snapCaches.Of(warm(4)))).Slot(), dead.Slot(), "the slot that is used again")
		r.ok(w.Restore(c))
		for e, want := range want {
			equal(r, must(snapCaches.Get(w, e)), want, "after Restore, "+e.String())
		}
		equal(r, w.Has(gained, snapCaches), false)
		equal(r, len(released), 2)
		equal(r, released[0]+released[1], 3+4)
		equal(r, mesh.Count(w), 5)
		equal(r, must(want[moved].Own.Get(w)), 2)

		r.ok(snapLoad(w, file))
		for e := range want {
			equal(r, must(snapCaches.Get(w, e)), snapNoCache, "after Load, "+e.String())
		}
		equal(r, len(released), 4)
		equal(r, mesh.Count(w), 1)
		equal(r, *must(snapWindow.Get(w)), window)
	})
}

func TestTransientValuesStayWithTheVerySameEntity(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		spawn := func(w *core.World, hits int32) core.Entity {
			return must(w.Spawn(snapCaches.Of(snapCache{Hits: hits})))
		}
		var elder, young core.Entity
		hitsAfter := func(w *core.World, c *core.Checkpoint) [2]int32 {
			r.ok(w.Restore(c))
			return [2]int32{must(snapCaches.Get(w, elder)).Hits, must(snapCaches.Get(w, young)).Hits}
		}
		elder = spawn(w, 1)
		fork := snapCheckpoint(w)
		young = spawn(w, 2)
		wolves, file := snapCheckpoint(w), snapSave(w)
		r.ok(w.Restore(fork))
		equal(r, spawn(w, 3), young, "the handle on the other branch")
		sheep := snapCheckpoint(w)
		equal(r, hitsAfter(w, sheep), [2]int32{1, 3}, "the same branch")
		equal(r, hitsAfter(w, wolves), [2]int32{1, -1}, "another branch")
		r.ok(w.Set(young, snapCaches.Of(snapCache{Hits: 4})))
		r.ok(w.Shrink())
		equal(r, hitsAfter(w, snapCheckpoint(w)), [2]int32{1, 4}, "a checkpoint of a restored world")
		equal(r, hitsAfter(w, wolves), [2]int32{1, 4}, "that branch again")
		equal(r, hitsAfter(w, sheep), [2]int32{1, -1}, "back to the second")

		other := r.world()
		for name, begin := range map[string]func(){
			"a world of its own": func() { r.ok(other.Reset()); spawn(other, 5); spawn(other, 6) },
			"a loaded world": func() {
				r.ok(errors.Join(snapLoad(other, file), other.Query().Put(snapCaches.Of(snapCache{Hits: 7}))))
			},
		} {
			begin()
			equal(r, hitsAfter(other, wolves), [2]int32{-1, -1}, name)
		}
	})
}
