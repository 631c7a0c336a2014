package core_test

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// snapVersion returns a new world in which the name "snap.Unit" means a T.
func snapVersion[T any](r *rig, opts ...core.DefOption) (*core.World, *core.Component[T]) {
	w, c := r.world(), core.Define[T](append(opts, core.Name("snap.Unit"))...)
	w.Query(core.With(c))
	return w, c
}

func snapRefusesVersion[T any](r *rig, file []byte, words ...string) {
	r.Helper()
	w, c := snapVersion[T](r)
	must(w.Spawn(c.Default()))
	unchanged := snapUnchanged(r, w)
	r.is(snapLoad(w, file), core.ErrSchema, append(words, `"snap.Unit"`)...)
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
	onDefaults(t, func(r *rig) {
		w, unit := snapVersion[old](r)
		e := must(w.SpawnBatch(3, unit.Of(old{7, []uint8{1, 2}}))).Entities()[2]
		file := snapSave(w)

		later, units := snapVersion[grown](r, core.Requires(snapMarked), core.Default(grown{"new", nil, 1.5, 100, []int16{3}}))
		r.ok(snapLoad(later, file))
		equal(r, must(units.Get(later, e)), grown{"new", []byte{1, 2}, 1.5, 7, []int16{3}})
		equal(r, later.Has(e, snapMarked), false, "a new requirement")

		snapRefusesVersion[struct{ Health int32 }](r, file, `"Path"`)
		snapRefusesVersion[struct{ Health uint32 }](r, file, `"Health"`, `"int32"`, `"uint32"`)
		snapRefusesVersion[struct{ Health, Path int32 }](r, file, `"Path"`, `"[]uint8"`)
		snapRefusesVersion[struct{}](r, file, `"Health"`)
		r.is(snapLoad(r.world(), file), core.ErrSchema, `"snap.Unit"`, "definitions with this name", "query")
	})
}

func TestLoadAcrossChangesOfKind(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, cells := snapVersion[[1]struct{ A, B int8 }](r)
		must(w.Spawn(cells.Default()))
		snapRefusesVersion[[1]struct{ B, A int8 }](r, snapSave(w), "{A int8@0,B int8@1}2")

		w, parents := snapVersion[snapParent](r)
		must(w.Spawn(parents.Default()))
		linked, link := r.world(), core.DefineRelation[snapParent](core.Name("snap.Unit"))
		linked.Query(core.With(link))
		r.is(snapLoad(linked, snapSave(w)), core.ErrSchema, `"Of"`, `"link"`)

		w, tag := snapVersion[struct{}](r)
		e := must(w.Spawn(tag.Default()))
		sparse, bit := snapVersion[struct{}](r, core.Sparse())
		must(sparse.Spawn(bit.Default()))
		r.is(snapLoad(sparse, snapSave(w)), core.ErrSchema, `"snap.Unit"`, "Sparse")
		r.is(snapLoad(w, snapSave(sparse)), core.ErrSchema, `"snap.Unit"`, "Sparse")
		r.ok(snapLoad(linked, snapSave(w)))
		equal(r, must(link.Get(linked, e)), snapParent{}, "a tag that became a relation")
	})
}

func TestLoadAcrossChangesOfOptions(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, plain := snapVersion[int8](r, core.Default[int8](1))
		e := must(w.Spawn(plain.Of(7)))
		strict, enum := snapVersion[int8](r, core.Enum[int8](0))
		cached, transient := snapVersion[int8](r, core.Transient())
		r.ok(errors.Join(snapLoad(strict, snapSave(w)), snapLoad(cached, snapSave(w)), snapLoad(w, snapSave(cached))))
		equal(r, must(enum.Get(strict, e)), 7, "outside a new Enum")
		r.is(strict.Check(), core.ErrCorrupt)
		r.ok(strict.Set(e, enum.Of(0)))
		equal(r, must(transient.Get(cached, e)), 7, "now transient")
		equal(r, must(plain.Get(w, e)), 1, "no longer transient")

		ring := core.DefineRelation[snapParent](core.Name("snap.Ring"), core.AllowSelf(), core.AllowCycles())
		a := must(w.Spawn(ring.Default()))
		r.ok(errors.Join(w.Add(e, ring.Of(snapParent{Of: e})), w.Set(a, ring.Of(snapParent{Of: must(w.Spawn(ring.Of(snapParent{Of: a})))}))))
		want := snapLife(w)
		r.ok(snapLoad(w, snapSave(w)))
		equal(r, snapLife(w), want, "links that run in circles")
	})
}

func TestLoadMatchesResourcesByName(t *testing.T) {
	type grown struct{ B, A int }
	name := core.Name("snap.Rules")
	old, later, other := core.DefineResource[struct{ A int }](name), core.DefineResource[grown](name, core.Default(grown{B: 2})), core.DefineResource[*int](name)
	onDefaults(t, func(r *rig) {
		w, to, opaque := r.world(), r.world(), r.world()
		r.ok(errors.Join(old.Set(w, struct{ A int }{1}), later.Set(to, grown{8, 9}), other.Set(opaque, nil)))
		r.ok(snapLoad(to, snapSave(w)))
		equal(r, *must(later.Get(to)), grown{2, 1})
		r.is(snapLoad(w, snapSave(to)), core.ErrSchema, `"snap.Rules"`, `"B"`)
		r.is(snapLoad(opaque, snapSave(w)), core.ErrSchema, `"snap.Rules"`, "cannot hold")
		r.is(snapLoad(r.world(), snapSave(w)), core.ErrSchema, `"snap.Rules"`, "Set")
	})
}
