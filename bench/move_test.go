package bench_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/bench/loops"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels"
)

// BenchmarkMove adds each entity's velocity to its position.
func BenchmarkMove(b *testing.B) { move.benchmark(b) }

// BenchmarkMoveTables does the same with the entities spread over 32 tables.
func BenchmarkMoveTables(b *testing.B) { moveTables.benchmark(b) }

var (
	move = workload{
		{"go", movePlain(1)}, {"stoa", moveStoa(1, 1)}, {"parallel", moveStoa(1, 2)}, {"kernel", moveBare},
	}
	moveTables = workload{{"go", movePlain(32)}, {"stoa", moveStoa(32, 1)}}

	cruise = velocity{1, 2}
)

// countMoves returns a counter of passes, and checks last against it at the end.
func countMoves(tb testing.TB, last func() position) *float64 {
	passes := new(float64)
	finally(tb, "the last position", func() (got, want position) {
		return last(), position{*passes * cruise.X, *passes * cruise.Y}
	})
	return passes
}

func movePlain(tables int) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		n := rows / tables
		positions, velocities := make([][]position, tables), make([][]velocity, tables)
		for t := range tables {
			positions[t], velocities[t] = make([]position, n), slices.Repeat([]velocity{cruise}, n)
		}
		passes := countMoves(tb, func() position { return positions[tables-1][n-1] })
		return func() {
			*passes++
			for t, p := range positions {
				moveStructs(p, velocities[t])
			}
		}
	}
}

// moveStructs is a call, so that its loop has the registers to itself.
//
//go:noinline
func moveStructs(p []position, v []velocity) {
	v = v[:len(p)]
	for i := range p {
		p[i].X += v[i].X
		p[i].Y += v[i].Y
	}
}

func moveStoa(tables, workers int) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w := newWorld(tb, workers)
		var last core.Entity
		for t := range tables {
			values := []core.Value{pos.Default(), vel.Of(cruise)}
			for bit, f := range fillers {
				if t>>bit&1 != 0 {
					values = append(values, f)
				}
			}
			s, err := w.SpawnBatch(rows/tables, values...)
			succeed(err)
			last = s.Entities()[s.Len()-1]
		}
		passes := countMoves(tb, func() position {
			p, err := pos.Get(w, last)
			succeed(err)
			return p
		})
		q := w.Query(core.Write(pos), core.Read(vel))
		if workers > 1 {
			return func() {
				*passes++
				succeed(q.Parallel(moveSpan))
			}
		}
		return func() {
			*passes++
			moveQuery(q)
		}
	}
}

func moveQuery(q *core.Query) {
	for s := range q.Spans() {
		moveSpan(s)
	}
}

func moveSpan(s core.Span) {
	loops.Move(posX.Mut(s), posY.Mut(s), velX.Read(s), velY.Read(s))
}

func moveBare(tb testing.TB, rows int) func() {
	c := bareColumns[float64](rows)
	x, y, vx, vy := c[0], c[1], c[2], c[3]
	for i := range vx {
		vx[i], vy[i] = cruise.X, cruise.Y
	}
	passes := countMoves(tb, func() position { return position{x[rows-1], y[rows-1]} })
	return func() {
		*passes++
		loops.Move(x, y, vx, vy)
	}
}

// bareColumns returns four slices that start at different offsets in a page, as a
// table's columns do. Slices from four calls of make would share cache sets.
func bareColumns[F kernels.Float](rows int) (columns [4][]F) {
	stride := rows + 144
	all := make([]F, len(columns)*stride)
	for i := range columns {
		columns[i] = all[i*stride:][:rows]
	}
	return columns
}
