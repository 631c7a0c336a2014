package bench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkReadField reads one field of each entity by handle, in a random order.
func BenchmarkReadField(b *testing.B) { readField.benchmark(b) }

// BenchmarkReadComponent reads both fields. They are in two columns, where a slice
// of structs has them in one cache line.
func BenchmarkReadComponent(b *testing.B) { readComponent.benchmark(b) }

var (
	readField     = workload{{"go", readFieldPlain}, {"stoa", readFieldStoa}, {"lookup", readFieldLookup}}
	readComponent = workload{{"go", readComponentPlain}, {"stoa", readComponentStoa}, {"lookup", readComponentLookup}}

	spot = position{1, 2}
)

func shuffled[T any](s []T) []T {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	return s
}

// summing returns a pass that calls sum, whose last result must be want.
func summing(tb testing.TB, want float64, sum func() float64) func() {
	var last float64
	finally(tb, "the sum", func() (float64, float64) { return last, want })
	return func() { last = sum() }
}

func plainPositions(rows int) (*handles, *sparseSet[position], []handle) {
	h, all := issueAll(rows)
	positions := newSparseSet[position](rows)
	for _, e := range all {
		positions.add(e.slot, spot)
	}
	return h, positions, shuffled(all)
}

func stoaPositions(tb testing.TB, rows int) (*core.World, []core.Entity) {
	w := newWorld(tb, 1)
	_, err := w.SpawnBatch(rows, pos.Of(spot))
	succeed(err)
	return w, shuffled(w.Query(core.With(pos)).AppendEntities(nil))
}

func readFieldPlain(tb testing.TB, rows int) func() {
	h, positions, all := plainPositions(rows)
	return summing(tb, float64(rows)*spot.X, func() (sum float64) {
		for _, e := range all {
			sum += positions.get(h.slot(e)).X
		}
		return sum
	})
}

func readFieldStoa(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return summing(tb, float64(rows)*spot.X, func() (sum float64) {
		for _, e := range all {
			x, err := posX.Get(w, e)
			succeed(err)
			sum += x
		}
		return sum
	})
}

func readComponentPlain(tb testing.TB, rows int) func() {
	h, positions, all := plainPositions(rows)
	return summing(tb, float64(rows)*(spot.X+spot.Y), func() (sum float64) {
		for _, e := range all {
			p := positions.get(h.slot(e))
			sum += p.X + p.Y
		}
		return sum
	})
}

func readComponentStoa(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return summing(tb, float64(rows)*(spot.X+spot.Y), func() (sum float64) {
		for _, e := range all {
			p, err := pos.Get(w, e)
			succeed(err)
			sum += p.X + p.Y
		}
		return sum
	})
}
