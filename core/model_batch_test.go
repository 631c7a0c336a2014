package core_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// modelBatch is what a batch should hold.
type modelBatch struct {
	*core.Batch
	handles []core.Entity
	rows    [][]modelValue
	holders [][5][]core.Entity // of each row's original
	whole   bool
}

func modelNamed(v any) core.Entity {
	if odd, ok := v.(modelOdd); ok {
		return odd.Other
	}
	return modelTarget(v)
}

// randomGroup returns distinct live entities. Half of the time they include all that is tied to them.
func (m *modelRun) randomGroup() (group []core.Entity) {
	add := func(e core.Entity) {
		if m.alive(e) && !slices.Contains(group, e) {
			group = append(group, e)
		}
	}
	for range m.rng.IntN(4) {
		first := m.rng.IntN(len(m.seen.order) + 1)
		for _, e := range m.seen.order[first:min(first+1+m.rng.IntN(3), len(m.seen.order))] {
			add(e)
		}
	}
	for i, closed := 0, m.oneIn(2); closed && i < len(group); i++ {
		for _, v := range m.valuesOf(group[i]) {
			add(modelNamed(v.v))
		}
		for _, e := range m.seen.order {
			if modelNamed(m.value(e, modelOddDef)) == group[i] {
				add(e)
			}
		}
		for _, holders := range m.entities[group[i]].holders {
			for _, holder := range slices.Backward(holders) {
				add(holder)
			}
		}
	}
	return group
}

// expectBatch returns what a copy of a group should be, and the errors of making it.
func (m *modelRun) expectBatch(group []core.Entity, only []*modelDef) (b modelBatch, errs modelErrors) {
	b = modelBatch{Batch: new(core.Batch), handles: group, whole: only == nil}
	for _, e := range group {
		row := slices.DeleteFunc(m.valuesOf(e), func(v modelValue) bool { return only != nil && !slices.Contains(only, v.def) })
		for i, v := range row {
			errs.add(len(m.holds(e, v)) > 0, core.ErrInvalid)
			if !m.alive(modelNamed(v.v)) {
				row[i].v = modelMapEntities(v.v, func(core.Entity) core.Entity { return 0 })
			}
		}
		holders := m.entities[e].holders
		for i := range holders {
			holders[i] = slices.Clone(holders[i])
		}
		b.rows, b.holders = append(b.rows, row), append(b.holders, holders)
	}
	return b, errs
}

func (b *modelBatch) namesOutside() bool {
	return slices.ContainsFunc(slices.Concat(b.rows...), func(v modelValue) bool {
		return modelNamed(v.v) != 0 && !slices.Contains(b.handles, modelNamed(v.v))
	})
}

// mapped returns a row's values as the entities would get them.
func (b *modelBatch) mapped(row int, entities []core.Entity) (values []modelValue) {
	for _, v := range b.rows[row] {
		values = append(values, modelValue{v.def, modelMapEntities(v.v, func(old core.Entity) core.Entity {
			if i := slices.Index(b.handles, old); i >= 0 {
				return entities[i]
			}
			return 0
		})})
	}
	return values
}

// orderHolders puts the holders that came from the batch last, in the order of their originals.
func (m *modelRun) orderHolders(b *modelBatch, entities []core.Entity) {
	for row, e := range entities {
		for _, d := range modelRelations {
			rank := func(holder core.Entity) int {
				i := slices.Index(entities, holder)
				if i < 0 || !slices.ContainsFunc(b.rows[i], func(v modelValue) bool { return v.def == d }) {
					return -1
				}
				return slices.Index(b.holders[row][d.relation.index], b.handles[i])
			}
			slices.SortStableFunc(m.entities[e].holders[d.relation.index], func(x, y core.Entity) int { return rank(x) - rank(y) })
		}
	}
}

// travelled is the batch itself, or what comes back from its bytes.
func (m *modelRun) travelled(b *core.Batch) *core.Batch {
	if m.oneIn(2) {
		return b
	}
	decoded := new(core.Batch)
	m.expect(nil, decoded.Decode(m.w, must(b.AppendBinary(nil))))
	return decoded
}

func (m *modelRun) copyGroup() (b modelBatch, opts []core.BatchOption, errs modelErrors, ok bool) {
	var only []*modelDef
	if m.oneIn(2) {
		only = m.randomDefs(4, 0)
	}
	b, errs = m.expectBatch(m.randomGroup(), only)
	m.logf("Copy %v of %v", only, b.handles)
	if !m.call("Copy", errs, func() error { return b.Copy(m.w, b.handles, modelPublic(only)...) }, func() {}) {
		return b, nil, nil, false
	}
	if b.Batch = m.travelled(b.Batch); m.oneIn(4) {
		errs.add(b.namesOutside(), core.ErrInvalid)
		return b, nil, errs, true
	}
	return b, []core.BatchOption{core.ClearOutside}, nil, true
}

func (m *modelRun) arrive(b *modelBatch, entities []core.Entity) {
	for _, e := range entities {
		m.issue(e)
		m.spawn(e, nil)
	}
	for row, e := range entities {
		if !b.whole {
			m.give(e, b.mapped(row, entities), modelPath{})
			continue
		}
		for _, v := range b.mapped(row, entities) {
			m.store(e, v, modelPath{})
		}
	}
	m.orderHolders(b, entities)
}

func (m *modelRun) spawnCopies() {
	b, opts, errs, ok := m.copyGroup()
	if !ok || len(m.entities)+b.Len() > m.crowd {
		return
	}
	var spawned []core.Entity
	m.logf("Batch.Spawn %v", opts)
	m.call("Batch.Spawn", errs, func() (err error) {
		spawned, err = b.Spawn(m.w, nil, opts...)
		return err
	}, func() { m.arrive(&b, spawned) })
}

func (m *modelRun) migrate() {
	b, errs := m.expectBatch(m.randomGroup(), nil)
	errs.add(b.namesOutside(), core.ErrInvalid)
	for _, holders := range b.holders {
		errs.add(slices.ContainsFunc(slices.Concat(holders[:]...), func(e core.Entity) bool { return !slices.Contains(b.handles, e) }), core.ErrInvalid)
	}
	for e := range m.entities {
		errs.add(!slices.Contains(b.handles, e) && slices.Contains(b.handles, modelNamed(m.value(e, modelOddDef))), core.ErrInvalid)
	}
	m.logf("MoveOut and MoveIn %v", b.handles)
	if !m.call("MoveOut", errs, func() error { return b.MoveOut(m.w, b.handles) }, func() {
		for _, e := range b.handles {
			m.despawn(e)
		}
		m.events = nil
	}) {
		return
	}
	var arrived []core.Entity
	b.Batch = m.travelled(b.Batch)
	m.call("MoveIn", nil, func() (err error) {
		arrived, err = b.MoveIn(m.w, nil)
		return err
	}, func() {
		m.arrive(&b, arrived)
		m.events = nil
	})
}

// assignAll gives each entity its values. All links that change are cleared before any is made.
func (s *modelState) assignAll(entities []core.Entity, values [][]modelValue) {
	for i, e := range entities {
		for _, v := range values[i] {
			if old := s.value(e, v.def); modelTarget(old) != modelTarget(v.v) {
				s.entities[e].values[v.def.index] = modelRetarget(old, 0)
				s.relink(e, v.def, modelTarget(old), 0)
			}
		}
	}
	for i, e := range entities {
		for _, v := range values[i] {
			s.store(e, v, modelPath{})
		}
	}
}

// objectToAssigning adds the errors for absent components, and for cycles in the state after assignAll.
func (m *modelRun) objectToAssigning(errs *modelErrors, entities []core.Entity, values [][]modelValue) {
	for i, e := range entities {
		for _, v := range values[i] {
			errs.add(!m.has(e, v.def), core.ErrMissing)
		}
	}
	if slices.Contains(*errs, core.ErrMissing) {
		return
	}
	after := m.clone()
	after.assignAll(entities, values)
	for i, e := range entities {
		for _, v := range values[i] {
			errs.add(after.closesCycle([]core.Entity{e}, v), core.ErrCycle)
		}
	}
}

func (m *modelRun) overwriteCopies() {
	b, opts, errs, ok := m.copyGroup()
	if !ok {
		return
	}
	entities := slices.Clone(b.handles)
	for i, row := range b.rows { // each goes to any entity that can take it, where there is one
		if e := m.randomEntity(); !slices.Contains(entities, e) && (m.oneIn(20) || modelGrown(m.setOf(e), row) == m.setOf(e)) {
			entities[i] = e
		} else if j := m.rng.IntN(i + 1); m.setOf(entities[i])&modelTableDefs == m.setOf(entities[j])&modelTableDefs {
			entities[i], entities[j] = entities[j], entities[i]
		}
	}
	values := make([][]modelValue, len(entities))
	for i := range values {
		values[i] = b.mapped(i, entities)
	}
	m.objectToAssigning(&errs, entities, values)
	m.logf("Overwrite %v %v", entities, opts)
	m.call("Overwrite", errs, func() error { return b.Overwrite(m.w, entities, opts...) }, func() {
		m.assignAll(entities, values)
		m.orderHolders(&b, entities)
	})
}

func (m *modelRun) scatterField() {
	switch m.rng.IntN(4) {
	case 0:
		modelScatter(m, modelOddDef, "B", func(v *modelOdd) *float64 { return &v.B })
	case 1:
		modelScatter(m, modelTextDef, "Path", func(v *modelText) *[]int16 { return &v.Path })
	case 2:
		modelScatter(m, modelLikes, "Label", func(v *modelLabelledLink) *string { return &v.Label })
	default:
		modelScatter(m, modelPick(m, []*modelDef{modelChild, modelBound, modelLeads}), "To", func(v *modelLink) *core.Entity { return &v.To })
	}
}

func modelScatter[T, F any](m *modelRun, d *modelDef, path string, in func(*T) *F) {
	field, q := core.FieldOf[F](d.Def, path), m.w.Query(core.OptionalWrite(d.Def), core.Without(modelFlag.Def), core.Masked())
	entities := slices.DeleteFunc(q.AppendEntities(nil), func(e core.Entity) bool { return !m.has(e, d) })
	column, values := field.Collect(nil, q), make([][]modelValue, len(entities))
	equal(m.t, len(column), len(entities))
	for i, e := range entities {
		v := m.value(e, d).(T)
		equal(m.t, column[i], *in(&v))
		if m.oneIn(3) {
			column[i] = *in(new(m.randomValue(d).(T)))
		}
		*in(&v) = column[i]
		values[i] = []modelValue{{d, v}}
	}
	var errs modelErrors
	m.objectToAssigning(&errs, entities, values)
	m.logf("Scatter %v to %v", values, entities)
	m.call("Scatter", errs, func() error { return field.Scatter(q, column) }, func() { m.assignAll(entities, values) })
}

// TestModelOfBatches fails each allocation in turn in half of its runs.
func TestModelOfBatches(t *testing.T) {
	refused := map[string]int{}
	modelSeeds(t, 24, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 1, Storage: core.Storage(seed / 4 % 2)})
		m.defs = []*modelDef{modelChild, modelPick(m, modelRelations), modelOddDef, modelTextDef, modelDisabled, modelPick(m, m.defs), modelPick(m, m.defs)}
		m.calm, m.crowd = true, 50
		if seed%2 == 0 {
			m.faults = &faultPlan{lasting: seed/2%2 == 0, refused: refused}
		}
		m.spawnRows(8, []modelValue{{modelChild, modelLink{}}})
		m.spawnRows(3, []modelValue{{modelTextDef, modelTextDef.initial}, {modelLikes, modelLabelledLink{}}})
		m.ops = modelWeigh([]modelOp{
			{5, (*modelRun).spawnCopies}, {5, (*modelRun).migrate}, {6, (*modelRun).overwriteCopies}, {4, (*modelRun).scatterField},
			{12, (*modelRun).write}, {2, (*modelRun).remove}, {3, (*modelRun).spawnOne}, {2, (*modelRun).shrink},
			{1, (*modelRun).despawnOne}, {1, (*modelRun).newRef}, {1, (*modelRun).openJournal}, {2, (*modelRun).pollQueries},
		})
		m.play(100)
		m.finish()
	})
	for _, name := range []string{"Batch.Spawn", "MoveIn", "Overwrite", "Scatter"} {
		if refused[name] == 0 && !testing.Short() && *modelSeedCount == 0 {
			t.Errorf("%s met no fault", name)
		}
	}
}
