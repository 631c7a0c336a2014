package links

import (
	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// List is the holders of the entity in a slot.
type List struct {
	Relation *schema.Component
	Slot     uint32
	Holders  []uint64
}

// Bytes returns the size of the list's buffer, which is 0 if it needs none.
func (l List) Bytes() int {
	if len(l.Holders) < 2 {
		return 0
	}
	return len(l.Holders) * handleSize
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

// Install gives a live entity that has no list one, and its mirror. It leaves the holders' fields to the caller. The
// memory limit must be lifted.
func (s *Set) Install(l List) {
	x, rec := s.Ensure(l.Relation), s.graph.Entities.Records[l.Slot]
	n := x.node(slots.Handle(l.Slot, 0))
	x.lists++
	n.count = uint32(len(l.Holders))
	if l.Bytes() > 0 {
		x.adopt(n, s.mustAlloc(n.count))
	}
	copy(x.room(n), l.Holders)
	for position, holder := range l.Holders {
		x.node(holder).position = uint32(position)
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
