package core_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/core"
)

type modelCommand struct {
	verb   string // Spawn, Put, Remove or Despawn
	entity core.Entity
	values []modelValue
	defs   []*modelDef
	void   bool // a Put whose target was dead when it was recorded
}

// modelBuffer is a buffer and the commands that it should hold.
type modelBuffer struct {
	*core.Commands
	commands  []modelCommand
	pending   []core.Entity
	held      []modelHold
	refusal   modelErrors // of the first command that was bad when it was recorded
	refusedAt int
	stale     bool // the world's state has been replaced since
}

func (m *modelRun) pending() (entities []core.Entity) {
	for _, b := range m.buffers {
		entities = append(entities, b.pending...)
	}
	return entities
}

func (m *modelRun) randomCommand() modelCommand {
	c := modelCommand{verb: modelPick(m, []string{"Spawn", "Spawn", "Put", "Put", "Put", "Put", "Remove", "Despawn"}), entity: m.randomEntity()}
	switch c.verb {
	case "Spawn", "Put":
		c.values = slices.DeleteFunc(m.randomValues(3, 0), func(v modelValue) bool {
			return m.calm && !v.def.self && c.entity != 0 && modelTarget(v.v) == c.entity
		})
	case "Remove":
		c.defs, c.values = m.randomRemoval(m.setOf(c.entity))
	}
	return c
}

// recordIn records the command, and returns the handle of a spawn.
func (c modelCommand) recordIn(r *core.Commands) (spawned core.Entity) {
	switch c.verb {
	case "Spawn":
		return r.Spawn(modelWrap(c.values)...)
	case "Put":
		values := slices.Clone(c.values)
		for i, v := range values {
			values[i].v = modelDetach(v.v)
		}
		r.Put(c.entity, modelWrap(values)...)
		for _, v := range values {
			if text, ok := v.v.(modelText); ok {
				clear(text.Path) // the buffer must have its own copy by now
			}
		}
	case "Remove":
		r.Remove(c.entity, modelPublic(c.defs)...)
	case "Despawn":
		r.Despawn(c.entity)
	}
	return 0
}

// queue adds a command to the model of a buffer.
func (m *modelRun) queue(b *modelBuffer, c modelCommand) {
	m.logf("  command %d: %s %v %v", len(b.commands), c.verb, c.entity, c.values)
	errs := modelGate(c.values)
	for _, v := range c.values {
		if target := modelTarget(v.v); m.issued[target] && !m.alive(target) && !slices.Contains(m.pending(), target) {
			c.void = c.verb == "Put"
		} else if target != 0 {
			errs.add(!m.alive(target) && !slices.Contains(b.pending, target), core.ErrStale)
			errs.add(target == c.entity && !v.def.self, core.ErrCycle)
		}
	}
	for _, hold := range m.claim(&errs, modelClaims{}, c.entity, c.values) {
		hold.take()
		b.held = append(b.held, hold)
	}
	if len(b.refusal) == 0 {
		b.refusal, b.refusedAt = errs, len(b.commands)
	}
	b.commands = append(b.commands, c)
}

func (m *modelRun) record() {
	if !m.limited() {
		m.recordInto(modelPick(m, m.buffers), 1+m.rng.IntN(6))
	}
}

// recordInto records commands that often name the same few entities, so that they bear on each other.
func (m *modelRun) recordInto(b *modelBuffer, n int) {
	if b.stale {
		m.flushBuffer(b)
		return
	}
	m.logf("record in buffer %d", slices.Index(m.buffers, b))
	calm := m.calm
	m.calm = calm || !m.oneIn(4)
	m.prospect = append([]core.Entity{m.randomEntity(), m.randomEntity(), m.randomEntity()}, b.pending...)
	if len(m.dead) > 0 && m.oneIn(3) {
		m.prospect = append(m.prospect, modelPick(m, m.dead))
	}
	for range n {
		c := m.randomCommand()
		if spawned := c.recordIn(b.Commands); c.verb == "Spawn" {
			c.entity = spawned
			m.issue(c.entity)
			b.pending, m.prospect = append(b.pending, c.entity), append(m.prospect, c.entity)
		}
		m.queue(b, c)
	}
	m.calm, m.prospect = calm, nil
	m.verifyUnchanged()
}

// modelOutcome is what a flush should come to.
type modelOutcome struct {
	state modelState
	done  core.Flushed
	errs  modelErrors
	index int // of the command that is refused
}

// foresee applies a buffer to a copy of the model, one command after the other.
func (m *modelRun) foresee(b *modelBuffer) modelOutcome {
	if len(b.refusal) > 0 {
		return modelOutcome{state: m.modelState, errs: b.refusal, index: b.refusedAt}
	}
	s, done := m.clone(), core.Flushed{}
	for i, c := range b.commands {
		if c.verb == "Spawn" {
			s.spawn(c.entity, nil)
		}
		removesNothing := len(c.defs) > 0 && !slices.ContainsFunc(c.defs, func(d *modelDef) bool { return s.has(c.entity, d) })
		if !s.alive(c.entity) || c.void || removesNothing {
			done.Skipped++
			continue
		}
		done.Applied++
		switch c.verb {
		case "Despawn":
			s.despawn(c.entity)
		case "Remove":
			s.take(c.entity, c.defs...)
		default:
			if !s.putLate(c.entity, slices.Clone(c.values)) {
				return modelOutcome{state: m.modelState, errs: modelErrors{core.ErrCycle}, index: i}
			}
		}
	}
	return modelOutcome{state: s, done: done}
}

// putLate gives values whose targets may have died since they were recorded. It reports false for a cycle.
func (s *modelState) putLate(e core.Entity, values []modelValue) bool {
	dies := false
	for i, v := range values {
		if target := modelTarget(v.v); target != 0 && !s.alive(target) {
			values[i].v, dies = modelRetarget(v.v, 0), dies || v.def.cascade
		} else if s.closesCycle([]core.Entity{e}, v) {
			return false
		}
	}
	if s.give(e, values, modelPath{}); dies {
		s.despawn(e)
	}
	return true
}

// accept checks the error of a flush against its outcome, and moves the model on.
func (m *modelRun) accept(outcome modelOutcome, err error) {
	if m.expect(outcome.errs, err); err != nil && !strings.Contains(err.Error(), fmt.Sprintf("command %d ", outcome.index)) {
		m.failf("the error does not name command %d: %v", outcome.index, err)
	}
	m.modelState = outcome.state
}

func (m *modelRun) flush() { m.flushBuffer(modelPick(m, m.buffers)) }

func (m *modelRun) flushBuffer(b *modelBuffer) {
	m.logf("Flush buffer %d", slices.Index(m.buffers, b))
	done, err := b.Flush()
	switch {
	case m.locked():
		m.expect(modelErrors{core.ErrLocked}, err)
	case b.stale:
		m.expect(modelErrors{core.ErrStale}, err)
		m.empty(b)
	default:
		outcome := m.foresee(b)
		if m.accept(outcome, err); done != outcome.done {
			m.failf("got %+v, want %+v", done, outcome.done)
		}
		m.empty(b)
	}
	if done.Applied == 0 {
		m.verifyUnchanged()
	} else {
		m.verify()
	}
}

func (m *modelRun) empty(b *modelBuffer) {
	for _, e := range b.pending {
		if !m.alive(e) {
			m.bury(e)
		}
	}
	*b = modelBuffer{Commands: b.Commands}
}

func (m *modelRun) discard() { m.discardBuffer(modelPick(m, m.buffers)) }

func (m *modelRun) discardAll() {
	for _, b := range m.buffers {
		m.discardBuffer(b)
	}
}

func (m *modelRun) discardBuffer(b *modelBuffer) {
	m.logf("Discard buffer %d", slices.Index(m.buffers, b))
	m.call("Discard", nil, func() error { b.Discard(); return nil }, func() { m.empty(b) })
}
