package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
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

// mustLocate is Locate for an entity that has the component.
func (s *Store) mustLocate(e uint64, c *schema.Component) (*table.Member, int) {
	m, row, err := s.Locate("Get", e, c)
	if err != nil {
		panic(err)
	}
	return m, row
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
	if !s.Readable(c.ID) {
		s.mustLocate(e, c)
	}
	switch {
	case len(c.Managed) > 0:
		s.Cells.LoadRow(c, m, row, v)
	case m != nil:
		m.Read(c, row, v)
	}
	return true
}

// LookField is Look for one field of an entity that has the component.
func (s *Store) LookField(e uint64, c *schema.Component, field int, v unsafe.Pointer) {
	m, row := s.mustLocate(e, c)
	if f := &c.Fields[field]; f.Kind.Viewable() {
		copy(unsafe.Slice((*byte)(v), f.Size), m.Columns[field].Bytes(row, row+1))
	} else {
		s.Cells.Load(f, *m.Columns[field].Cell(row), v)
	}
}

// BeforePtr marks a component of an entity that has it. It panics if the field may not be written in place.
func (s *Store) BeforePtr(e uint64, c *schema.Component, field int) {
	const op = "Ptr"
	if f := &c.Fields[field]; f.Kind != schema.Plain {
		panic(fault.New(fault.ErrInvalid, op, "a %s cannot be written in place", f.Type).In(c, field).Advise("use the field's Set").Err())
	}
	if s.Halted() {
		panic(s.unusable(op, e))
	}
	rec := s.Find(e)
	t := s.Graph.Tables[rec.Owner]
	t.NoteView()
	if s.Tracking() {
		t.MarkRow(c, false, int(rec.Index), s.Graph.Now())
	}
}

// View returns the fields from lo up to hi for vector code, or false if Go has to make the lookups.
func (s *Store) View(d *table.Directory, lo, hi int) (table.View, bool) {
	if s.Closed() || s.PassWrites(d.Component.ID) {
		return table.View{}, false
	}
	return s.Graph.View(d, lo, hi), true
}
