package bench_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkAddRemove adds a second component to each entity, and then removes it
// from each.
func BenchmarkAddRemove(b *testing.B) { addRemove.benchmark(b) }

// BenchmarkAddRemoveWide does the same to entities that have 11 components. A
// sparse set never touches those, so the baseline is the same.
func BenchmarkAddRemoveWide(b *testing.B) { addRemoveWide.benchmark(b) }

// BenchmarkAddRemoveBatch is BenchmarkAddRemove in two calls, with the default value.
func BenchmarkAddRemoveBatch(b *testing.B) { addRemoveBatch.benchmark(b) }

var (
	addRemove      = workload{{"go", addRemovePlain}, {"stoa", addRemoveStoa(nil)}}
	addRemoveWide  = workload{{"go", addRemovePlain}, {"stoa", addRemoveStoa(fillers)}}
	addRemoveBatch = workload{{"go", addRemoveBatchPlain}, {"stoa", addRemoveBatchStoa}}
)

func addRemovePlain(tb testing.TB, rows int) func() {
	h, all := issueAll(rows)
	velocities := newSparseSet[velocity](rows)
	mustEndEmpty(tb, func() int { return len(velocities.values) })
	return func() {
		for _, e := range all {
			velocities.add(h.slot(e), cruise)
		}
		for _, e := range all {
			velocities.remove(h.slot(e))
		}
	}
}

// stillWorld returns a world of entities that must end with no velocity.
func stillWorld(tb testing.TB, rows int, beside []core.Value) (*core.World, []core.Entity) {
	w := newWorld(tb, 1)
	s, err := w.SpawnBatch(rows, append([]core.Value{pos.Default()}, beside...)...)
	succeed(err)
	finally(tb, "the number at rest", func() (got, want int) {
		return w.Query(core.With(pos), core.Without(vel)).Count(), rows
	})
	return w, slices.Clone(s.Entities())
}

func addRemoveStoa(beside []core.Value) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w, all := stillWorld(tb, rows, beside)
		return func() { addThenRemove(w, all) }
	}
}

func addThenRemove(w *core.World, all []core.Entity) {
	for _, e := range all {
		succeed(w.Add(e, vel.Of(cruise)))
	}
	for _, e := range all {
		succeed(w.Remove(e, vel))
	}
}

func addRemoveBatchPlain(tb testing.TB, rows int) func() {
	velocities := newSparseSet[velocity](rows)
	mustEndEmpty(tb, func() int { return len(velocities.values) })
	return func() {
		for slot := range uint32(rows) {
			velocities.add(slot, velocity{})
		}
		velocities.removeAll()
	}
}

func addRemoveBatchStoa(tb testing.TB, rows int) func() {
	w, _ := stillWorld(tb, rows, nil)
	still, moving := w.Query(core.With(pos), core.Without(vel)), w.Query(core.With(pos, vel))
	return func() {
		succeed(still.Put(vel.Default()))
		succeed(moving.Remove(vel))
	}
}
