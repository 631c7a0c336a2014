package core_test

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// snapVersion returns a new world in which the name "snap.Unit" means a T.
func snapVersion[T any](t snapRig, opts ...core.DefOption) (*core.World, *core.Component[T]) {
	w, c := t.world(), core.Define[T](append(opts, core.Name("snap.Unit"))...)
	w.Query(core.With(c))
	return w, c
}

func snapRefusesVersion[T any](t snapRig, file []byte, words ...string) {
	t.Helper()
	w, c := snapVersion[T](t)
	snapMust(w.Spawn(c.Default()))
	unchanged := snapUnchanged(t, w)
	snapRefused(t, snapLoad(w, file), core.ErrSchema, append(words, `"snap.Unit"`)...)
	unchanged()
}

func TestLoadMatchesFieldsByName(t *testing.T) {
	type (
		old struct {
			Health int32
			Path   []uint8
		}
		points int32
		grown  struct {
			Title  string
			Path   []byte
			Speed  float32
			Health points
			Items  []int16
		}
	)
	snapOnBoth(t, func(t snapRig) {
		w, unit := snapVersion[old](t)
		e := snapMust(w.SpawnBatch(3, unit.Of(old{7, []uint8{1, 2}}))).Entities()[2]
		file := snapSave(w)

		later, units := snapVersion[grown](t, core.Requires(snapMarked), core.Default(grown{"new", nil, 1.5, 100, []int16{3}}))
		snapOK(snapLoad(later, file))
		snapEqual(t, "the component", snapMust(units.Get(later, e)), grown{"new", []byte{1, 2}, 1.5, 7, []int16{3}})
		snapEqual(t, "a new requirement", later.Has(e, snapMarked), false)

		snapRefusesVersion[struct{ Health int32 }](t, file, `"Path"`)
		snapRefusesVersion[struct{ Health uint32 }](t, file, `"Health"`, `"int32"`, `"uint32"`)
		snapRefusesVersion[struct{ Health, Path int32 }](t, file, `"Path"`, `"[]uint8"`)
		snapRefusesVersion[struct{}](t, file, `"Health"`)
		snapRefused(t, snapLoad(t.world(), file), core.ErrSchema, `"snap.Unit"`, "definitions with this name", "query")
	})
}

func TestLoadAcrossChangesOfKind(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, cells := snapVersion[[1]struct{ A, B int8 }](t)
		snapMust(w.Spawn(cells.Default()))
		snapRefusesVersion[[1]struct{ B, A int8 }](t, snapSave(w), "{A int8@0,B int8@1}2")

		w, parents := snapVersion[snapParent](t)
		snapMust(w.Spawn(parents.Default()))
		linked, link := t.world(), core.DefineRelation[snapParent](core.Name("snap.Unit"))
		linked.Query(core.With(link))
		snapRefused(t, snapLoad(linked, snapSave(w)), core.ErrSchema, `"Of"`, `"link"`)

		w, tag := snapVersion[struct{}](t)
		e := snapMust(w.Spawn(tag.Default()))
		sparse, bit := snapVersion[struct{}](t, core.Sparse())
		snapMust(sparse.Spawn(bit.Default()))
		snapRefused(t, snapLoad(sparse, snapSave(w)), core.ErrSchema, `"snap.Unit"`, "Sparse")
		snapRefused(t, snapLoad(w, snapSave(sparse)), core.ErrSchema, `"snap.Unit"`, "Sparse")
		snapOK(snapLoad(linked, snapSave(w)))
		snapEqual(t, "a tag that became a relation", snapMust(link.Get(linked, e)), snapParent{})
	})
}

func TestLoadAcrossChangesOfOptions(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, plain := snapVersion[int8](t, core.Default[int8](1))
		e := snapMust(w.Spawn(plain.Of(7)))
		strict, enum := snapVersion[int8](t, core.Enum[int8](0))
		cached, transient := snapVersion[int8](t, core.Transient())
		snapOK(errors.Join(snapLoad(strict, snapSave(w)), snapLoad(cached, snapSave(w)), snapLoad(w, snapSave(cached))))
		snapEqual(t, "outside a new Enum", snapMust(enum.Get(strict, e)), 7)
		snapRefused(t, strict.Check(), core.ErrCorrupt)
		snapOK(strict.Set(e, enum.Of(0)))
		snapEqual(t, "now transient", snapMust(transient.Get(cached, e)), 7)
		snapEqual(t, "no longer transient", snapMust(plain.Get(w, e)), 1)

		ring := core.DefineRelation[snapParent](core.Name("snap.Ring"), core.AllowSelf(), core.AllowCycles())
		a := snapMust(w.Spawn(ring.Default()))
		snapOK(errors.Join(w.Add(e, ring.Of(snapParent{Of: e})), w.Set(a, ring.Of(snapParent{Of: snapMust(w.Spawn(ring.Of(snapParent{Of: a})))}))))
		want := snapLife(w)
		snapOK(snapLoad(w, snapSave(w)))
		snapEqual(t, "links that run in circles", snapLife(w), want)
	})
}

func TestLoadMatchesResourcesByName(t *testing.T) {
	type grown struct{ B, A int }
	name := core.Name("snap.Rules")
	old, later, other := core.DefineResource[struct{ A int }](name), core.DefineResource[grown](name, core.Default(grown{B: 2})), core.DefineResource[*int](name)
	snapOnBoth(t, func(t snapRig) {
		w, to, opaque := t.world(), t.world(), t.world()
		snapOK(errors.Join(old.Set(w, struct{ A int }{1}), later.Set(to, grown{8, 9}), other.Set(opaque, nil)))
		snapOK(snapLoad(to, snapSave(w)))
		snapEqual(t, "the resource", *snapMust(later.Get(to)), grown{2, 1})
		snapRefused(t, snapLoad(w, snapSave(to)), core.ErrSchema, `"snap.Rules"`, `"B"`)
		snapRefused(t, snapLoad(opaque, snapSave(w)), core.ErrSchema, `"snap.Rules"`, "cannot hold")
		snapRefused(t, snapLoad(t.world(), snapSave(w)), core.ErrSchema, `"snap.Rules"`, "Set")
	})
}
