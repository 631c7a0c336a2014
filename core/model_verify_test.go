package core_test

import (
	"cmp"
	"errors"
	"iter"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelSeen is what the last comparison found of the things that the model leaves to the world.
type modelSeen struct {
	everything *core.Query
	order      []core.Entity   // of all rows
	tables     [][]core.Entity // the same, by table
	sets       []modelSet      // of those tables
	stats      core.Stats
	epoch      uint64
	cursor     uint64 // of the journal
}

// verify compares all that the world shows with the model.
func (m *modelRun) verify() {
	m.t.Helper()
	if err := errors.Join(m.w.Err(), m.w.Check()); err != nil {
		m.failf("%v", err)
	}
	m.verifyRows()
	var buffers, texts int
	for _, e := range m.seen.order {
		b, s := m.verifyEntity(e)
		buffers, texts = buffers+b, texts+s
	}
	m.shuffled = false
	if s := m.seen.stats; s.Buffers != buffers || s.Strings != texts {
		m.failf("%d buffers and %d strings are live, want %d and %d", s.Buffers, s.Strings, buffers, texts)
	}
	for _, e := range slices.Concat(m.dead, m.pending()) {
		if m.w.Alive(e) {
			m.failf("%v is alive, and should be dead or pending", e)
		}
	}
	if s := m.seen.stats; s.Bytes > s.MemoryLimit {
		m.failf("%d bytes are in use, past the limit", s.Bytes)
	}
	m.verifyJournal()
	m.verifyHooks()
	m.verifyRefs()
}

// verifyUnchanged is verify after a call that must have changed nothing.
func (m *modelRun) verifyUnchanged() {
	m.t.Helper()
	old := m.seen
	m.verify()
	if now := m.seen; now.epoch != old.epoch || now.cursor != old.cursor || len(now.stats.Tables) != len(old.stats.Tables) {
		m.failf("the epoch went from %d to %d, the journal from %d to %d and the tables from %d to %d",
			old.epoch, now.epoch, old.cursor, now.cursor, len(old.stats.Tables), len(now.stats.Tables))
	}
}

// hashIfAny returns the world's hash, or 0 if it has none now.
func (m *modelRun) hashIfAny() uint64 {
	hash, _ := m.w.Hash()
	return hash
}

// verifyRefusal is verifyUnchanged for a call that failed. The hash from before it covers the free list too.
func (m *modelRun) verifyRefusal(name string, hash uint64) {
	m.t.Helper()
	if name == "Shrink" && !m.locked() {
		m.verify() // it may have moved some tables to smaller slabs
	} else {
		m.verifyUnchanged()
	}
	if m.hashIfAny() != hash {
		m.failf("the hash has changed")
	}
}

func (m *modelRun) verifyRows() {
	old := m.seen
	now := modelSeen{everything: old.everything, cursor: old.cursor, stats: m.w.Inspect(), epoch: m.w.StructureEpoch()}
	now.order = now.everything.AppendEntities(nil)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(now.order))))
	if want := len(m.entities); len(now.order) != want || distinct != want || m.w.Len() != want || now.stats.Entities != want {
		m.failf("there are %d rows, %d distinct entities and a Len of %d, want %d", len(now.order), distinct, m.w.Len(), want)
	}
	rest := now.order
	for i, table := range now.stats.Tables {
		if i > 0 && slices.Compare(now.stats.Tables[i-1].Components, table.Components) >= 0 {
			m.failf("the table %v comes before %v", now.stats.Tables[i-1].Components, table.Components)
		}
		if table.Rows == 0 {
			continue
		}
		set := m.setOf(rest[0]) & modelTableDefs
		if slices.Contains(now.sets, set) || bits.OnesCount32(uint32(set)) != len(table.Components) {
			m.failf("%v is in the table %v", rest[0], table.Components)
		}
		for _, e := range rest[:table.Rows] {
			if !m.alive(e) || m.setOf(e)&modelTableDefs != set {
				m.failf("%v should not be in the table %v", e, table.Components)
			}
		}
		now.tables, now.sets, rest = append(now.tables, rest[:table.Rows]), append(now.sets, set), rest[table.Rows:]
	}
	if moved := !slices.Equal(now.order, old.order) || !slices.Equal(now.sets, old.sets); now.epoch < old.epoch || moved && now.epoch == old.epoch {
		m.failf("rows moved: %v, and the epoch went from %d to %d", moved, old.epoch, now.epoch)
	}
	for _, e := range old.order {
		if !m.alive(e) {
			m.bury(e)
		}
	}
	m.seen = now
}

// bury keeps a few dead handles for later calls to try.
func (m *modelRun) bury(e core.Entity) { m.dead = append(m.dead[max(len(m.dead)-15, 0):], e) }

func (m *modelRun) verifyEntity(e core.Entity) (buffers, texts int) {
	x := m.entities[e]
	for _, d := range modelDefs {
		has := x.has&d.bit != 0
		if m.w.Has(e, d.Def) != has {
			m.failf("%v has %v: %v, want %v", e, d, !has, has)
		}
		if has && d.get != nil {
			if got, err := d.get(m.w, e); err != nil || !modelSame(got, x.values[d.index]) {
				m.failf("%v of %v is %v, %v; want %v", d, e, got, err, x.values[d.index])
			}
			b, s := modelStorage(x.values[d.index])
			buffers, texts = buffers+b, texts+s
		}
		if r := d.relation; r != nil {
			got, want := r.AppendHolders(nil, m.w, e), x.holders[r.index]
			if r.Count(m.w, e) != len(want) || !slices.Equal(got, want) && !(m.shuffled && modelSameSet(got, want)) {
				m.failf("%v has the %d holders %v in %v, want %v", e, r.Count(m.w, e), got, d, want)
			}
			x.holders[r.index], buffers = got, buffers+min(len(got), 1)
		}
	}
	return buffers, texts
}

func modelSameSet[E cmp.Ordered](a, b []E) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (m *modelRun) openJournal() {
	if m.journal == nil {
		m.logf("Journal")
		m.journal = m.w.Journal()
	}
}

// verifyJournal compares the records since the last call. It asks nothing of their order across components,
// nor of what an entity went through in the call that ended it.
func (m *modelRun) verifyJournal() {
	want := m.records
	if m.records = nil; m.journal == nil {
		return
	}
	from := m.seen.cursor
	changes, next, err := m.journal.ReadAfter(from, nil)
	m.seen.cursor = next
	if capacity := m.options.JournalCapacity; next-from > uint64(capacity) && len(want) > capacity {
		m.expect(modelErrors{core.ErrOverflow}, err)
		return
	}
	m.expect(nil, err)
	var got []modelRecord
	for i, change := range changes {
		record := modelRecord{change.Entity, -1, change.Kind}
		if change.Component != nil {
			record.def = modelDefOf(change.Component).index
		}
		if got = append(got, record); change.Sequence != from+uint64(i)+1 {
			m.failf("record %d after cursor %d has the sequence number %d", i, from, change.Sequence)
		}
	}
	if got, want = m.canonical(got), m.canonical(want); !slices.Equal(got, want) {
		m.failf("the journal gained %v, want %v", got, want)
	}
}

func (m *modelRun) canonical(records []modelRecord) []modelRecord {
	records = slices.DeleteFunc(records, func(r modelRecord) bool { return r.def >= 0 && !m.alive(r.entity) })
	for i, r := range records {
		if !m.issued[r.entity] {
			records[i].entity = 0 // a block spawned it and a cascade ended it, so its handle was never seen
		}
	}
	slices.SortStableFunc(records, func(a, b modelRecord) int { return cmp.Or(cmp.Compare(a.entity, b.entity), a.def-b.def) })
	return records
}

type modelLinks interface {
	TopDown(*core.Query, func(core.Span)) error
	Target(*core.World, core.Entity) (core.Entity, error)
	Count(*core.World, core.Entity) int
	AppendHolders([]core.Entity, *core.World, core.Entity) []core.Entity
	Ancestors(*core.World, core.Entity) iter.Seq[core.Entity]
	Descendants(*core.World, core.Entity) iter.Seq[core.Entity]
}

// walk checks the reads of one entity that verify leaves out.
func (m *modelRun) walk() {
	e := m.randomEntity()
	m.logf("walk from %v", e)
	var names []string
	for _, d := range modelDefs {
		if m.has(e, d) {
			names = append(names, d.Name())
		}
	}
	slices.Sort(names)
	defs, err := m.w.Components(e)
	if m.expect(m.absence(e), err); !slices.EqualFunc(defs, names, func(d core.Def, name string) bool { return d.Name() == name }) {
		m.failf("the components are %v, want %v", defs, names)
	}
	for _, d := range modelRelations {
		target, err := d.relation.Target(m.w, e)
		if m.expect(m.absence(e, d), err); target != modelTarget(m.value(e, d)) {
			m.failf("the target in %v is %v, want %v", d, target, m.value(e, d))
		}
		if got, want := slices.Collect(d.relation.Ancestors(m.w, e)), m.ancestors(e, d); !slices.Equal(got, want) {
			m.failf("the ancestors in %v are %v, want %v", d, got, want)
		}
		want := slices.DeleteFunc(slices.Clone(m.seen.order), func(other core.Entity) bool { return !slices.Contains(m.ancestors(other, d), e) })
		got, reached := slices.Collect(d.relation.Descendants(m.w, e)), map[core.Entity]bool{e: true}
		for _, below := range got {
			if reached[below] = true; !reached[modelTarget(m.value(below, d))] {
				m.failf("among the descendants %v in %v, %v comes before its parent", got, d, below)
			}
		}
		if !modelSameSet(got, want) {
			m.failf("the descendants in %v are %v, want %v", d, got, want)
		}
	}
}

// absence returns the errors of a call that needs e to be alive and to have defs.
func (m *modelRun) absence(e core.Entity, defs ...*modelDef) (errs modelErrors) {
	errs.add(!m.alive(e), core.ErrStale)
	for _, d := range defs {
		errs.add(m.alive(e) && !m.has(e, d), core.ErrMissing)
	}
	return errs
}
