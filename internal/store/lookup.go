package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file has the general paths of lookups, whose fast paths read a table.Directory themselves.

// Directory returns the directory of a component. It is safe among readers.
func (s *Store) Directory(id uint32) *table.Directory {
	s.MustBeMade()
	if d := s.Graph.Directory(id); d != nil {
		return d
	}
	return s.Graph.EnsureDirectory(schema.ByID(id))
}

// OutsideLevel reports whether a pass runs level by level, and a live entity is not in the level under way.
func (s *Store) OutsideLevel(r *slots.Record) bool {
	return s.byLevel && !s.Graph.Tables[r.Owner].Level.Contains(r.Index)
}

// mustRead panics if a parallel pass writes a component that e has.
func (s *Store) mustRead(e uint64, c *schema.Component) {
	if !s.Readable(c.ID) {
		if _, _, err := s.Locate("Get", e, c); err != nil {
			panic(err)
		}
	}
}

// Look copies a component of e into the Go value at v, and reports whether e is live and has it. It panics if a
// parallel pass writes that row.
func (s *Store) Look(e uint64, c *schema.Component, v unsafe.Pointer) bool {
	rec := s.Find(e)
	if rec == nil {
		return false
	}
	t, row := s.Graph.Tables[rec.Owner], int(rec.Index)
	m := t.Member(c.ID)
	if m == nil && !t.Tag(c.ID).Has(row) {
		return false
	}
	if !s.OutsideLevel(rec) {
		s.mustRead(e, c)
	}
	switch {
	case len(c.Managed) > 0:
		s.Cells.LoadRow(c, m, row, v)
	case m != nil:
		m.Read(c, row, v)
	}
	return true
}

// member returns the table of a live entity, the component's place there and the row. The place is nil if there is none.
func (s *Store) member(e uint64, c *schema.Component) (t *table.Table, m *table.Member, row int) {
	if rec := s.Find(e); rec != nil {
		t = s.Graph.Tables[rec.Owner]
		return t, t.Member(c.ID), int(rec.Index)
	}
	return nil, nil, 0
}

// LookField is Look for one field.
func (s *Store) LookField(e uint64, c *schema.Component, field int, v unsafe.Pointer) bool {
	_, m, row := s.member(e, c)
	if m == nil {
		return false
	}
	s.mustRead(e, c)
	if f := &c.Fields[field]; f.Kind.Viewable() {
		copy(unsafe.Slice((*byte)(v), f.Size), m.Columns[field].Bytes(row, row+1))
	} else {
		s.Cells.Load(f, *m.Columns[field].Cell(row), v)
	}
	return true
}

// Point marks a component of e, and returns the address of a field, or nil if e is not live or lacks the component.
// It panics if the field may not be written in place.
func (s *Store) Point(e uint64, c *schema.Component, field int) unsafe.Pointer {
	const op = "Ptr"
	t, m, row := s.member(e, c)
	if m == nil {
		return nil
	}
	if f := &c.Fields[field]; f.Kind != schema.Plain {
		panic(fault.New(fault.ErrInvalid, op, "a %s cannot be written in place", f.Type).In(c, field).Advise("use the field's Set").Err())
	}
	if s.Halted() {
		panic(s.unusable(op, e))
	}
	t.NoteView()
	if s.Tracking() {
		t.MarkRow(c, false, row, s.Graph.Now())
	}
	return m.Columns[field].At(row)
}

// View returns those of the fields from lo up to hi that there are for vector code, or false if Go has to make the
// lookups. s and d are nil for a zero lookup.
func (s *Store) View(d *table.Directory, lo, hi int) (table.View, bool) {
	if d == nil || s.Closed() || s.PassWrites(d.ID) && !s.byLevel {
		return table.View{}, false
	}
	return s.Graph.View(d, lo, min(hi, len(d.Component.Fields)), s.PassWrites(d.ID)), true
}
