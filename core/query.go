package core

import (
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Query selects entities by their components. Make it once, with [World.Query], and keep it: each pass looks
// only at the tables that were added since the last. It visits tables in the order of their components' names, and
// then their rows. It needs no closing. Goroutines that only read may share one.
type Query struct {
	self  *Query // tells a query from a zero value or a copy
	world *World
	selection
	matches []*match // in the order of their tables
	feed    table.Feed
	version atomic.Uint64 // of the graph, plus 1; a reader that finds it up to date takes no lock, so it is stored last
	reducer any           // the *reduction of the last Reduce, for its memory

	// Both are nil unless there is a change filter.
	cursor *table.Cursor
	reader *cursors.Reader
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
	w.mustBeMade()
	s, err := compile("Query", terms)
	if err != nil {
		panic(err)
	}
	if !w.closed && !w.parallel.isolated { // the world of a worker process has no names
		components := make([]*schema.Component, len(s.demands))
		for i, d := range s.demands {
			components[i] = d.Component
		}
		w.readers.Lock()
		clash := w.graph.Claim(components...)
		w.readers.Unlock()
		if clash != nil {
			panic(nameClash("Query", clash))
		}
	}
	q := &Query{world: w, selection: s}
	q.self = q
	if len(s.filter.Changes) > 0 {
		w.readers.Lock()
		q.cursor = w.graph.NewCursor(&q.filter)
		q.reader = w.cursors.NewReader(q.cursor, s.String())
		w.readers.Unlock()
	}
	return q
}

// owner returns the query's world. It panics if q is a zero value or a copy.
func (q *Query) owner() *World {
	if q.self != q {
		panic(errQueryNotMade)
	}
	return q.world
}

// refresh must come before each use of matches or the cursor.
func (q *Query) refresh() {
	if !q.current() || q.inFixedSystem() {
		q.refreshSlowly()
	}
}

func (q *Query) current() bool { return q.version.Load() == q.world.graph.Version+1 }

// inFixedSystem reports whether a fixed system is using a query with a change filter.
func (q *Query) inFixedSystem() bool { return q.cursor != nil && q.world.cursors.System != "" }

func (q *Query) refreshSlowly() {
	if !q.current() {
		q.catchUp()
	}
	if w := q.world; q.inFixedSystem() {
		w.readers.Lock()
		w.cursors.Use(q.reader)
		w.readers.Unlock()
	}
}

// catchUp picks up the tables that are new. After a Shrink, that is all of them.
func (q *Query) catchUp() {
	w := q.world
	w.readers.Lock()
	defer w.readers.Unlock()
	if q.current() {
		return // another reader was first
	}
	tables, afresh := q.feed.Next(&w.graph)
	if afresh {
		q.matches = nil
	}
	sorted := len(q.matches)
	for _, t := range tables {
		if q.filter.Takes(t) {
			q.matches = append(q.matches, q.newMatch(t))
		}
	}
	table.Merge(q.matches, sorted, func(a, b *match) int { return table.Compare(a.table, b.table) })
	if q.cursor != nil {
		q.cursor.Refresh()
	}
	q.version.Store(w.graph.Version + 1)
}

func (q *Query) newMatch(t *table.Table) *match {
	m := &match{world: q.world, table: t, query: q}
	for _, d := range q.demands {
		if d.role&roleRead != 0 {
			m.allow(d.ID, d.role&roleWrite != 0)
		}
	}
	return m
}
