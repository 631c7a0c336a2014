package core_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// faultPlan makes each allocation of every call of a run fail in turn, before it lets the call through.
type faultPlan struct {
	lasting bool           // the allocations after the one that fails do too
	refused map[string]int // by call
}

// faultDeny runs f with its allocation number k denied, and reports whether it came to that one.
func faultDeny(w *core.World, k int, lasting bool, f func()) (reached bool) {
	asked := 0
	w.DenyMemory(func() bool {
		asked++
		return asked == k+1 || lasting && asked > k
	})
	defer w.DenyMemory(nil)
	f()
	return asked > k
}

func (p *faultPlan) around(m *modelRun, name string, call func() error) func() error {
	return func() (err error) {
		for k := 0; ; k++ {
			bytes, hash := m.w.Inspect().Bytes, m.hashIfAny()
			if !faultDeny(m.w, k, p.lasting, func() { err = call() }) || !errors.Is(err, core.ErrMemoryLimit) {
				return err
			}
			m.logf("  allocation %d failed: %v", k, err)
			p.refused[name]++
			m.verifyRefusal(name, hash)
			if m.seen.stats.Bytes > bytes {
				m.failf("the bytes in use went from %d to %d", bytes, m.seen.stats.Bytes)
			}
		}
	}
}

// faultRoutine has a call of each kind that may need memory made in a world that has none to spare.
func faultRoutine(m *modelRun) {
	for _, op := range modelOps() {
		m.shrink()
		op.do(m)
		m.play(2)
	}
}

func TestFaultAtEachAllocation(t *testing.T) {
	refused := map[string]int{}
	modelSeeds(t, 32, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 1, Storage: core.Storage(seed / 2 % 2)})
		m.faults, m.crowd = &faultPlan{lasting: seed%2 == 0, refused: refused}, 40
		m.openJournal()
		faultRoutine(m)
		faultRoutine(m)
		m.finish()
	})
	t.Log("refusals:", refused)
	allocating := []string{
		"Add", "Append", "Clone", "Exchange", "Field.Set", "Intern", "Load", "NewSharedRef", "NewUniqueRef", "Put", "Query.Put", "Query.Remove",
		"Remove", "Restore", "Set", "SetAt", "SetDerived", "Shrink", "Spawn", "SpawnBatch",
	}
	for name := range refused {
		if !slices.Contains(allocating, name) {
			t.Errorf("%s failed for memory, and never may", name)
		}
	}
	if got := slices.Sorted(maps.Keys(refused)); !testing.Short() && *modelSeedCount == 0 && !slices.Equal(got, allocating) {
		t.Errorf("the calls that met a fault are %v, want %v", got, allocating)
	}
}

// TestFaultBetweenTwoLists fails the growth of one list when the call has reserved room in another.
func TestFaultBetweenTwoLists(t *testing.T) {
	for _, defs := range [][2]*modelDef{{modelChild, modelFollows}, {modelFollows, modelChild}} {
		m := modelStart(t, 0, core.Options{})
		m.faults = &faultPlan{refused: map[string]int{}}
		m.spawnRows(40, []modelValue{{modelChild, modelLink{}}, {modelFollows, modelLink{}}})
		entities := m.seen.order
		for i, e := range entities[1:] {
			m.shrink()
			values := []modelValue{{defs[0], modelLink{To: entities[0]}}, {defs[1], modelLink{To: entities[i]}}}
			m.writeValues("Set", e, values, modelWrap(values))
		}
		if m.finish(); m.faults.refused["Set"] < 2 {
			t.Errorf("only %d allocations failed", m.faults.refused["Set"])
		}
	}
}

// TestFaultAtTheMemoryLimit has a real limit, at which the world also gives up what it only caches.
func TestFaultAtTheMemoryLimit(t *testing.T) {
	refused := 0
	modelSeeds(t, 16, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 1, MemoryLimit: 4 << 10 << (seed % 6), Storage: core.Storage(seed / 6 % 2)})
		m.batch = 100
		m.play(150)
		m.finish()
		refused += m.starved
	})
	if t.Log("refusals:", refused); refused == 0 && *modelSeedCount == 0 {
		t.Error("no call met the limit")
	}
}

// faultEachFlush builds the same world again for each allocation of a flush, since a failed one cannot be repeated.
// The attempt denies allocation k, and reports whether the flush came to it.
func faultEachFlush(t *testing.T, attempt func(m *modelRun, k int) bool) {
	var healthy, poisoned int
	modelSeeds(t, 16, func(t *testing.T, seed uint64) {
		for k := 0; ; k++ {
			m := modelStart(t, seed, core.Options{Workers: 2, Storage: core.Storage(seed % 2)})
			m.play(20)
			m.discardAll()
			m.shrink()
			m.calm = true
			if !attempt(m, k) {
				return
			}
			if m.w.Err() == nil {
				healthy++
				m.verifyUnchanged()
				m.play(5)
			} else {
				poisoned++
				m.expect(nil, m.w.Check())
				_, err := m.w.Spawn()
				m.expect(modelErrors{core.ErrPoisoned}, err)
				m.expect(nil, m.w.Reset())
				m.expect(nil, m.w.Check())
				if s := m.w.Inspect(); s.Entities+s.Buffers+s.Strings+s.References != 0 || m.w.Err() != nil {
					m.failf("after Reset the world has the error %v, and holds\n%v", m.w.Err(), s)
				}
			}
			m.expect(nil, m.w.Close())
		}
	})
	t.Logf("%d flushes were refused, and %d poisoned the world", healthy, poisoned)
	if !testing.Short() && *modelSeedCount == 0 && (healthy == 0 || poisoned == 0) {
		t.Errorf("got %d refused and %d poisoning flushes, want some of each", healthy, poisoned)
	}
}

// TestFaultInFlush also checks that each command is atomic: a poisoned world shows exactly those before the fault.
func TestFaultInFlush(t *testing.T) {
	faultEachFlush(t, func(m *modelRun, k int) bool {
		b := m.buffers[0]
		m.recordInto(b, 5)
		var done core.Flushed
		var err error
		if !faultDeny(m.w, k, true, func() { done, err = b.Flush() }) {
			return false
		}
		if m.expect(modelErrors{core.ErrMemoryLimit}, err); errors.Is(err, core.ErrPoisoned) != (done.Applied > 0) {
			m.failf("after %+v the error is %v", done, err)
		}
		b.commands = b.commands[:done.Applied+done.Skipped]
		m.accept(m.foresee(b), nil)
		m.empty(b)
		for e := range m.entities {
			m.verifyEntity(e)
		}
		if m.w.Len() != len(m.entities) {
			m.failf("%d entities are alive, want %d", m.w.Len(), len(m.entities))
		}
		return true
	})
}

func TestFaultInTheCommandsOfAParallelPass(t *testing.T) {
	faultEachFlush(t, func(m *modelRun, k int) bool {
		j := m.newJob(m.randomQuery(), 5)
		var b *modelBuffer
		var err error
		if !faultDeny(m.w, k, true, func() { b, err = m.runJob(j) }) {
			return false
		}
		m.expect(append(m.foresee(b).errs, core.ErrMemoryLimit), err)
		return true
	})
}

func TestFaultInRecordingASpawn(t *testing.T) {
	m := modelStart(t, 0, core.Options{})
	m.spawnRows(3, nil)
	m.shrink()
	b := m.buffers[0]
	b.Despawn(m.seen.order[0])
	if !faultDeny(m.w, 0, false, func() { b.Spawn() }) {
		t.Fatal("a handle beyond the records' capacity took no memory")
	}
	_, err := b.Flush()
	m.accept(modelOutcome{state: m.modelState, errs: modelErrors{core.ErrMemoryLimit}, index: 1}, err)
	m.verifyUnchanged()
}
