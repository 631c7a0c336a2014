package core

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/pass"
)

// Number is any integer or float type.
type Number interface{ Integer | ~float32 | ~float64 }

// maxShares bounds the parts into which Accumulate cuts a pass.
const maxShares = 32

// Accumulate is [Query.Parallel] for blocks that add into dst, such as a grid or a histogram. Each call of run gets
// a slice as long as dst, and must only add to it. The bits do not depend on the number of workers.
//
// The rows are cut into at most 32 shares, fewer if dst is long beside them. The first adds into dst itself, and
// the others into copies that start at zero and are added to dst in order. The world keeps that memory for the next call.
func Accumulate[F Number](q *Query, dst []F, run func(s Span, dst []F)) error {
	const op = "Accumulate"
	if run == nil {
		return fail(ErrInvalid, op, "the function is nil")
	}
	if err := q.cut(op); err != nil {
		return err
	}
	p := &q.world.parallel
	p.regroup(min(p.blocks, maxShares, 1+p.rows/max(len(dst), 1)))
	a := accumulationOf[F](p)
	size := max(p.blocks-1, 0) * len(dst)
	a.run, a.dst, a.starts, a.copies = run, dst, p.starts, slices.Grow(a.copies[:0], size)[:size]
	p.indexed = a
	return q.world.whileParallel(op, func(w *World) {
		defer func() { a.run, a.dst = nil, nil }()
		w.dispatch()
		for copies := a.copies; len(copies) > 0 && p.fault == nil; copies = copies[len(dst):] {
			for i, x := range copies[:len(dst)] {
				dst[i] += x
			}
		}
	})
}

type accumulation[F Number] struct {
	run         func(Span, []F)
	dst, copies []F
	starts      []int
}

func accumulationOf[F Number](p *parallelPass) *accumulation[F] {
	for _, kept := range p.accumulations {
		if a, ok := kept.(*accumulation[F]); ok {
			return a
		}
	}
	a := new(accumulation[F])
	p.accumulations = append(p.accumulations, a)
	return a
}

func (a *accumulation[F]) runSpan(i int, s Span) {
	share, dst := int(s.pass.block)-1, a.dst
	if share > 0 {
		dst = a.copies[(share-1)*len(dst):][:len(dst):len(dst)]
	}
	if share > 0 && i == a.starts[share] {
		clear(dst)
	}
	a.run(s, dst)
}

// regroup joins neighbouring blocks of a pass that has been cut, so that there are this many.
func (p *parallelPass) regroup(blocks int) {
	for i := 1; i <= blocks; i++ {
		p.starts[i] = p.starts[int64(i)*int64(p.blocks)/int64(blocks)]
		for j := p.starts[i-1]; j < p.starts[i]; j++ {
			p.spans[j].pass.block = uint32(i)
		}
	}
	p.blocks, p.starts = blocks, p.starts[:blocks+1]
}

// Exclusive declares that the block of s writes dst, which what names. In a parallel pass, it panics if another block
// has declared any of that memory. A generated row kernel calls it for each slice that it writes.
func Exclusive[T any](s Span, what string, dst []T) {
	if s.match == nil || !s.match.world.parallel.active {
		return
	}
	if !pass.Take(&s.match.world.parallel.owners, s.pass.block, dst) {
		panic(fail(ErrInvalid, "Parallel", "%s is written by more than one block", what).
			hint("add into it with core.Accumulate, or give each block its own part"))
	}
}
