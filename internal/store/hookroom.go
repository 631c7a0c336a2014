package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file holds the calls that wait for hooks to the memory limit. It is part of a call's reserving.

// hookNeeds is what the calls of hooks need beside their arguments.
type hookNeeds struct {
	calls, pins int
	elements    int64 // the bytes of the slices, which each call has a copy of
}

// roomForHooks takes the memory for the calls that s.segments will queue, and returns the bytes that their slices
// will add to it.
func (s *Store) roomForHooks(b *Batch) (elements int64, err error) {
	var needs hookNeeds
	for _, seg := range s.segments {
		if seg.edge.Hooked {
			s.expectLosses(&needs, seg)
			s.expectGains(&needs, seg, seg.batch(b))
		}
	}
	for _, seg := range s.segments {
		for i := range seg.edge.Losses {
			err = makeRoom(hooksOf(s.onRemove, seg.edge.Losses[i].ID), err)
		}
		for i := range seg.edge.Touches {
			err = makeRoom(hooksOf(s.onAdd, seg.edge.Touches[i].ID), err)
		}
	}
	if err == nil {
		s.Cells.Due, err = budget.Room(&s.Account, s.Cells.Due, needs.calls)
	}
	if err == nil {
		s.pins, err = budget.Room(&s.Account, s.pins, needs.pins)
	}
	if err == nil && needs.elements > 0 {
		err = s.Account.Borrow(needs.elements)
	}
	return needs.elements, err
}

// reserveWithHooks is reserve for segments that hooks follow.
func (s *Store) reserveWithHooks(op string, e uint64, b *Batch, stages bool) (report *fault.Report) {
	elements, err := s.roomForHooks(b)
	if err != nil {
		report = fault.OutOfMemory(op, e, err).Advise("the values for hooks did not fit; change fewer entities in one call")
	} else {
		s.hookBytes += elements // so that the rows cannot take that memory; the commit counts each copy anew
		report = s.reserve(op, e, b, stages)
		s.hookBytes -= elements
	}
	if report != nil {
		s.trimHooks()
		s.Account.Resurvey()
	}
	return report
}

// makeRoom asks every hook, so that none keeps a count, and returns the first error.
func makeRoom(hooks []hook, first error) error {
	for _, h := range hooks {
		if err := h.makeRoom(); first == nil {
			first = err
		}
	}
	return first
}

// having returns how many rows of the segment have a component before the call.
func (seg segment) having(touch *table.Touch) int {
	if touch.Had {
		return seg.hi - seg.lo
	}
	return seg.edge.Src.Tag(touch.ID).CountIn(seg.lo, seg.hi)
}

func (n *hookNeeds) expect(hooks []hook, rows int) {
	n.calls += len(hooks) * rows
	for _, h := range hooks {
		h.expect(rows)
	}
}

// add counts so many copies of a managed field, which has elements of that many bytes if it is a slice.
func (n *hookNeeds) add(f *schema.Field, elements, copies int) {
	n.elements += int64(elements) * int64(copies)
	switch f.Kind {
	case schema.Unique, schema.Shared:
		n.pins += copies
	case schema.SharedSlice:
		n.pins += elements / 8 * copies
	}
}

func (s *Store) expectLosses(needs *hookNeeds, seg segment) {
	for i := range seg.edge.Losses {
		loss := &seg.edge.Losses[i]
		hooks := hooksOf(s.onRemove, loss.ID)
		if len(hooks) == 0 {
			continue
		}
		needs.expect(hooks, seg.having(loss))
		for _, field := range loss.Managed {
			for row := seg.lo; row < seg.hi && loss.Had; row++ {
				f, elements := &loss.Fields[field], 0
				if isSlice(f) {
					elements = len(s.Cells.Bytes(*loss.Member.Columns[field].Cell(row)))
				}
				needs.add(f, elements, len(hooks))
			}
		}
	}
}

func (s *Store) expectGains(needs *hookNeeds, seg segment, b *Batch) {
	rows := seg.hi - seg.lo
	for i := range seg.edge.Touches {
		touch := &seg.edge.Touches[i]
		hooks := hooksOf(s.onAdd, touch.ID)
		if len(hooks) == 0 || touch.Had {
			continue
		}
		needs.expect(hooks, rows-seg.having(touch))
		for _, field := range touch.Managed {
			for row, n := 0, b.sharing(rows); row < rows; row += n {
				f, elements := &touch.Fields[field], 0
				if isSlice(f) {
					elements = len(f.SliceBytes(unsafe.Add(b.value(touch, row), f.Offset)))
				}
				needs.add(f, elements, n*len(hooks))
			}
		}
	}
}

// elementBytes returns the size of the elements of all slices in the Go value at p.
func elementBytes(c *schema.Component, p unsafe.Pointer) (bytes int64) {
	for _, i := range c.Managed {
		if f := &c.Fields[i]; isSlice(f) {
			bytes += int64(len(f.SliceBytes(unsafe.Add(p, f.Offset))))
		}
	}
	return bytes
}
