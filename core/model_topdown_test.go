package core_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// modelDescent is what the blocks of a TopDown are to write and to find. The pass only reads it.
type modelDescent struct {
	field         *modelField // to write, or nil
	before, after map[core.Entity]any
	parents       map[core.Entity]core.Entity
}

// levels returns the level of each entity in the tables of q, and whether one of them has none.
func (m *modelRun) levels(q *modelQuery, d *modelDef) (levels map[core.Entity]int, cyclic bool) {
	levels = map[core.Entity]int{}
	for e, x := range m.entities {
		has := x.has & modelTableDefs
		watched := !slices.ContainsFunc(q.watches, func(w modelWatch) bool {
			return !slices.ContainsFunc(w.defs, func(d *modelDef) bool { return d.sparse || has&d.bit != 0 })
		})
		if watched && has&q.with == q.with&modelTableDefs && has&q.without == 0 && q.hasAnyOf(has|^modelTableDefs) {
			chain := append([]core.Entity{e}, m.ancestors(e, d)...)
			top := chain[len(chain)-1]
			above := modelTarget(m.value(top, d))
			levels[e], cyclic = len(chain)-1, cyclic || above != 0 && above != top
		}
	}
	return levels, cyclic
}

func (m *modelRun) topDown() {
	d, q := modelPick(m, modelRelations), m.randomQuery()
	if used := slices.DeleteFunc(slices.Clone(m.defs), func(d *modelDef) bool { return d.relation == nil }); len(used) > 0 {
		d = modelPick(m, used)
	}
	m.logf("TopDown of %v over %s", d, q.label)
	matches, start := m.matches(q, m.seen.order), m.now
	levels, cyclic := m.levels(q, d)
	j := modelDescent{before: map[core.Entity]any{}, after: map[core.Entity]any{}, parents: map[core.Entity]core.Entity{}}
	j.field = m.randomField(func(f *modelField) bool { return f.def.plain && q.writable&f.def.bit != 0 })
	for i := 0; j.field != nil && i < len(matches); i++ {
		e, def := matches[i], j.field.def
		j.after[e] = j.field.merge(m.value(e, def), m.validValue(def))
		if parent := modelTarget(m.value(e, d)); parent != e && m.has(parent, def) {
			j.parents[e], j.before[parent] = parent, m.value(parent, def)
		}
	}
	var errs modelErrors
	errs.add(m.locked(), core.ErrLocked)
	errs.add(cyclic, core.ErrCycle)
	visited, faults := make([]core.Entity, len(matches)), make([]error, len(matches))
	done := m.call("TopDown", errs, func() error {
		return d.relation.TopDown(q.Query, func(s core.Span) {
			for run := range s.Runs() {
				copy(visited[run.Offset():], run.Entities())
				faults[run.Offset()] = j.run(m.w, run)
			}
		})
	}, func() {
		for _, e := range matches {
			if j.field != nil {
				m.store(e, modelValue{j.field.def, j.after[e]}, modelPath{span: true, author: q})
			}
		}
		m.moveOn(q, start, m.inside(q, m.seen.order))
	})
	if !done {
		return
	}
	m.expect(nil, errors.Join(faults...))
	want := slices.DeleteFunc(slices.Clone(m.seen.order), func(e core.Entity) bool { return !slices.Contains(matches, e) })
	slices.SortStableFunc(want, func(a, b core.Entity) int { return cmp.Compare(levels[a], levels[b]) })
	if !slices.Equal(visited, want) {
		m.failf("the blocks visited %v, want %v", visited, want)
	}
}

func (j *modelDescent) run(w *core.World, s core.Span) (err error) {
	if j.field == nil {
		return nil
	}
	def, column := j.field.def, make([]any, s.Len())
	for row, e := range s.Entities() {
		column[row] = j.after[e]
		if _, refusal := def.get(w, e); !errors.Is(refusal, core.ErrLocked) {
			err = errors.Join(err, fmt.Errorf("reading %v on its own level gave %v, want ErrLocked", e, refusal))
		}
		if parent := j.parents[e]; parent != 0 {
			want, written := j.after[parent]
			if !written {
				want = j.before[parent]
			}
			if got, refusal := def.get(w, parent); refusal != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				err = errors.Join(err, fmt.Errorf("the parent of %v has %v and gives %v, want %v", e, got, refusal, want))
			}
		}
	}
	j.field.mut(s, column)
	return err
}

// TestModelOfTrees has few components and many links, so that trees grow deep and change between passes.
func TestModelOfTrees(t *testing.T) {
	modelSeeds(t, 12, func(t *testing.T, seed uint64) {
		modelPlayTwice(t, seed, func(m *modelRun) {
			relation := modelRelations[int(seed)%len(modelRelations)]
			m.defs, m.calm = []*modelDef{relation, relation, modelKeyDef, modelKeyDef, modelPick(m, []*modelDef{modelFlag, modelDisabled, modelOddDef})}, true
			m.spawnRows(30, []modelValue{{modelKeyDef, modelKey(0)}, {relation, relation.initial}})
			m.ops = modelWeigh([]modelOp{
				{6, (*modelRun).topDown}, {16, (*modelRun).write}, {2, (*modelRun).spawnOne}, {2, (*modelRun).pollQueries},
				{1, (*modelRun).remove}, {1, (*modelRun).sort}, {1, (*modelRun).despawnOne}, {1, (*modelRun).travel},
			})
			m.play(150)
		})
	})
}
