//go:build stoadebug

package core_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestKeptViewsShowThePattern(t *testing.T) {
	onStorages(t, core.Options{}, func(r *rig) {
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
