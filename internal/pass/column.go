package pass

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// MustDeclare panics unless the query's terms let it read a component, or with write, write it.
func (q *Query) MustDeclare(op string, c *schema.Component, write bool) {
	q.Store()
	role := Read
	if write {
		role = Write
	}
	if !slices.ContainsFunc(q.Demands, func(d Demand) bool { return d.Component == c && d.Role&role != 0 }) {
		panic(undeclared(op, c, write))
	}
}

// Scatter sets a field of the matches that have its component to the n Go values at values, or changes nothing.
func (q *Query) Scatter(c *schema.Component, field int, values unsafe.Pointer, n int) error {
	const op = "Scatter"
	q.MustDeclare(op, c, true)
	w := q.store
	if err := w.Usable(op); err != nil {
		return err
	}
	q.refresh()
	if err := q.affordMarks(op); err != nil {
		return err
	}
	start := q.begin()
	var err *fault.Report
	q.each(start, func(s Span) bool {
		if s.Match.Table.Member(c.ID) != nil {
			err = w.IncludeRows(op, s.Match.Table, s.Rows)
		}
		return err == nil
	})
	if err == nil {
		err = w.Scatter(op, c, field, values, n)
	}
	q.end(start, err == nil)
	w.EndAssign()
	return err.Err()
}
