package links

import (
	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// List is the length of the list of the entity in a slot.
type List struct {
	Relation    *schema.Component
	Slot, Count uint32
}

// Bytes returns the size of the list's buffer, which is 0 if it needs none.
func (l List) Bytes() int {
	if l.Count < 2 {
		return 0
	}
	return int(l.Count) * handleSize
}

// Position returns the place of a linked holder in its target's list.
func (x *Index) Position(holder uint64) uint32 { return x.peek(holder).position }

// PositionOf is Position for a holder whose field has a target, and 0 if that is none.
func (x *Index) PositionOf(holder, target uint64) uint32 {
	if target == 0 {
		return 0
	}
	return x.Position(holder)
}

// FreeBuffers empties the lists that have a buffer. Restore must follow.
func (s *Set) FreeBuffers() {
	for _, x := range s.Indexes {
		for _, page := range x.pages {
			x.freeBuffers(page)
		}
	}
}

func (x *Index) freeBuffers(page *[pageNodes]node) {
	for i := 0; page != nil && i < pageNodes && x.buffers > 0; i++ {
		if n := &page[i]; n.buffered() {
			n.count = 0
			x.free(n)
		}
	}
}

// Install gives a live entity that has no list one, and its mirror. Seat fills in the holders. The memory limit must
// be lifted.
func (s *Set) Install(l List) {
	x, rec := s.Ensure(l.Relation), s.graph.Entities.Records[l.Slot]
	n := x.node(slots.Handle(l.Slot, 0))
	x.lists++
	n.count = l.Count
	if l.Bytes() > 0 {
		x.adopt(n, s.mustAlloc(l.Count))
	}
	s.graph.Tables[rec.Owner].SetTag(l.Relation.Relation.Mirror, int(rec.Index), true)
}

// mustAlloc returns a buffer for so many holders. It is on the Go heap, where only the memory limit could refuse it.
func (s *Set) mustAlloc(holders uint32) bufferpool.ID {
	buffer, err := s.pool.Alloc(int(holders) * handleSize)
	if err != nil {
		panic(err)
	}
	return buffer
}

// Seat enters holders, whose fields have the targets, at their positions in lists that were installed.
func (x *Index) Seat(holders, targets []uint64, positions []uint32) {
	for i, target := range targets {
		if target != 0 {
			x.Holders(target)[positions[i]], x.node(holders[i]).position = holders[i], positions[i]
		}
	}
}
