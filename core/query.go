package core

import (
	"slices"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Query selects entities by their components. Make it once, with [World.Query], and keep it: each pass looks
// only at the tables that were added since the last. Its order is that of the tables' creation, and then of their
// rows. The world holds no reference to it, so it needs no closing. Goroutines that only read may share one.
type Query struct {
	self  *Query // tells a query from a zero value or a copy
	world *World
	selection
	matches []*match
	reducer any // the *reduction of the last Reduce, for its memory

	// A reader that finds these two up to date uses matches with no lock, so they are stored last.
	seen atomic.Int64  // tables of the world that have been looked at
	era  atomic.Uint64 // of the world, when matches was begun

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
	q := &Query{world: w, selection: s, author: table.Anyone}
	q.self = q
	q.era.Store(w.era)
	return q
}

// owner returns the query's world. It panics if q is a zero value or a copy.
func (q *Query) owner() *World {
	if q.self != q {
		panic(errQueryNotMade)
	}
	return q.world
}

// refresh picks up the tables that are new. After the world's state was replaced, that is all of them.
func (q *Query) refresh() {
	if w := q.world; !q.current(w) {
		q.catchUp()
	}
}

func (q *Query) current(w *World) bool {
	return q.era.Load() == w.era && q.seen.Load() == int64(len(w.graph.Tables))
}

func (q *Query) catchUp() {
	w := q.world
	w.readers.Lock()
	defer w.readers.Unlock()
	if q.current(w) {
		return // another reader was first
	}
	seen := q.seen.Load()
	if q.era.Load() != w.era {
		q.matches, seen, q.since = q.matches[:0], 0, table.Since{}
	}
	for _, t := range w.graph.Tables[seen:] {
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
	q.seen.Store(int64(len(w.graph.Tables)))
	q.era.Store(w.era)
}
