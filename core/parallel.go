package core

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// inlineBlocks is how many blocks' worth of rows a pass needs before other threads are worth waking.
const inlineBlocks = 4

// Parallel calls run for all matching rows, on the world's threads. It cuts tables into blocks of [Grain] rows,
// whatever the number of workers, and calls run once for each run of matching rows in a block.
//
// A block may write its own span's plain fields, record [Span.Commands], and read what the pass does not write, by
// handle or through [Query.Spans]. Any other write, and a second parallel pass, is [ErrLocked].
//
// A panic in a block poisons the world, and is returned with its stack. So is [runtime.Goexit], except that on the
// caller's own goroutine it cannot be stopped; the world is poisoned all the same.
func (q *Query) Parallel(run func(Span)) error {
	const op = "Parallel"
	if run == nil {
		return fail(ErrInvalid, op, "the function is nil")
	}
	if err := q.cut(op); err != nil {
		return err
	}
	q.world.parallel.run = run
	return q.world.runBlocks(op)
}

// Reduce is [Query.Parallel] with a result for each span. It starts from zero and merges the results in row
// order, so that the outcome is the same with any number of workers. After an error it returns zero.
func Reduce[R any](q *Query, zero R, run func(Span) R, merge func(R, R) R) (R, error) {
	const op = "Reduce"
	if run == nil || merge == nil {
		return zero, fail(ErrInvalid, op, "a function is nil")
	}
	if err := q.cut(op); err != nil {
		return zero, err
	}
	r, _ := q.swapReducer(nil).(*reduction[R]) // merge may reduce over q again
	if r == nil {
		r = new(reduction[R])
	}
	p := &q.world.parallel
	r.run, r.results = run, slices.Grow(r.results, len(p.spans))[:len(p.spans)]
	p.indexed = r
	total, err := zero, q.world.runBlocks(op)
	if err == nil {
		for _, result := range r.results {
			total = merge(total, result)
		}
	}
	clear(r.results)
	r.run, r.results = nil, r.results[:0]
	q.swapReducer(r)
	return total, err
}

func (q *Query) swapReducer(r any) (old any) {
	q.world.readers.Lock()
	old, q.reducer = q.reducer, r
	q.world.readers.Unlock()
	return old
}

type reduction[R any] struct {
	run     func(Span) R
	results []R
}

func (r *reduction[R]) runSpan(i int, s Span) { r.results[i] = r.run(s) }

// ParallelFor calls run for the numbers from 0 up to n, in blocks of grain, on the world's threads. It is for
// work that is not over a query, such as the cells of a grid. A grain of 0 is 4,096. The rules of
// [Query.Parallel] hold, except that a block may write through any span or view that no other block touches.
func (w *World) ParallelFor(n, grain int, run func(lo, hi int)) error {
	const op = "ParallelFor"
	if grain == 0 {
		grain = defaultGrain
	}
	switch {
	case run == nil:
		return fail(ErrInvalid, op, "the function is nil")
	case n < 0 || grain < 0:
		return fail(ErrInvalid, op, "the count %d or the grain %d is negative", n, grain)
	case n/grain >= workers.MaxBlocks:
		return fail(ErrInvalid, op, "%d in blocks of %d is more than %d blocks", n, grain, workers.MaxBlocks-1)
	}
	if err := w.takeParallel(op); err != nil {
		return err
	}
	p := &w.parallel
	p.query, p.rows, p.grain, p.loop = nil, n, grain, run
	p.blocks = n/grain + min(n%grain, 1)
	return w.runBlocks(op)
}

// cut makes the spans and blocks of a parallel pass over q.
func (q *Query) cut(op string) error {
	w := q.owner()
	p := &w.parallel
	if err := w.takeParallel(op); err != nil {
		return err
	}
	q.refresh()
	if err := q.affordMarks(op); err != nil {
		p.taken.Store(false)
		return err
	}
	p.query, p.rows, p.grain, p.start = q, 0, q.grain, q.begin()
	p.spans, p.starts = p.spans[:0], p.starts[:0]
	var err error
	var last *match
	var blockEnd int // in last's table
	q.each(p.start, func(s Span) bool {
		for lo := s.lo(); lo < s.hi(); {
			if s.match != last || lo >= blockEnd {
				last, blockEnd = s.match, lo-lo%q.grain+min(q.grain, s.match.table.Len)
				p.starts = append(p.starts, len(p.spans))
			}
			hi := min(s.hi(), blockEnd)
			part := w.span(s.match, table.Run{Lo: uint32(lo), Hi: uint32(hi)}, uint32(p.rows))
			part.pass.block = uint32(len(p.starts))
			if len(p.spans) == cap(p.spans) {
				if p.spans, err = budget.Room(&w.account, p.spans, 1); err != nil {
					return false
				}
			}
			p.spans = append(p.spans, part)
			p.rows += hi - lo
			lo = hi
		}
		return true
	})
	if err != nil {
		q.end(p.start, false)
		p.query, p.spans = nil, nil
		w.account.Resurvey()
		p.taken.Store(false)
		return outOfMemory(op, 0, err)
	}
	p.blocks = len(p.starts)
	p.starts = append(p.starts, len(p.spans))
	for len(p.buffers) < p.blocks {
		p.buffers = append(p.buffers, nil)
	}
	return nil
}
