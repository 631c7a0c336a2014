package store

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file gives many rows that stay where they are each their own values, all or none.

// assigner is the memory of such a call.
type assigner struct {
	places      []place
	assignments []assignment // of the fields that are not plain
	relinks     []links.Relink
}

func (a *assigner) bytes() int64 {
	return budget.BytesOf(a.places) + budget.BytesOf(a.assignments) + budget.BytesOf(a.relinks)
}

// assignment is the Go values of one field for the rows of some places.
type assignment struct {
	c      *schema.Component
	field  int
	places []place
	values unsafe.Pointer
	stride uintptr
}

// each visits the rows in order, until visit returns an error.
func (a *assignment) each(visit func(e uint64, cell *uint64, value unsafe.Pointer) *fault.Report) *fault.Report {
	var i uintptr
	for _, p := range a.places {
		column := &p.Member(a.c.ID).Columns[a.field]
		for row := p.lo; row < p.hi; row, i = row+1, i+1 {
			if err := visit(p.Entities[row], column.Cell(row), unsafe.Add(a.values, i*a.stride)); err != nil {
				return err
			}
		}
	}
	return nil
}

// EndAssign forgets the rows of the call, and settles.
func (s *Store) EndAssign() {
	a := &s.assigner
	clear(a.places)
	clear(a.assignments)
	clear(a.relinks)
	*a = assigner{a.places[:0], a.assignments[:0], a.relinks[:0]}
	s.endImport()
	s.Settle()
}

// assign carries out s.assigner.assignments, or changes nothing.
func (s *Store) assign(op string) *fault.Report {
	if len(s.assigner.assignments) == 0 {
		return nil
	}
	if err := s.stageAssignments(op); err != nil {
		s.unstage()
		return err
	}
	staged := s.staged
	for i := range s.assigner.assignments {
		if a := &s.assigner.assignments[i]; a.c.Fields[a.field].Kind.Managed() {
			a.each(func(_ uint64, cell *uint64, _ unsafe.Pointer) *fault.Report {
				s.Cells.Release(staged[0].field, *cell)
				*cell, staged = staged[0].cell, staged[1:]
				return nil
			})
		}
	}
	s.staged = s.staged[:0]
	s.Links.Relink(s.assigner.relinks)
	return nil
}

func (s *Store) stageAssignments(op string) *fault.Report {
	for i := range s.assigner.assignments {
		a, stage := &s.assigner.assignments[i], (*Store).stageCells
		if a.c.Fields[a.field].Kind == schema.Link {
			stage = (*Store).stageLinks
		}
		if err := stage(s, op, a); err != nil {
			return err
		}
	}
	return s.Links.Reserve(op, 0)
}

func (s *Store) stageCells(op string, a *assignment) *fault.Report {
	f := &a.c.Fields[a.field]
	return a.each(func(e uint64, _ *uint64, value unsafe.Pointer) *fault.Report {
		var cell uint64
		var err error
		if s.staged, err = budget.Room(&s.Account, s.staged, 1); err == nil {
			cell, err = s.Cells.Acquire(f, value, cells.Place{Entity: e, Field: f})
		}
		if err != nil {
			return CellError(op, e, a.c, a.field, err)
		}
		s.staged = append(s.staged, stagedCell{f, cell})
		return nil
	})
}

func (s *Store) stageLinks(op string, a *assignment) *fault.Report {
	x, first := s.Links.Ensure(a.c), len(s.assigner.relinks)
	report := a.each(func(e uint64, cell *uint64, value unsafe.Pointer) *fault.Report {
		target := *(*uint64)(value)
		if target == *cell {
			return nil
		}
		var err error
		relink := links.Relink{Index: x, Holder: e, Target: target, Field: cell}
		if s.assigner.relinks, err = budget.Append(&s.Account, s.assigner.relinks, relink); err != nil {
			return fault.OutOfMemory(op, e, err)
		}
		return s.CheckTarget(op, e, a.c, target)
	})
	relinks := s.assigner.relinks[first:]
	if report != nil || len(relinks) == 0 {
		return report
	}
	if err := s.Account.Borrow(int64(len(relinks)) * links.RelinkBytes); err != nil {
		return fault.OutOfMemory(op, 0, err)
	}
	if holder, target := x.CycleAfter(relinks); holder != 0 {
		return fault.Cycle(op, holder, a.c, target).In(a.c, a.field)
	}
	x.WantFor(relinks)
	return nil
}

// emitWrites reports a write to a component of the rows of some places.
func (s *Store) emitWrites(c *schema.Component, places []place) {
	for i := 0; i < len(places) && s.observed(); i++ {
		for _, e := range places[i].Entities[places[i].lo:places[i].hi] {
			s.emitWrite(ComponentChanged, e, c)
		}
	}
}

// Overwrite sets the components of each entity to those of its row, or changes nothing. It settles.
func (s *Store) Overwrite(r *snapshot.Rows, how Arrival, entities []uint64) error {
	const op = "Batch.Overwrite"
	if err := s.Usable(op); err != nil {
		return err
	}
	if len(entities) != r.Len {
		return fault.New(fault.ErrInvalid, op, "there are %d entities for %d rows", len(entities), r.Len).Err()
	}
	if err := r.Check(op, true); err != nil {
		return err.Err()
	}
	if err := s.allLiveOnce(op, entities); err != nil {
		return err
	}
	err := s.overwrite(op, r, how, entities)
	s.EndAssign()
	return err.Err()
}

func (s *Store) overwrite(op string, r *snapshot.Rows, how Arrival, entities []uint64) *fault.Report {
	r, err := s.apartFromTables(op, r)
	if err != nil {
		return err
	}
	if hasEntities(r) {
		if err := s.enrol(op, &s.upcoming, entities); err != nil {
			return err
		}
	}
	if err := s.build(op, r, how); err != nil {
		return err
	}
	a := &s.assigner
	for number := range r.Members {
		m, built, first := &r.Members[number], &s.importer.built[number], len(a.places)
		if err := s.addPlaces(op, r, uint32(number), entities); err != nil {
			return err
		}
		built.next = uint32(len(a.places) - first)
		for i := range m.Fields {
			if f := &m.Fields[i]; f.Kind != schema.Plain && m.Count > 0 {
				a.assignments = append(a.assignments, assignment{m.Component, i, a.places[first:], unsafe.Add(built.values, f.Offset), built.stride})
			}
		}
	}
	if err := s.assign(op); err != nil {
		return err
	}
	places := a.places
	for number, built := range s.importer.built {
		src, first := source{&r.Members[number], built.values, built.stride}, 0
		for _, p := range places[:built.next] {
			for i := range src.Fields {
				if src.Fields[i].Kind == schema.Plain {
					src.fill(i, first, &p.Member(src.ID).Columns[i], p.lo, p.hi)
				}
			}
			first += p.hi - p.lo
		}
		s.emitWrites(src.Component, places[:built.next])
		places = places[built.next:]
	}
	s.orderHolders(r)
	return nil
}

// addPlaces appends the places of those entities whose rows have a member, and refuses one that lacks it.
func (s *Store) addPlaces(op string, r *snapshot.Rows, number uint32, entities []uint64) *fault.Report {
	c := r.Members[number].Component
	for _, run := range r.Runs {
		rest := entities[:run.Rows]
		entities = entities[run.Rows:]
		if !slices.Contains(r.Sets[run.Set], number) {
			continue
		}
		for len(rest) > 0 {
			p := s.placeOf(rest)
			if !p.Has(p.lo, c.ID) {
				return fault.Missing(op, rest[0], c)
			}
			if err := s.IncludeRows(op, p.Table, table.Run{Lo: uint32(p.lo), Hi: uint32(p.hi)}); err != nil {
				return err
			}
			rest = rest[p.hi-p.lo:]
		}
	}
	return nil
}

// IncludeRows adds rows to those that Scatter, which must follow, writes.
func (s *Store) IncludeRows(op string, t *table.Table, rows table.Run) *fault.Report {
	var err error
	s.assigner.places, err = budget.Append(&s.Account, s.assigner.places, place{t, int(rows.Lo), int(rows.Hi)})
	return fault.OutOfMemory(op, 0, err)
}

// Scatter sets a field of the included rows, which have its component, to the n Go values at values, or changes
// nothing. The caller then calls EndAssign.
func (s *Store) Scatter(op string, c *schema.Component, field int, values unsafe.Pointer, n int) *fault.Report {
	f, places, rows := &c.Fields[field], s.assigner.places, 0
	for _, p := range places {
		rows += p.hi - p.lo
	}
	if rows != n {
		return fault.New(fault.ErrInvalid, op, "there are %d values for %d rows", n, rows).In(c, field)
	}
	size := f.Type.Size()
	stored := unsafe.Slice((*byte)(values), uintptr(n)*size)
	index, reason := 0, ""
	if f.Kind == schema.Plain {
		index, reason = c.StoredRefusal(field, stored)
	}
	for i := 0; i < n && reason == "" && f.Kind == schema.Slice; i++ {
		index, reason = i, c.FieldRefusal(field, unsafe.Add(values, uintptr(i)*size))
	}
	if reason != "" {
		return fault.BadValue(op, 0, c, field, fmt.Sprintf("in row %d, %s", index, reason))
	}
	if f.Kind != schema.Plain {
		s.assigner.assignments = append(s.assigner.assignments, assignment{c, field, places, values, size})
	}
	if err := s.assign(op); err != nil {
		return err
	}
	for i := 0; i < len(places) && f.Kind == schema.Plain; i++ {
		p := places[i]
		stored = stored[copy(p.Member(c.ID).Columns[field].Bytes(p.lo, p.hi), stored):]
	}
	s.emitWrites(c, places)
	return nil
}
