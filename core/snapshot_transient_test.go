package core_test

import (
	"errors"
	"io"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSnapshotRefusesWhatItCannotHold(t *testing.T) {
	texts := core.DefineResource[struct{ Title string }](core.Name("snap.Texts"))
	pointers := core.DefineResource[struct{ Next *int }](core.Name("snap.Pointers"))
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		cast := snapPopulate(w)
		mesh := snapMust(core.NewSharedRef(w, 1)) // the caller's own is no part of the state
		c, want := snapCheckpoint(w), snapLife(w)
		hold := func(v snapManaged) error { return w.Set(cast.held, snapHeld.Of(v)) }
		for _, test := range []struct {
			name, field string
			give        func() error
		}{
			{"snap.Managed", "Own", func() error { return hold(snapManaged{Own: snapMust(core.NewUniqueRef(w, 1, nil))}) }},
			{"snap.Managed", "Mesh", func() error { return hold(snapManaged{Mesh: mesh}) }},
			{"snap.Managed", "Meshes", func() error { return hold(snapManaged{Meshes: []core.SharedRef[int]{{}, mesh}}) }},
			{"snap.Settings", "Sky", func() error { return snapConfig.Set(w, snapSettings{Sky: mesh}) }},
			{"snap.Texts", "Title", func() error { return texts.Set(w, struct{ Title string }{}) }},
			{"snap.Pointers", "Next", func() error { return pointers.Set(w, struct{ Next *int }{}) }},
		} {
			snapOK(test.give())
			_, err := w.Hash()
			for _, err := range []error{err, w.Save(io.Discard), w.Checkpoint(c)} {
				snapRefused(t, err, core.ErrInvalid, `"`+test.name+`"`, `"`+test.field+`"`, "Transient")
			}
			snapOK(errors.Join(w.Restore(c), w.Check()))
			snapEqual(t, "the state", snapLife(w), want)
			snapEqual(t, "live references, and the caller's count", []int{w.Inspect().References, mesh.Count(w)}, []int{1, 1})
		}
	})
}

func TestRelationCannotBeTransient(t *testing.T) {
	defer func() { snapRefused(t, recover().(error), core.ErrInvalid, "Transient") }()
	core.DefineRelation[snapParent](core.Transient())
}

func TestTransientValues(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		mesh := snapMust(core.NewSharedRef(w, 7))
		var released []int
		warm := func(id int) snapCache {
			own := snapMust(core.NewUniqueRef(w, id, func(id int) {
				snapOK(w.Check())
				released = append(released, id)
			}))
			return snapCache{int32(id), snapManaged{"warm", []float32{float32(id)}, nil, own, mesh, []core.SharedRef[int]{mesh}}}
		}
		var all []core.Entity
		for range 5 {
			all = append(all, snapMust(w.Spawn(snapCaches.Of(snapCache{Hits: 100}))))
		}
		lost, kept, dead, moved, gained := all[0], all[1], all[2], all[3], all[4]
		snapOK(w.Remove(gained, snapCaches))
		c, file := snapCheckpoint(w), snapSave(w)

		want := map[core.Entity]snapCache{lost: snapNoCache, kept: warm(1), dead: snapNoCache, moved: warm(2)}
		window := map[string]int{"width": 640}
		snapOK(errors.Join(
			w.Remove(lost, snapCaches), w.Set(kept, snapCaches.Of(want[kept])), w.Despawn(dead),
			w.Put(moved, snapCaches.Of(want[moved]), snapMarked.Default()), w.Add(gained, snapCaches.Of(warm(3))),
			snapWindow.Set(w, window),
		))
		snapEqual(t, "the slot that is used again", snapMust(w.Spawn(snapCaches.Of(warm(4)))).Slot(), dead.Slot())
		snapOK(w.Restore(c))
		for e, want := range want {
			snapEqual(t, "after Restore, "+e.String(), snapMust(snapCaches.Get(w, e)), want)
		}
		snapEqual(t, "presence", w.Has(gained, snapCaches), false)
		snapEqual(t, "releases and counts", []int{len(released), released[0] + released[1], mesh.Count(w)}, []int{2, 3 + 4, 5})
		snapEqual(t, "a payload", snapMust(want[moved].Own.Get(w)), 2)

		snapOK(snapLoad(w, file))
		for e := range want {
			snapEqual(t, "after Load, "+e.String(), snapMust(snapCaches.Get(w, e)), snapNoCache)
		}
		snapEqual(t, "releases and counts", []int{len(released), mesh.Count(w)}, []int{4, 1})
		snapEqual(t, "the resource", *snapMust(snapWindow.Get(w)), window)
	})
}

func TestTransientValuesStayWithTheVerySameEntity(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		spawn := func(w *core.World, hits int32) core.Entity {
			return snapMust(w.Spawn(snapCaches.Of(snapCache{Hits: hits})))
		}
		var elder, young core.Entity
		hitsAfter := func(w *core.World, c *core.Checkpoint) [2]int32 {
			snapOK(w.Restore(c))
			return [2]int32{snapMust(snapCaches.Get(w, elder)).Hits, snapMust(snapCaches.Get(w, young)).Hits}
		}
		elder = spawn(w, 1)
		fork := snapCheckpoint(w)
		young = spawn(w, 2)
		wolves, file := snapCheckpoint(w), snapSave(w)
		snapOK(w.Restore(fork))
		snapEqual(t, "the handle on the other branch", spawn(w, 3), young)
		sheep := snapCheckpoint(w)
		snapEqual(t, "the same branch", hitsAfter(w, sheep), [2]int32{1, 3})
		snapEqual(t, "another branch", hitsAfter(w, wolves), [2]int32{1, -1})
		snapOK(w.Set(young, snapCaches.Of(snapCache{Hits: 4})))
		snapOK(w.Shrink())
		snapEqual(t, "a checkpoint of a restored world", hitsAfter(w, snapCheckpoint(w)), [2]int32{1, 4})
		snapEqual(t, "that branch again", hitsAfter(w, wolves), [2]int32{1, 4})
		snapEqual(t, "back to the second", hitsAfter(w, sheep), [2]int32{1, -1})

		other := t.world()
		for name, begin := range map[string]func(){
			"a world of its own": func() { snapOK(other.Reset()); spawn(other, 5); spawn(other, 6) },
			"a loaded world": func() {
				snapOK(errors.Join(snapLoad(other, file), other.Query().Put(snapCaches.Of(snapCache{Hits: 7}))))
			},
		} {
			begin()
			snapEqual(t, name, hitsAfter(other, wolves), [2]int32{-1, -1})
		}
	})
}
