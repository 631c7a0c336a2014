package space

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

// Sizes are numbers of entities. All are whole groups, and a task is whole blocks.
type sizes struct {
	group int // share a list
	chunk int // share the candidates that their lists are picked from
	block int // share a copy of their neighbours, which fits in the processor's nearest cache
	task  int // are grouped and listed by one worker
}

func chooseSizes(entities, workers int) sizes {
	s := sizes{group: 4, chunk: 64, block: 1024}
	switch {
	case kernelrt.Race: // kernels run in Go
	case kernelrt.Has(kernelrt.AVX512):
		s.group = 16
	case kernelrt.Has(kernelrt.AVX2):
		s.group = 8
	}
	for workers > 1 && entities < 4*workers*s.block && s.block > 128 {
		s.block /= 2
	}
	s.block -= vector // at a power of two, the blocks' seats would compete for one set of the cache
	// Each task sifts all of the images, so there are no more than it takes to keep the workers busy.
	s.task = max(ceilDiv(ceilDiv(entities, s.block), 8*workers), 1) * s.block
	return s
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// maxChildren is the most parts that sift the same candidates, above the blocks.
const maxChildren = 16

// child returns the size of the parts that one of n entities is split into.
func (s sizes) child(n int) int {
	if n > s.block {
		return ceilDiv(ceilDiv(n, s.block), maxChildren) * s.block
	} else if n > s.chunk {
		return s.chunk
	}
	return s.group
}

// regroup puts the entities in compact groups, and gives them their seats.
//
// A block's seats are consecutive, and in the order of the rows. So copying a column to its seats writes one stream
// for each block, and a block then finds its entities and most of its neighbours in a few pages, however the rows lie.
func (l *lists[F]) regroup() error {
	n := len(l.own.entities)
	l.sizes = chooseSizes(n, l.workers)
	l.items, l.lanes, l.own.seats = resize(l.items, n), resize(l.lanes, n), resize(l.own.seats, n)
	for row, p := range l.own.local() {
		l.items[row] = item[F]{[3]F{p.X, p.Y, p.Z}, int32(row)}
	}
	b := l.builders.get()
	b.split(l.compiled, l.items, l.sizes.task)
	l.builders.put(b)
	if err := l.world.ParallelFor(ceilDiv(n, l.sizes.task), 1, l.runSplits); err != nil {
		return err
	}

	blocks := ceilDiv(n, l.sizes.block)
	clear(l.blocks[min(blocks, len(l.blocks)):])
	l.blocks = append(l.blocks[:min(blocks, len(l.blocks))], make([]block, max(blocks-len(l.blocks), 0))...)
	l.next = resize(l.next, blocks)
	for i := range l.next {
		l.next[i] = int32(i * l.sizes.block)
	}
	for row, lane := range l.own.seats {
		seat := &l.next[uint32(lane)/uint32(l.sizes.block)]
		l.own.seats[row], l.lanes[lane] = *seat, *seat
		*seat++
	}
	return nil
}

// splitTasks groups the entities of some tasks, and leaves each one's lane in the place of its seat.
func (l *lists[F]) splitTasks(lo, hi int) {
	b := l.builders.get()
	defer l.builders.put(b)
	for task := lo; task < hi; task++ {
		first, end := l.taskRange(task)
		l.splitPart(b, l.items[first:end])
		for lane := first; lane < end; lane++ {
			l.own.seats[l.items[lane].row] = int32(lane)
		}
	}
}

func (l *lists[F]) taskRange(task int) (lo, hi int) {
	return task * l.sizes.task, min((task+1)*l.sizes.task, len(l.items))
}

func (l *lists[F]) splitPart(b *builder[F], items []item[F]) {
	each := l.sizes.child(len(items))
	b.split(l.compiled, items, each)
	for lo := 0; lo < len(items) && each > l.sizes.group; lo += each {
		l.splitPart(b, items[lo:min(lo+each, len(items))])
	}
}

// moveItems brings the items of some lanes up to date, in the groups that they have.
func (l *lists[F]) moveItems(lo, hi int) {
	items, points := l.items[lo:hi], l.own.points
	for i := range items {
		p := &points[items[i].row]
		items[i].at[0], items[i].at[1], items[i].at[2] = p.X, p.Y, p.Z
	}
}
