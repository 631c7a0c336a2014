package links

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Set is the relations of one world.
type Set struct {
	Indexes  []*Index // by name
	Observer Observer // may be nil
	Climbed  int      // links that searches for a cycle have followed, by which tests bound their work

	graph    *table.Graph
	pool     *bufferpool.Pool
	below    []uint64 // the queue of a search for a cycle
	reserved []reservation
	relinked relinked
}

// Observer hears of what changes for entities other than the one that a call names.
type Observer interface {
	// Changed reports that a link was cleared, or that a mirror came, went or has another list.
	Changed(e uint64, c *schema.Component, had, has bool)
}

// NewSet returns a set with no relation.
func NewSet(graph *table.Graph, pool *bufferpool.Pool) Set { return Set{graph: graph, pool: pool} }

// Find returns the index of a relation, or nil if it has none yet.
func (s *Set) Find(c *schema.Component) *Index {
	for _, x := range s.Indexes {
		if x.Component == c {
			return x
		}
	}
	return nil
}

// Ensure returns the index of a relation, and makes it if it has none yet.
func (s *Set) Ensure(c *schema.Component) *Index {
	if x := s.Find(c); x != nil {
		return x
	}
	x := &Index{Component: c, set: s}
	at, _ := slices.BinarySearchFunc(s.Indexes, c, func(x *Index, c *schema.Component) int { return schema.ByName(x.Component, c) })
	s.Indexes = slices.Insert(s.Indexes, at, x)
	return x
}

// Wanted returns the buffers that the open reservation needs.
func (s *Set) Wanted() (need cells.Need) {
	for _, r := range s.reserved {
		need.AddBuffers(int64(r.size), 1)
	}
	return need
}

// Reserve allocates the room that is wanted, and changes no list. An error names the call and the entity.
func (s *Set) Reserve(op string, e uint64) *fault.Report {
	for i := range s.reserved {
		r := &s.reserved[i]
		var err error
		if r.list, err = s.pool.Alloc(r.size); err != nil {
			return fault.OutOfMemory(op, e, err).Of(r.index.Component)
		}
	}
	return nil
}

// Commit moves lists into the room that was reserved for them. The links that need it must follow.
func (s *Set) Commit() {
	for _, r := range s.reserved {
		x, n := r.index, r.index.node(r.target)
		larger, _ := s.pool.Bytes(r.list) // Reserve has just made it
		copy(larger, columns.Bytes(x.room(n)[:n.count]))
		x.adopt(n, r.list)
	}
	s.reserved = s.reserved[:0]
}

// Abort gives back the room that was reserved.
func (s *Set) Abort() {
	for _, r := range s.reserved {
		_ = s.pool.Release(r.list) // fails only if Reserve has not reached it
	}
	s.reserved = s.reserved[:0]
}

// Sever undoes every link from and to a live entity that is about to die. It appends the holders that a
// cascade takes along.
func (s *Set) Sever(e uint64, doomed []uint64) []uint64 {
	for _, x := range s.Indexes {
		if field := x.Field(e); field != nil {
			x.Link(e, field, 0)
		}
		holders := x.Holders(e)
		if len(holders) == 0 {
			continue
		}
		for _, holder := range holders {
			*x.Field(holder) = 0
			if s.Observer != nil && !x.Relation.Cascade {
				s.Observer.Changed(holder, x.Component, true, true)
			}
		}
		if x.Relation.Cascade {
			doomed = append(doomed, holders...)
		}
		n := x.peek(e)
		n.count = 0
		x.lists--
		x.free(n)
	}
	return doomed
}

// Check verifies that fields, lists, positions and mirrors agree, and returns the buffers of the lists.
func (s *Set) Check() (lists []bufferpool.ID, err error) {
	if len(s.reserved) > 0 {
		return nil, errors.New("a reservation of links is still open")
	}
	for _, x := range s.Indexes {
		if lists, err = x.check(lists); err != nil {
			return nil, fmt.Errorf("relation %s: %w", x.Name, err)
		}
	}
	return lists, nil
}

func (x *Index) check(lists []bufferpool.ID) ([]bufferpool.ID, error) {
	entries, targets, before := 0, 0, len(lists)
	for _, page := range x.pages {
		for i := 0; page != nil && i < pageNodes; i++ {
			n := &page[i]
			if (n.list[0] == 0) != (n.count == 0) || int(n.count) > len(x.room(n)) {
				return nil, fmt.Errorf("a list of %d holders has room for %d", n.count, len(x.room(n)))
			}
			targets += min(int(n.count), 1)
			entries += int(n.count)
			if n.buffered() {
				lists = append(lists, n.buffer())
			}
		}
	}
	if found := len(lists) - before; found != x.buffers || targets != x.lists {
		return nil, fmt.Errorf("there are %d lists and %d buffers, but the counts are %d and %d", targets, found, x.lists, x.buffers)
	}
	above := make([]uint64, len(x.set.graph.Entities.Records))
	for _, t := range x.set.graph.Tables {
		for row, e := range t.Entities[:t.Len] {
			if t.Tag(x.Relation.Mirror.ID).Has(row) != (x.Count(e) > 0) {
				return nil, fmt.Errorf("the mirror of slot %d disagrees with its %d holders", slots.Slot(e), x.Count(e))
			}
			if field := x.Field(e); field != nil && *field != 0 {
				if err := x.checkLink(e, *field); err != nil {
					return nil, fmt.Errorf("the link of slot %d %w", slots.Slot(e), err)
				}
				entries--
				above[slots.Slot(e)] = uint64(slots.Slot(*field)) + 1
			}
		}
	}
	if entries != 0 {
		return nil, fmt.Errorf("the lists have %d entries that no link accounts for", entries)
	}
	if slot := FirstInCycle(above, x.Relation); slot >= 0 {
		return nil, fmt.Errorf("the link of slot %d leads back to its holder", slot)
	}
	return lists, nil
}

func (x *Index) checkLink(holder, target uint64) error {
	self, list := x.peek(holder), x.Holders(target)
	switch {
	case x.set.graph.Entities.Find(target) == nil:
		return errors.New("dangles")
	case self == nil || int(self.position) >= len(list) || list[self.position] != holder:
		return errors.New("is not at its position in the target's list")
	}
	return nil
}
