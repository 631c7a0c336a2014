package core_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

type modelChange int

const (
	modelGain modelChange = iota
	modelLoss
)

// modelEvent is a call that a hook gets.
type modelEvent struct {
	entity core.Entity
	def    *modelDef
	change modelChange
	value  any
}

func (e modelEvent) String() string {
	return fmt.Sprint(e.entity, [...]string{" gains ", " loses "}[e.change], modelValue{e.def, e.value})
}

// drawHooks gives a run no hooks, some or all, so that the paths without any are played too.
func (m *modelRun) drawHooks(seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 4))
	switch seed % 3 {
	case 0:
		m.hooked = [2]modelSet{modelSet(rng.Uint32()), modelSet(rng.Uint32())}
	case 1:
		m.hooked = [2]modelSet{^modelSet(0), ^modelSet(0)}
	}
	m.setHooks()
}

func (m *modelRun) isHooked(d *modelDef, change modelChange) bool {
	return d.hook != nil && m.hooked[change]&d.bit != 0
}

// setHooks puts the order of the calls in the trace, which replays and runs on other workers have to repeat.
func (m *modelRun) setHooks() {
	for _, d := range modelDefs {
		for _, change := range []modelChange{modelGain, modelLoss} {
			if !m.isHooked(d, change) {
				continue
			}
			d.hook(m.w, change, func(e core.Entity, v any) {
				if len(m.heard) == 0 {
					m.expect(nil, m.w.Check())
				}
				m.heard = append(m.heard, modelEvent{e, d, change, v})
				m.trace = (m.trace ^ uint64(e) ^ uint64(2*d.index+int(change))<<16) * 0x100000001b3
				for _, h := range m.holds(e, modelValue{d, v}) {
					m.expectLive(h.ref)
				}
			})
		}
	}
}

func (m *modelRun) expectLive(ref *modelRef) {
	if unique, ok := ref.handle.(modelUnique); ok {
		m.expect(nil, errOf(unique.Get(m.w)))
	} else {
		m.expect(nil, errOf(ref.handle.(modelShared).Get(m.w)))
	}
}

// verifyHooks compares the calls since the last pass or call ended. It asks nothing of their order across entities and
// components.
func (m *modelRun) verifyHooks() {
	if m.locked() {
		if len(m.heard) > 0 {
			m.failf("in a pass, hooks heard %v", m.heard)
		}
		return
	}
	got, want := m.heard, slices.DeleteFunc(m.events, func(e modelEvent) bool { return !m.isHooked(e.def, e.change) })
	m.heard, m.events = nil, nil
	same := func(a, b modelEvent) bool {
		return a.entity == b.entity && a.def == b.def && a.change == b.change && modelSame(a.value, b.value)
	}
	if len(got) != len(want) || !slices.EqualFunc(m.knownEvents(got), m.knownEvents(want), same) {
		m.failf("hooks heard %v, want %v", got, want)
	}
}

// knownEvents sorts events, and leaves out the handles of entities that a block spawned and the same flush ended.
func (m *modelRun) knownEvents(events []modelEvent) (known []modelEvent) {
	for _, event := range events {
		event.value = modelMapEntities(event.value, func(e core.Entity) core.Entity {
			if m.issued[e] {
				return e
			}
			return 0
		})
		if m.issued[event.entity] {
			known = append(known, event)
		}
	}
	slices.SortStableFunc(known, func(a, b modelEvent) int { return cmp.Or(cmp.Compare(a.entity, b.entity), a.def.index-b.def.index) })
	return known
}
