package core_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSnapshotFuturesAgree(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			w := snapSimulate(t.world())
			snapPopulate(w)
			snapOK(w.Step(20))
			back, then := take(w), snapLife(w)
			snapOK(w.Step(100))
			future := snapLife(w)

			// This world has the same tables in another order, others beside them, and the other storage.
			used := snapSimulate(snapRig{t, core.LocalStorage}.world())
			snapMust(used.SpawnBatch(300, snapBodies.Default(), snapChildOf.Default(), snapAsleep.Default()))
			snapMust(used.SpawnBatch(3, snapScore.Default(), snapHeld.Of(snapSomeManaged)))
			for _, to := range []*core.World{w, snapSimulate(t.world()), used} {
				snapOK(errors.Join(back(to), to.Check()))
				snapEqual(t, way, snapLife(to), then)
				snapOK(to.Step(100))
				snapEqual(t, "the future after "+way, snapLife(to), future)
			}
		}
	})
}

func TestSnapshotKeepsFreeAndRetiredSlots(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			w, other := t.world(), t.world()
			cast := snapPopulate(w)
			snapOK(take(w)(other))
			for _, w := range []*core.World{w, other} {
				snapOK(w.Despawn(cast.aged))
				got := snapMust(w.SpawnBatch(3)).Entities()
				snapEqual(t, "handles after "+way, got, []core.Entity{2<<32 | 5, 2<<32 | 10, 1<<32 | 13})
			}
		}
	})
}

func TestSnapshotUndoesTablesAndResources(t *testing.T) {
	late := core.DefineResource[int](core.Name("snap.Late"))
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			w := t.world()
			snapPopulate(w)
			snapOK(w.Shrink())
			settings, q := snapMust(snapConfig.Get(w)), w.Query(core.With(snapScore))
			back, tables := take(w), len(w.Inspect().Tables)
			grow := func() { snapMust(w.SpawnBatch(4, snapScore.Of(9), snapPlain.Default())) }
			grow()
			want := q.AppendEntities(nil)
			snapOK(errors.Join(snapConfig.Remove(w), late.Set(w, 1), back(w)))

			snapEqual(t, "tables after "+way, len(w.Inspect().Tables), tables)
			snapEqual(t, "the resource, through its old pointer", *settings, snapSomeSettings)
			_, err := late.Get(w)
			snapRefused(t, err, core.ErrMissing)
			snapEqual(t, "matches", q.Count(), 1)
			grow()
			snapEqual(t, "an old query", q.AppendEntities(nil), want)
			snapEqual(t, "tables", len(w.Inspect().Tables), tables+1)
		}
	})
}

func TestSnapshotClocks(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		snapPopulate(w)
		c, file, time, fixed, hash := snapCheckpoint(w), snapSave(w), w.Time(), w.FixedTime(), snapMust(w.Hash())
		snapOK(w.Update(0.001))
		snapEqual(t, "the hash after a frame with no step", snapMust(w.Hash()), hash)
		snapOK(w.Update(5))
		laterTime, laterFixed := w.Time(), w.FixedTime()
		laterFixed.Tick = fixed.Tick
		snapOK(w.Restore(c))
		snapEqual(t, "Restore", []any{w.Time(), w.FixedTime()}, []any{laterTime, laterFixed})
		snapOK(snapLoad(w, file))
		snapEqual(t, "Load", []any{w.Time(), w.FixedTime()}, []any{time, fixed})
	})
}

func TestResetEqualsANewWorld(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, fresh := snapSimulate(t.world()), snapSimulate(t.world())
		snapPopulate(w)
		released := 0
		snapMust(core.NewUniqueRef(w, 1, func(int) { released++ }))
		own := snapMust(core.NewUniqueRef(w, 2, func(int) { released++ }))
		snapMust(w.Spawn(snapHeld.Of(snapManaged{Own: own, Mesh: snapMust(core.NewSharedRef(w, 3))})))
		snapOK(snapWindow.Set(w, map[string]int{}))
		w.NewCommands().Spawn()

		w.DenyMemory(func() bool { return true })
		snapOK(errors.Join(w.Reset(), w.Check()))
		w.DenyMemory(nil)
		stats := w.Inspect()
		snapEqual(t, "releases, and what is live", []int{released, stats.Entities, stats.Buffers, stats.Strings, stats.References}, []int{2, 0, 0, 0, 0})
		_, err := snapWindow.Get(w)
		snapRefused(t, err, core.ErrMissing)
		snapEqual(t, "the file", snapSave(w), snapSave(fresh))
		for _, w := range []*core.World{w, fresh} {
			snapPopulate(w)
			snapOK(w.Step(30))
		}
		snapEqual(t, "the future", snapLife(w), snapLife(fresh))
	})
}

func TestSnapshotEndsWhatWatchedTheOldState(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			w := t.world()
			cast := snapPopulate(w)
			back := take(w)
			span := snapMust(w.SpawnBatch(1, snapBodies.Default()))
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
			snapOK(errors.Join(back(w), w.Check()))

			for q, want := range watchers {
				for range 2 {
					rows := 0
					for s := range q.Spans() {
						rows += s.Len()
					}
					snapEqual(t, "new rows after "+way, rows, want)
					want = 0
				}
			}
			_, _, err := w.Journal().ReadAfter(journal, nil)
			snapRefused(t, err, core.ErrOverflow)
			_, _, err = w.SharedChanges().ReadAfter(changes, nil)
			snapRefused(t, err, core.ErrOverflow)
			for _, cmd := range []*core.Commands{spawning, despawning} {
				_, err = cmd.Flush()
				snapRefused(t, err, core.ErrStale)
			}
			snapEqual(t, "alive", w.Alive(cast.bare), true)
			spawning.Spawn()
			snapEqual(t, "a buffer that is used again", snapMust(spawning.Flush()).Applied, 1)
			func() {
				defer func() { snapRefused(t, recover().(error), core.ErrStale) }()
				snapX.Read(span)
			}()
		}
	})
}

// snapCalls makes each of the six calls.
func snapCalls(w *core.World, c *core.Checkpoint, file []byte) []error {
	_, err := w.Hash()
	return []error{err, w.Save(io.Discard), w.Checkpoint(c), w.Restore(c), snapLoad(w, file), w.Reset()}
}

func TestSnapshotCallsAreLocked(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		snapPopulate(w)
		c, file, q := snapCheckpoint(w), snapSave(w), w.Query(core.With(snapMarked))
		var errs []error
		try := func() { errs = append(errs, snapCalls(w, c, file)...) }
		for range q.Spans() {
			try()
		}
		snapOK(q.Parallel(func(core.Span) { try() }))
		snapOK(w.AddSystem(core.FixedUpdate, core.System{Name: "try", Run: func(*core.World, *core.Commands) error { try(); return nil }}))
		snapOK(w.Step(1))
		once := sync.OnceFunc(try)
		snapOK(w.Save(snapStream(func(b []byte) (int, error) { once(); return len(b), nil })))
		snapRefused(t, w.Load(snapStream(func([]byte) (int, error) { try(); return 0, io.EOF })), core.ErrCorrupt)
		snapEqual(t, "calls", len(errs), 5*6)
		for _, err := range errs {
			snapRefused(t, err, core.ErrLocked)
		}

		closed := snapMust(core.NewWorld(core.Options{Storage: t.storage}))
		snapOK(closed.Close())
		for _, err := range snapCalls(closed, c, file) {
			snapRefused(t, err, core.ErrClosed)
		}
		for _, err := range []error{w.Checkpoint(nil), w.Restore(nil), w.Restore(new(core.Checkpoint)), w.Save(nil), w.Load(nil)} {
			snapRefused(t, err, core.ErrInvalid)
		}
	})
}

func TestSnapshotHoldsPendingHandlesAsCancelled(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			w, other := t.world(), t.world()
			snapPopulate(w)
			snapOK(w.Despawn(w.AgeEntity(snapMust(w.Spawn()), math.MaxUint32-1))) // so that one retires when it is cancelled
			cmd := w.NewCommands()
			pending := []core.Entity{cmd.Spawn(), cmd.Spawn(snapBodies.Default()), cmd.Spawn(), cmd.Spawn()}
			back, hash, file := take(w), snapMust(w.Hash()), snapSave(w)
			snapOK(errors.Join(back(other), other.Check()))
			snapEqual(t, "the hash after "+way, snapMust(other.Hash()), hash)
			snapEqual(t, "the flush after the snapshot", snapMust(cmd.Flush()).Applied, len(pending))
			for _, e := range snapMust(other.SpawnBatch(8)).Entities() {
				snapEqual(t, "a cancelled handle is issued again", slices.Contains(pending, e), false)
			}
			snapOK(back(w))
			snapEqual(t, "the file", snapSave(w), file)

			cmd.Spawn()
			cmd.Spawn()
			var streamed []byte
			snapOK(w.Save(snapStream(func(b []byte) (int, error) {
				cmd.Discard()
				streamed = append(streamed, b...)
				return len(b), nil
			})))
			snapEqual(t, "the file of a world that has discarded them", streamed, snapSave(w))
		}
	})
}

func TestSnapshotOfPoisonedWorldIsRefused(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		snapPopulate(w)
		c, want := snapCheckpoint(w), snapLife(w)
		heals := []func(*core.World) error{snapWays["Load"](w), (*core.World).Reset, func(w *core.World) error { return w.Restore(c) }}
		untouched := snapStream(func([]byte) (int, error) { panic("a refused Save wrote") })
		w.NewCommands().Spawn()
		for _, heal := range heals {
			snapMust(w.Spawn(snapBodies.Default()))
			snapRefused(t, w.Query(core.Write(snapBodies)).Parallel(func(s core.Span) { snapX.Mut(s)[0]++; panic("halfway") }), core.ErrPoisoned)
			snapRefused(t, w.Checkpoint(c), core.ErrPoisoned)
			snapRefused(t, w.Save(untouched), core.ErrPoisoned)
			snapRefused(t, snapLoad(w, nil), core.ErrCorrupt)
			snapRefused(t, w.Err(), core.ErrPoisoned)
			snapOK(errors.Join(heal(w), w.Err(), w.Check()))
		}
		snapEqual(t, "the old checkpoint", snapLife(w), want)
	})
}

func TestSnapshotIgnoresTheOrderOfDefinitions(t *testing.T) {
	build := func(order ...int) *core.World {
		var (
			numbers   [2]*core.Component[int]
			tags      [2]*core.Component[struct{}]
			links     [2]*core.Relation[snapParent]
			resources [2]*core.Resource[int]
		)
		w := snapRig{TB: t}.world()
		for _, i := range order {
			name := func(kind string) core.DefOption { return core.Name("snap.order." + kind + "ab"[i:i+1]) }
			numbers[i], tags[i] = core.Define[int](name("number")), core.Define[struct{}](name("tag"), core.Sparse())
			links[i], resources[i] = core.DefineRelation[snapParent](name("link")), core.DefineResource[int](name("resource"))
			snapOK(resources[i].Set(w, i))
		}
		target := snapMust(w.Spawn(numbers[1].Of(1)))
		e := snapMust(w.Spawn(numbers[0].Of(2), numbers[1].Of(3), links[0].Default(), links[1].Default()))
		for _, i := range order {
			snapOK(w.Put(e, tags[i].Default(), links[i].Of(snapParent{target, uint8(i)})))
		}
		return w
	}
	w, other := build(0, 1), build(1, 0)
	file := snapSave(w)
	snapEqual(t, "the file", snapSave(other), file)
	snapRefused(t, other.Restore(snapCheckpoint(w)), core.ErrSchema, "another definition")
	snapOK(errors.Join(other.Reset(), snapLoad(other, file)))
	snapEqual(t, "the hash", snapMust(other.Hash()), snapMust(w.Hash()))
}

func TestOneCheckpointServesManyWorldsAtOnce(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w := snapSimulate(t.world())
		snapPopulate(w)
		snapOK(w.Step(30))
		c, file := snapCheckpoint(w), snapSave(w)
		snapOK(w.Step(10))
		var running sync.WaitGroup
		hashes := make([]uint64, 4)
		for i := range hashes {
			other := snapSimulate(t.world())
			running.Go(func() {
				for range 5 {
					snapOK(errors.Join(snapLoad(other, file), other.Step(1), other.Restore(c), other.Step(10)))
				}
				hashes[i] = snapMust(other.Hash())
			})
		}
		running.Wait()
		snapEqual(t, "hashes", hashes, slices.Repeat([]uint64{snapMust(w.Hash())}, 4))
	})
}

func TestWarmSnapshotsAllocateNothing(t *testing.T) {
	skipIfViewsAllocate(t)
	snapOnBoth(t, func(t snapRig) {
		w := snapSimulate(t.world())
		snapPopulate(w)
		snapOK(w.Step(40))
		start, scratch, changed := snapCheckpoint(w), new(core.Checkpoint), w.Query(core.Changed(snapBodies))
		for name, call := range map[string]func(){
			"Checkpoint": func() { snapOK(w.Checkpoint(scratch)) },
			"Restore":    func() { snapOK(w.Restore(start)) },
			"Hash":       func() { snapMust(w.Hash()) },
			"a rollback": func() {
				snapOK(w.Restore(start))
				snapMust(w.Spawn(snapScore.Default(), snapBodies.Default())) // in a table that the checkpoint lacks
				for range 5 {
					snapOK(w.Step(1))
					snapOK(w.Checkpoint(scratch))
					snapMust(w.Hash())
					for range changed.Spans() {
					}
				}
			},
		} {
			call()
			snapEqual(t, "allocations of "+name, testing.AllocsPerRun(10, call), 0)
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
	onStorages(t, core.Options{}, func(r *rig) {
		for rows := 1; rows <= 20; rows++ {
			grown, restored := r.another(core.Options{}).w, r.another(core.Options{}).w
			for _, w := range []*core.World{grown, restored} {
				must(w.SpawnBatch(rows, c.Default()))
				r.ok(w.Shrink())
			}
			e := must(grown.Spawn(c.Of(hollow{X: 7})))
			r.ok(restored.Restore(snapCheckpoint(grown)))
			r.same(restored.Query().Count(), rows+1, must(c.Get(restored, e)), hollow{X: 7}, must(restored.Hash()), must(grown.Hash()))
		}
	})
}
