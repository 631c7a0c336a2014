package core_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/core"
)

// writesTo returns every call that writes to an entity with cPos and cLabel, and without cVel.
func writesTo(w *core.World, e core.Entity) []func() error {
	return []func() error{
		func() error { return w.Add(e, cVel.Default()) },
		func() error { return w.Set(e, cPos.Of(xy{8, 9})) },
		func() error { return w.SetDerived(e, cPos.Of(xy{8, 9})) },
		func() error { return w.Put(e, cFlag.Default()) },
		func() error { return w.Remove(e, cPos) },
		func() error { return fX.Set(w, e, 8) },
		func() error { return core.Append(fPath, w, e, 8) },
		func() error { return w.Despawn(e) },
		func() error { return w.DespawnBatch(ents{e}) },
	}
}

// writesAndPasses adds the calls on the whole world to those of writesTo.
func writesAndPasses(w *core.World, e core.Entity) []func() error {
	q, cmd, score := w.Query(core.With(cPos)), w.NewCommands(), core.DefineResource[int]()
	return append(writesTo(w, e),
		func() error { return errOf(w.Spawn()) },
		func() error { return errOf(w.SpawnBatch(1)) },
		func() error { return q.Put(cFlag.Default()) },
		func() error { return q.Remove(cPos) },
		q.Despawn,
		func() error { return core.SortBy(q, fX) },
		func() error { return q.Parallel(func(core.Span) {}) },
		func() error { return errOf(core.Reduce(q, 0, core.Span.Len, addInts)) },
		func() error { return w.ParallelFor(1, 1, func(_, _ int) {}) },
		func() error { return errOf(cmd.Flush()) },
		func() error { return errOf(core.NewSharedRef(w, 1)) },
		func() error { return errOf(core.NewUniqueRef(w, 1, nil)) },
		func() error { return score.Set(w, 1) },
		func() error { return w.Update(0) },
		func() error { return w.Step(1) },
		w.Shrink)
}

func addInts(a, b int) int { return a + b }

func TestNewWorldNamesABadOption(t *testing.T) {
	r := newRig(t)
	for name, bad := range map[string][]core.Options{
		"Workers":         {{Workers: -1}, {Workers: math.MaxInt}},
		"Storage":         {{Storage: 2}},
		"MemoryLimit":     {{MemoryLimit: -1}},
		"JournalCapacity": {{JournalCapacity: -1}, {JournalCapacity: math.MaxInt}},
		"FixedDelta":      {{Time: core.TimePolicy{FixedDelta: -1}}, {Time: core.TimePolicy{FixedDelta: math.NaN()}}},
		"MaxSteps":        {{Time: core.TimePolicy{MaxSteps: -1}}},
		"MaxDelta":        {{Time: core.TimePolicy{MaxDelta: -1}}, {Time: core.TimePolicy{MaxDelta: math.Inf(1)}}},
	} {
		for _, opts := range bad {
			r.is(errOf(core.NewWorld(opts)), core.ErrInvalid, name)
		}
	}
}

func TestClose(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, released := r.w, releases{r: r}
		released.ref("loose")
		s := must(w.SpawnBatch(1, cPos.Default(), cLabel.Default(), cOwn.Of(owning{First: released.ref("stored")})))
		e, q, cmd := s.Entities()[0], w.Query(), w.NewCommands()
		cmd.Spawn(cOwn.Of(owning{First: released.ref("recorded")}))
		r.inPass(func() { r.refuses(core.ErrLocked, w.Close) })
		r.ok(w.Err())
		r.ok(w.Close())
		r.ok(w.Close())
		slices.Sort(released.names)
		equal(r, released.take(), "loose recorded stored")
		equal(r, w.Alive(e), false)
		equal(r, w.Len(), 0)
		equal(r, w.Inspect().Entities, 0)
		equal(r, rLikes.Count(w, e), 0)
		for _, call := range append(writesAndPasses(w, e), w.Err, w.Check, func() error { return errOf(cPos.Get(w, e)) }) {
			r.is(call(), core.ErrClosed)
		}
		r.panics(core.ErrClosed, func() { q.Count() })
		r.panics(core.ErrClosed, func() { q.AppendEntities(nil) })
		r.panics(core.ErrClosed, func() { fX.Read(s) })
		cmd.Spawn(cPos.Default())
		cmd.Discard()
		equal(r, released.take(), "")
	})
}

// offspring counts the goroutines that the caller has started. Those of earlier tests may end at any time.
func offspring() int {
	buffer := make([]byte, 4<<20)
	stacks := string(buffer[:runtime.Stack(buffer, true)])
	self := strings.Fields(stacks)[1] // the caller comes first, as "goroutine 7 [running]:"
	return strings.Count(stacks, " in goroutine "+self+"\n")
}

func TestDroppedWorldLeaksNoGoroutine(t *testing.T) {
	func() {
		w := must(core.NewWorld(core.Options{Workers: 32}))
		must(w.SpawnBatch(64, cNum.Default()))
		check(w.Query(core.Grain(1)).Parallel(func(core.Span) { w.Len() }))
		if offspring() == 0 {
			t.Error("the pass started no worker")
		}
		runtime.KeepAlive(w)
	}()
	for deadline := time.Now().Add(20 * time.Second); offspring() > 0; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left, want none", offspring())
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	const limit = 1 << 20
	big := core.Define[[limit / 8]byte]()
	onWorldsWith(t, core.Options{MemoryLimit: limit}, func(r *rig) {
		w := r.w
		e := r.numbered(10, cLabel.Default())[0]
		r.refuses(core.ErrMemoryLimit,
			func() error { return errOf(w.SpawnBatch(limit, cPos.Default())) },
			func() error { return errOf(w.SpawnBatch(math.MaxInt, cPos.Default())) },
			func() error { return errOf(w.SpawnBatch(math.MaxInt32)) },
			func() error { return w.Query().Put(big.Default()) },
			func() error { return fText.Set(w, e, string(make([]byte, limit))) },
			func() error { return core.Append(fPath, w, e, make([]int32, limit)...) })
		var err error
		for err == nil {
			_, err = w.Spawn(rChild.Of(edgeTo{e}), cLabel.Of(labelled{Path: []int32{1}}))
		}
		r.is(err, core.ErrMemoryLimit)
		atMost(r, w.Inspect().Bytes, limit)
		less(r, limit/2, w.Inspect().Bytes)
		w.DenyMemory(func() bool { return true })
		r.ok(w.Despawn(e))
		equal(r, w.Len(), 9)
		r.ok(w.Query().Despawn())
	})
}

func TestShrink(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(20_000, cFlag.Default(), cLabel.Of(labelled{Path: []int32{1}}))
		r.ok(r.w.DespawnBatch(es[3:]))
		before := r.w.Inspect().Bytes
		r.ok(r.w.Shrink())
		less(r, r.w.Inspect().Bytes, before/3)
		equal(r, r.runs(core.With(cFlag)), [][]int{{0, 1, 2}})
		equal(r, must(fPath.Get(r.w, es[2])), []int32{1})
		r.numbered(20_000)
		equal(r, r.w.Alive(es[19_999]), false)
	})
}

func TestAnEntityCostsItsColumnsAnd24Bytes(t *testing.T) {
	onDefaults(t, func(r *rig) {
		const n = 100_000
		must(r.w.SpawnBatch(n, cPos.Default()))
		atMost(r, r.w.Inspect().Bytes, n*(8+24))
	})
}

func TestWorldsAreIndependent(t *testing.T) {
	onDefaults(t, func(r *rig) {
		var running sync.WaitGroup
		states := make([]string, 4)
		for i := range states {
			own := r.another(core.Options{})
			running.Go(func() {
				for _, e := range own.numbered(50, core.Define[int](core.Name("own int")).Default()) {
					own.spawn(rLikes.Of(edgeTo{e}), cLabel.Of(labelled{Text: e.String()}))
				}
				states[i] = own.state()
			})
		}
		running.Wait()
		equal(r, states[1:], states[:3])
		equal(r, r.w.Len(), 0)
	})
}

func TestOrderOfDefinitionsIsNotObservable(t *testing.T) {
	onDefaults(t, func(r *rig) {
		history := func(names ...string) (seen []string) {
			r, released := r.another(core.Options{}), &releases{}
			released.r = r
			defs, log := map[string]*core.Component[owning]{}, r.w.Journal()
			for _, name := range names {
				defs[name] = core.Define[owning](core.Name(name))
			}
			e := r.spawn(defs["b"].Of(owning{First: released.ref("b")}), defs["a"].Of(owning{First: released.ref("a")}))
			seen = append(seen, r.names(e))
			r.ok(r.w.Despawn(e))
			return append(seen, released.take(), r.recorded(log, new(uint64)), r.w.Inspect().String())
		}
		equal(r, history("a", "b"), history("b", "a"))
		equal(r, history("b", "a")[:2], []string{"a b", "a b"})
	})
}

func TestAWorldWithNoRoom(t *testing.T) {
	onWorldsWith(t, core.Options{MemoryLimit: 1}, func(r *rig) {
		cmd := r.w.NewCommands()
		r.refuses(core.ErrMemoryLimit,
			func() error { return errOf(r.w.Spawn()) },
			func() error { cmd.Put(cmd.Spawn(), cTag.Default()); return errOf(cmd.Flush()) })
		r.ok(r.w.Shrink())
	})
}

func TestGrowthIsAmortisedUnderTheLargestLimit(t *testing.T) {
	onStorages(t, core.Options{MemoryLimit: math.MaxInt64}, func(r *rig) {
		capacities := map[int]bool{}
		for range 500 {
			r.spawn(cPos.Default(), cVel.Default())
			capacities[r.w.Inspect().Tables[0].Capacity] = true
		}
		atMost(r, len(capacities), 10)
	})
}
