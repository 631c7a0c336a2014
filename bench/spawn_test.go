package bench_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkSpawn spawns each entity with two components, and then despawns each.
func BenchmarkSpawn(b *testing.B) { spawn.benchmark(b) }

// BenchmarkSpawnBatch does the same in two calls, with default values.
func BenchmarkSpawnBatch(b *testing.B) { spawnBatch.benchmark(b) }

var (
	spawn      = workload{{"go", spawnPlain}, {"stoa", spawnStoa}}
	spawnBatch = workload{{"go", spawnBatchPlain}, {"stoa", spawnBatchStoa}}
)

type mover struct {
	position position
	velocity velocity
}

func mustEndEmpty(tb testing.TB, count func() int) {
	finally(tb, "the number left", func() (got, want int) { return count(), 0 })
}

func spawnPlain(tb testing.TB, rows int) func() {
	h, movers, all := new(handles), newSparseSet[mover](rows), make([]handle, rows)
	mustEndEmpty(tb, func() int { return h.live() + len(movers.values) })
	return func() {
		for i := range all {
			all[i] = h.issue()
			movers.add(all[i].slot, mover{position{X: float64(i)}, cruise})
		}
		for _, e := range all {
			slot := h.slot(e)
			movers.remove(slot)
			h.release(slot)
		}
	}
}

func spawnStoa(tb testing.TB, rows int) func() { return spawnThenDespawn(tb, newWorld(tb, 1), rows) }

func spawnThenDespawn(tb testing.TB, w *core.World, rows int) func() {
	all := make([]core.Entity, rows)
	mustEndEmpty(tb, w.Len)
	return func() {
		for i := range all {
			e, err := w.Spawn(pos.Of(position{X: float64(i)}), vel.Of(cruise))
			succeed(err)
			all[i] = e
		}
		for _, e := range all {
			succeed(w.Despawn(e))
		}
	}
}

func spawnBatchPlain(tb testing.TB, rows int) func() {
	h, movers := new(handles), newSparseSet[mover](rows)
	mustEndEmpty(tb, func() int { return h.live() + len(movers.values) })
	return func() {
		for range rows {
			movers.add(h.issue().slot, mover{})
		}
		for _, slot := range movers.slots {
			h.release(slot)
		}
		movers.removeAll()
	}
}

func spawnBatchStoa(tb testing.TB, rows int) func() {
	w := newWorld(tb, 1)
	q := w.Query(core.With(pos, vel))
	mustEndEmpty(tb, w.Len)
	return func() {
		_, err := w.SpawnBatch(rows, pos.Default(), vel.Default())
		succeed(err)
		succeed(q.Despawn())
	}
}
