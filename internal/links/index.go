// Package links owns the links of relations. A link is three facts: the holder's field, the holder's entry in
// its target's list, and the position of that entry. Only this package writes them, and always together.
package links

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

const (
	handleSize = 8
	pageNodes  = 256
)

// Index is the lists of one relation in one world. A nil *Index is a relation that was never linked.
type Index struct {
	*schema.Component
	set *Set
	// pages holds a node for each slot, but only where entities take part. Like a table's side data it is
	// overhead, which is never refused, so that only the room in a list has to be reserved.
	pages   []*[pageNodes]node
	made    int64 // pages that are not nil
	lists   int   // that are not empty
	buffers int   // lists that have one
}

// reservation is a larger buffer for the list of a target.
type reservation struct {
	index  *Index
	target uint64
	size   int           // in bytes
	list   bufferpool.ID // 0 until Set.Reserve
}

// node has no pointer, so that a checkpoint can copy pages of them.
type node struct {
	// list is a target's only holder, or the buffer of its holders with bufferBit set. That buffer's length is the
	// list's capacity.
	list     [1]uint64
	count    uint32
	position uint32 // of a holder, in its target's list
}

// bufferBit is in no entity and in no buffer's ID.
const bufferBit = slots.Max + 1

func (n *node) buffered() bool { return n.list[0]&bufferBit != 0 }

func (n *node) buffer() bufferpool.ID { return bufferpool.ID(n.list[0] &^ bufferBit) }

func (x *Index) peek(e uint64) *node {
	if page := int(slots.Slot(e) / pageNodes); x != nil && page < len(x.pages) && x.pages[page] != nil {
		return &x.pages[page][slots.Slot(e)%pageNodes]
	}
	return nil
}

func (x *Index) node(e uint64) *node {
	if n := x.peek(e); n != nil {
		return n
	}
	return &x.page(int(slots.Slot(e) / pageNodes))[slots.Slot(e)%pageNodes]
}

// page returns a page, and makes it if there is none.
func (x *Index) page(number int) *[pageNodes]node {
	for len(x.pages) <= number {
		x.pages = append(x.pages, nil)
	}
	if x.pages[number] == nil {
		x.pages[number] = new([pageNodes]node)
		x.made++
		x.set.graph.Account().Expect(pageNodes * NodeSize)
	}
	return x.pages[number]
}

// room returns the whole capacity of a node's list.
func (x *Index) room(n *node) []uint64 {
	if !n.buffered() {
		return n.list[:]
	}
	b, _ := x.set.pool.Bytes(n.buffer()) // a list's buffer is live
	return columns.View[uint64](b)
}

// adopt gives a node a buffer in the place of the list that it has. It copies no holder.
func (x *Index) adopt(n *node, buffer bufferpool.ID) {
	x.free(n)
	n.list[0] = uint64(buffer) | bufferBit
	x.buffers++
}

// Count returns the number of holders of a live entity.
func (x *Index) Count(target uint64) int {
	if n := x.peek(target); n != nil {
		return int(n.count)
	}
	return 0
}

// Holders returns a view of the list of a live entity, which is good until a link changes.
func (x *Index) Holders(target uint64) []uint64 {
	if n := x.peek(target); n != nil && n.count > 0 {
		return x.room(n)[:n.count:n.count]
	}
	return nil
}

// Field returns the address of an entity's link, or nil if it is dead or lacks the relation.
func (x *Index) Field(holder uint64) *uint64 {
	g := x.set.graph
	if rec := g.Entities.Find(holder); rec != nil {
		if m := g.Tables[rec.Owner].Member(x.ID); m != nil {
			return m.Columns[x.Relation.Target].Cell(int(rec.Index))
		}
	}
	return nil
}

// Parent returns the target of an entity, or 0 if it has none but itself.
func (x *Index) Parent(holder uint64) uint64 {
	if field := x.Field(holder); field != nil && *field != holder {
		return *field
	}
	return 0
}

// fill returns the length and the capacity of the list of a live entity.
func (x *Index) fill(target uint64) (count, capacity int) {
	if n := x.peek(target); n != nil {
		return int(n.count), len(x.room(n))
	}
	return 0, 1
}

// Full reports whether the list of a live target lacks room for another holder.
func (x *Index) Full(target uint64) bool {
	count, capacity := x.fill(target)
	return count == capacity
}

// Want adds room for more holders in the list of a live target to the open reservation, if the list lacks it.
// Set.Reserve and then Set.Commit or Set.Abort follow. A reservation has each list at most once.
func (x *Index) Want(target uint64, more int) {
	if count, capacity := x.fill(target); count+more > capacity {
		x.set.reserved = append(x.set.reserved, reservation{index: x, target: target, size: max(count+more, 2*capacity) * handleSize})
	}
}

func (x *Index) free(n *node) {
	if n.buffered() {
		_ = x.set.pool.Release(n.buffer()) // a list's buffer is live
		x.buffers--
	}
	n.list[0] = 0
}

// Link is TryLink for a target whose list has room.
func (x *Index) Link(holder uint64, field *uint64, target uint64) {
	if !x.TryLink(holder, field, target) {
		panic("links: no room was reserved in the target's list")
	}
}

// TryLink points a holder, whose field is given, at a live target or at 0. It reports false, and changes no link, if
// the target's list is full.
func (x *Index) TryLink(holder uint64, field *uint64, target uint64) bool {
	old := *field
	if old == target {
		return true
	}
	var to *node
	var entry *uint64
	if target != 0 {
		if to = x.peek(target); to == nil {
			to = x.node(target)
		}
		room := x.room(to)
		if int(to.count) >= len(room) {
			return false
		}
		entry = &room[to.count]
	}
	*field = target
	if x == x.set.relinked.index {
		x.set.relinked.add(holder)
	}
	self := x.peek(holder)
	if self == nil {
		self = x.node(holder)
	}
	if old != 0 {
		from := x.peek(old)
		from.count--
		if from.count == 0 {
			x.free(from)
			x.lists--
		} else if self.position != from.count {
			list := x.room(from)
			list[self.position] = list[from.count]
			x.peek(list[from.count]).position = self.position
		}
		if from.count == 0 || x.set.Observer != nil {
			x.mirror(old, true, from.count > 0)
		}
	}
	if target != 0 {
		*entry, self.position = holder, to.count
		if to.count++; to.count == 1 {
			x.lists++
		}
		if to.count == 1 || x.set.Observer != nil {
			x.mirror(target, to.count > 1, true)
		}
	}
	return true
}

// mirror follows a change of a target's list with its mirror tag.
func (x *Index) mirror(target uint64, had, has bool) {
	if had != has {
		g := x.set.graph
		rec := g.Entities.Find(target)
		g.Tables[rec.Owner].SetTag(x.Relation.Mirror, int(rec.Index), has)
	}
	if x.set.Observer != nil {
		x.set.Observer.Changed(target, x.Relation.Mirror, had, has)
	}
}

// Depth returns the number of distinct entities above e, not counting e, even if the links run in a circle.
func (x *Index) Depth(e uint64) int {
	// Brent's method: first the length of the circle, and then the way into it.
	tortoise, hare, steps, circle := e, x.Parent(e), 0, 1
	for limit := 1; hare != tortoise; hare, circle, steps = x.Parent(hare), circle+1, steps+1 {
		if hare == 0 {
			return steps
		}
		if circle == limit {
			tortoise, limit, circle = hare, 2*limit, 0
		}
	}
	tortoise, hare = e, e
	for range circle {
		hare = x.Parent(hare)
	}
	tail := 0
	for ; tortoise != hare; tail++ {
		tortoise, hare = x.Parent(tortoise), x.Parent(hare)
	}
	return tail + circle - 1
}

// AppendDescendants appends all that is below a live entity, level by level, without the entity itself.
func (x *Index) AppendDescendants(dst []uint64, root uint64) []uint64 {
	// An entity has one target, so only the root can be reached twice.
	for next, e := len(dst), root; ; next++ {
		for _, holder := range x.Holders(e) {
			if holder != root {
				dst = append(dst, holder)
			}
		}
		if next == len(dst) {
			return dst
		}
		e = dst[next]
	}
}

// OrderHolders sorts the holders of each live target by their rank. Those with equal ranks keep their order.
func (x *Index) OrderHolders(targets []uint64, rank func(holder uint64) uint64) {
	for _, target := range targets {
		holders := x.Holders(target)
		if len(holders) < 2 {
			continue
		}
		slices.SortFunc(holders, func(a, b uint64) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(x.Position(a), x.Position(b)))
		})
		for i, holder := range holders {
			x.peek(holder).position = uint32(i)
		}
	}
}
