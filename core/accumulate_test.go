package core_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

// scattered returns a world whose rows, in two tables, hold fractions that round differently in each order.
func scattered(t *testing.T, workers, rows int) (*core.World, *core.Query) {
	w := newRigWith(t, core.Options{Workers: workers}).w
	for _, values := range [][]core.Value{{cPos.Default()}, {cPos.Default(), cTag.Default()}} {
		xs := fX.Mut(must(w.SpawnBatch(rows/2, values...)))
		for i := range xs {
			xs[i] = 1 / float32(1+i%97)
		}
	}
	return w, w.Query(core.Read(cPos), core.Grain(64))
}

func deposit(s core.Span, grid []float32) {
	core.Exclusive(s, "the grid", grid)
	for i, x := range fX.Read(s) {
		grid[(s.Offset()+i)%len(grid)] += x
	}
}

func TestAccumulateIsTheSameOnAnyWorkers(t *testing.T) {
	for _, size := range [][2]int{{0, 7}, {10, 7}, {5000, 1}, {5000, 7}, {5000, 1500}, {5000, 9000}} {
		rows, cells := size[0], size[1]
		var first []float32
		for _, workers := range []int{1, 2, 8} {
			w, q := scattered(t, workers, rows)
			got, want := slices.Repeat([]float32{1}, cells), slices.Repeat([]float32{1}, cells)
			for range 2 {
				check(core.Accumulate(q, got, deposit))
				for s := range q.Spans() {
					deposit(s, want)
				}
			}
			if first == nil {
				first = got
			}
			for i, x := range got {
				if x != first[i] || x < want[i]*0.9999 || x > want[i]*1.0001 {
					t.Fatalf("%d rows, %d workers: cell %d of %d is %v, want %v and about %v", rows, workers, i, cells, x, first[i], want[i])
				}
			}
			check(w.Check())
		}
	}
}

func TestWarmAccumulateAllocatesNothing(t *testing.T) {
	_, q := scattered(t, 1, 5000)
	grid := make([]float32, 100)
	equal(t, alloctest.PerRun(10, func() { check(core.Accumulate(q, grid, deposit)) }), 0)
}

func TestBlocksCannotShareASliceThatTheyWrite(t *testing.T) {
	r := newRig(t)
	for _, workers := range []int{1, 4} {
		_, q := scattered(t, workers, 1000)
		out := make([]float32, 1000)
		for range 2 {
			check(q.Parallel(func(s core.Span) {
				var own [4]float32
				core.Exclusive(s, "own", own[:])
				core.Exclusive(s, "out", out[s.Offset():][:s.Len()/2])
				core.Exclusive(s, "out", out[s.Offset():][:s.Len()])
			}))
		}
		err := q.Parallel(func(s core.Span) { core.Exclusive(s, "out", out[s.Offset():min(s.Offset()+s.Len()+1, len(out))]) })
		r.is(err, core.ErrPoisoned, "core.Accumulate")
	}
}

func ExampleAccumulate() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.SpawnBatch(30_000, Pos.Of(Position{X: 2.5})))
	must(w.SpawnBatch(10_000, Pos.Of(Position{X: 0.5})))

	counts := make([]int32, 4)
	check(core.Accumulate(w.Query(core.Read(Pos)), counts, func(s core.Span, counts []int32) {
		for _, x := range PosX.Read(s) {
			counts[int(x)]++
		}
	}))
	fmt.Println(counts)
	// Output: [10000 0 30000 0]
}
