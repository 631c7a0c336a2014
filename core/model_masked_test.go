package core_test

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// inMask returns the entities that the mask of s has, as a kernel would find them.
func inMask(s core.Span) (entities []core.Entity) {
	all, _ := s.Unmask()
	mask := s.AppendMask(nil)
	for row, e := range all.Entities() {
		if mask[row/64]>>(row%64)&1 != 0 {
			entities = append(entities, e)
		}
	}
	return entities
}

// runsOf makes a pass that yields the runs of each span, or of its two parts. It holds the mask to what they add up to.
func (m *modelRun) runsOf(q *modelQuery) iter.Seq[core.Span] {
	return func(yield func(core.Span) bool) {
		offset := 0
		for s := range q.Spans() {
			parts := []core.Span{s}
			if cut := m.rng.IntN(s.Len()); q.masked && m.oneIn(2) {
				parts = []core.Span{s.Slice(0, cut), s.Slice(cut, s.Len())}
			}
			for _, part := range parts {
				var got []core.Entity
				for run := range part.Runs() {
					if run.Offset() != offset {
						m.failf("a run has the offset %d, want %d", run.Offset(), offset)
					}
					got, offset = append(got, run.Entities()...), offset+run.Len()
					if !yield(run) {
						return
					}
				}
				if _, full := part.Unmask(); !slices.Equal(got, inMask(part)) || full != (len(got) == part.Len()) {
					m.failf("the runs of %d rows have %v, but the mask has %v, and is full: %v", part.Len(), got, inMask(part), full)
				}
			}
		}
	}
}

// runAll is run for each run of a span. A masked span despawns by flags of its own, which are set in the rows left out too.
func (j *modelJob) runAll(w *core.World, s core.Span) (visit modelVisit) {
	byRun := *j
	if j.query.masked && j.flagged {
		byRun.commands = nil
		all, _ := s.Unmask()
		var flags []bool
		for _, e := range all.Entities() {
			flags = append(flags, j.commands[e] != nil || !slices.Contains(j.matches, e))
		}
		s.Commands().DespawnWhere(flags)
	}
	for run := range s.Runs() {
		one := byRun.run(w, run)
		visit = modelVisit{append(visit.entities, one.entities...), cmp.Or(one.placeholder, visit.placeholder), errors.Join(visit.err, one.err)}
	}
	if s.Len() > j.query.grain || len(visit.entities) == 0 || !slices.Equal(visit.entities, inMask(s)) {
		visit.err = fmt.Errorf("the runs of %d rows have %v, and the mask has %v", s.Len(), visit.entities, inMask(s))
	}
	return visit
}

// writeSome writes and marks some rows of a span, as a row kernel does.
func (m *modelRun) writeSome(s core.Span, f *modelField, path modelPath) {
	column, rows, rarity := make([]any, s.Len()), make([]uint64, s.Len()/64+1), 1+m.rng.IntN(8)
	for row, e := range s.Entities() {
		if m.oneIn(rarity) {
			column[row] = f.merge(m.value(e, f.def), m.validValue(f.def))
			m.store(e, modelValue{f.def, column[row]}, path)
			rows[row/64] |= 1 << (row % 64)
		}
	}
	m.logf("MarkChanged %v in the rows %x from %v", f.def, rows, s.Entities()[:min(s.Len(), 1)])
	f.mutSome(s, column, rows)
	m.verify()
}
