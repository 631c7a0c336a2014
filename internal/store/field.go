package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// SetField validates the Go value at v and makes it a field of e. It settles.
func (s *Store) SetField(e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	const op = "Set"
	column, row, err := s.locateForWrite(op, e, c, field, v)
	if err != nil {
		return err
	}
	switch c.Fields[field].Kind {
	case schema.Plain:
		column.Store(row, v)
	case schema.Link:
		err = s.relink(op, e, c, column.Cell(row), *(*uint64)(v)).Err()
	default:
		err = s.setCell(op, e, c, field, column.Cell(row), v)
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
	column, row, err := s.locateForWrite(op, e, c, field, v)
	if err != nil {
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

// locateForWrite finds a field of e that may be written, and validates the Go value at v for it.
func (s *Store) locateForWrite(op string, e uint64, c *schema.Component, field int, v unsafe.Pointer) (*table.Column, int, error) {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return nil, 0, s.refuse(op, e)
	}
	m := s.Graph.Tables[rec.Owner].Member(c.ID)
	if m == nil {
		return nil, 0, fault.Missing(op, e, c).Err()
	}
	if kind := c.Fields[field].Kind; kind == schema.Plain || kind == schema.Slice { // only those hold numbers
		if reason := c.FieldRefusal(field, v); reason != "" {
			return nil, 0, fault.BadValue(op, e, c, field, reason).Err()
		}
	}
	return &m.Columns[field], int(rec.Index), nil
}
