//go:build stoadebug

package core_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestKeptViewsShowThePattern(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for name, vacate := range map[string]func(*core.World, core.Entity) error{
			"despawn":       (*core.World).Despawn,
			"move":          func(w *core.World, e core.Entity) error { return w.Add(e, cTag.Default()) },
			"remove":        func(w *core.World, e core.Entity) error { return w.Remove(e, cPos) },
			"batch despawn": func(w *core.World, _ core.Entity) error { return w.Query().Despawn() },
			"batch move":    func(w *core.World, _ core.Entity) error { return w.Query().Put(cVel.Default()) },
			"growth":        func(w *core.World, _ core.Entity) error { return errOf(w.SpawnBatch(10_000, cPos.Default())) },
			"spawn":         func(w *core.World, _ core.Entity) error { return errOf(w.Spawn(cPos.Default())) },
			"other spawn":   func(w *core.World, _ core.Entity) error { return errOf(w.Spawn(cVel.Default())) },
			"sort":          func(w *core.World, _ core.Entity) error { return core.SortBy(w.Query(), fX) },
			"shrink":        func(w *core.World, _ core.Entity) error { return w.Shrink() },
			"flush": func(w *core.World, _ core.Entity) error {
				c := w.NewCommands()
				c.Spawn(cPos.Default())
				return errOf(c.Flush())
			},
			"restore": func(w *core.World, _ core.Entity) error {
				var c core.Checkpoint
				return errors.Join(w.Checkpoint(&c), w.Restore(&c))
			},
		} {
			w := r.another(core.Options{}).w
			s := must(w.SpawnBatch(3, cPos.Of(xy{1, 2})))
			fX.Mut(s)[0] = 9
			kept, entities := fY.Read(s), s.Entities()
			r.ok(vacate(w, entities[0]))
			for row := range kept {
				if bits := math.Float32bits(kept[row]); bits != 0xDBDBDBDB || entities[row] != 0xDBDBDBDB_DBDBDBDB {
					r.Errorf("after a %s, row %d shows %#x and the entity %v, want the pattern", name, row, bits, entities[row])
				}
			}
		}
	})
}

func TestKeptViewsOfSlicesShowThePattern(t *testing.T) {
	const ended = -0x24242425 // the bytes 0xDB
	onDefaults(t, func(r *rig) {
		w := r.w
		for name, end := range map[string]func(e core.Entity, view []int32) error{
			"set":     func(e core.Entity, view []int32) error { return fPath.Set(w, e, view[1:]) },
			"append":  func(e core.Entity, view []int32) error { return core.Append(fPath, w, e, view...) },
			"move":    func(e core.Entity, _ []int32) error { return w.Add(e, cTag.Default()) },
			"despawn": func(e core.Entity, _ []int32) error { return w.Despawn(e) },
			"reset":   func(core.Entity, []int32) error { return w.Reset() },
			"spawn": func(_ core.Entity, view []int32) error {
				return errOf(w.SpawnBatch(1000, cLabel.Of(labelled{Path: view})))
			},
		} {
			e := r.spawn(cLabel.Of(labelled{Path: []int32{1, 2}}))
			view := must(fPath.View(w, e))
			equal(r, view, []int32{1, 2})
			r.ok(end(e, view))
			if view[0] != ended || view[1] != ended {
				r.Errorf("after %s the view holds %v, want the pattern", name, view)
			}
			for s := range w.Query(core.Read(cLabel)).Spans() {
				for row := range s.Len() {
					path := fPath.ViewAt(s, row)
					equal(r, path[len(path)-1], 2)
				}
			}
		}
	})
}
