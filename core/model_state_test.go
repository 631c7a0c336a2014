package core_test

import (
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelState is what a world should hold. It is a map, and knows nothing of rows, columns or slots.
type modelState struct {
	entities map[core.Entity]*modelEntity
	issued   map[core.Entity]bool
	now      int                       // advances with each mark
	records  []modelRecord             // what the journal should have gained since it was last compared
	events   []modelEvent              // the same for hooks
	passed   [modelSystems]modelPassed // by the queries of the fixed systems
	shuffled bool                      // a cascade has taken holders from lists, in an order that is not specified
}

type modelEntity struct {
	identity *int // tells it from others that have had its handle, in another world or future
	has      modelSet
	values   [modelMaxDefs]any
	marks    [modelMaxDefs]modelMarks
	holders  [5][]core.Entity // by relation
}

// modelMarks is when a component was added and last written, and when it was last written by any other than
// the query whose span did so last.
type modelMarks struct {
	added, changed, changedByOther int
	author                         *modelQuery
}

type modelRecord struct {
	entity core.Entity
	def    int // -1 for EntityRemoved
	kind   core.ChangeKind
}

type modelValue struct {
	def *modelDef
	v   any
}

// modelPath is how a write reaches a component. The zero value is by handle.
type modelPath struct {
	derived, span bool
	author        *modelQuery
}

func (s *modelState) clone() modelState {
	c := *s
	c.entities, c.issued, c.records = maps.Clone(s.entities), maps.Clone(s.issued), slices.Clone(s.records)
	c.events = slices.Clone(s.events)
	for e, x := range c.entities {
		x = new(*x)
		for i, list := range x.holders {
			x.holders[i] = slices.Clone(list)
		}
		c.entities[e] = x
	}
	return c
}

func (s *modelState) alive(e core.Entity) bool { return s.entities[e] != nil }

// setOf returns all that e has, which for a dead entity is nothing.
func (s *modelState) setOf(e core.Entity) modelSet {
	if x := s.entities[e]; x != nil {
		return x.has
	}
	return 0
}

func (s *modelState) has(e core.Entity, d *modelDef) bool { return s.setOf(e)&d.bit != 0 }

// value returns e's value, or the default if it has none.
func (s *modelState) value(e core.Entity, d *modelDef) any {
	if s.has(e, d) {
		return s.entities[e].values[d.index]
	}
	return d.initial
}

func (s *modelState) mark(e core.Entity, d *modelDef, added bool, author *modelQuery) {
	s.now++
	marks := &s.entities[e].marks[d.index]
	if marks.author != author {
		marks.changedByOther, marks.author = marks.changed, author
	}
	if marks.changed = s.now; added {
		marks.added = s.now
	}
}

func (s *modelState) note(e core.Entity, d *modelDef, kind core.ChangeKind) {
	s.records = append(s.records, modelRecord{e, d.index, kind})
}

func (s *modelState) spawn(e core.Entity, values []modelValue) {
	s.entities[e] = &modelEntity{identity: new(int)}
	s.give(e, values, modelPath{})
}

// modelGrown returns a set with the values' components, and with what the new ones among them require.
func modelGrown(had modelSet, values []modelValue) modelSet {
	has := had
	for _, v := range values {
		has |= v.def.bit
		for _, required := range v.def.requires {
			if had&v.def.bit == 0 {
				has |= required.bit
			}
		}
	}
	return has
}

func (s *modelState) give(e core.Entity, values []modelValue, path modelPath) {
	grown := modelGrown(s.setOf(e), values) &^ s.setOf(e)
	for _, v := range values {
		s.store(e, v, path)
		grown &^= v.def.bit
	}
	for _, d := range modelDefs {
		if grown&d.bit != 0 {
			s.store(e, modelValue{d, d.initial}, path)
		}
	}
}

func (s *modelState) store(e core.Entity, v modelValue, path modelPath) {
	x, d := s.entities[e], v.def
	added, old := x.has&d.bit == 0, modelTarget(x.values[d.index])
	x.has, x.values[d.index] = x.has|d.bit, v.v
	switch {
	case added:
		s.note(e, d, core.ComponentAdded)
		s.events = append(s.events, modelEvent{e, d, modelGain, v.v})
	case path.derived:
		s.note(e, d, core.DerivedChanged)
	case !path.span:
		s.note(e, d, core.ComponentChanged)
	}
	if !path.derived {
		s.mark(e, d, added, path.author)
	}
	s.relink(e, d, old, modelTarget(v.v))
}

// take removes those of defs that e has.
func (s *modelState) take(e core.Entity, defs ...*modelDef) {
	x := s.entities[e]
	for _, d := range defs {
		if x.has&d.bit == 0 {
			continue
		}
		old := modelTarget(x.values[d.index])
		s.events = append(s.events, modelEvent{e, d, modelLoss, x.values[d.index]})
		x.has, x.values[d.index] = x.has&^d.bit, nil
		s.note(e, d, core.ComponentRemoved)
		s.relink(e, d, old, 0)
	}
}

// relink moves a holder between lists. A change of list counts as a change of its owner's mirror.
func (s *modelState) relink(holder core.Entity, d *modelDef, from, to core.Entity) {
	if from == to {
		return
	}
	r := d.relation
	if from != 0 {
		list := &s.entities[from].holders[r.index]
		last := len(*list) - 1
		(*list)[slices.Index(*list, holder)] = (*list)[last]
		if *list = (*list)[:last]; last == 0 {
			s.take(from, r.mirror)
		} else {
			s.mark(from, r.mirror, false, nil)
		}
	}
	if to != 0 {
		list := &s.entities[to].holders[r.index]
		if *list = append(*list, holder); len(*list) == 1 {
			s.store(to, modelValue{def: r.mirror}, modelPath{})
		}
		s.mark(to, r.mirror, false, nil)
	}
}

// despawn ends e, if it is alive, and all that it takes along.
func (s *modelState) despawn(e core.Entity) {
	events := s.events
	for _, dying := range s.family(e) {
		for _, v := range s.valuesOf(dying) {
			events = append(events, modelEvent{dying, v.def, modelLoss, v.v})
		}
	}
	s.events = nil
	s.destroy(e)
	s.events = events
}

func (s *modelState) destroy(e core.Entity) {
	x := s.entities[e]
	if x == nil {
		return
	}
	s.take(e, modelRelations...)
	var doomed []core.Entity
	for _, d := range modelRelations {
		for _, holder := range slices.Backward(slices.Clone(x.holders[d.relation.index])) {
			s.store(holder, modelValue{d, modelRetarget(s.value(holder, d), 0)}, modelPath{})
			if d.cascade {
				doomed, s.shuffled = append(doomed, holder), true
			}
		}
	}
	delete(s.entities, e)
	s.records = append(s.records, modelRecord{e, -1, core.EntityRemoved})
	for _, holder := range doomed {
		s.destroy(holder)
	}
}

// ancestors returns what e's links lead to: each once, and never e.
func (s *modelState) ancestors(e core.Entity, d *modelDef) (above []core.Entity) {
	for at := modelTarget(s.value(e, d)); at != 0 && at != e && !slices.Contains(above, at); at = modelTarget(s.value(at, d)) {
		above = append(above, at)
	}
	return above
}

// closesCycle reports whether giving v to all of the holders makes a cycle that its relation forbids.
func (s *modelState) closesCycle(holders []core.Entity, v modelValue) bool {
	target := modelTarget(v.v)
	if target == 0 {
		return false
	}
	if slices.Contains(holders, target) {
		return !v.def.self
	}
	return !v.def.cycles && slices.ContainsFunc(s.ancestors(target, v.def), func(e core.Entity) bool { return slices.Contains(holders, e) })
}

// modelErrors is the errors that a call may give. If it is empty, the call must succeed.
type modelErrors []error

func (errs *modelErrors) add(applies bool, err error) {
	if applies && !slices.Contains(*errs, err) {
		*errs = append(*errs, err)
	}
}

// modelGate returns what is wrong with values in any world.
func modelGate(values []modelValue) (errs modelErrors) {
	var named modelSet
	for _, v := range values {
		errs.add(named&v.def.bit != 0 || !modelValid(v.v), core.ErrInvalid)
		errs.add(v.def.of == nil, core.ErrReadOnly)
		named |= v.def.bit
	}
	return errs
}
