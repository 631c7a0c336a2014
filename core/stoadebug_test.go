//go:build stoadebug

package core_test

import (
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
		} {
			w := r.another(core.Options{}).w
			s := must(w.SpawnBatch(3, cPos.Of(xy{1, 2})))
			kept := fY.Read(s)
			r.ok(vacate(w, s.Entities()[0]))
			if bits := math.Float32bits(kept[2]); bits != 0xDBDBDBDB {
				r.Errorf("after a %s, the last row shows %#x", name, bits)
			}
		}
	})
}
