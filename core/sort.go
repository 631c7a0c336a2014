package core

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/radix"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// SortBy reorders the whole of each table that q matches, by [cmp.Compare] of the key. The sort is stable, and
// takes linear time for numbers. Rows that are close in the key become close in memory. A large table's
// rows are moved on the world's threads. A matching entity without the key is [ErrMissing]. Near the memory
// limit it sorts in place, which is slower.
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
	var rows, scratch int64
	for _, m := range q.matches {
		if t := m.table; t.Member(c.ID) != nil {
			rows, scratch = max(rows, int64(t.Len)), max(scratch, t.PermuteBytes()+radix.RowBytes*int64(t.Len))
		}
	}
	defer w.afterBatch()
	lean := scratch > w.sorter.Bytes()+w.permuter.Bytes() && w.account.Borrow(scratch) != nil
	if lean {
		if err := w.account.Borrow(rows * radix.LeanRowBytes); err != nil {
			return outOfMemory(op, 0, err)
		}
	}
	w.epoch++
	for _, m := range q.matches {
		if t := m.table; t.Len >= 2 && t.Member(c.ID) != nil {
			w.sortTable(t, key, lean)
		}
	}
	w.graph.EndViews()
	return nil
}

// sortTable sorts a table that has the key. With lean, it saves memory at the cost of time.
func (w *World) sortTable(t *table.Table, key fieldRef, lean bool) {
	column, keyType := &t.Member(key.component).Columns[key.index()], key.def().Fields[key.index()].Type
	if lean {
		w.account.Expect(int64(t.Len) * radix.LeanRowBytes)
	}
	var order []uint32
	switch {
	case key.kind() == schema.String:
		order = w.stringOrder(column, t.Len)
	case lean:
		order = radix.LeanOrder(column.Bytes(0, t.Len), keyType)
	default:
		order = w.sorter.Order(column.Bytes(0, t.Len), keyType)
	}
	switch {
	case order == nil:
	case lean:
		t.PermuteInPlace(order)
	default:
		w.permuter.Permute(t, order, w.pool)
	}
}

func (w *World) stringOrder(column *table.Column, rows int) []uint32 {
	order := w.sorter.Identity(rows)
	slices.SortFunc(order, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(w.cells.String(*column.Cell(int(a))), w.cells.String(*column.Cell(int(b)))), cmp.Compare(a, b))
	})
	return order
}
