package pass

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Write gives values to every match or takes components away, all or none.
func (q *Query) Write(op string, v store.Verb, key []schema.Value) error {
	w := q.Store()
	if err := w.Usable(op); err != nil {
		return err
	}
	if v != store.Remove {
		if err := store.Validate(op, 0, key); err != nil {
			return err.Err()
		}
	}
	q.refresh()
	if err := q.affordMarks(op); err != nil {
		return err
	}
	start := q.begin()
	var err *fault.Report
	w.Select()
	q.each(start, func(s Span) bool {
		err = w.Include(op, 0, s.Match.Table, s.Rows, key)
		return err == nil
	})
	if err == nil {
		err = w.WriteSelected(op, v, key)
	}
	q.end(start, err == nil)
	w.AfterBatch()
	w.Settle()
	return err.Err()
}

// Despawn despawns every match, or none.
func (q *Query) Despawn() error {
	const op = "Query.Despawn"
	w := q.Store()
	if err := w.Restructurable(op); err != nil {
		return err
	}
	q.refresh()
	start := q.begin()
	if w.HooksRemovals() {
		q.each(start, func(s Span) bool {
			w.ExpectDeaths(s.Match.Table.Entities[s.Lo():s.Hi()])
			return true
		})
		if err := w.RoomForDeaths(op, 0); err != nil {
			q.end(start, false)
			return err.Err()
		}
	}
	q.each(start, func(s Span) bool {
		w.Doom(s.Match.Table, s.Rows)
		return true
	})
	w.DespawnDoomed()
	q.end(start, true)
	w.Settle()
	return nil
}

// Sort reorders the whole of each table that q matches by a field.
func (q *Query) Sort(c *schema.Component, field int) error {
	const op = "SortBy"
	w := q.Store()
	if err := w.Restructurable(op); err != nil {
		return err
	}
	q.refresh()
	q.tables = q.tables[:0]
	defer func() { clear(q.tables) }()
	for _, m := range q.matches {
		if m.Table.Member(c.ID) != nil {
			q.tables = append(q.tables, m.Table)
		} else if len(q.filter.AppendRuns(nil, m.Table, q.cursor, 0)) > 0 {
			return fault.New(fault.ErrMissing, op, "the query matches entities without the key").In(c, field).
				Advise("give it a core.With term for the component").Err()
		}
	}
	return w.Sort(op, q.tables, c, field)
}

// Spawned follows a call that has added n rows to the end of a table. It settles, and returns a span of those entities,
// in which all of their table may be written. The span is stale if a hook has parted them.
func (p *State) Spawned(t *table.Table, n int) Span {
	w, s := p.store, p.batchSpan(t, t.Len-n, n)
	if len(w.Cells.Due) == 0 {
		return s
	}
	entities := append(p.Walks.Take(), t.Entities[s.Lo():s.Hi()]...)
	w.Settle()
	if rec := w.Find(entities[0]); rec != nil {
		t, first := w.Graph.Tables[rec.Owner], int(rec.Index)
		if slices.Equal(t.Entities[first:min(first+n, t.Len)], entities) {
			s = p.batchSpan(t, first, n)
		}
	}
	p.Walks.Give(entities)
	return s
}

func (p *State) batchSpan(t *table.Table, first, n int) Span {
	for len(p.batchViews) <= int(t.ID) {
		p.batchViews = append(p.batchViews, nil)
	}
	m := p.batchViews[t.ID]
	if m == nil || m.Table != t {
		m = &Match{Store: p.store, Table: t, state: p}
		for _, c := range t.Components {
			m.allow(c.ID, true)
		}
		p.batchViews[t.ID] = m
	}
	return m.span(table.Run{Lo: uint32(first), Hi: uint32(first + n)}, 0)
}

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
