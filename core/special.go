package core

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the part of apply for components that have cells or a link.

// stagedCell is a cell that has been acquired and not yet stored.
type stagedCell struct {
	field *schema.Field
	cell  uint64
}

// checkLinks refuses a dead target and a cycle among the links that values give to w.segments.
func (w *World) checkLinks(op string, e Entity, values []schema.Value) error {
	first := w.segments[0]
	for i := range first.edge.Touches {
		touch := &first.edge.Touches[i]
		if touch.Relation == nil || touch.Value < 0 {
			continue
		}
		target := *touch.Target(values[touch.Value].Data)
		if err := w.checkTarget(op, e, touch.Component, target); err != nil {
			return err
		}
		if target == 0 || first.edge.Src == w.graph.Root {
			continue
		}
		if w.closesCycle(w.links.Ensure(touch.Component), target) {
			return cycle(op, e, touch.Component, target)
		}
	}
	return nil
}

// closesCycle reports whether linking the rows of w.segments to a live target is a cycle that x forbids.
func (w *World) closesCycle(x *links.Index, target uint64) bool {
	search := x.Search(target, w.inSegments(target))
	for _, s := range w.segments {
		for _, e := range s.edge.Src.Entities[s.lo:s.hi] {
			search.Add(e, w.inSegments)
		}
	}
	return search.Closes()
}

func (w *World) checkTarget(op string, e Entity, c *schema.Component, target uint64) *Error {
	if target == 0 || w.Alive(Entity(target)) {
		return nil
	}
	return fail(ErrStale, op, "the target is %v: %s", Entity(target), w.graph.Entities.Describe(target)).at(e).in(c, c.Relation.Target)
}

func cycle(op string, e Entity, c *schema.Component, target uint64) *Error {
	return fail(ErrCycle, op, "the link to %v leads back to its holder", Entity(target)).at(e).of(c).
		hint("core.AllowSelf and core.AllowCycles permit such links")
}

// inSegments reports whether a live entity is among the rows of w.segments.
func (w *World) inSegments(e uint64) bool {
	rec := *w.find(Entity(e))
	_, found := slices.BinarySearchFunc(w.segments, int(rec.Index), func(s segment, row int) int {
		if s.edge.Src.ID != rec.Owner {
			return table.Compare(s.edge.Src, w.graph.Tables[rec.Owner])
		}
		if s.lo > row {
			return 1
		}
		return min(s.hi-1-row, 0)
	})
	return found
}

// prepareStaging is Graph.Prepare for a batch with cells or links. It refuses one that cannot fit before any of
// them is made, because their indexes would keep the size that the attempt gave them.
func (w *World) prepareStaging(values []schema.Value) (err error) {
	var need cells.Need
	var staged, rows int64
	for _, s := range w.segments {
		rows += int64(s.hi - s.lo)
		for i := range s.edge.Touches {
			touch := &s.edge.Touches[i]
			for _, field := range touch.Managed {
				f := &touch.Fields[field]
				need.Add(f, unsafe.Add(valueOf(touch, values), f.Offset), int64(s.hi-s.lo))
				staged += int64(s.hi - s.lo)
			}
		}
	}
	charge, overhead := w.cells.Lacks(need)
	first := w.segments[0].edge
	for i := range first.Touches {
		if touch := &first.Touches[i]; touch.Relation != nil && *touch.Target(valueOf(touch, values)) != 0 {
			slots := int64(len(w.graph.Entities.Records))
			if first.Src == w.graph.Root {
				slots += rows
			}
			overhead += w.links.Ensure(touch.Component).Lacks(rows, slots)
		}
	}
	if err := w.graph.Prepare(charge, overhead); err != nil {
		return err
	}
	w.staged, err = budget.Room(&w.account, w.staged, int(min(staged, math.MaxInt)))
	return err
}

// stage acquires the cells and reserves the room in lists that w.segments need. After an error, unstage follows.
func (w *World) stage(op string, e Entity, values []schema.Value) *Error {
	for _, s := range w.segments {
		for i := range s.edge.Touches {
			touch := &s.edge.Touches[i]
			for _, field := range touch.Managed {
				f := &touch.Fields[field]
				p := unsafe.Add(valueOf(touch, values), f.Offset)
				for row := s.lo; row < s.hi; row++ {
					cell, err := w.cells.Acquire(f, p, cells.Place{Entity: w.entityOf(s, row), Field: f})
					if err != nil {
						return cellError(op, e, touch.Component, field, err)
					}
					w.staged = append(w.staged, stagedCell{f, cell})
				}
			}
		}
	}
	return w.reserveLists(op, e, values)
}

// entityOf returns the entity of a segment's row. For a spawn of several it returns a stand-in for all but the
// first, which is enough to tell their fields apart.
func (w *World) entityOf(s segment, row int) uint64 {
	switch {
	case s.edge.Src != w.graph.Root:
		return s.edge.Src.Entities[row]
	case s.pending != 0:
		return uint64(s.pending)
	}
	return w.graph.Entities.Next() + uint64(row)
}

func cellError(op string, e Entity, c *schema.Component, field int, err error) *Error {
	if errors.Is(err, cells.ErrStale) {
		return fail(ErrStale, op, "%v", err).at(e).in(c, field)
	}
	if errors.Is(err, cells.ErrTaken) {
		return fail(ErrInvalid, op, "%v", err).at(e).in(c, field).hint("a SharedRef can be in many places")
	}
	return outOfMemory(op, e, err).in(c, field)
}

func (w *World) reserveLists(op string, e Entity, values []schema.Value) *Error {
	touches := w.segments[0].edge.Touches
	for i := range touches {
		c := touches[i].Component
		if c.Relation == nil || touches[i].Value < 0 {
			continue
		}
		target, more := *c.Target(values[touches[i].Value].Data), 0
		if target == 0 {
			continue
		}
		for _, s := range w.segments {
			more += s.hi - s.lo
			m := s.edge.Src.Member(c.ID)
			for row := s.lo; m != nil && row < s.hi; row++ {
				if *m.Columns[c.Relation.Target].Cell(row) == target {
					more--
				}
			}
		}
		if err := w.links.Ensure(c).Reserve(target, more); err != nil {
			return outOfMemory(op, e, err).of(c)
		}
	}
	return nil
}

func (w *World) unstage() {
	for _, s := range slices.Backward(w.staged) {
		w.cells.Undo(s.field, s.cell)
	}
	w.staged = w.staged[:0]
	w.links.Abort()
	w.cells.Pool.Trim()
}

// storeSpecial writes the cells and the link of a component to rows of t, and releases what they replace. It
// takes the cells from the front of staged, and returns the rest.
func (w *World) storeSpecial(touch *table.Touch, t *table.Table, lo, hi int, value unsafe.Pointer, staged []stagedCell) []stagedCell {
	for _, field := range touch.Managed {
		for row := lo; row < hi; row++ {
			cell := touch.Member.Columns[field].Cell(row)
			if touch.Had {
				w.cells.Release(staged[0].field, *cell)
			}
			*cell, staged = staged[0].cell, staged[1:]
		}
	}
	if touch.Relation != nil {
		x, column, target := w.links.Ensure(touch.Component), &touch.Member.Columns[touch.Relation.Target], *touch.Target(value)
		if !touch.Had {
			clear(column.Bytes(lo, hi))
		}
		for row := lo; row < hi; row++ {
			x.Link(t.Entities[row], column.Cell(row), target)
		}
	}
	return staged
}

// dropSpecial gives up the cells and the link that rows of t have for a component.
func (w *World) dropSpecial(touch *table.Touch, t *table.Table, lo, hi int) {
	for row := lo; row < hi; row++ {
		w.cells.ReleaseRow(touch.Component, touch.Member, row)
		if touch.Relation != nil {
			w.links.Ensure(touch.Component).Link(t.Entities[row], touch.Member.Columns[touch.Relation.Target].Cell(row), 0)
		}
	}
}

// setCell writes the Go value at v to one managed field of e.
func (w *World) setCell(op string, e Entity, c *schema.Component, field int, cell *uint64, v unsafe.Pointer) error {
	f := &c.Fields[field]
	acquired, err := w.cells.Acquire(f, v, cells.Place{Entity: uint64(e), Field: f})
	if err != nil {
		return cellError(op, e, c, field, err)
	}
	w.cells.Release(f, *cell)
	*cell = acquired
	return nil
}

// relink points one holder, whose field is given, at a target.
func (w *World) relink(op string, e Entity, c *schema.Component, field *uint64, target uint64) error {
	x := w.links.Ensure(c)
	if target != 0 && target != *field {
		if !w.Alive(Entity(target)) {
			return w.checkTarget(op, e, c, target)
		}
		if target == uint64(e) || x.Count(uint64(e)) > 0 {
			search := x.Search(target, target == uint64(e))
			search.Add(uint64(e), func(other uint64) bool { return other == uint64(e) })
			if search.Closes() {
				return cycle(op, e, c, target)
			}
		}
		if err := x.Reserve(target, 1); err != nil {
			return outOfMemory(op, e, err).of(c)
		}
		w.links.Commit()
	}
	x.Link(uint64(e), field, target)
	return nil
}
