package core_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func TestSnapshotFuturesAgree(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			w := snapSimulate(r.world())
			snapPopulate(w)
			r.ok(w.Step(20))
			back, then := take(w), snapLife(w)
			r.ok(w.Step(100))
			future := snapLife(w)

			// This world has the same tables in another order, others beside them, and the other storage.
			used := snapSimulate(newRig(r.T).world())
			must(used.SpawnBatch(300, snapBodies.Default(), snapChildOf.Default(), snapAsleep.Default()))
			must(used.SpawnBatch(3, snapScore.Default(), snapHeld.Of(snapSomeManaged)))
			for _, to := range []*core.World{w, snapSimulate(r.world()), used} {
				r.ok(errors.Join(back(to), to.Check()))
				equal(r, snapLife(to), then, way)
				r.ok(to.Step(100))
				equal(r, snapLife(to), future, "the future after "+way)
			}
		}
	})
}

func TestSnapshotKeepsFreeAndRetiredSlots(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			w, other := r.world(), r.world()
			cast := snapPopulate(w)
			r.ok(take(w)(other))
			for _, w := range []*core.World{w, other} {
				r.ok(w.Despawn(cast.aged))
				got := must(w.SpawnBatch(3)).Entities()
				equal(r, got, []core.Entity{2<<32 | 5, 2<<32 | 10, 1<<32 | 13}, "handles after "+way)
			}
		}
	})
}

func TestSnapshotUndoesTablesAndResources(t *testing.T) {
	late := core.DefineResource[int](core.Name("snap.Late"))
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			w := r.world()
			snapPopulate(w)
			r.ok(w.Shrink())
			settings, q := must(snapConfig.Get(w)), w.Query(core.With(snapScore))
			back, tables := take(w), len(w.Inspect().Tables)
			grow := func() { must(w.SpawnBatch(4, snapScore.Of(9), snapPlain.Default())) }
			grow()
			want := q.AppendEntities(nil)
			r.ok(errors.Join(snapConfig.Remove(w), late.Set(w, 1), back(w)))

			equal(r, len(w.Inspect().Tables), tables, "tables after "+way)
			equal(r, *settings, snapSomeSettings, "the resource, through its old pointer")
			r.is(errOf(late.Get(w)), core.ErrMissing)
			equal(r, q.Count(), 1)
			grow()
			equal(r, q.AppendEntities(nil), want, "an old query")
			equal(r, len(w.Inspect().Tables), tables+1)
		}
	})
}

func TestSnapshotClocks(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		snapPopulate(w)
		c, file, time, fixed, hash := snapCheckpoint(w), snapSave(w), w.Time(), w.FixedTime(), must(w.Hash())
		r.ok(w.Update(0.001))
		equal(r, must(w.Hash()), hash, "the hash after a frame with no step")
		r.ok(w.Update(5))
		laterTime, laterFixed := w.Time(), w.FixedTime()
		laterFixed.Tick = fixed.Tick
		r.ok(w.Restore(c))
		equal(r, []any{w.Time(), w.FixedTime()}, []any{laterTime, laterFixed}, "Restore")
		r.ok(snapLoad(w, file))
		equal(r, []any{w.Time(), w.FixedTime()}, []any{time, fixed}, "Load")
	})
}

func TestResetEqualsANewWorld(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, fresh := snapSimulate(r.world()), snapSimulate(r.world())
		snapPopulate(w)
		released := 0
		must(core.NewUniqueRef(w, 1, func(int) { released++ }))
		own := must(core.NewUniqueRef(w, 2, func(int) { released++ }))
		must(w.Spawn(snapHeld.Of(snapManaged{Own: own, Mesh: must(core.NewSharedRef(w, 3))})))
		r.ok(snapWindow.Set(w, map[string]int{}))
		w.NewCommands().Spawn()

		w.DenyMemory(func() bool { return true })
		r.ok(errors.Join(w.Reset(), w.Check()))
		w.DenyMemory(nil)
		stats := w.Inspect()
		equal(r, released, 2)
		equal(r, stats.Entities, 0)
		equal(r, stats.Buffers, 0)
		equal(r, stats.Strings, 0)
		equal(r, stats.References, 0)
		r.is(errOf(snapWindow.Get(w)), core.ErrMissing)
		equal(r, snapSave(w), snapSave(fresh))
		for _, w := range []*core.World{w, fresh} {
			snapPopulate(w)
			r.ok(w.Step(30))
		}
		equal(r, snapLife(w), snapLife(fresh))
	})
}

func TestSnapshotEndsWhatWatchedTheOldState(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			w := r.world()
			cast := snapPopulate(w)
			back := take(w)
			span := must(w.SpawnBatch(1, snapBodies.Default()))
			watchers := map[*core.Query]int{
				w.Query(core.Added(snapBodies)): 6, w.Query(core.Changed(snapBodies)): 6,
				w.Query(core.Added(snapAsleep)): 2, w.Query(core.Changed(snapChildOf.Mirror())): 1,
			}
			for q := range watchers {
				for range q.Spans() {
				}
			}
			journal, changes := w.Journal().Cursor(), w.SharedChanges().Cursor()
			spawning, despawning := w.NewCommands(), w.NewCommands()
			spawning.Spawn(snapHeld.Of(snapSomeManaged))
			despawning.Despawn(cast.bare)
			r.ok(errors.Join(back(w), w.Check()))

			for q, want := range watchers {
				for range 2 {
					rows := 0
					for s := range q.Spans() {
						rows += s.Len()
					}
					equal(r, rows, want, "new rows after "+way)
					want = 0
				}
			}
			_, _, err := w.Journal().ReadAfter(journal, nil)
			r.is(err, core.ErrOverflow)
			_, _, err = w.SharedChanges().ReadAfter(changes, nil)
			r.is(err, core.ErrOverflow)
			for _, cmd := range []*core.Commands{spawning, despawning} {
				r.is(errOf(cmd.Flush()), core.ErrStale)
			}
			equal(r, w.Alive(cast.bare), true)
			spawning.Spawn()
			equal(r, must(spawning.Flush()).Applied, 1, "a buffer that is used again")
			r.panics(core.ErrStale, func() { snapX.Read(span) })
		}
	})
}

// snapCalls makes each of the six calls.
func snapCalls(w *core.World, c *core.Checkpoint, file []byte) []error {
	_, err := w.Hash()
	return []error{err, w.Save(io.Discard), w.Checkpoint(c), w.Restore(c), snapLoad(w, file), w.Reset()}
}

func TestSnapshotCallsAreLocked(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		snapPopulate(w)
		c, file, q := snapCheckpoint(w), snapSave(w), w.Query(core.With(snapMarked))
		var errs []error
		try := func() { errs = append(errs, snapCalls(w, c, file)...) }
		for range q.Spans() {
			try()
		}
		r.ok(q.Parallel(func(core.Span) { try() }))
		r.ok(w.AddSystem(core.FixedUpdate, core.System{Name: "try", Run: func(*core.World, *core.Commands) error { try(); return nil }}))
		r.ok(w.Step(1))
		once := sync.OnceFunc(try)
		r.ok(w.Save(snapStream(func(b []byte) (int, error) { once(); return len(b), nil })))
		r.is(w.Load(snapStream(func([]byte) (int, error) { try(); return 0, io.EOF })), core.ErrCorrupt)
		equal(r, len(errs), 5*6)
		for _, err := range errs {
			r.is(err, core.ErrLocked)
		}

		closed := must(core.NewWorld(core.Options{Storage: r.storage}))
		r.ok(closed.Close())
		for _, err := range snapCalls(closed, c, file) {
			r.is(err, core.ErrClosed)
		}
		for _, err := range []error{w.Checkpoint(nil), w.Restore(nil), w.Restore(new(core.Checkpoint)), w.Save(nil), w.Load(nil)} {
			r.is(err, core.ErrInvalid)
		}
	})
}

func TestSnapshotHoldsPendingHandlesAsCancelled(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			w, other := r.world(), r.world()
			snapPopulate(w)
			r.ok(w.Despawn(w.AgeEntity(must(w.Spawn()), math.MaxUint32-1))) // so that one retires when it is cancelled
			cmd := w.NewCommands()
			pending := []core.Entity{cmd.Spawn(), cmd.Spawn(snapBodies.Default()), cmd.Spawn(), cmd.Spawn()}
			back, hash, file := take(w), must(w.Hash()), snapSave(w)
			r.ok(errors.Join(back(other), other.Check()))
			equal(r, must(other.Hash()), hash, "the hash after "+way)
			equal(r, must(cmd.Flush()).Applied, len(pending), "the flush after the snapshot")
			for _, e := range must(other.SpawnBatch(8)).Entities() {
				equal(r, slices.Contains(pending, e), false, "a cancelled handle is issued again")
			}
			r.ok(back(w))
			equal(r, snapSave(w), file)

			cmd.Spawn()
			cmd.Spawn()
			var streamed []byte
			r.ok(w.Save(snapStream(func(b []byte) (int, error) {
				cmd.Discard()
				streamed = append(streamed, b...)
				return len(b), nil
			})))
			equal(r, streamed, snapSave(w), "the file of a world that has discarded them")
		}
	})
}

func TestSnapshotOfPoisonedWorldIsRefused(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := r.world()
		snapPopulate(w)
		c, want := snapCheckpoint(w), snapLife(w)
		heals := []func(*core.World) error{snapWays["Load"](w), (*core.World).Reset, func(w *core.World) error { return w.Restore(c) }}
		untouched := snapStream(func([]byte) (int, error) { panic("a refused Save wrote") })
		w.NewCommands().Spawn()
		for _, heal := range heals {
			must(w.Spawn(snapBodies.Default()))
			r.is(w.Query(core.Write(snapBodies)).Parallel(func(s core.Span) { snapX.Mut(s)[0]++; panic("halfway") }), core.ErrPoisoned)
			r.is(w.Checkpoint(c), core.ErrPoisoned)
			r.is(w.Save(untouched), core.ErrPoisoned)
			r.is(snapLoad(w, nil), core.ErrCorrupt)
			r.is(w.Err(), core.ErrPoisoned)
			r.ok(errors.Join(heal(w), w.Err(), w.Check()))
		}
		equal(r, snapLife(w), want, "the old checkpoint")
	})
}

func TestSnapshotIgnoresTheOrderOfDefinitions(t *testing.T) {
	r := newRig(t)
	build := func(order ...int) *core.World {
		var (
			numbers   [2]*core.Component[int]
			tags      [2]*core.Component[struct{}]
			links     [2]*core.Relation[snapParent]
			resources [2]*core.Resource[int]
		)
		w := r.world()
		for _, i := range order {
			name := func(kind string) core.DefOption { return core.Name("snap.order." + kind + "ab"[i:i+1]) }
			numbers[i], tags[i] = core.Define[int](name("number")), core.Define[struct{}](name("tag"), core.Sparse())
			links[i], resources[i] = core.DefineRelation[snapParent](name("link")), core.DefineResource[int](name("resource"))
			r.ok(resources[i].Set(w, i))
		}
		target := must(w.Spawn(numbers[1].Of(1)))
		e := must(w.Spawn(numbers[0].Of(2), numbers[1].Of(3), links[0].Default(), links[1].Default()))
		for _, i := range order {
			r.ok(w.Put(e, tags[i].Default(), links[i].Of(snapParent{target, uint8(i)})))
		}
		return w
	}
	w, other := build(0, 1), build(1, 0)
	file := snapSave(w)
	equal(t, snapSave(other), file)
	r.is(other.Restore(snapCheckpoint(w)), core.ErrSchema, "another definition")
	r.ok(errors.Join(other.Reset(), snapLoad(other, file)))
	equal(t, must(other.Hash()), must(w.Hash()))
}

func TestOneCheckpointServesManyWorldsAtOnce(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w := snapSimulate(r.world())
		snapPopulate(w)
		check(w.Step(30))
		c, file := snapCheckpoint(w), snapSave(w)
		check(w.Step(10))
		var running sync.WaitGroup
		hashes := make([]uint64, 4)
		for i := range hashes {
			other := snapSimulate(r.world())
			running.Go(func() {
				for range 5 {
					check(errors.Join(snapLoad(other, file), other.Step(1), other.Restore(c), other.Step(10)))
				}
				hashes[i] = must(other.Hash())
			})
		}
		running.Wait()
		equal(r, hashes, slices.Repeat([]uint64{must(w.Hash())}, 4))
	})
}

func TestWarmSnapshotsAllocateNothing(t *testing.T) {
	skipIfViewsAllocate(t)
	onDefaults(t, func(r *rig) {
		w := snapSimulate(r.world())
		snapPopulate(w)
		r.ok(w.Step(40))
		start, scratch, changed := snapCheckpoint(w), new(core.Checkpoint), w.Query(core.Changed(snapBodies))
		for name, call := range map[string]func(){
			"Checkpoint": func() { r.ok(w.Checkpoint(scratch)) },
			"Restore":    func() { r.ok(w.Restore(start)) },
			"Hash":       func() { must(w.Hash()) },
			"a rollback": func() {
				r.ok(w.Restore(start))
				must(w.Spawn(snapScore.Default(), snapBodies.Default())) // in a table that the checkpoint lacks
				for range 5 {
					r.ok(w.Step(1))
					r.ok(w.Checkpoint(scratch))
					must(w.Hash())
					for range changed.Spans() {
					}
				}
			},
		} {
			call()
			equal(r, alloctest.PerRun(10, call), 0, "allocations of "+name)
		}
	})
}

// A column of no size is only aligned, so a table that ends in one takes the same bytes for several row counts.
func TestATableThatEndsInAnEmptyColumnGrows(t *testing.T) {
	type hollow struct {
		X    int8
		None [0]int32
	}
	c := core.Define[hollow](core.Name("hollow"))
	onDefaults(t, func(r *rig) {
		for rows := 1; rows <= 20; rows++ {
			grown, restored := r.another(core.Options{}).w, r.another(core.Options{}).w
			for _, w := range []*core.World{grown, restored} {
				must(w.SpawnBatch(rows, c.Default()))
				r.ok(w.Shrink())
			}
			e := must(grown.Spawn(c.Of(hollow{X: 7})))
			r.ok(restored.Restore(snapCheckpoint(grown)))
			equal(r, restored.Query().Count(), rows+1)
			equal(r, must(c.Get(restored, e)), hollow{X: 7})
			equal(r, must(restored.Hash()), must(grown.Hash()))
		}
	})
}
