package core_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// modelRun is a world and its model, which get the same random calls.
type modelRun struct {
	modelState
	modelHabits
	t       *testing.T
	rng     *rand.Rand
	w       *core.World
	options core.Options
	history []string

	seen     modelSeen
	dead     []core.Entity
	queries  []*modelQuery
	passes   []*modelQuery // under way
	systems  [modelSystems]*modelQuery
	inStep   [modelSystems]func() // what the systems do in the step under way
	buffers  []*modelBuffer
	prospect []core.Entity // pending handles that the command being made may name
	refs     modelRefs
	heard    []modelEvent // by hooks, since the last comparison
	journal  *core.Log[core.Change]
	serial   modelKey
	trace    uint64 // a digest of the handles, in row order, after each call

	snapshot  *modelSnapshot
	replaying bool // calls may depend only on what a snapshot holds

	faults  *faultPlan // nil unless allocations are to fail
	starved int        // calls that met the memory limit
}

// modelHabits is how a run draws its calls. Each seed uses only some definitions and operations, so that those
// meet often.
type modelHabits struct {
	defs  []*modelDef
	ops   []modelOp
	crowd int  // entities beyond which no batch is spawned
	batch int  // most rows in a batch
	calm  bool // no mischief: values are valid and handles live

	hooked     [2]modelSet // by modelChange
	systemSeed uint64      // decides the terms of the fixed systems
}

// modelOp is a random call on the world and the model.
type modelOp struct {
	weight int
	do     func(*modelRun)
}

func modelOps() []modelOp {
	return []modelOp{
		{10, (*modelRun).spawnOne}, {3, (*modelRun).spawnBatch}, {3, (*modelRun).despawnOne}, {1, (*modelRun).despawnBatch},
		{16, (*modelRun).write}, {6, (*modelRun).remove}, {6, (*modelRun).setField}, {2, (*modelRun).rewrite},
		{3, (*modelRun).appendElements}, {2, (*modelRun).gather}, {2, (*modelRun).walk}, {1, (*modelRun).shrink},
		{8, (*modelRun).sequentialPass}, {4, (*modelRun).parallelPass}, {3, (*modelRun).pollQueries},
		{3, (*modelRun).putOnMatches}, {2, (*modelRun).removeFromMatches}, {1, (*modelRun).despawnMatches}, {3, (*modelRun).sort},
		{6, (*modelRun).record}, {3, (*modelRun).flush}, {1, (*modelRun).discard},
		{5, (*modelRun).newRef}, {3, (*modelRun).useRef}, {1, (*modelRun).openJournal}, {2, (*modelRun).travel},
		{4, (*modelRun).lookUp}, {3, (*modelRun).addToOthers},
		{4, (*modelRun).step}, {3, (*modelRun).topDown}, {4, (*modelRun).cloneTree}, {4, (*modelRun).exchange},
	}
}

// modelWeigh lists each operation as often as its weight.
func modelWeigh(ops []modelOp) (listed []modelOp) {
	for _, op := range ops {
		listed = append(listed, slices.Repeat([]modelOp{op}, op.weight)...)
	}
	return listed
}

// modelOpen returns a run with an empty world. Where there is no shared storage it uses local.
func modelOpen(t *testing.T, opts core.Options) *modelRun {
	if opts.JournalCapacity == 0 {
		opts.JournalCapacity = 1024
	}
	opts.KeepReleased = true
	w, err := core.NewWorld(opts)
	if errors.Is(err, errors.ErrUnsupported) {
		opts.Storage = core.LocalStorage
		w, err = core.NewWorld(opts)
	}
	if err != nil {
		t.Fatal(err)
	}
	m := &modelRun{t: t, w: w, options: opts, modelHabits: modelHabits{crowd: 200, batch: 6}}
	m.entities, m.issued, m.refs.byHandle = map[core.Entity]*modelEntity{}, map[core.Entity]bool{}, map[any]*modelRef{}
	m.buffers = []*modelBuffer{{Commands: w.NewCommands()}, {Commands: w.NewCommands()}}
	m.seen.everything = w.Query(core.Optional(core.Disabled))
	t.Cleanup(func() { w.Close() })
	return m
}

func modelStart(t *testing.T, seed uint64, opts core.Options) *modelRun {
	m := modelOpen(t, opts)
	m.rng, m.systemSeed = rand.New(rand.NewPCG(seed, 1)), seed
	for share := 2 + m.rng.IntN(3); len(m.defs) < 3; {
		for _, d := range modelDefs {
			if d.of != nil && m.oneIn(share) {
				m.defs = append(m.defs, d)
			}
		}
	}
	for i, op := range modelOps() {
		if i == 0 || !m.oneIn(5) {
			m.ops = append(m.ops, modelOp{op.weight * (1 + m.rng.IntN(3)), op.do})
		}
	}
	m.ops = modelWeigh(m.ops)
	m.drawHooks(seed)
	if m.oneIn(4) {
		m.w.AdvanceTick(1<<32 - 20)
	}
	return m
}

func (m *modelRun) play(steps int) {
	defer func() {
		if cause := recover(); cause != nil {
			m.failf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for range steps {
		modelPick(m, m.ops).do(m)
		for _, e := range m.seen.order {
			m.trace = (m.trace ^ uint64(e)) * 0x100000001b3
		}
	}
}

// finish empties the world, which must then hold nothing.
func (m *modelRun) finish() {
	m.discardAll()
	m.despawnAll(m.seen.order)
	m.releaseAll()
	if s := m.w.Inspect(); s.Entities+s.Buffers+s.Strings+s.References != 0 {
		m.failf("the empty world still holds\n%v", s)
	}
	m.expect(nil, m.w.Close())
}

func (m *modelRun) oneIn(n int) bool { return m.rng.IntN(n) == 0 }

// mischief says when to make a mistake on purpose.
func (m *modelRun) mischief() bool { return m.oneIn(25) && !m.calm }

func (m *modelRun) locked() bool { return len(m.passes) > 0 }

func (m *modelRun) logf(format string, args ...any) {
	m.history = append(m.history, strings.Repeat("  ", len(m.passes))+fmt.Sprintf(format, args...))
}

func (m *modelRun) failf(format string, args ...any) {
	m.t.Helper()
	m.t.Fatalf("%s\nwith %+v, after %d calls, the last of them:\n%s",
		fmt.Sprintf(format, args...), m.options, len(m.history), strings.Join(m.history[max(len(m.history)-25, 0):], "\n"))
}

func (v modelValue) String() string { return fmt.Sprintf("%s%.60s", v.def.Name(), fmt.Sprint(v.v)) }

func (d *modelDef) String() string { return d.Name() }

// expect fails the test unless err is one of errs, or nil if there are none.
func (m *modelRun) expect(errs modelErrors, err error) {
	m.t.Helper()
	if (err != nil || len(errs) > 0) && !slices.ContainsFunc(errs, func(want error) bool { return errors.Is(err, want) }) {
		m.failf("got error %v, want one of %v", err, errs)
	}
}

// call makes a call on the world, applies it to the model if it should succeed, and compares the two. It reports
// whether the call succeeded.
func (m *modelRun) call(name string, errs modelErrors, onWorld func() error, onModel func()) bool {
	m.t.Helper()
	if m.faults != nil {
		onWorld = m.faults.around(m, name, onWorld)
	}
	var hash uint64
	if len(errs) > 0 || m.limited() {
		hash = m.hashIfAny()
	}
	err := onWorld()
	if m.limited() && errors.Is(err, core.ErrMemoryLimit) {
		m.starved++
	} else {
		m.expect(errs, err)
	}
	if err != nil {
		m.logf("  refused: %v", err)
		m.verifyRefusal(name, hash)
		return false
	}
	onModel()
	m.verify()
	return true
}

// limited reports whether a call may fail for memory. Such a run records no commands, whose flush could poison it.
func (m *modelRun) limited() bool { return m.options.MemoryLimit > 0 }
