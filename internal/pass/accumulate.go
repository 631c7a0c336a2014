package pass

import (
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/budget"
)

// Number is any integer or float type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// maxShares bounds the parts into which Accumulate cuts a pass.
const maxShares = 32

// Accumulate is a parallel pass in which the first share of the rows adds into dst, and each other into a copy.
func Accumulate[F Number](op string, q *Query, dst []F, run func(Span, []F)) error {
	p, err := q.Cut(op)
	if err != nil {
		return err
	}
	p.regroup(min(p.Blocks, shares(p.rows, p.grain, len(dst))))
	a, copies := accumulationOf[F](p), max(p.Blocks-1, 0)
	if a.inTurn = p.Small() || p.Threads == 1; a.inTurn {
		copies = min(copies, 1)
	}
	size := copies * len(dst)
	if a.copies, err = budget.Room(&p.store.Account, a.copies[:0], size); err != nil {
		return p.abandon(op, err)
	}
	a.run, a.dst, a.starts, a.copies = run, dst, p.Starts, a.copies[:size]
	return a.runAndSum(op, p)
}

// shares returns the number of parts for a pass. It may not depend on the workers, so it is as many as cost a single
// one a few percent: an element of a copy, with its cache misses, takes about as long as the lightest row. A small grain says
// that rows are heavier.
func shares(rows, grain, length int) int {
	perElement := rows / max(length, 1)
	work := min(perElement, 16*maxShares) * max(DefaultGrain/grain, 1)
	if work < 16 {
		return 1
	}
	return min(1<<(bits.Len(uint(max(work/16, 2)))-1), maxShares, 1+perElement)
}

// drain adds src to dst, and leaves zeros in src.
func drain[F Number](dst, src []F) {
	const piece = 1024 // cleared while it is in the cache
	for len(dst) > 0 {
		n := min(len(dst), piece)
		d, s := dst[:n], src[:n]
		for ; len(d) >= 4 && len(s) >= 4; d, s = d[4:], s[4:] {
			d[0], d[1], d[2], d[3] = d[0]+s[0], d[1]+s[1], d[2]+s[2], d[3]+s[3]
		}
		for i := range d {
			d[i] += s[i]
		}
		clear(src[:n])
		dst, src = dst[n:], src[n:]
	}
}

func (a *accumulation[F]) runAndSum(op string, p *State) (err error) {
	if !a.clean {
		clear(a.copies[:cap(a.copies)])
	}
	p.work, a.clean = a, false
	defer func() {
		a.run, a.dst = nil, nil
		err = p.end(op)
	}()
	p.Dispatch()
	for copies, dst := a.copies, a.dst; len(copies) > 0 && p.fault == nil; copies = copies[len(dst):] {
		drain(dst, copies)
	}
	a.clean = p.fault == nil
	return nil
}

func (a *accumulation[F]) bytes() int64 { return budget.BytesOf(a.copies) }

type accumulation[F Number] struct {
	run         func(Span, []F)
	dst, copies []F
	starts      []int
	inTurn      bool // one thread runs the shares, so they can use one copy
	clean       bool // all of the memory of copies is zero
}

func accumulationOf[F Number](p *State) *accumulation[F] {
	for _, kept := range p.accumulations {
		if a, ok := kept.(*accumulation[F]); ok {
			return a
		}
	}
	a := new(accumulation[F])
	p.accumulations = append(p.accumulations, a)
	return a
}

func (a *accumulation[F]) RunSpan(i int, s Span) {
	share, dst := int(s.Origin.Block)-1, a.dst
	if a.inTurn && share > 1 {
		if i == a.starts[share] {
			drain(dst, a.copies)
			release(&s.Match.state.owners, a.copies)
		}
		share = 1
	}
	if share > 0 {
		dst = a.copies[(share-1)*len(dst):][:len(dst):len(dst)]
	}
	a.run(s, dst)
}

// regroup joins neighbouring blocks of a pass that has been cut, so that there are this many.
func (p *State) regroup(blocks int) {
	for i := 1; i <= blocks; i++ {
		p.Starts[i] = p.Starts[int64(i)*int64(p.Blocks)/int64(blocks)]
		for j := p.Starts[i-1]; j < p.Starts[i]; j++ {
			p.Spans[j].Origin.Block = uint32(i)
		}
	}
	p.Blocks, p.Starts = blocks, p.Starts[:blocks+1]
}

// Exclusive reports whether the block of s is the only one of its parallel pass, if any, to have declared dst.
func Exclusive[T any](s Span, dst []T) bool {
	return s.Match == nil || !s.Match.Store.InParallel() || Take(&s.Match.state.owners, s.Origin.Block, dst)
}
