package table_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// query is a filter, and its cursor if it has change terms.
type query struct {
	table.Filter
	cursor *table.Cursor
}

// news is one kind of change, as one query sees it.
type news struct {
	query *query
	watch table.Watch
}

func TestFiltersFollowTheModel(t *testing.T) {
	onSeeds(t, 24, func(m *model) {
		m.queries = []*query{m.newQuery(0), m.newQuery(1), m.newQuery(1), m.newQuery(2)}
		m.play(100, append(slices.Repeat([]func(*model){(*model).pass}, 6), rowChanges...)...)
	})
}

// The table has more rows than a filter takes in a batch, and than a block of a permutation.
func TestALargeTableFollowsTheModel(t *testing.T) {
	onSeeds(t, 2, func(m *model) {
		m.spawnIn(m.graph.Table(dense), 8200+m.random.IntN(100))
		for terms := range 3 {
			q := m.newQuery(terms)
			q.Lacks = nil
			m.queries = append(m.queries, q)
		}
		for range 4 {
			for _, change := range []func(*model){(*model).tag, (*model).write, (*model).permute} {
				change(m)
				for _, q := range m.queries {
					m.passOf(q)
				}
			}
			m.verify()
		}
	})
}

// newQuery returns a random query with so many change terms.
func (m *model) newQuery(terms int) *query {
	q := &query{}
	for _, c := range all {
		roles := []*[]uint32{&q.Has, &q.Lacks, nil, nil, nil, nil, nil, nil, nil, nil}
		if c.Sparse {
			roles = []*[]uint32{&q.With, &q.Without, &q.Split, &q.Split, nil, nil}
		}
		if ids := pick(m, roles); ids != nil {
			*ids = append(*ids, c.ID)
		}
	}
	for range terms {
		var term []table.Watch
		for _, i := range m.random.Perm(len(all))[:1+m.random.IntN(3)] {
			term = append(term, table.Watch{Component: all[i], Added: m.oneIn(3)})
		}
		q.Changes = append(q.Changes, term)
	}
	if terms > 0 {
		q.cursor = m.graph.NewCursor(&q.Filter)
	}
	return q
}

// markNew makes rows new to every query.
func (m *model) markNew(rows []*row, c *schema.Component, added bool) {
	for _, q := range m.queries {
		for _, r := range rows {
			delete(r.seen, news{q, table.Watch{Component: c}})
			if added {
				delete(r.seen, news{q, table.Watch{Component: c, Added: true}})
			}
		}
	}
}

// judge reports whether a row has what the query asks for, and whether it is also new in every change term.
func (q *query) judge(r *row) (matches, taken bool) {
	has := func(id uint32) bool { return r.has(schema.ByID(id)) }
	lacks := func(id uint32) bool { return !has(id) }
	if slices.ContainsFunc(q.Has, lacks) || slices.ContainsFunc(q.With, lacks) {
		return false, false
	}
	if slices.ContainsFunc(q.Lacks, has) || slices.ContainsFunc(q.Without, has) {
		return false, false
	}
	taken = true
	for _, term := range q.Changes {
		if !slices.ContainsFunc(term, func(w table.Watch) bool { return r.has(w.Component) }) {
			return false, false
		}
		taken = taken && slices.ContainsFunc(term, func(w table.Watch) bool { return r.has(w.Component) && !r.seen[news{q, w}] })
	}
	return true, taken
}

// runsOf returns the runs that the query should take.
func (q *query) runsOf(rows []*row) (runs []table.Run) {
	for i, r := range rows {
		if _, taken := q.judge(r); !taken {
			continue
		}
		splits := func(id uint32) bool { return r.has(schema.ByID(id)) != rows[i-1].has(schema.ByID(id)) }
		if last := len(runs) - 1; last >= 0 && int(runs[last].Hi) == i && !slices.ContainsFunc(q.Split, splits) {
			runs[last].Hi++
		} else {
			runs = append(runs, table.Run{Lo: uint32(i), Hi: uint32(i + 1)})
		}
	}
	return runs
}

func (m *model) pass() { m.passOf(pick(m, m.queries)) }

// passOf compares the runs of a pass, and marks some of them as the query's own writes. Some passes break off.
func (m *model) passOf(q *query) {
	var pass table.Stamp
	if q.cursor != nil {
		q.cursor.Refresh()
		pass = q.cursor.Begin()
	}
	complete := !m.oneIn(5)
	for _, t := range m.tables() {
		var runs []table.Run
		if q.Takes(t) && (q.cursor == nil || !q.cursor.Quiet(t)) {
			runs = q.AppendRuns(nil, t, q.cursor, pass)
		}
		equal(m, fmt.Sprintf("the runs of query %d in %v", slices.Index(m.queries, q), names(t.Components)), runs, q.runsOf(m.rows[t]))
		if len(runs) > 0 && len(t.Components) > 0 && m.oneIn(2) {
			run, c := pick(m, runs), pick(m, t.Components)
			q.cursor.Mark(t, c, int(run.Lo), int(run.Hi))
			m.markNew(m.rows[t][run.Lo:run.Hi], c, false)
		}
		if complete {
			q.see(m.rows[t])
		}
	}
	if q.cursor != nil {
		q.cursor.End(complete)
	}
}

// see is a complete pass, after which the rows that match are not new, whether or not they were taken.
func (q *query) see(rows []*row) {
	watches := slices.Concat(q.Changes...)
	for _, r := range rows {
		if matches, _ := q.judge(r); matches {
			for _, w := range watches {
				r.seen[news{q, w}] = true
			}
		}
	}
}
