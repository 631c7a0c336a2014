package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkMoveTracked is BenchmarkMove with and without a query that watches the position.
func BenchmarkMoveTracked(b *testing.B) { moveTracked.benchmark(b) }

// BenchmarkSpawnJournal is BenchmarkSpawn with and without the journal.
func BenchmarkSpawnJournal(b *testing.B) { spawnJournal.benchmark(b) }

var (
	moveTracked  = workload{{"untracked", moveStoa(1, 1)}, {"tracked", moveWatched}}
	spawnJournal = workload{{"plain", spawnStoa}, {"journal", spawnJournalled}}
)

// watchedWorld returns movers, and a query for those whose position has changed, which has seen them all.
func watchedWorld(tb testing.TB, rows int) (*core.World, *core.Query, []core.Entity) {
	w := newWorld(tb, 1)
	_, err := w.SpawnBatch(rows, pos.Default(), vel.Of(cruise))
	succeed(err)
	changed := w.Query(core.Changed(pos), core.Read(pos))
	return w, changed, changed.AppendEntities(nil)
}

func moveWatched(tb testing.TB, rows int) func() {
	w, changed, _ := watchedWorld(tb, rows)
	finally(tb, "the number changed", func() (got, want int) { return changed.Count(), rows })
	q, ticker := w.Query(core.Write(pos), core.Read(vel)), w.Query(core.Added(vel))
	return func() {
		moveQuery(q)
		ticker.AppendEntities(nil) // a reader's pass, so that each move stamps a new tick
	}
}

func spawnJournalled(tb testing.TB, rows int) func() {
	w := newWorld(tb, 1)
	journal := w.Journal()
	finally(tb, "the journal's length, modulo a pass", func() (got, want uint64) { return journal.Cursor() % uint64(3*rows), 0 })
	return spawnThenDespawn(tb, w, rows)
}

// BenchmarkChanged reads the changed rows among 1M, beside a move of them all. Times are per row of the world.
func BenchmarkChanged(b *testing.B) {
	const rows = 1 << 20
	b.Run("impl=move", func(b *testing.B) { measure(b, rows, moveStoa(1, 1)(b, rows)) })
	for _, writes := range []int{0, 1000} {
		b.Run(fmt.Sprint("impl=changed", writes), func(b *testing.B) {
			w, changed, all := watchedWorld(b, rows)
			shuffled(all)
			var spent time.Duration
			for round := 0; b.Loop(); round++ {
				for _, e := range all[round%1000*writes:][:writes] {
					succeed(posX.Set(w, e, 1))
				}
				start, sum := time.Now(), 0.0
				for s := range changed.Spans() {
					for _, x := range posX.Read(s) {
						sum += x
					}
				}
				if spent += time.Since(start); sum != float64(writes) {
					b.Fatalf("the pass saw %v rows, want %d", sum, writes)
				}
			}
			b.ReportMetric(float64(spent)/float64(b.N)/rows, "ns/entity")
		})
	}
}

// BenchmarkUpdate runs a frame of 20 systems that do nothing.
func BenchmarkUpdate(b *testing.B) {
	w, runs := newWorld(b, 1), 0
	for i := range 20 {
		succeed(w.AddSystem(core.Update, core.System{Name: fmt.Sprint(i), Run: func(*core.World, *core.Commands) error {
			runs++
			return nil
		}}))
	}
	b.ReportAllocs()
	for b.Loop() {
		succeed(w.Update(1.0 / 60))
	}
	if runs != 20*b.N {
		b.Errorf("%d systems ran in %d frames", runs, b.N)
	}
}
