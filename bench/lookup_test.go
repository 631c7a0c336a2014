package bench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkUpdateField adds to one field of each entity by handle, in a random order.
func BenchmarkUpdateField(b *testing.B) { updateField.benchmark(b) }

// BenchmarkUpdateComponent reads both fields, and writes them back.
func BenchmarkUpdateComponent(b *testing.B) { updateComponent.benchmark(b) }

// BenchmarkDamage has each row of a pass add to another entity. The baseline adds at once.
func BenchmarkDamage(b *testing.B) { damage.benchmark(b) }

// BenchmarkDeposit adds each particle to a random cell of a grid, on one worker.
func BenchmarkDeposit(b *testing.B) {
	b.Run("cells=256", deposit(256).benchmark)
	b.Run("cells=64k", deposit(1<<16).benchmark)
	b.Run("cells=1M", deposit(1<<20).benchmark)
}

var (
	updateField     = workload{{"go", updatePlain}, {"stoa", updateFieldStoa}}
	updateComponent = workload{{"go", updatePlain}, {"stoa", updateComponentStoa}}
	damage          = workload{{"go", updatePlain}, {"stoa", damageStoa}}
)

func readFieldLookup(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return summing(tb, float64(rows)*spot.X, func() (sum float64) {
		xs := posX.In(w)
		for _, e := range all {
			x, _ := xs.Get(e)
			sum += x
		}
		return sum
	})
}

func readComponentLookup(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return summing(tb, float64(rows)*(spot.X+spot.Y), func() (sum float64) {
		positions := pos.In(w)
		for _, e := range all {
			p, _ := positions.Get(e)
			sum += p.X + p.Y
		}
		return sum
	})
}

// growing returns a pass that calls add, which must add 1 to what x returns.
func growing(tb testing.TB, x func() float64, add func()) func() {
	want := x()
	finally(tb, "the total", func() (float64, float64) { return x(), want })
	return func() {
		add()
		want++
	}
}

func xOf(w *core.World, e core.Entity) func() float64 {
	return func() float64 {
		x, err := posX.Get(w, e)
		succeed(err)
		return x
	}
}

func updatePlain(tb testing.TB, rows int) func() {
	h, positions, all := plainPositions(rows)
	return growing(tb, func() float64 { return positions.get(h.slot(all[0])).X }, func() {
		for _, e := range all {
			positions.get(h.slot(e)).X++
		}
	})
}

func updateFieldStoa(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return growing(tb, xOf(w, all[0]), func() {
		xs := posX.In(w)
		for _, e := range all {
			*xs.Ptr(e)++
		}
	})
}

func updateComponentStoa(tb testing.TB, rows int) func() {
	w, all := stoaPositions(tb, rows)
	return growing(tb, xOf(w, all[0]), func() {
		positions := pos.In(w)
		for _, e := range all {
			p, _ := positions.Get(e)
			p.X++
			succeed(positions.Set(e, p))
		}
	})
}

func damageStoa(tb testing.TB, rows int) func() {
	w, targets := stoaPositions(tb, rows)
	q, hit := w.Query(core.With(pos)), func(s core.Span) {
		x := core.AddTo(s, posX)
		for _, e := range targets[s.Offset():][:s.Len()] {
			x.Add(e, 1)
		}
	}
	return growing(tb, xOf(w, targets[0]), func() { succeed(q.Parallel(hit)) })
}

func deposit(cells int) workload {
	add := func(xs, grid []float64) {
		for _, x := range xs {
			grid[int(x)]++
		}
	}
	// start puts the particles in cells, and returns the grid and its mean for each particle.
	start := func(xs []float64) ([]float64, func() float64) {
		r, grid, particles := rand.New(rand.NewPCG(1, 2)), make([]float64, cells), float64(len(xs))
		for i := range xs {
			xs[i] = float64(r.IntN(cells))
		}
		return grid, func() (total float64) {
			for _, count := range grid {
				total += count
			}
			return total / particles
		}
	}
	return workload{{"go", func(tb testing.TB, rows int) func() {
		xs := make([]float64, rows)
		grid, mean := start(xs)
		return growing(tb, mean, func() { add(xs, grid) })
	}}, {"stoa", func(tb testing.TB, rows int) func() {
		w := newWorld(tb, 1)
		s, err := w.SpawnBatch(rows, pos.Default())
		succeed(err)
		grid, mean := start(posX.Mut(s))
		q, block := w.Query(core.Read(pos)), func(s core.Span, grid []float64) { add(posX.Read(s), grid) }
		return growing(tb, mean, func() { succeed(core.Accumulate(q, grid, block)) })
	}}}
}
