package core_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelQuery is a query and what its terms mean.
type modelQuery struct {
	*core.Query
	label                             string
	with, without, readable, writable modelSet
	optional                          modelSet // writable where present
	anyOf                             []modelSet
	watches                           []modelWatch
	grain                             int
	masked                            bool
	passed                            modelPassed
}

// modelPassed is, for each entity, 1 more than when the last complete pass began that did not leave it out.
type modelPassed map[core.Entity]int

// inside returns those of the entities that q takes now if they have changed.
func (m *modelRun) inside(q *modelQuery, among []core.Entity) []core.Entity {
	return slices.DeleteFunc(slices.Clone(among), func(e core.Entity) bool { return !q.admits(m.entities[e]) })
}

// moveOn ends a complete pass. It makes a new map, because snapshots share the old one.
func (m *modelRun) moveOn(q *modelQuery, start int, inside []core.Entity) {
	old := q.passed
	q.passed = modelPassed{}
	maps.Copy(q.passed, old)
	for _, e := range inside {
		q.passed[e] = start + 1
	}
}

// modelWatch is a Changed or Added term.
type modelWatch struct {
	defs  []*modelDef
	added bool
}

func (m *modelRun) newQuery() *modelQuery {
	q := &modelQuery{grain: modelPick(m, []int{1, 3, 16, 64, 100, 4096})}
	terms, named := []core.Term{core.Grain(q.grain)}, modelSet(0)
	if q.masked = m.oneIn(3); q.masked {
		terms, q.label = append(terms, core.Masked()), "Masked"
	}
	name := func(role string, term func(...core.Def) core.Term, defs ...*modelDef) {
		terms, q.label = append(terms, term(modelPublic(defs)...)), fmt.Sprint(q.label, role, defs)
	}
	def := func() *modelDef {
		d := modelPick(m, m.defs)
		if d.relation != nil && m.oneIn(3) {
			return d.relation.mirror
		}
		return d
	}
	for range m.rng.IntN(4) {
		d, role := def(), m.rng.IntN(7)
		if named&d.bit != 0 {
			continue
		}
		switch named |= d.bit; {
		case role == 0:
			name("Without", core.Without, d)
			q.without |= d.bit
		case role == 1 && d.of != nil && m.oneIn(2):
			name("OptionalWrite", core.OptionalWrite, d)
			q.readable, q.optional = q.readable|d.bit, q.optional|d.bit
		case role == 1:
			name("Optional", core.Optional, d)
			q.readable |= d.bit
		case role == 2 || d.of == nil:
			name("With", core.With, d)
			q.with |= d.bit
		case role == 3:
			name("Read", core.Read, d)
			q.with, q.readable = q.with|d.bit, q.readable|d.bit
		default:
			name("Write", core.Write, d)
			q.with, q.readable, q.writable = q.with|d.bit, q.readable|d.bit, q.writable|d.bit
			if !m.replaying && m.oneIn(3) {
				q.watches = append(q.watches, modelWatch{defs: []*modelDef{d}})
			}
		}
	}
	for len(q.anyOf) < 2 && m.oneIn(4) {
		a, b := def(), def()
		if q.without&a.bit == 0 {
			name("AnyOf", core.AnyOf, a, b)
			q.anyOf, named = append(q.anyOf, a.bit|b.bit), named|a.bit|b.bit
		}
	}
	if named&modelDisabled.bit == 0 {
		q.without |= modelDisabled.bit
	}
	for !m.replaying && len(q.watches) < 2 && m.oneIn(2+2*len(q.watches)) {
		defs := slices.DeleteFunc([]*modelDef{def(), def()}[:1+m.rng.IntN(2)], func(d *modelDef) bool { return q.without&d.bit != 0 })
		if len(defs) > 0 {
			q.watches = append(q.watches, modelWatch{defs, m.oneIn(3)})
		}
	}
	for _, watch := range q.watches {
		if watch.added {
			name("Added", core.Added, watch.defs...)
		} else {
			name("Changed", core.Changed, watch.defs...)
		}
	}
	q.Query, q.label = m.w.Query(terms...), fmt.Sprintf("query %d %s", len(m.history), q.label)
	return q
}

// randomQuery mostly returns one of a few that are kept, and never one whose pass is under way.
func (m *modelRun) randomQuery() *modelQuery {
	const kept = 5
	if m.replaying {
		return m.newQuery()
	}
	i := m.rng.IntN(kept)
	switch {
	case i >= len(m.queries):
		i, m.queries = len(m.queries), append(m.queries, m.newQuery())
	case slices.Contains(m.passes, m.queries[i]):
		return m.newQuery()
	case m.oneIn(12):
		m.queries[i] = m.newQuery()
	}
	return m.queries[i]
}

func (q *modelQuery) admits(x *modelEntity) bool {
	for _, watch := range q.watches {
		if !slices.ContainsFunc(watch.defs, func(d *modelDef) bool { return x.has&d.bit != 0 }) {
			return false
		}
	}
	return x.has&q.with == q.with && x.has&q.without == 0 && q.hasAnyOf(x.has)
}

func (q *modelQuery) hasAnyOf(has modelSet) bool {
	return !slices.ContainsFunc(q.anyOf, func(set modelSet) bool { return has&set == 0 })
}

func (q *modelQuery) takes(e core.Entity, x *modelEntity) bool {
	if !q.admits(x) {
		return false
	}
	for _, watch := range q.watches {
		if !slices.ContainsFunc(watch.defs, func(d *modelDef) bool {
			return x.has&d.bit != 0 && q.isNew(x.marks[d.index], watch.added, q.passed[e]-1)
		}) {
			return false
		}
	}
	return true
}

func (q *modelQuery) isNew(marks modelMarks, added bool, cursor int) bool {
	switch {
	case added:
		return marks.added > cursor
	case marks.author == q:
		return marks.changedByOther > cursor
	}
	return marks.changed > cursor
}

// matches returns those of the entities that q takes now.
func (m *modelRun) matches(q *modelQuery, among []core.Entity) []core.Entity {
	return slices.DeleteFunc(slices.Clone(among), func(e core.Entity) bool { return !q.takes(e, m.entities[e]) })
}

// pollQueries counts the matches of every kept query, and makes a pass of some.
func (m *modelRun) pollQueries() {
	m.randomQuery()
	for _, q := range m.queries {
		if m.replaying || slices.Contains(m.passes, q) {
			continue
		}
		want := m.matches(q, m.seen.order)
		if got := q.Count(); got != len(want) {
			m.failf("%s counts %d and yields %v, want %v", q.label, got, q.AppendEntities(nil), want)
		}
		if m.oneIn(2) {
			m.logf("AppendEntities of %s", q.label)
			if got := q.AppendEntities(nil); !slices.Equal(got, want) {
				m.failf("got %v, want %v", got, want)
			}
			m.moveOn(q, m.now, m.inside(q, m.seen.order))
		}
	}
}

// sequentialPass follows a pass span by span. In it, it writes through spans, makes any other call, and may leave early.
func (m *modelRun) sequentialPass() {
	if len(m.passes) == 3 {
		return
	}
	q := m.randomQuery()
	m.logf("Spans of %s", q.label)
	start, tables, complete, budget := m.now, m.seen.tables, true, 4
	var due []core.Entity // in the table that the pass is in
	var inside []core.Entity
	enter := func() {
		for ; len(due) == 0 && len(tables) > 0; tables = tables[1:] {
			due, inside = m.matches(q, tables[0]), append(inside, m.inside(q, tables[0])...)
		}
	}
	m.passes = append(m.passes, q)
	for s := range m.runsOf(q) {
		if enter(); s.Len() == 0 || !slices.Equal(s.Entities(), due[:min(s.Len(), len(due))]) {
			m.failf("a span has %v, want a start of %v", s.Entities(), due)
		}
		due = due[s.Len():]
		m.readSpan(s, q.readable)
		for ; budget > 0 && m.oneIn(2); budget-- {
			if m.oneIn(2) {
				m.writeSpan(s, q, (q.writable|q.optional&m.setOf(s.Entities()[0]))&modelTableDefs)
			} else {
				m.play(1)
			}
		}
		if m.oneIn(10 * len(m.seen.tables)) {
			m.logf("break")
			complete = false
			break
		}
	}
	m.passes = m.passes[:len(m.passes)-1]
	if complete {
		if enter(); len(due) > 0 {
			m.failf("the pass missed %v", due)
		}
		m.moveOn(q, start, inside)
	} else {
		m.disown(q, start)
	}
	m.verify()
}

// disown makes the marks of a pass that broke off new to its own query too.
func (m *modelRun) disown(q *modelQuery, start int) {
	for _, x := range m.entities {
		for i, marks := range x.marks {
			if marks.author == q && marks.changed > start {
				x.marks[i].changedByOther = marks.changed
			}
		}
	}
}

// onMatches makes a batch call, which counts as a pass of its query if it succeeds.
func (m *modelRun) onMatches(name string, q *modelQuery, errs modelErrors, call func() error, each func(core.Entity)) {
	m.call(name, errs, call, func() {
		matches := m.matches(q, m.seen.order)
		m.moveOn(q, m.now, m.inside(q, m.seen.order))
		for _, e := range matches {
			each(e)
		}
	})
}

func (m *modelRun) putOnMatches() {
	q, values := m.randomQuery(), m.randomValues(2, 0)
	m.logf("Put %v on %s", values, q.label)
	m.onMatches("Query.Put", q, m.objections(m.matches(q, m.seen.order), values),
		func() error { return q.Put(modelWrap(values)...) }, func(e core.Entity) { m.give(e, values, modelPath{}) })
}

func (m *modelRun) removeFromMatches() {
	q := m.randomQuery()
	defs, named := m.randomRemoval(0)
	m.logf("Remove %v from %s", defs, q.label)
	errs := modelGate(named)
	for _, e := range m.matches(q, m.seen.order) {
		m.objectToLoss(&errs, e, defs)
	}
	m.onMatches("Query.Remove", q, errs, func() error { return q.Remove(modelPublic(defs)...) }, func(e core.Entity) { m.take(e, defs...) })
}

func (m *modelRun) despawnMatches() {
	q := m.randomQuery()
	m.logf("Despawn %s", q.label)
	var errs modelErrors
	errs.add(m.locked(), core.ErrLocked)
	m.onMatches("Query.Despawn", q, errs, q.Despawn, m.despawn)
}

func (m *modelRun) sort() {
	f := m.randomField(func(f *modelField) bool { return f.sort != nil })
	m.logf("SortBy a field of %v", f.def)
	var want []core.Entity
	for _, table := range m.seen.tables {
		want = append(want, table...)
		slices.SortStableFunc(want[len(want)-len(table):], func(a, b core.Entity) int { return f.compare(m.value(a, f.def), m.value(b, f.def)) })
	}
	var errs modelErrors
	errs.add(m.locked(), core.ErrLocked)
	sorted := m.call("SortBy", errs, func() error { return f.sort(m.w.Query(core.With(f.def.Def))) }, func() {})
	if sorted && !slices.Equal(m.seen.order, want) {
		m.failf("the order is %v, want %v", m.seen.order, want)
	}
}
