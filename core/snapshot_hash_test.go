package core_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestHashSeesEachPartOfTheState(t *testing.T) {
	type change func(w *core.World, c snapCast) error
	set := func(e func(snapCast) core.Entity, v core.Value) change {
		return func(w *core.World, c snapCast) error { return w.Put(e(c), v) }
	}
	held, root := func(c snapCast) core.Entity { return c.held }, func(c snapCast) core.Entity { return c.root }
	changes := map[string]change{
		"nothing":       func(*core.World, snapCast) error { return nil },
		"a zero":        set(root, snapBodies.Of(snapBody{})),
		"a zero's sign": set(root, snapBodies.Of(snapBody{X: math.Copysign(0, -1)})),
		"a string":      set(held, snapHeld.Of(snapManaged{Name: "a"})),
		"its bytes":     set(held, snapHeld.Of(snapManaged{Name: "b"})),
		"a slice":       set(held, snapHeld.Of(snapManaged{Path: []float32{0}})),
		"its length":    set(held, snapHeld.Of(snapManaged{Path: []float32{0, 0}})),
		"a sparse tag":  set(root, snapAsleep.Default()),
		"the tick":      func(w *core.World, _ snapCast) error { return w.Step(1) },
		"a resource":    func(w *core.World, _ snapCast) error { return snapConfig.Set(w, snapSettings{}) },
		"its absence":   func(w *core.World, _ snapCast) error { return snapConfig.Remove(w) },
		"a generation":  func(w *core.World, _ snapCast) error { return w.Despawn(must(w.Spawn())) },
		"the free list": func(w *core.World, c snapCast) error { return w.DespawnBatch([]core.Entity{c.bare, c.plain}) },
		"its order":     func(w *core.World, c snapCast) error { return w.DespawnBatch([]core.Entity{c.plain, c.bare}) },
		"the row order": func(w *core.World, _ snapCast) error { return core.SortBy(w.Query(core.Write(snapBodies)), snapX) },
		"a list's order": func(w *core.World, c snapCast) error {
			link := must(snapChildOf.Get(w, c.children[0]))
			return errors.Join(w.Set(c.children[0], snapChildOf.Default()), w.Set(c.children[0], snapChildOf.Of(link)))
		},
	}
	seen := map[uint64]string{}
	onDefaults(t, func(r *rig) {
		for name, change := range changes {
			w := r.world()
			r.ok(change(w, snapPopulate(w)))
			hash := must(w.Hash())
			if other, ok := seen[hash]; ok && other != name {
				r.Errorf("%s and %s have one hash", name, other)
			}
			seen[hash] = name
		}
	})
	equal(t, len(seen), len(changes), "hashes on both kinds of storage")
}

func TestHashGoesByContents(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		cast := snapPopulate(w)
		want := must(w.Hash())
		r.ok(errors.Join(
			w.Set(cast.held, snapHeld.Of(snapManaged{Name: "other", Path: make([]float32, 999)}), snapCaches.Default()),
			w.Set(cast.held, snapHeld.Of(snapSomeManaged)), w.Add(cast.bare, snapAsleep.Default()), w.Remove(cast.bare, snapAsleep),
			snapWindow.Set(w, map[string]int{"width": 640}), w.Shrink(),
		))
		equal(r, must(w.Hash()), want)
	})
}

func TestHashTreatsNaNsAlikeAndFilesKeepThem(t *testing.T) {
	f32, f64 := core.FieldOf[float32](snapPlain, "F32"), core.FieldOf[float64](snapPlain, "F64")
	onDefaults(t, func(r *rig) {
		build := func(row int, bits uint64) *core.World {
			narrow, wide := math.Float32frombits(uint32(bits>>32)|0xff<<23|uint32(bits&1)), math.Float64frombits(bits)
			w := r.world()
			s := must(w.SpawnBatch(19, snapPlain.Default(), snapHeld.Default()))
			r.ok(w.Set(s.Entities()[row],
				snapPlain.Of(snapScalars{F32: narrow, F64: wide, Cells: [2]snapCell{1: {Weight: wide}}}),
				snapHeld.Of(snapManaged{Path: append(make([]float32, row), narrow), Cells: []snapCell{{Weight: wide}}})))
			r.ok(snapConfig.Set(w, snapSettings{Gravity: wide}))
			return w
		}
		for row := range 19 {
			const odd uint64 = 0xfff8_0000_0000_0001
			w := build(row, odd)
			equal(r, must(w.Hash()), must(build(row, 0x7ff0_0000_0000_0001).Hash()))
			r.ok(snapLoad(w, snapSave(w)))
			e := 1<<32 | core.Entity(row)
			equal(r, math.Float64bits(must(f64.Get(w, e))), odd, "float64 bits")
			equal(r, math.Float32bits(must(f32.Get(w, e))), 0xfff8_0001, "float32 bits")
		}
	})
}
