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

// Bytes returns the size of the list's buffer.
func (l List) Bytes() int { return int(l.Count) * handleSize }

// AppendLists appends the lists that are not empty.
func (s *Set) AppendLists(dst []List) []List {
	for _, x := range s.Indexes {
		for number, page := range x.pages {
			for i := 0; page != nil && i < pageNodes; i++ {
				if page[i].count > 0 {
					dst = append(dst, List{x.Component, uint32(number*pageNodes + i), page[i].count})
				}
			}
		}
	}
	return dst
}

// Position returns the place of a linked holder in its target's list.
func (x *Index) Position(holder uint64) uint32 { return x.peek(holder).position }

// Clear forgets every list, and leaves fields and mirrors to the caller.
func (s *Set) Clear() {
	for _, x := range s.Indexes {
		for _, page := range x.pages {
			for i := 0; page != nil && i < pageNodes; i++ {
				if n := &page[i]; n.count > 0 {
					n.count = 0
					x.free(&n.list)
				}
			}
		}
	}
}

// Install gives a live entity a list, in a buffer of the list's size, and its mirror. Seat fills in the holders.
func (s *Set) Install(l List, buffer bufferpool.ID) {
	n, rec := s.Ensure(l.Relation).node(slots.Handle(l.Slot, 0)), s.graph.Entities.Records[l.Slot]
	n.list, n.count = buffer, l.Count
	s.graph.Tables[rec.Owner].SetTag(l.Relation.Relation.Mirror, int(rec.Index), true)
}

// Seat enters holders, whose fields have the targets, at their positions in lists that were installed.
func (x *Index) Seat(holders, targets []uint64, positions []uint32) {
	for i, target := range targets {
		if target != 0 {
			x.Holders(target)[positions[i]], x.node(holders[i]).position = holders[i], positions[i]
		}
	}
}
