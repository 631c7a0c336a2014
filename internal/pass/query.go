package pass

import (
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Query is a Selection in one world, with the tables that it matches.
type Query struct {
	self  *Query // tells a query from a zero value or a copy
	store *store.Store
	state *State
	Selection
	matches []*Match // in the order of their tables
	feed    table.Feed
	version atomic.Uint64  // of the graph, plus 1; a reader that finds it up to date takes no lock, so it is stored last
	tables  []*table.Table // for Sort
	visits  visits

	// Both are nil unless there is a change filter.
	cursor *table.Cursor
	reader *cursors.Reader
}

// Match is a table of a query, with what the query may touch there.
type Match struct {
	Store  *store.Store
	Table  *table.Table
	Grants []Grant
	state  *State
	query  *Query // nil for the span of a SpawnBatch
	mask   *mask  // that it is part of, if any
}

// Grant is the right to a component's columns.
type Grant struct {
	ID      uint32
	Write   bool
	Columns []table.Column
	Member  *table.Member // nil where the component is absent or sparse
}

func (m *Match) allow(id uint32, write bool) {
	g := Grant{ID: id, Write: write, Member: m.Table.Member(id)}
	if g.Member != nil {
		g.Columns = g.Member.Columns
	}
	m.Grants = append(m.Grants, g)
}

// Init readies a zero Query, which must not move afterwards. It panics if the world has given the name of one of
// the components to another.
func (q *Query) Init(p *State, s Selection) {
	w := p.store
	q.self, q.store, q.state, q.Selection = q, w, p, s
	w.Readers.Lock()
	defer w.Readers.Unlock()
	if !w.Closed() && !p.isolated { // a worker process has no names
		components := make([]*schema.Component, len(s.Demands))
		for i, d := range s.Demands {
			components[i] = d.Component
		}
		if clash := w.Graph.Claim(components...); clash != nil {
			panic(fault.NameClash("Query", clash).Err())
		}
	}
	if len(s.filter.Changes) > 0 {
		q.cursor = w.Graph.NewCursor(&q.filter)
		q.reader = w.Cursors.NewReader(q.cursor, s.String())
	}
}

// Store returns the query's store. It panics if q is a zero value or a copy.
func (q *Query) Store() *store.Store {
	if q.self != q {
		panic(notMade())
	}
	return q.store
}

func notMade() error { return fault.NotMade("Query", "World.Query").Err() }

// refresh must come before each use of matches or the cursor.
func (q *Query) refresh() {
	if !q.current() || q.inFixedSystem() {
		q.refreshSlowly()
	}
}

func (q *Query) current() bool { return q.version.Load() == q.store.Graph.Version+1 }

// inFixedSystem reports whether a fixed system is using a query with a change filter.
func (q *Query) inFixedSystem() bool { return q.cursor != nil && q.store.Cursors.System != "" }

func (q *Query) refreshSlowly() {
	if !q.current() {
		q.catchUp()
	}
	if q.inFixedSystem() {
		q.store.Readers.Lock()
		q.store.Cursors.Use(q.reader)
		q.store.Readers.Unlock()
	}
}

// catchUp picks up the tables that are new. After a Shrink, that is all of them.
func (q *Query) catchUp() {
	w := q.store
	w.Readers.Lock()
	defer w.Readers.Unlock()
	if q.current() {
		return // another reader was first
	}
	tables, afresh := q.feed.Next(&w.Graph)
	if afresh {
		q.matches = nil
	}
	sorted := len(q.matches)
	for _, t := range tables {
		if q.filter.Takes(t) {
			q.matches = append(q.matches, q.NewMatch(t))
		}
	}
	table.Merge(q.matches, sorted, func(a, b *Match) int { return table.Compare(a.Table, b.Table) })
	if q.cursor != nil {
		q.cursor.Refresh()
	}
	q.version.Store(w.Graph.Version + 1)
}

// NewMatch returns what the query may touch of a table.
func (q *Query) NewMatch(t *table.Table) *Match {
	m := &Match{Store: q.store, Table: t, state: q.state, query: q}
	for _, d := range q.Demands {
		if d.Role&Read != 0 {
			m.allow(d.ID, d.Role&Write != 0)
		}
	}
	return m
}

// begin starts a pass of a query, and returns what each and end need. The query must have been refreshed.
func (q *Query) begin() table.Stamp {
	if q.cursor == nil {
		return 0
	}
	return q.beginWatching()
}

func (q *Query) beginWatching() table.Stamp {
	start := q.cursor.Begin()
	q.store.ObserveMarks()
	return start
}

// end ends a pass, and moves the query's cursor if the pass was complete.
func (q *Query) end(start table.Stamp, complete bool) {
	if start != 0 {
		q.endWatching(complete)
	}
}

func (q *Query) endWatching(complete bool) {
	q.cursor.End(complete)
	if complete {
		q.store.Cursors.Passed(q.reader, q.store.Clock.Tick)
	}
}

// affordMarks returns the error for a first pass of a change filter whose marks do not fit.
func (q *Query) affordMarks(op string) error {
	if q.cursor == nil || q.cursor.Started() {
		return nil
	}
	return q.borrowMarks(op)
}

func (q *Query) borrowMarks(op string) error {
	if bytes := q.cursor.TrackingBytes(); bytes > 0 {
		if err := q.store.Account.Borrow(bytes); err != nil {
			return fault.OutOfMemory(op, 0, err).Advise("a change filter needs about 9 bytes for each row and component").Err()
		}
	}
	return nil
}
