package space

import (
	"cmp"

	"github.com/stoa-ecs/stoa/core/internal/errs"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// ForKernel runs a pair kernel, and is for generated code. The sums are good until the kernel next runs in this space.
func ForKernel[F Float, P any](s *Space[F], k *pairrt.Kernel[F, P], args P) ([]pairrt.Sum, error) {
	if err := s.enter(k.Name); err != nil {
		return nil, s.fail(err, k.Name)
	}
	defer s.leave()
	p, ok := s.passes[&k.Layout].(*pairPass[F, P])
	if !ok {
		var err error
		if p, err = newPairPass(s, k); err != nil {
			return nil, s.fail(err, k.Name)
		}
		s.passes[&k.Layout] = p
	}
	if p.halo != nil {
		p.halo.Begin(k.Name, p.halo.state)
	}
	p.args = args
	err := p.run()
	p.args = *new(P)
	if err != nil {
		return nil, s.fail(err, k.Name)
	}
	return p.sums, nil
}

func (s *Space[F]) accepts(k *pairrt.Layout) error {
	if k.Axes < len(s.shape.axes) {
		return errs.Invalid("", "give the pair function a space.Vec3", "the offset has %d axes, and the space %d", k.Axes, len(s.shape.axes))
	}
	for _, c := range k.Other {
		if c.Def == nil && s.peers != nil {
			return errs.Invalid("", "read the component with its id instead", "the kernel takes its neighbour's handle, and in a split world that may be a copy, which has none")
		}
	}
	return nil
}

// fail returns an error as that of a kernel. Peers would wait for this process, so they are ended.
func (s *Space[F]) fail(err error, kernel string) error {
	err = errs.Renamed(err, kernel)
	if s != nil && s.peers != nil {
		s.peers.Abort(err)
	}
	return err
}

// A pairPass is one kernel in one space. The world is written only when all blocks have run.
type pairPass[F Float, P any] struct {
	*lists[F]
	kernel       *pairrt.Kernel[F, P]
	args         P
	mine, theirs *columns
	sums         []pairrt.Sum
	runners      pool[runner[F]]
	runBlocks    func(lo, hi int)
}

// A runner is one worker's scratch.
type runner[F Float] struct {
	block pairrt.Block[F]
	next  int // the block after that one
	sums  []pairrt.Sum
}

func newPairPass[F Float, P any](s *Space[F], k *pairrt.Kernel[F, P]) (*pairPass[F, P], error) {
	mine, ownErr := newColumns(s.own.query, k.Own)
	theirs, otherErr := newColumns(s.other.query, k.Other)
	if err := cmp.Or(s.accepts(&k.Layout), ownErr, otherErr); err != nil {
		return nil, err
	}
	p := &pairPass[F, P]{lists: &s.lists, kernel: k, mine: mine, theirs: theirs, sums: make([]pairrt.Sum, len(k.Totals))}
	p.runBlocks = p.meet
	return p, nil
}

func (p *pairPass[F, P]) run() error {
	if err := p.read(); err != nil {
		return err
	}
	err := p.world.ParallelFor(len(p.blocks), 1, p.runBlocks)
	clear(p.sums)
	for _, r := range p.runners.idle {
		for i := range r.sums {
			p.sums[i].Merge(&r.sums[i])
		}
		clear(r.sums)
	}
	if err != nil {
		return err
	}
	if p.halo != nil {
		p.halo.total(p.sums)
		if p.history.lasts(p.skin / float64(p.radius)) {
			p.halo.Lasting()
		}
	}
	return p.mine.write()
}

// read brings the lists up to date, and copies all that the kernel reads to its seat. Peers have just waited for each
// other in the refresh, so they exchange their copies next, before their speeds can set them apart again.
func (p *pairPass[F, P]) read() error {
	err := p.refresh()
	if err == nil {
		err = p.theirs.read(p.other.seats)
	}
	if err == nil && p.halo != nil {
		p.halo.update(p.theirs.copies)
	}
	if err == nil {
		err = p.own.seatAll()
	}
	if err == nil && p.other != p.own {
		err = p.other.seatAll()
	}
	if err == nil {
		err = p.mine.read(p.own.seats[:len(p.own.entities)])
	}
	return err
}

// meet runs the kernel on some blocks.
func (p *pairPass[F, P]) meet(lo, hi int) {
	r, k := p.runners.get(), p.kernel
	defer p.runners.put(r)
	b := &r.block
	if r.sums == nil {
		r.sums = make([]pairrt.Sum, len(k.Totals))
		b.Own, b.Other, b.Totals = make([]pairrt.Buffer, len(k.Own)), make([]pairrt.Buffer, len(k.Other)), make([]pairrt.Buffer, len(k.Totals))
		b.Before = func(group int) { p.prefetch(r.next, group, b.Groups()) }
	}
	for i := lo; i < hi; i++ {
		r.next = i + 1
		p.load(b, i)
		seats := p.blockSeats(i)
		for c := range b.Own {
			b.Own[c].Gather(&p.mine.copies[c], seats)
		}
		for c := range b.Other {
			b.Other[c].Gather(&p.theirs.copies[c], p.blocks[i].near)
		}
		for t, total := range k.Totals {
			b.Totals[t].Resize(len(seats), total.Size)
			clear(b.Totals[t].Bytes(0, len(seats)))
		}
		k.Run(b, &p.args)
		for t, total := range k.Totals {
			total.Add(&r.sums[t], &b.Totals[t])
		}
		for c, column := range k.Own {
			if column.Write != nil {
				b.Own[c].Scatter(&p.mine.copies[c], seats)
			}
		}
	}
}

// prefetch asks for a part of what a block will be loaded from. The groups of the block before it take turns at the arrays,
// so that the memory works while the kernel computes.
func (p *pairPass[F, P]) prefetch(block, group, groups int) {
	if block == len(p.blocks) {
		return
	}
	mine, theirs := p.mine.copies, p.theirs.copies
	arrays := 1 + len(theirs) + len(mine)
	turn, turns := group/arrays, max(groups/arrays, 1)
	part := func(seats []int32) []int32 {
		each := ceilDiv(len(seats), turns)
		return seats[min(turn*each, len(seats)):min((turn+1)*each, len(seats))]
	}
	switch array := group % arrays; {
	case array == 0:
		pairrt.Prefetch(p.other.seated, part(p.blocks[block].near))
	case array <= len(theirs):
		theirs[array-1].Prefetch(part(p.blocks[block].near))
	default:
		mine[array-1-len(theirs)].Prefetch(part(p.blockSeats(block)))
	}
}
