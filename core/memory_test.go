package core_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSideDataCountsTowardTheLimit(t *testing.T) {
	const rows = 400_000
	w := must(core.NewWorld(core.Options{}))
	must(w.SpawnBatch(rows, cPos.Default()))
	before := w.Inspect().Bytes
	w.Query(core.Changed(cPos)).AppendEntities(nil)
	atMost(t, 8*rows, w.Inspect().Bytes-before)
}

// The rows are so wide that only a sort in place fits beside them.
func TestSortInPlaceAgreesWithTheUsualOne(t *testing.T) {
	const rows, width = 4000, 5000
	wide := core.Define[[width]byte](core.Name("memory.wide"))
	sorted := func(limit int64) (hash uint64, changed []core.Entity) {
		r := newRigWith(t, core.Options{MemoryLimit: limit})
		s := must(r.w.SpawnBatch(rows, wide.Default(), cNum.Default()))
		news := r.w.Query(core.Changed(cNum))
		for row := range rows {
			fNum.Mut(s)[row] = row * 7919 % 1000
		}
		news.AppendEntities(nil)
		for row, e := range slices.Clone(s.Entities()) {
			if row%3 == 0 {
				r.ok(r.w.Put(e, cFlag.Default(), cNum.Of(-row), wide.Of([width]byte{width - 1: byte(row)})))
			}
		}
		r.ok(core.SortBy(r.w.Query(core.With(cNum)), fNum))
		return must(r.w.Hash()), news.AppendEntities(nil)
	}
	hash, changed := sorted(rows * (width + 100))
	wantHash, wantChanged := sorted(0)
	equal(t, hash, wantHash)
	equal(t, changed, wantChanged)
}

func TestABufferThatCannotRecordChangesNothing(t *testing.T) {
	onStorages(t, core.Options{MemoryLimit: 1 << 20}, func(r *rig) {
		e, c := r.spawn(cLabel.Default()), r.w.NewCommands()
		long := cLabel.Of(labelled{Path: make([]int32, 100_000)})
		c.Despawn(r.spawn())
		before := r.state()
		for range 100 {
			c.Put(e, long)
		}
		equal(r, c.Spawn(long), 0)
		r.is(errOf(c.Flush()), core.ErrMemoryLimit, "(Put)", "flush more often")
		equal(r, r.state(), before)

		c.Put(e, long)
		equal(r, must(c.Flush()).Applied, 1)
	})
}

func TestARunOfDespawnsKeepsTheIndicesOfCommands(t *testing.T) {
	onWorlds(t, func(r *rig) {
		c := r.w.NewCommands()
		for _, e := range r.numbered(3) {
			c.Despawn(e)
		}
		c.Spawn(core.Value{})
		r.is(errOf(c.Flush()), core.ErrInvalid, "command 3 (Spawn)")
	})
}
