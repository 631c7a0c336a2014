package core_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// A job is drawn before its pass, so its commands name what they spawn by stand-ins. A block swaps those for its
// placeholders as it records. After the pass the model swaps them for the real handles, which it finds by giving each
// new entity its stand-in as a key.

// modelHandleMap leads from stand-ins to other handles.
type modelHandleMap map[core.Entity]core.Entity

func (h modelHandleMap) entity(e core.Entity) core.Entity {
	if other, ok := h[e]; ok {
		return other
	}
	return e
}

// command returns a copy of c with the other handles, in its values too.
func (h modelHandleMap) command(c modelCommand) modelCommand {
	c.entity, c.values = h.entity(c.entity), slices.Clone(c.values)
	for i, v := range c.values {
		if odd, ok := v.v.(modelOdd); ok {
			odd.Other = h.entity(odd.Other)
			c.values[i].v = odd
		} else if target := modelTarget(v.v); target != 0 {
			c.values[i].v = modelRetarget(v.v, h.entity(target))
		}
	}
	return c
}

// blockCommands returns a few commands for one row, which often name what the earlier ones have spawned.
func (m *modelRun) blockCommands() (commands []modelCommand) {
	var standIns []core.Entity
	prospect := slices.Clip(m.prospect)
	for len(commands) == 0 || len(standIns) > 0 && !m.oneIn(4) {
		c := m.randomCommand()
		if c.verb == "Spawn" {
			c.entity = m.unborn(1)[0]
			standIns = append(standIns, c.entity)
			m.prospect = standIns
		}
		if slices.Contains(standIns, c.entity) { // its key has to last
			c.values = slices.DeleteFunc(c.values, func(v modelValue) bool { return v.def == modelKeyDef })
			c.defs = slices.DeleteFunc(c.defs, func(d *modelDef) bool { return d == modelKeyDef })
		}
		if c.verb == "Spawn" {
			c.values = append(c.values, modelValue{modelKeyDef, modelKey(c.entity)})
		}
		commands = append(commands, c)
	}
	m.prospect = prospect
	return commands
}

// learnDeadHandles reads the fields that still hold a stand-in, whose entity has died in the flush that spawned it.
// All that name one entity must hold one handle, which no other entity has had.
func (m *modelRun) learnDeadHandles(standIns []core.Entity) {
	learned, taken := modelHandleMap{}, map[core.Entity]bool{0: true}
	for e, x := range m.entities {
		want := m.value(e, modelOddDef).(modelOdd)
		if !slices.Contains(standIns, want.Other) {
			continue
		}
		if learned[want.Other] == 0 {
			got, err := modelOddDef.get(m.w, e)
			m.expect(nil, err)
			handle := got.(modelOdd).Other
			if m.issued[handle] || taken[handle] {
				m.failf("%v names %v, want the handle of an entity that was spawned and has died", e, handle)
			}
			learned[want.Other], taken[handle] = handle, true
		}
		want.Other = learned[want.Other]
		x.values[modelOddDef.index] = want
	}
}

// TestModelOfPlaceholders has many passes whose blocks link, point at, change and despawn what they have spawned.
func TestModelOfPlaceholders(t *testing.T) {
	modelSeeds(t, 8, func(t *testing.T, seed uint64) {
		modelPlayTwice(t, seed, func(m *modelRun) {
			m.defs, m.calm = []*modelDef{modelOddDef, modelOddDef, modelChild, modelPick(m, modelRelations), modelPick(m, m.defs)}, true
			m.ops = modelWeigh([]modelOp{{6, (*modelRun).parallelPass}, {1, (*modelRun).write}, {1, (*modelRun).openJournal}})
			for range 30 {
				m.spawnRows(3, []modelValue{{modelOddDef, modelOddDef.initial}})
				m.play(2)
				m.despawnAll(m.seen.order[min(len(m.seen.order), 20):])
			}
		})
	})
}
