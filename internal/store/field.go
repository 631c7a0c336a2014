package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// SetField validates the Go value at v and makes it a field of e. It settles.
func (s *Store) SetField(e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	const op = "Set"
	column, row := s.locateForWrite(e, c, field)
	if column == nil {
		return s.unwritable(op, e, c)
	}
	kind := c.Fields[field].Kind
	if kind == schema.Plain || kind == schema.Slice { // only those hold numbers
		if err := validateField(op, e, c, field, v); err != nil {
			return err
		}
	}
	var err error
	switch kind {
	case schema.Plain:
		column.Store(row, v)
	case schema.Link:
		err = s.relink(op, e, c, column.Cell(row), *(*uint64)(v)).Err()
	default:
		f := &c.Fields[field]
		cell, err := s.Cells.Acquire(f, v, cells.Place{Entity: e, Field: f})
		if err != nil {
			return CellError(op, e, c, field, err).Err()
		}
		s.Cells.Release(f, *column.Cell(row))
		*column.Cell(row) = cell
	}
	if err == nil && s.observed() {
		s.emitWrite(ComponentChanged, e, c)
	}
	s.Settle()
	return err
}

// AppendField validates the slice at v and adds its elements to a field of e.
func (s *Store) AppendField(e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	const op = "Append"
	column, row := s.locateForWrite(e, c, field)
	if column == nil {
		return s.unwritable(op, e, c)
	}
	if err := validateField(op, e, c, field, v); err != nil {
		return err
	}
	f := &c.Fields[field]
	cell, err := s.Cells.Append(f, *column.Cell(row), f.SliceBytes(v))
	if err != nil {
		return CellError(op, e, c, field, err).Err()
	}
	*column.Cell(row) = cell
	if s.observed() {
		s.emitWrite(ComponentChanged, e, c)
	}
	return nil
}

// locateForWrite finds a field of e. The column is nil if the field cannot be written, and unwritable then says why.
func (s *Store) locateForWrite(e uint64, c *schema.Component, field int) (*table.Column, int) {
	if rec := s.Find(e); rec != nil && !s.Halted() {
		if m := s.Graph.Tables[rec.Owner].Member(c.ID); m != nil {
			return &m.Columns[field], int(rec.Index)
		}
	}
	return nil, 0
}

func (s *Store) unwritable(op string, e uint64, c *schema.Component) error {
	if s.Find(e) == nil || s.Halted() {
		return s.refuse(op, e)
	}
	return fault.Missing(op, e, c).Err()
}

func validateField(op string, e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	if reason := c.FieldRefusal(field, v); reason != "" {
		return fault.BadValue(op, e, c, field, reason).Err()
	}
	return nil
}
