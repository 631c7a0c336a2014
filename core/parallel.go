package core

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
)

// Parallel calls run for all matching rows, on the world's threads. It cuts tables into blocks of [Grain] rows,
// whatever the number of workers, and calls run once for each run of matching rows in a block.
//
// A block may write its own span's plain fields, record [Span.Commands], and read what the pass does not write, by
// handle or through [Query.Spans]. Any other write, and a second parallel pass, is [ErrLocked].
//
// A panic in a block poisons the world, and is returned with its stack. So is [runtime.Goexit], except that on the
// caller's own goroutine it cannot be stopped; the world is poisoned all the same.
func (q *Query) Parallel(run func(Span)) error { return q.q.Parallel(runner(run)) }

// Reduce is [Query.Parallel] with a result for each span. It starts from zero and merges the results in row
// order, so that the outcome is the same with any number of workers. After an error it returns zero.
func Reduce[R any](q *Query, zero R, run func(Span) R, merge func(R, R) R) (R, error) {
	const op = "Reduce"
	if run == nil || merge == nil {
		return zero, fault.New(ErrInvalid, op, "a function is nil").Err()
	}
	p, err := q.q.Cut(op)
	if err != nil {
		return zero, err
	}
	r, _ := q.swapReducer(nil).(*reduction[R]) // merge may reduce over q again
	if r == nil {
		r = new(reduction[R])
	}
	r.run, r.results = run, slices.Grow(r.results, len(p.Spans))[:len(p.Spans)]
	total, err := zero, p.Run(op, r)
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
	readers := &q.q.Store().Readers
	readers.Lock()
	old, q.reducer = q.reducer, r
	readers.Unlock()
	return old
}

type reduction[R any] struct {
	run     func(Span) R
	results []R
}

func (r *reduction[R]) RunSpan(i int, s pass.Span) { r.results[i] = r.run(Span{s: s}) }

// ParallelFor calls run for the numbers from 0 up to n, in blocks of grain, on the world's threads. It is for
// work that is not over a query, such as the cells of a grid. A grain of 0 is 4,096. The rules of
// [Query.Parallel] hold, except that a block may write through any span or view that no other block touches.
func (w *World) ParallelFor(n, grain int, run func(lo, hi int)) error {
	w.store.MustBeMade()
	return w.passes.For(n, grain, run)
}

// Number is any integer or float type.
type Number interface{ Integer | ~float32 | ~float64 }

// Accumulate is [Query.Parallel] for blocks that add into dst, such as a grid or a histogram. Each call of run gets
// a slice as long as dst, and must only add to it. The bits do not depend on the number of workers.
//
// The rows are cut into at most 32 shares, fewer if dst is long beside them: two need 16 rows for each element, or
// fewer if a small [Grain] says that the rows are heavy. The first adds into dst itself, and
// the others into copies that start at zero and are added to dst in order. The copies are scratch memory:
// the world keeps them until [World.Shrink] unless it is short of memory, and [ErrMemoryLimit] says that they do not fit.
func Accumulate[F Number](q *Query, dst []F, run func(s Span, dst []F)) error {
	const op = "Accumulate"
	if run == nil {
		return fault.New(ErrInvalid, op, "the function is nil").Err()
	}
	return pass.Accumulate(op, &q.q, dst, adder(run))
}

// Exclusive declares that the block of s writes dst, which what names. In a parallel pass, it panics if another block
// has declared any of that memory. A generated row kernel calls it for each slice that it writes.
func Exclusive[T any](s Span, what string, dst []T) {
	if !pass.Exclusive(s.s, dst) {
		panic(fault.New(ErrInvalid, "Parallel", "%s is written by more than one block", what).
			Advise("add into it with core.Accumulate, or give each block its own part").Err())
	}
}
