package links

import (
	"slices"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// Image is a copy of a set's lists and positions. The zero value has no link, and an image reuses its memory.
type Image struct {
	Links   int64      // how many there are
	Buffers cells.Need // of the lists that need one

	relations []relationImage
}

type relationImage struct {
	def     *schema.Component
	lists   int
	numbers []int // of the pages, ascending
	pages   [][pageNodes]node
	// holders has the lists of more than one, in the order of their nodes. Those nodes have only bufferBit for a list.
	holders []uint64
}

// Capture makes the image a copy of s.
func (m *Image) Capture(s *Set) {
	*m = Image{relations: m.relations[:0]}
	for _, x := range s.Indexes {
		if x.lists == 0 {
			continue
		}
		m.relations = slices.Grow(m.relations, 1)[:len(m.relations)+1]
		r := &m.relations[len(m.relations)-1]
		r.def, r.lists, r.numbers, r.holders = x.Component, x.lists, r.numbers[:0], r.holders[:0]
		r.pages = slices.Grow(r.pages[:0], int(x.made))[:x.made]
		for number, page := range x.pages {
			if page != nil {
				saved := &r.pages[len(r.numbers)]
				*saved, r.numbers = *page, append(r.numbers, number)
				m.captureLists(x, r, saved)
			}
		}
	}
}

// captureLists takes the buffers out of the copy of a page.
func (m *Image) captureLists(x *Index, r *relationImage, page *[pageNodes]node) {
	var links int64
	for i := range page {
		n := &page[i]
		links += int64(n.count)
		if !n.buffered() {
			continue
		}
		holders := x.room(n)[:n.count]
		if n.count == 1 {
			n.list[0] = holders[0]
			continue
		}
		n.list[0], r.holders = bufferBit, append(r.holders, holders...)
		m.Buffers.AddBuffers(int64(n.count)*handleSize, 1)
	}
	m.Links += links
}

// Restore gives s the lists of an image, and leaves fields and mirrors to the caller. The memory limit must be lifted.
// A list keeps its buffer if that is of about the right size.
func (s *Set) Restore(m *Image) {
	for i := range m.relations {
		s.Ensure(m.relations[i].def)
	}
	for _, x := range s.Indexes {
		var saved relationImage
		if i := slices.IndexFunc(m.relations, func(r relationImage) bool { return r.def == x.Component }); i >= 0 {
			saved = m.relations[i]
		}
		x.restore(saved)
	}
}

func (x *Index) restore(r relationImage) {
	for _, number := range r.numbers {
		x.page(number)
	}
	x.lists = r.lists
	next := 0
	for number, page := range x.pages {
		switch {
		case page == nil:
		case next == len(r.numbers) || r.numbers[next] != number:
			x.freeBuffers(page)
			clear(page[:])
		case x.buffers == 0 && len(r.holders) == 0:
			copy(page[:], r.pages[next][:])
			next++
		default:
			r.holders = x.restorePage(page, &r.pages[next], r.holders)
			next++
		}
	}
}

// restorePage takes the page's longer lists from the front of holders, and returns the rest.
func (x *Index) restorePage(page, saved *[pageNodes]node, holders []uint64) []uint64 {
	for i := range page {
		n, want := &page[i], &saved[i]
		if !want.buffered() {
			if n.buffered() {
				x.free(n)
			}
			*n = *want
			continue
		}
		count, room := int(want.count), x.room(n)
		if len(room) < count || len(room)/4 > count {
			x.adopt(n, x.set.mustAlloc(want.count))
			room = x.room(n)
		}
		holders = holders[copy(room[:count], holders):]
		n.count, n.position = want.count, want.position
	}
	return holders
}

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
