package bench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/bench/recipes"
	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkMasked runs a light row kernel on all rows, and with 15% of them left out at random by a sparse tag: with a
// mask, and run by run.
func BenchmarkMasked(b *testing.B) { masked.benchmark(b) }

// BenchmarkKernelTracked runs a row kernel that writes one row in 10,000, with and without a query that watches what it writes.
func BenchmarkKernelTracked(b *testing.B) { kernelTracked.benchmark(b) }

var (
	masked        = workload{{"all", drift(0, core.Term{})}, {"masked", drift(0.15, core.Masked())}, {"runs", drift(0.15, core.Term{})}}
	kernelTracked = workload{{"untracked", bounceRarely(false)}, {"tracked", bounceRarely(true)}}

	asleep = core.Define[struct{}](core.Name("asleep"), core.Sparse())
)

func drift(leftOut float64, term core.Term) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w, random := newWorld(tb, 1), rand.New(rand.NewPCG(1, 4))
		s, err := w.SpawnBatch(rows, recipes.Pos.Default(), recipes.Vel.Of(recipes.Velocity{X: 1}))
		succeed(err)
		awake := rows
		for _, e := range s.Entities() {
			if random.Float64() < leftOut {
				succeed(w.Add(e, asleep.Default()))
				awake--
			}
		}
		finally(tb, "the number that have moved", func() (got, want int) {
			for s := range w.Query(core.Read(recipes.Pos)).Spans() {
				for _, x := range core.FieldOf[float32](recipes.Pos, "X").Read(s) {
					got += int(min(x, 1))
				}
			}
			return got, awake
		})
		q := w.Query(recipes.DriftAccess, core.Without(asleep), term)
		return func() { driftQuery(q) }
	}
}

func driftQuery(q *core.Query) {
	for s := range q.Spans() {
		recipes.Drift(s, 1)
	}
}

func bounceQuery(q *core.Query) {
	for s := range q.Spans() {
		recipes.Bounce(s, 0)
	}
}

func bounceRarely(tracked bool) func(testing.TB, int) func() {
	const rarity = 10_000
	return func(tb testing.TB, rows int) func() {
		w, height := newWorld(tb, 1), core.FieldOf[float32](recipes.Pos, "Y")
		s, err := w.SpawnBatch(rows, recipes.Pos.Of(recipes.Position{Y: 1}), recipes.Vel.Default(), recipes.Mat.Default())
		succeed(err)
		heights := height.Mut(s)
		if tracked {
			changed := w.Query(core.Changed(recipes.Pos, recipes.Vel))
			changed.AppendEntities(nil)
			finally(tb, "the number changed", func() (got, want int) { return changed.Count(), (rows + rarity - 1) / rarity })
		}
		q, ticker := w.Query(recipes.BounceAccess), w.Query(core.Added(recipes.Mat))
		ticker.AppendEntities(nil)
		return func() {
			for row := 0; row < rows; row += rarity {
				heights[row] = -1
			}
			bounceQuery(q)
			ticker.AppendEntities(nil) // a reader's pass, so that each bounce stamps a new tick
		}
	}
}
