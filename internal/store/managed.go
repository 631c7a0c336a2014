package store

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the part of apply for components that have cells or a link.

// stagedCell is a cell that has been acquired and not yet stored.
type stagedCell struct {
	field *schema.Field
	cell  uint64
}

// managedNeed is what is known of a call before it reserves.
type managedNeed struct {
	any            bool // it gives cells or links
	rows, overhead int64
}

// closesCycle reports whether linking the rows of s.segments to a live target is a cycle that x forbids.
func (s *Store) closesCycle(x *links.Index, target uint64) bool {
	search := x.Search(target, s.inSegments(target))
	for _, seg := range s.segments {
		for _, e := range seg.edge.Src.Entities[seg.lo:seg.hi] {
			search.Add(e, s.inSegments)
		}
	}
	return search.Closes()
}

// CheckTarget refuses a link to an entity that is not alive.
func (s *Store) CheckTarget(op string, e uint64, c *schema.Component, target uint64) *fault.Report {
	if target == 0 || s.Find(target) != nil {
		return nil
	}
	return fault.New(fault.ErrStale, op, "the target is %s: %s", slots.Format(target), s.Graph.Entities.Describe(target)).At(e).In(c, c.Relation.Target)
}

// inSegments reports whether a live entity is among the rows of s.segments.
func (s *Store) inSegments(e uint64) bool {
	rec := *s.Find(e)
	_, found := slices.BinarySearchFunc(s.segments, int(rec.Index), func(seg segment, row int) int {
		if seg.edge.Src.ID != rec.Owner {
			return table.Compare(seg.edge.Src, s.Graph.Tables[rec.Owner])
		}
		if seg.lo > row {
			return 1
		}
		return min(seg.hi-1-row, 0)
	})
	return found
}

// reserveManaged is Graph.Prepare for a call with cells or links, and takes the memory for those too. After an error,
// unstage follows.
func (s *Store) reserveManaged(op string, e uint64, b *Batch, need managedNeed) *fault.Report {
	var err error
	if need.rows > 1 {
		err = s.prepareStaging(b, need.overhead)
	} else {
		err = s.Graph.Prepare(0, 0)
	}
	if err != nil {
		return fault.OutOfMemory(op, e, err)
	}
	if err := s.stage(op, e, b); err != nil {
		return err
	}
	if err := s.Links.Reserve(op, e); err != nil || need.rows == 1 {
		return err
	}
	return fault.OutOfMemory(op, e, s.Graph.AffordCommit(need.overhead)) // prepareStaging had only a lower bound on the cells and lists
}

// prepareStaging is Graph.Prepare for many rows, given the overhead of their links. It refuses a batch that cannot fit
// before any cell or list is made, because their indexes would keep the size that the attempt gave them.
func (s *Store) prepareStaging(b *Batch, linkOverhead int64) (err error) {
	var staged int64
	need := s.Links.Wanted()
	for _, seg := range s.segments {
		b := seg.batch(b)
		for i := range seg.edge.Touches {
			touch := &seg.edge.Touches[i]
			for _, field := range touch.Managed {
				f := &touch.Fields[field]
				for row, n := seg.lo, b.sharing(seg.hi-seg.lo); row < seg.hi; row += n {
					need.Add(f, unsafe.Add(b.value(touch, row), f.Offset), int64(n))
				}
				staged += int64(seg.hi - seg.lo)
			}
		}
	}
	charge, overhead := s.Cells.Lacks(&need)
	if err := s.Graph.Prepare(charge, overhead+linkOverhead); err != nil {
		return err
	}
	s.staged, err = budget.Room(&s.Account, s.staged, int(min(staged, math.MaxInt)))
	return err
}

// linkedRows returns the rows of those segments in which any row gets a target in a relation.
func (s *Store) linkedRows(x *links.Index, b *Batch) (rows int64) {
	for _, seg := range s.segments {
		b, touch := seg.batch(b), seg.edge.Touch(x.Component)
		for row := seg.lo; touch != nil && row < seg.hi; row += b.sharing(seg.hi) {
			if *touch.Target(b.value(touch, row)) != 0 {
				rows += int64(seg.hi - seg.lo)
				break
			}
		}
	}
	return rows
}

// stage acquires the cells that s.segments need.
func (s *Store) stage(op string, e uint64, b *Batch) *fault.Report {
	for _, seg := range s.segments {
		b := seg.batch(b)
		for i := range seg.edge.Touches {
			touch := &seg.edge.Touches[i]
			for _, field := range touch.Managed {
				f := &touch.Fields[field]
				for row := seg.lo; row < seg.hi; row++ {
					p := unsafe.Add(b.value(touch, row), f.Offset)
					cell, err := s.Cells.Acquire(f, p, cells.Place{Entity: s.entityOf(seg, b, row), Field: f})
					if err != nil {
						return CellError(op, e, touch.Component, field, err)
					}
					s.staged = append(s.staged, stagedCell{f, cell})
				}
			}
		}
	}
	return nil
}

// CellError reports why a string, slice or reference could not be stored.
func CellError(op string, e uint64, c *schema.Component, field int, err error) *fault.Report {
	if errors.Is(err, cells.ErrStale) {
		return fault.New(fault.ErrStale, op, "%v", err).At(e).In(c, field)
	}
	if errors.Is(err, cells.ErrTaken) {
		return fault.New(fault.ErrInvalid, op, "%v", err).At(e).In(c, field).Advise("a SharedRef can be in many places")
	}
	return fault.OutOfMemory(op, e, err).In(c, field)
}

func (s *Store) unstage() {
	for _, staged := range slices.Backward(s.staged) {
		s.Cells.Undo(staged.field, staged.cell)
	}
	s.staged = s.staged[:0]
	s.Links.Abort()
	s.Cells.Pool.Trim()
}

// storeManaged writes the cells and the link of a component to rows of t, and releases what they replace. It
// takes the cells from the front of staged, and returns the rest.
func (s *Store) storeManaged(touch *table.Touch, t *table.Table, lo, hi int, b *Batch, staged []stagedCell) []stagedCell {
	for _, field := range touch.Managed {
		for row := lo; row < hi; row++ {
			cell := touch.Member.Columns[field].Cell(row)
			if touch.Had {
				s.Cells.Release(staged[0].field, *cell)
			}
			*cell, staged = staged[0].cell, staged[1:]
		}
	}
	if touch.Relation != nil {
		x, column := s.Links.Ensure(touch.Component), &touch.Member.Columns[touch.Relation.Target]
		if !touch.Had {
			clear(column.Bytes(lo, hi))
		}
		for row := lo; row < hi; row++ {
			x.Link(t.Entities[row], column.Cell(row), *touch.Target(b.value(touch, row-lo)))
		}
	}
	return staged
}

// dropManaged gives up the cells and the link that rows of t have for a component.
func (s *Store) dropManaged(touch *table.Touch, t *table.Table, lo, hi int) {
	for row := lo; row < hi; row++ {
		s.Cells.ReleaseRow(touch.Component, touch.Member, row)
		if touch.Relation != nil {
			s.Links.Ensure(touch.Component).Link(t.Entities[row], touch.Member.Columns[touch.Relation.Target].Cell(row), 0)
		}
	}
}

// relink points one holder, whose field is given, at a target.
func (s *Store) relink(op string, e uint64, c *schema.Component, field *uint64, target uint64) *fault.Report {
	x := s.Links.Ensure(c)
	if target != 0 && target != *field {
		if s.Find(target) == nil {
			return s.CheckTarget(op, e, c, target)
		}
		if target == e || x.Count(e) > 0 {
			search := x.Search(target, target == e)
			search.Add(e, func(other uint64) bool { return other == e })
			if search.Closes() {
				return fault.Cycle(op, e, c, target)
			}
		}
	}
	if x.TryLink(e, field, target) {
		return nil
	}
	x.Want(target, 1)
	if err := s.Links.Reserve(op, e); err != nil {
		s.Links.Abort()
		return err
	}
	s.Links.Commit()
	x.Link(e, field, target)
	return nil
}

// entityOf returns the entity of a segment's row. For a spawn of several it returns a stand-in for all but the
// first, which is enough to tell their fields apart.
func (s *Store) entityOf(seg segment, b *Batch, row int) uint64 {
	switch {
	case seg.edge.Src != s.Graph.Root:
		return seg.edge.Src.Entities[row]
	case b.handles != nil:
		return b.handles[row]
	case b.Pending != 0:
		return b.Pending
	}
	return s.Graph.Entities.Next() + uint64(row)
}

// wantLinks refuses a dead target and a cycle among the links that a call gives to s.segments, and asks for room in
// the targets' lists. It counts the rows, and the overhead of their links.
func (s *Store) wantLinks(op string, e uint64, b *Batch, need *managedNeed) (err *fault.Report) {
	for _, seg := range s.segments {
		need.rows += int64(seg.hi - seg.lo)
		for i := range seg.edge.Touches {
			if touch := &seg.edge.Touches[i]; touch.Relation != nil {
				s.Links.Ensure(touch.Component)
			}
		}
	}
	slots := int64(len(s.Graph.Entities.Records))
	if s.segments[0].edge.Src == s.Graph.Root {
		slots += need.rows
	}
	for _, x := range s.Links.Indexes {
		var lists int64
		if b == nil || b.Strides != nil {
			lists, err = s.wantOwnLists(op, e, x, b)
		} else {
			lists, err = s.wantList(op, e, x, b)
		}
		if err != nil {
			return err
		}
		if need.rows > 1 {
			need.overhead += x.Lacks(s.linkedRows(x, b)+lists, slots)
		}
	}
	return nil
}

// wantList is wantLinks for one relation, and rows that all get the same values. It counts the targets.
func (s *Store) wantList(op string, e uint64, x *links.Index, b *Batch) (int64, *fault.Report) {
	edge := s.segments[0].edge
	touch := edge.Touch(x.Component)
	if touch == nil {
		return 0, nil
	}
	target := *touch.Target(b.value(touch, 0))
	if err := s.CheckTarget(op, e, x.Component, target); err != nil || target == 0 {
		return 0, err
	}
	if edge.Src != s.Graph.Root && s.closesCycle(x, target) { // a new entity has no holders
		return 0, fault.Cycle(op, e, x.Component, target)
	}
	x.Want(target, s.newHolders(x.Component, target))
	return 1, nil
}

// newHolders counts the rows of s.segments that are not linked to a target yet.
func (s *Store) newHolders(c *schema.Component, target uint64) (n int) {
	for _, seg := range s.segments {
		n += seg.hi - seg.lo
		m := seg.edge.Src.Member(c.ID)
		for row := seg.lo; m != nil && row < seg.hi; row++ {
			if *m.Columns[c.Relation.Target].Cell(row) == target {
				n--
			}
		}
	}
	return n
}
