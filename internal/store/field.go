package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// SetField validates the Go value at v and makes it a field of e. It settles.
func (s *Store) SetField(e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	return s.writeField("Set", e, c, field, v, false)
}

// AppendField validates the slice at v and adds its elements to a field of e.
func (s *Store) AppendField(e uint64, c *schema.Component, field int, v unsafe.Pointer) error {
	return s.writeField("Append", e, c, field, v, true)
}

func (s *Store) writeField(op string, e uint64, c *schema.Component, field int, v unsafe.Pointer, appending bool) error {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return s.refuse(op, e)
	}
	m, f := s.Graph.Tables[rec.Owner].Member(c.ID), &c.Fields[field]
	if m == nil {
		return fault.Missing(op, e, c).Err()
	}
	if f.Kind == schema.Plain || f.Kind == schema.Slice { // only those hold numbers
		if reason := c.FieldRefusal(field, v); reason != "" {
			return fault.BadValue(op, e, c, field, reason).Err()
		}
	}
	switch column, row := &m.Columns[field], int(rec.Index); {
	case f.Kind == schema.Plain:
		column.Store(row, v)
	case f.Kind == schema.Link:
		if err := s.relink(op, e, c, column.Cell(row), *(*uint64)(v)); err != nil {
			return err.Err()
		}
	case appending:
		cell, err := s.Cells.Append(f, *column.Cell(row), f.SliceBytes(v))
		if err != nil {
			return CellError(op, e, c, field, err).Err()
		}
		*column.Cell(row) = cell
	default:
		cell, err := s.Cells.Acquire(f, v, cells.Place{Entity: e, Field: f})
		if err != nil {
			return CellError(op, e, c, field, err).Err()
		}
		s.Cells.Release(f, *column.Cell(row))
		*column.Cell(row) = cell
	}
	if s.observed() {
		s.emitWrite(ComponentChanged, e, c)
	}
	s.Settle()
	return nil
}
