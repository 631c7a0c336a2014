package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelSystems is the number of fixed systems. Each has a query with a change filter, whose terms follow from the
// run's habits, so that a twin has the same ones.
const modelSystems = 2

// step runs one fixed system, which makes a pass. What it has seen is part of the model's state, and so of a snapshot.
func (m *modelRun) step() {
	if m.locked() {
		return
	}
	i := m.rng.IntN(modelSystems)
	q := m.systemQuery(i)
	m.logf("Step system %d with %s", i, q.label)
	q.passed = m.passed[i]
	want := m.matches(q, m.seen.order)
	var got []core.Entity
	m.inStep[i] = func() { got = q.AppendEntities(nil) }
	m.expect(nil, m.w.Step(1))
	if m.inStep[i] = nil; !slices.Equal(got, want) {
		m.failf("got %v, want %v", got, want)
	}
	m.moveOn(q, m.now, m.inside(q, m.seen.order))
	m.passed[i] = q.passed
	m.verifyUnchanged()
}

func (m *modelRun) systemQuery(i int) *modelQuery {
	if q := m.systems[i]; q != nil {
		return q
	}
	rng, replaying := m.rng, m.replaying
	m.rng, m.replaying = rand.New(rand.NewPCG(m.systemSeed, uint64(i))), false
	for m.systems[i] == nil || len(m.systems[i].watches) == 0 {
		m.systems[i] = m.newQuery()
	}
	m.rng, m.replaying = rng, replaying
	m.expect(nil, m.w.AddSystem(core.FixedUpdate, core.System{
		Name: fmt.Sprint(i),
		If:   func(*core.World) bool { return m.inStep[i] != nil },
		Run:  func(*core.World, *core.Commands) error { m.inStep[i](); return nil },
	}))
	return m.systems[i]
}
