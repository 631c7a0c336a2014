package pass

import "github.com/stoa-ecs/stoa/internal/budget"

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
	p.regroup(min(p.Blocks, maxShares, 1+p.rows/max(len(dst), 1)))
	a, size := accumulationOf[F](p), max(p.Blocks-1, 0)*len(dst)
	if a.copies, err = budget.Room(&p.store.Account, a.copies[:0], size); err != nil {
		return p.abandon(op, err)
	}
	a.run, a.dst, a.starts, a.copies = run, dst, p.Starts, a.copies[:size]
	return a.runAndSum(op, p)
}

func (a *accumulation[F]) runAndSum(op string, p *State) (err error) {
	p.work = a
	defer func() {
		a.run, a.dst = nil, nil
		err = p.end(op)
	}()
	p.Dispatch()
	for copies, dst := a.copies, a.dst; len(copies) > 0 && p.fault == nil; copies = copies[len(dst):] {
		for i, x := range copies[:len(dst)] {
			dst[i] += x
		}
	}
	return nil
}

func (a *accumulation[F]) bytes() int64 { return budget.BytesOf(a.copies) }

type accumulation[F Number] struct {
	run         func(Span, []F)
	dst, copies []F
	starts      []int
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
	if share > 0 {
		dst = a.copies[(share-1)*len(dst):][:len(dst):len(dst)]
	}
	if share > 0 && i == a.starts[share] {
		clear(dst)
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
