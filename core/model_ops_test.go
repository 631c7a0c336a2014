package core_test

import (
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// randomEntity returns a live entity, or at times a dead, pending, zero or never-issued handle.
func (m *modelRun) randomEntity() core.Entity {
	switch {
	case len(m.prospect) > 0 && m.oneIn(2):
		return modelPick(m, m.prospect)
	case m.mischief():
		return modelPick(m, slices.Concat(m.dead, m.pending(), []core.Entity{0, 1<<32 | 1<<30}))
	case len(m.seen.order) == 0:
		return 0
	}
	return modelPick(m, m.seen.order)
}

// randomTarget favours a few entities, so that lists grow, and holders, so that chains and cycles form.
func (m *modelRun) randomTarget() core.Entity {
	switch order := m.seen.order; {
	case m.oneIn(8):
		return 0
	case len(order) > 0 && m.oneIn(4):
		return modelPick(m, order[:min(len(order), 3)])
	}
	return m.randomHaving(modelPick(m, m.defs))
}

// randomHaving makes a few tries for an entity that has d.
func (m *modelRun) randomHaving(d *modelDef) core.Entity {
	e := m.randomEntity()
	for try := 0; try < 6 && m.alive(e) && !m.has(e, d); try++ {
		e = m.randomEntity()
	}
	return e
}

// randomDefs returns up to so many definitions. It favours those in the set, and seldom names one twice.
func (m *modelRun) randomDefs(most int, favoured modelSet) (defs []*modelDef) {
	for range 1 + m.rng.IntN(most) {
		d := modelPick(m, m.defs)
		for try := 0; try < 5 && favoured&d.bit == 0; try++ {
			d = modelPick(m, m.defs)
		}
		if !slices.Contains(defs, d) || m.mischief() {
			defs = append(defs, d)
		}
	}
	return defs
}

func (m *modelRun) randomValues(most int, favoured modelSet) (values []modelValue) {
	if m.oneIn(40) {
		return nil
	}
	for _, d := range m.randomDefs(most, favoured) {
		values = append(values, modelValue{d, m.randomValue(d)})
	}
	return values
}

// randomRemoval returns what to remove, as values with no data.
func (m *modelRun) randomRemoval(favoured modelSet) (defs []*modelDef, named []modelValue) {
	defs = m.randomDefs(2, favoured)
	if m.mischief() {
		defs = append(defs, modelPick(m, modelRelations).relation.mirror)
	}
	for _, d := range defs {
		named = append(named, modelValue{def: d})
	}
	return defs, named
}

func modelWrap(values []modelValue) (wrapped []core.Value) {
	for _, v := range values {
		wrapped = append(wrapped, v.def.of(v.v))
	}
	return wrapped
}

// objections returns the errors of giving values to all of the entities.
func (m *modelRun) objections(entities []core.Entity, values []modelValue) modelErrors {
	errs, claims := modelGate(values), modelClaims{}
	for _, e := range entities {
		errs.add(m.locked() && (modelGrown(m.setOf(e), values)^m.setOf(e))&modelTableDefs != 0, core.ErrLocked)
		m.claim(&errs, claims, e, values)
	}
	for _, v := range values {
		target := modelTarget(v.v)
		errs.add(len(entities) > 0 && target != 0 && !m.alive(target), core.ErrStale)
		errs.add(m.closesCycle(entities, v), core.ErrCycle)
	}
	return errs
}

// unborn returns stand-ins for the handles of n entities that are yet to be spawned.
func (m *modelRun) unborn(n int) (entities []core.Entity) {
	for range n {
		m.serial++
		entities = append(entities, 1<<63|core.Entity(m.serial))
	}
	return entities
}

func (m *modelRun) issue(e core.Entity) {
	if e == 0 || m.issued[e] {
		m.failf("the handle %v is zero or was issued before", e)
	}
	m.issued[e] = true
}

func (m *modelRun) spawnOne() {
	values := m.randomValues(4, 0)
	m.logf("Spawn %v", values)
	errs := m.objections(m.unborn(1), values)
	errs.add(m.locked(), core.ErrLocked)
	var e core.Entity
	m.call("Spawn", errs, func() (err error) {
		e, err = m.w.Spawn(modelWrap(values)...)
		return err
	}, func() {
		m.logf("  is %v", e)
		m.issue(e)
		m.spawn(e, values)
	})
}

func (m *modelRun) spawnBatch() {
	if len(m.entities) < m.crowd {
		m.spawnRows(m.rng.IntN(m.batch+2)-1, m.randomValues(3, 0))
	}
}

func (m *modelRun) spawnRows(n int, values []modelValue) {
	m.logf("SpawnBatch %d %v", n, values)
	errs := m.objections(m.unborn(n), values)
	errs.add(m.locked(), core.ErrLocked)
	errs.add(n < 0, core.ErrInvalid)
	var s core.Span
	m.call("SpawnBatch", errs, func() (err error) {
		s, err = m.w.SpawnBatch(n, modelWrap(values)...)
		return err
	}, func() {
		if s.Len() != n {
			m.failf("the span has %d rows", s.Len())
		}
		for _, e := range s.Entities() {
			m.issue(e)
			m.spawn(e, values)
		}
	})
	if s.Len() > 0 {
		m.writeSpan(s, nil, m.setOf(s.Entities()[0])&modelTableDefs)
	}
}

func (m *modelRun) despawnOne() {
	e := m.randomEntity()
	m.logf("Despawn %v", e)
	errs := m.absence(e)
	errs.add(m.locked(), core.ErrLocked)
	m.call("Despawn", errs, func() error { return m.w.Despawn(e) }, func() { m.despawn(e) })
}

// despawnBatch despawns a few entities, or the end or the middle of a span's own view.
func (m *modelRun) despawnBatch() {
	var entities []core.Entity
	for s := range m.seen.everything.Spans() {
		if m.oneIn(2 * len(m.seen.tables)) {
			entities = s.Entities()[m.rng.IntN(s.Len()):]
			entities = entities[:len(entities)-m.rng.IntN(2)]
		}
	}
	if entities == nil {
		for range m.rng.IntN(5) {
			entities = append(entities, m.randomEntity())
		}
	}
	m.despawnAll(entities)
}

func (m *modelRun) despawnAll(view []core.Entity) {
	entities := slices.Clone(view)
	m.logf("DespawnBatch of %d: %v", len(entities), entities[:min(len(entities), 8)])
	var errs modelErrors
	listed := map[core.Entity]bool{}
	for _, e := range entities {
		errs.add(!m.alive(e) || listed[e], core.ErrStale)
		errs.add(m.locked(), core.ErrLocked)
		listed[e] = true
	}
	m.call("DespawnBatch", errs, func() error { return m.w.DespawnBatch(view) }, func() {
		for _, e := range entities {
			m.despawn(e)
		}
	})
}

func (m *modelRun) write() {
	e, verb := m.randomEntity(), modelPick(m, []string{"Add", "Add", "Put", "Put", "Put", "Set", "Set", "SetDerived"})
	values := m.randomValues(3, map[string]modelSet{"Add": ^m.setOf(e), "Set": m.setOf(e), "SetDerived": m.setOf(e)}[verb])
	m.writeValues(verb, e, values, modelWrap(values))
}

func (m *modelRun) writeValues(verb string, e core.Entity, values []modelValue, wrapped []core.Value) {
	m.logf("%s %v %v", verb, e, values)
	errs := append(m.absence(e), m.objections([]core.Entity{e}, values)...)
	for _, v := range values {
		has, retargets := m.has(e, v.def), v.def.relation != nil && !v.def.noReparent
		errs.add(verb == "Add" && has && !retargets, core.ErrPresent)
		errs.add(verb != "Add" && verb != "Put" && !has, core.ErrMissing)
	}
	method := map[string]func(core.Entity, ...core.Value) error{"Add": m.w.Add, "Put": m.w.Put, "Set": m.w.Set, "SetDerived": m.w.SetDerived}[verb]
	m.call(verb, errs, func() error { return method(e, wrapped...) }, func() { m.give(e, values, modelPath{derived: verb == "SetDerived"}) })
}

// rewrite writes back what it has read: the same references and target, and the field's own views, swapped.
func (m *modelRun) rewrite() {
	d := modelPick(m, m.defs)
	e := m.randomHaving(d)
	v, err := d.get(m.w, e)
	if m.expect(m.absence(e, d), err); err != nil {
		return
	}
	if text, ok := v.(modelText); ok {
		text.Path, text.Back = text.Back, text.Path[len(text.Path)/2:]
		v = text
	}
	values := []modelValue{{d, modelDetach(v)}}
	more := m.randomValues(1, ^m.setOf(e))
	more = more[:min(len(more), m.rng.IntN(2))]
	m.writeValues("Put", e, append(values, more...), append(modelWrap(more), d.of(v)))
}

func (m *modelRun) remove() {
	e := m.randomEntity()
	defs, named := m.randomRemoval(m.setOf(e))
	m.logf("Remove %v %v", e, defs)
	errs := append(m.absence(e, defs...), modelGate(named)...)
	m.objectToLoss(&errs, e, defs)
	m.call("Remove", errs, func() error { return m.w.Remove(e, modelPublic(defs)...) }, func() { m.take(e, defs...) })
}

func (m *modelRun) objectToLoss(errs *modelErrors, e core.Entity, defs []*modelDef) {
	for _, d := range defs {
		errs.add(m.locked() && !d.sparse && m.has(e, d), core.ErrLocked)
	}
}

func (m *modelRun) shrink() {
	m.logf("Shrink")
	var errs modelErrors
	errs.add(m.locked(), core.ErrLocked)
	old := m.seen
	if m.call("Shrink", errs, m.w.Shrink, func() {}) && len(m.seen.stats.Tables) != len(m.seen.tables) {
		m.failf("an empty table is left:\n%v", m.seen.stats)
	}
	if !slices.Equal(m.seen.order, old.order) || m.seen.stats.Bytes > old.stats.Bytes {
		m.failf("rows were reordered, or the bytes went from %d to %d", old.stats.Bytes, m.seen.stats.Bytes)
	}
}
