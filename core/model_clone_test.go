package core_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// modelCascades is in the order of the names.
var modelCascades = []*modelDef{modelBound, modelChild, modelLeads}

func modelMapEntities(v any, to func(core.Entity) core.Entity) any {
	if odd, ok := v.(modelOdd); ok {
		odd.Other = to(odd.Other)
		return odd
	}
	if target := modelTarget(v); target != 0 {
		return modelRetarget(v, to(target))
	}
	return v
}

// family returns e and all that cascades from it, level by level. It is empty if e is dead.
func (s *modelState) family(e core.Entity) []core.Entity {
	if !s.alive(e) {
		return nil
	}
	family := []core.Entity{e}
	for i := 0; i < len(family); i++ {
		for _, d := range modelCascades {
			for _, holder := range s.entities[family[i]].holders[d.relation.index] {
				if !slices.Contains(family, holder) {
					family = append(family, holder)
				}
			}
		}
	}
	return family
}

// valuesOf returns all that e has, mirrors aside.
func (s *modelState) valuesOf(e core.Entity) (values []modelValue) {
	for _, d := range modelDefs {
		if d.of != nil && s.has(e, d) {
			values = append(values, modelValue{d, s.value(e, d)})
		}
	}
	return values
}

func (m *modelRun) cloneTree() {
	e := m.randomHaving(modelPick(m, modelCascades).relation.mirror)
	family, overrides := m.family(e), m.randomValues(2, m.setOf(e))
	if len(m.entities)+len(family) > m.crowd {
		return
	}
	if m.oneIn(2) {
		overrides = nil
	}
	m.logf("Clone %v of %d with %v", e, len(family), overrides)
	var overridden, omitted modelSet
	for _, v := range overrides {
		overridden |= v.def.bit
	}
	if m.has(e, modelDisabled) {
		omitted = modelDisabled.bit &^ overridden
	}
	errs := append(m.absence(e), m.objections(m.unborn(1), overrides)...)
	errs.add(m.locked(), core.ErrLocked)
	copied := make([][]modelValue, len(family))
	for i, original := range family {
		copied[i] = slices.DeleteFunc(m.valuesOf(original), func(v modelValue) bool { return v.def.bit&omitted != 0 || i == 0 && v.def.bit&overridden != 0 })
		for _, v := range copied[i] {
			errs.add(v.def == modelCacheDef, core.ErrInvalid)
			errs.add(slices.ContainsFunc(m.holds(original, v), func(h modelHold) bool { return h.ref.unique }), core.ErrInvalid)
		}
	}
	var root core.Entity
	m.call("Clone", errs, func() (err error) {
		root, err = m.w.Clone(e, modelWrap(overrides)...)
		return err
	}, func() {
		copies := m.findCopies(family, root, overridden)
		for _, original := range family {
			m.issue(copies[original])
			m.spawn(copies[original], nil)
		}
		required := modelGrown(m.setOf(e), overrides) &^ m.setOf(e) &^ overridden
		for _, d := range modelDefs {
			if required&d.bit != 0 {
				overrides = append(overrides, modelValue{d, d.initial})
			}
		}
		for _, v := range overrides {
			m.store(root, v, modelPath{})
		}
		for i, original := range family {
			for _, v := range copied[i] {
				m.store(copies[original], modelValue{v.def, modelMapEntities(v.v, copies.entity)}, modelPath{})
			}
		}
		m.orderCopies(copies)
	})
}

// findCopies follows the holders down from the copy of the root, since they have to be in the order of their originals.
func (m *modelRun) findCopies(family []core.Entity, root core.Entity, overridden modelSet) modelHandleMap {
	copies := modelHandleMap{family[0]: root}
	for _, original := range family {
		for _, d := range modelCascades {
			holders := slices.DeleteFunc(slices.Clone(m.entities[original].holders[d.relation.index]), func(e core.Entity) bool {
				return e == family[0] && overridden&d.bit != 0
			})
			got := d.relation.AppendHolders(nil, m.w, copies[original])
			if len(got) != len(holders) {
				m.failf("the copy of %v has the holders %v in %v, want copies of %v", original, got, d, holders)
			}
			for i, holder := range holders {
				if copies[holder] == 0 {
					copies[holder] = got[i]
				}
			}
		}
	}
	return copies
}

func (m *modelRun) orderCopies(copies modelHandleMap) {
	for original, clone := range copies {
		for i, holders := range m.entities[original].holders {
			var ordered []core.Entity
			for _, holder := range holders {
				if slices.Contains(m.entities[clone].holders[i], copies[holder]) {
					ordered = append(ordered, copies[holder])
				}
			}
			m.entities[clone].holders[i] = ordered
		}
	}
}

func (m *modelRun) exchange() {
	e := m.randomEntity()
	defs, named := m.randomRemoval(m.setOf(e))
	values := m.randomValues(2, ^m.setOf(e))
	m.logf("Exchange %v %v for %v", e, defs, values)
	errs := slices.Concat(m.absence(e, defs...), modelGate(slices.Concat(values, named)), m.objections([]core.Entity{e}, values))
	for _, v := range values {
		errs.add(m.has(e, v.def) && (v.def.relation == nil || v.def.noReparent), core.ErrPresent)
	}
	m.objectToLoss(&errs, e, defs)
	m.call("Exchange", errs, func() error { return m.w.Exchange(e, modelPublic(defs), modelWrap(values)...) }, func() {
		m.give(e, values, modelPath{})
		m.take(e, defs...)
	})
}

// TestModelOfClones has many links, so that trees of several relations are copied and despawned. Half of its runs
// fail each allocation in turn.
func TestModelOfClones(t *testing.T) {
	modelSeeds(t, 16, func(t *testing.T, seed uint64) {
		modelPlayTwice(t, seed, func(m *modelRun) {
			m.defs = []*modelDef{modelChild, modelChild, modelPick(m, modelCascades), modelPick(m, modelRelations), modelOddDef, modelDisabled, modelPick(m, m.defs)}
			m.calm, m.crowd = true, 70
			if seed/2%2 == 0 {
				m.faults = &faultPlan{lasting: seed%2 == 0, refused: map[string]int{}}
			}
			m.spawnRows(12, []modelValue{{modelOddDef, modelOddDef.initial}})
			m.ops = modelWeigh([]modelOp{
				{6, (*modelRun).cloneTree}, {14, (*modelRun).write}, {3, (*modelRun).exchange}, {3, (*modelRun).spawnOne}, {2, (*modelRun).shrink},
				{2, (*modelRun).despawnOne}, {2, (*modelRun).newRef}, {1, (*modelRun).openJournal}, {1, (*modelRun).pollQueries},
			})
			m.play(100)
		})
	})
}
