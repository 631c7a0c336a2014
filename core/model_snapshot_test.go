package core_test

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelSnapshot is one state as a checkpoint, a file and a model, with what followed it.
type modelSnapshot struct {
	checkpoint *core.Checkpoint
	file       []byte
	state      modelState
	seen       modelSeen
	dead       []core.Entity
	serial     modelKey
	hash       uint64

	script modelScript
	future []uint64 // the handles, row order and hash after each call of the script
}

// modelScript decides, with a state, a series of calls.
type modelScript struct {
	seed   uint64
	habits modelHabits
}

func (m *modelRun) newScript() modelScript { return modelScript{m.rng.Uint64(), m.modelHabits} }

// travel takes a snapshot, goes back to the last one in this world or a new one, or resets the world.
func (m *modelRun) travel() {
	switch choice := m.rng.IntN(12); {
	case m.replaying:
	case m.locked():
		_, err := m.w.Hash()
		for _, err := range []error{err, m.w.Checkpoint(new(core.Checkpoint)), m.w.Save(new(bytes.Buffer)), m.w.Reset()} {
			m.expect(modelErrors{core.ErrLocked}, err)
		}
		if m.snapshot != nil {
			m.goBack(m.snapshot)
		}
	case choice == 0:
		m.reset()
	case choice < 5 || m.snapshot == nil:
		m.takeSnapshot()
	case choice < 10:
		m.goBack(m.snapshot)
	default:
		twin := m.twin()
		twin.goBack(m.snapshot)
		twin.finish()
	}
}

// twin returns a run that draws calls as m does, in a new world on the other kind of storage.
func (m *modelRun) twin() *modelRun {
	opts := m.options
	opts.Storage = core.SharedStorage - opts.Storage
	twin := modelOpen(m.t, opts)
	twin.rng, twin.history = rand.New(rand.NewPCG(m.rng.Uint64(), 2)), append(slices.Clip(m.history), "in a new world")
	twin.modelHabits, twin.faults = m.modelHabits, m.faults
	twin.setHooks()
	return twin
}

// unsavable returns the entities that hold a counted reference in a component that is not transient.
func (m *modelRun) unsavable() []core.Entity {
	return slices.DeleteFunc(slices.Clone(m.seen.order), func(e core.Entity) bool {
		return len(m.holds(e, modelValue{v: m.value(e, modelOwnedDef)}))+len(m.holds(e, modelValue{v: m.value(e, modelAssetDef)})) == 0
	})
}

func (m *modelRun) takeSnapshot() {
	if !m.oneIn(4) {
		m.despawnAll(m.unsavable())
	}
	m.discardBuffer(modelPick(m, m.buffers)) // the order in which two are cancelled is not specified
	m.logf("Checkpoint and Save")
	var errs modelErrors
	errs.add(len(m.unsavable()) > 0, core.ErrInvalid)
	s, file := &modelSnapshot{checkpoint: new(core.Checkpoint)}, new(bytes.Buffer)
	if m.snapshot != nil {
		s.checkpoint = m.snapshot.checkpoint // a refusal must leave it whole
	}
	m.expect(errs, m.w.Checkpoint(s.checkpoint))
	m.expect(errs, m.w.Save(file))
	if m.verifyUnchanged(); len(errs) == 0 {
		m.discardAll() // which the snapshot must have done too
		s.file, s.state, s.seen, s.dead, s.serial, s.hash = file.Bytes(), m.clone(), m.seen, slices.Clone(m.dead), m.serial, m.hash()
		s.script = m.newScript()
		m.snapshot, s.future = s, m.replay(s.script)
	}
}

func (m *modelRun) hash() uint64 {
	hash, err := m.w.Hash()
	m.expect(nil, err)
	return hash
}

// replay makes the calls of a script, and returns what they led to.
func (m *modelRun) replay(script modelScript) (future []uint64) {
	if m.limited() {
		return nil // where a limit strikes is not reproducible
	}
	m.discardAll()
	rng, habits, trace := m.rng, m.modelHabits, m.trace
	m.rng, m.modelHabits, m.trace, m.replaying = rand.New(rand.NewPCG(script.seed, 3)), script.habits, 0, true
	for range m.rng.IntN(12) {
		m.play(1)
		future = append(future, m.trace, m.hash())
	}
	m.rng, m.modelHabits, m.trace, m.replaying = rng, habits, trace^m.trace^m.hash(), false
	return future
}

// goBack restores or loads a snapshot. The same calls must then lead where they led before.
func (m *modelRun) goBack(s *modelSnapshot) {
	name := modelPick(m, []string{"Restore", "Load"})
	m.logf("%s", name)
	var errs modelErrors
	errs.add(m.locked(), core.ErrLocked)
	if !m.call(name, errs, func() error {
		if name == "Load" {
			return m.w.Load(bytes.NewReader(s.file))
		}
		return m.w.Restore(s.checkpoint)
	}, func() {
		state := s.state.clone()
		for e, x := range state.entities {
			if name == "Load" {
				x.identity = new(int)
			}
			if x.has&modelCacheDef.bit != 0 {
				if x.values[modelCacheDef.index] = modelCacheDef.initial; m.alive(e) && m.entities[e].identity == x.identity {
					x.values[modelCacheDef.index] = m.value(e, modelCacheDef)
				}
			}
		}
		m.replace(state, s.seen.stats)
		m.dead, m.serial = slices.Clone(s.dead), s.serial
	}) {
		return
	}
	if !slices.Equal(m.seen.order, s.seen.order) || len(m.seen.stats.Tables) != len(s.seen.tables) || m.hash() != s.hash {
		m.failf("the rows, the tables or the hash are not the snapshot's: %v, want %v", m.seen.order, s.seen.order)
	}
	if m.oneIn(2) && !slices.Equal(m.replay(s.script), s.future) {
		m.failf("the future differs from the snapshot's in handles, row order or hash")
	}
}

// replace puts another state in place of the model's, as the world has just done.
func (m *modelRun) replace(state modelState, stats core.Stats) {
	if m.w.StructureEpoch() == m.seen.epoch {
		m.failf("old spans are still good")
	}
	m.modelState, m.seen.stats, m.seen.order = state, stats, nil
	for _, q := range m.queries {
		q.passed = nil
	}
	for _, b := range m.buffers {
		*b = modelBuffer{Commands: b.Commands, stale: b.stale || len(b.commands) > 0}
	}
	if m.journal != nil {
		var err error
		_, m.seen.cursor, err = m.journal.ReadAfter(m.seen.cursor, nil)
		m.expect(modelErrors{core.ErrOverflow}, err)
	}
}

// reset resets the world, which must then have a new world's hash and future.
func (m *modelRun) reset() {
	m.logf("Reset")
	twin := m.twin()
	m.call("Reset", nil, m.w.Reset, func() {
		m.replace(twin.clone(), core.Stats{})
		m.dead, m.serial = nil, 0
		for _, ref := range m.refs.live {
			ref.kept = 0
		}
	})
	if script := m.newScript(); m.hash() != twin.hash() || !slices.Equal(m.replay(script), twin.replay(script)) {
		m.failf("the hash or the future differs from a new world's")
	}
	twin.finish()
}
