package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestBatchOfTheWorldsOwnColumns(t *testing.T) {
	type pair struct{ A, B int64 }
	def := core.Define[pair](core.Name("pair of columns"))
	onWorlds(t, func(r *rig) {
		const rows = 100_000
		s := must(r.w.SpawnBatch(rows, def.Of(pair{1, 2})))
		entities := r.w.Query(core.With(def)).AppendEntities(nil)
		var swapped core.Batch
		r.ok(swapped.AppendRows(rows, def))
		r.ok(swapped.AppendColumn(def, 0, s.Bytes(def, 1)))
		r.ok(swapped.AppendColumn(def, 1, s.Bytes(def, 0)))
		all := func(entities []core.Entity, want pair) {
			for _, e := range []core.Entity{entities[0], entities[rows/2], entities[rows-1]} {
				if got := must(def.Get(r.w, e)); got != want {
					r.Errorf("%v is %v, want %v", e, got, want)
				}
			}
		}
		r.ok(swapped.Overwrite(r.w, entities))
		all(entities, pair{2, 1})
		all(must(swapped.Spawn(r.w, nil)), pair{1, 2}) // for which the table moves
	})
}
