package core

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// SortBy reorders the whole of each table that q matches, by [cmp.Compare] of the key. The sort is stable, and
// takes linear time for numbers. Rows that are close in the key become close in memory. A large table's
// rows are moved on the world's threads. A matching entity without the key is [ErrMissing].
func SortBy[K cmp.Ordered](q *Query, key Field[K]) error { return q.sortBy(key.fieldRef) }

func (q *Query) sortBy(key fieldRef) error {
	const op = "SortBy"
	w, c := q.owner(), key.def()
	if err := w.restructurable(op); err != nil {
		return err
	}
	q.refresh()
	for _, m := range q.matches {
		if m.table.Member(c.ID) == nil && len(q.filter.AppendRuns(nil, m.table, q.cursor, 0)) > 0 {
			return fail(ErrMissing, op, "the query matches entities without the key").in(c, key.index()).
				hint("give it a core.With term for the component")
		}
	}
	w.epoch++
	for _, m := range q.matches {
		t := m.table
		if t.Len < 2 || t.Member(c.ID) == nil {
			continue
		}
		column := &t.Member(c.ID).Columns[key.index()]
		var order []uint32
		if key.kind() == schema.String {
			order = w.stringOrder(column, t.Len)
		} else {
			order = w.sorter.Order(column.Bytes(0, t.Len), c.Fields[key.index()].Type)
		}
		if order != nil {
			w.permuter.Permute(t, order, w.pool)
		}
	}
	return nil
}

func (w *World) stringOrder(column *table.Column, rows int) []uint32 {
	order := w.sorter.Identity(rows)
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(w.cells.String(*column.Cell(int(a))), w.cells.String(*column.Cell(int(b)))), cmp.Compare(a, b))
	})
	return order
}
