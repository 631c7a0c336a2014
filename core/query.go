package core

import (
	"iter"
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Query selects entities by their components. Make it once, with [World.Query], and keep it: each pass looks
// only at the tables that were added since the last. Its order is that of the tables' creation, and then of their
// rows. The world holds no reference to it, so it needs no closing.
type Query struct {
	world *World
	selection
	matches []*match
	seen    int    // tables of the world that have been looked at
	reducer any    // the *reduction of the last Reduce, for its memory
	era     uint64 // of the world, when matches was begun

	// For change filters.
	since  table.Since
	author table.Author // of its spans' marks
	start  table.Stamp  // of the outermost pass under way
	passes int          // under way
}

// match is a table of a query, with what the query may touch there.
type match struct {
	world  *World
	table  *table.Table
	grants []grant
	query  *Query // nil for the span of a SpawnBatch
}

// grant is the right to a component's columns.
type grant struct {
	id      uint32
	write   bool
	columns []table.Column
	member  *table.Member // nil where the component is absent or sparse
}

func (m *match) allow(id uint32, write bool) {
	g := grant{id: id, write: write, member: m.table.Member(id)}
	if g.member != nil {
		g.columns = g.member.Columns
	}
	m.grants = append(m.grants, g)
}

// Query returns a query for the entities that match all of the terms. It panics if they contradict each other.
func (w *World) Query(terms ...Term) *Query {
	s, err := compile("Query", terms)
	if err != nil {
		panic(err)
	}
	if !w.closed && !w.parallel.active {
		components := make([]*schema.Component, len(s.demands))
		for i, d := range s.demands {
			components[i] = d.Component
		}
		if c := w.graph.Claim(components...); c != nil {
			panic(nameClash("Query", c))
		}
	}
	return &Query{world: w, selection: s, era: w.era, author: table.Anyone}
}

// refresh picks up the tables that are new. After the world's state was replaced, that is all of them.
func (q *Query) refresh() {
	if w := q.world; q.seen != len(w.graph.Tables) || q.era != w.era {
		q.catchUp()
	}
}

func (q *Query) catchUp() {
	w := q.world
	if q.era != w.era {
		q.era, q.matches, q.seen, q.since = w.era, q.matches[:0], 0, table.Since{}
	}
	for ; q.seen < len(w.graph.Tables); q.seen++ {
		t := w.graph.Tables[q.seen]
		if !q.takes(t) {
			continue
		}
		q.matches = slices.Grow(q.matches, 1)[:len(q.matches)+1]
		if last := &q.matches[len(q.matches)-1]; *last == nil || (*last).table != t { // else it is kept from an earlier era
			*last = &match{world: w, table: t, query: q}
			for _, d := range q.demands {
				if d.role&roleRead != 0 {
					(*last).allow(d.ID, d.role&roleWrite != 0)
				}
			}
		}
	}
}

// Spans returns a sequential pass over the matching rows. It yields no empty span. While it runs, calls that
// would move rows give [ErrLocked]; writes to values, sparse toggles and nested passes work. It panics if the
// world is closed or poisoned, or inside a parallel pass.
func (q *Query) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) { q.pass(yield) }
}

func (q *Query) pass(yield func(Span) bool) {
	w := q.world
	q.mustStart("Spans")
	w.locks++
	start, complete := q.begin(), false
	defer func() {
		q.end(start, complete)
		w.locks--
		w.settle()
	}()
	complete = q.each(yield)
}

// mustStart readies the query for a call that can return no error.
func (q *Query) mustStart(op string) {
	if q.world.halted && !q.world.saving {
		panic(q.world.usable(op))
	}
	q.refresh()
}

// each yields the matching rows, and reports whether it reached their end. It fixes the runs of a table as it
// enters the table.
func (q *Query) each(yield func(Span) bool) bool {
	w, since := q.world, q.since // a nested pass of q may move the cursor
	var offset uint32
	for _, m := range q.matches {
		t := m.table
		if t.Len == 0 {
			continue
		}
		if q.filter.Plain(t) {
			if !yield(w.span(m, table.Run{Hi: uint32(t.Len)}, offset)) {
				return false
			}
			offset += uint32(t.Len)
		} else if !q.eachRun(m, &since, &offset, yield) {
			return false
		}
	}
	return true
}

func (q *Query) eachRun(m *match, since *table.Since, offset *uint32, yield func(Span) bool) bool {
	w := q.world
	var runs []table.Run
	if last := len(w.spareRuns) - 1; last >= 0 {
		runs, w.spareRuns = w.spareRuns[last], w.spareRuns[:last]
	}
	runs = q.filter.AppendRuns(runs[:0], m.table, since)
	more := true
	for i := 0; more && i < len(runs); i++ {
		more = yield(w.span(m, runs[i], *offset))
		*offset += runs[i].Hi - runs[i].Lo
	}
	w.spareRuns = append(w.spareRuns, runs)
	return more
}

// Count returns the number of rows that a pass would visit now, and leaves the cursor of a change filter
// alone. It panics where [Query.Spans] does.
func (q *Query) Count() (n int) {
	q.mustStart("Count")
	q.each(func(s Span) bool {
		n += s.Len()
		return true
	})
	return n
}

// AppendEntities makes a pass that appends the matching entities to dst. It panics where [Query.Spans] does.
func (q *Query) AppendEntities(dst []Entity) []Entity {
	for s := range q.Spans() {
		dst = append(dst, s.Entities()...)
	}
	return dst
}
