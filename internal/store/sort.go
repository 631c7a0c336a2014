package store

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/radix"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Sort reorders tables that have a component by one of its fields. Rows must be free to move.
func (s *Store) Sort(op string, tables []*table.Table, c *schema.Component, field int) error {
	var rows, scratch int64
	for _, t := range tables {
		rows, scratch = max(rows, int64(t.Len)), max(scratch, t.PermuteBytes()+radix.RowBytes*int64(t.Len))
	}
	defer s.AfterBatch()
	lean := scratch > s.sorter.Bytes()+s.permuter.Bytes() && s.Account.Borrow(scratch) != nil
	if lean {
		if err := s.Account.Borrow(rows * radix.LeanRowBytes); err != nil {
			return fault.OutOfMemory(op, 0, err).Err()
		}
	}
	s.rowsMoved()
	for _, t := range tables {
		if t.Len >= 2 {
			s.sortTable(t, c, field, lean)
		}
	}
	s.Graph.EndViews()
	return nil
}

// sortTable sorts a table that has the key. With lean, it saves memory at the cost of time.
func (s *Store) sortTable(t *table.Table, c *schema.Component, field int, lean bool) {
	column, keyType := &t.Member(c.ID).Columns[field], c.Fields[field].Type
	if lean {
		s.Account.Expect(int64(t.Len) * radix.LeanRowBytes)
	}
	var order []uint32
	if c.Fields[field].Kind == schema.String {
		order = s.stringOrder(column, t.Len)
	} else {
		order = s.sorter.Order(column.Bytes(0, t.Len), keyType, lean)
	}
	switch {
	case order == nil:
	case lean:
		t.PermuteInPlace(order)
	default:
		s.permuter.Permute(t, order, s.Pool)
	}
}

func (s *Store) stringOrder(column *table.Column, rows int) []uint32 {
	order := s.sorter.Identity(rows)
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(s.Cells.String(*column.Cell(int(a))), s.Cells.String(*column.Cell(int(b)))), cmp.Compare(a, b))
	})
	return order
}
