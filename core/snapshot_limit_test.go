package core_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// snapCram despawns some entities at random, and then spawns until nothing more fits.
func snapCram(w *core.World, random *rand.Rand, transient bool) {
	for _, e := range w.Query().AppendEntities(nil) {
		if w.Alive(e) && random.IntN(2) == 0 {
			snapOK(w.Despawn(e))
		}
	}
	longest, parent := 1<<random.IntN(10), core.Entity(0)
	for refusals := 0; refusals < 20; {
		v := snapManaged{Name: strings.Repeat("x", random.IntN(40)), Path: make([]float32, random.IntN(longest))}
		value := snapHeld.Of(v)
		if transient && random.IntN(2) == 0 {
			v.Own, _ = core.NewUniqueRef(w, 0, nil) // unset if there is no room
			value = snapCaches.Of(snapCache{snapManaged: v})
		}
		e, err := w.Spawn(value, snapChildOf.Of(snapParent{Of: parent}))
		if errors.Is(err, core.ErrMemoryLimit) {
			refusals++
			if v.Own != (core.UniqueRef[int]{}) {
				snapOK(v.Own.Release(w))
			}
		} else if snapOK(err); random.IntN(8) == 0 {
			parent = e * core.Entity(random.IntN(2))
		}
	}
}

func snapWithinLimit(t testing.TB, w *core.World) {
	t.Helper()
	if s := w.Inspect(); s.Bytes > s.MemoryLimit {
		t.Fatalf("the world holds %d bytes, and its limit is %d", s.Bytes, s.MemoryLimit)
	}
	snapOK(w.Check())
}

func TestSnapshotOfAWorldAtItsLimitComesBack(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		for way, take := range snapWays {
			random, w := rand.New(rand.NewPCG(1, 2)), t.limited(100_000)
			for range 10 {
				snapCram(w, random, false)
				back, want := take(w), snapMust(w.Hash())
				for _, to := range []*core.World{w, w, t.limited(100_000)} {
					snapOK(back(to))
					snapWithinLimit(t, to)
					snapEqual(t, way, snapMust(to.Hash()), want)
					snapCram(to, random, false)
				}
			}
		}
	})
}

func TestRestoredBuffersPinNoOldPages(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, small := t.limited(200_000), snapHeld.Of(snapManaged{Path: make([]float32, 64)})
		snapMust(w.SpawnBatch(16, small))
		snapMust(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("x", 180_000)})))
		c := snapCheckpoint(w)
		snapOK(w.Reset())
		// Sorted, neighbouring rows have their buffers on different pages.
		s := snapMust(w.SpawnBatch(256, small, snapBodies.Default()))
		for row := range s.Len() {
			snapX.Mut(s)[row] = float64(row % 16)
		}
		snapOK(errors.Join(core.SortBy(w.Query(core.Write(snapBodies)), snapX), w.Restore(c)))
		snapWithinLimit(t, w)
	})
}

// Transient values and references outlast a Restore, so a checkpoint may no longer fit beside them.
func TestRestoreCountsWhatOutlastsIt(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		random, w := rand.New(rand.NewPCG(3, 4)), t.limited(100_000)
		for range 10 {
			snapCram(w, random, true)
			snapOK(w.Restore(snapCheckpoint(w)))
			snapWithinLimit(t, w)
		}

		snapOK(w.Reset())
		cached := snapMust(w.Spawn(snapCaches.Default()))
		big := snapMust(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("x", 70_000)})))
		c := snapCheckpoint(w)
		refs := func() (refs []core.SharedRef[int]) {
			for range 400 {
				refs = append(refs, snapMust(core.NewSharedRef(w, 0)))
			}
			return refs
		}
		release := func(refs []core.SharedRef[int]) {
			for _, ref := range refs {
				snapMust(ref.Release(w))
			}
		}
		refused := func() {
			t.Helper()
			before := w.Inspect()
			snapRefused(t, w.Restore(c), core.ErrMemoryLimit)
			snapEqual(t, "the world", w.Inspect(), before)
		}
		snapOK(w.Despawn(big))
		for _, v := range []snapManaged{{Name: strings.Repeat("x", 40_000)}, {Path: make([]float32, 8000)}} {
			snapOK(errors.Join(w.Set(cached, snapCaches.Default()), w.Set(cached, snapCaches.Of(snapCache{snapManaged: v}))))
			refused()
		}
		snapOK(w.Set(cached, snapCaches.Default()))
		held := refs()
		refused()
		snapOK(w.Set(cached, snapCaches.Of(snapCache{snapManaged: snapManaged{Meshes: held}})))
		release(held)
		refused()
		snapMust(w.Spawn(snapHeld.Of(snapManaged{Meshes: held})))
		snapOK(errors.Join(w.Set(cached, snapCaches.Default()), w.Restore(c)))
		snapWithinLimit(t, w)
	})
}

func TestSnapshotPastTheLimitChangesNothing(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		big := t.world()
		snapPopulate(big)
		snapMust(big.SpawnBatch(300, snapHeld.Of(snapSomeManaged), snapCaches.Default()))
		snapOK(big.Shrink())
		need := big.Inspect().Bytes
		for _, take := range snapWays {
			back := take(big)
			for _, limit := range []int64{1000, need / 4, need / 2, need * 9 / 10} {
				w := t.limited(limit)
				snapMust(w.Spawn(snapBodies.Default()))
				unchanged := snapUnchanged(t, w)
				snapRefused(t, back(w), core.ErrMemoryLimit)
				unchanged()
			}
			w := t.limited(need)
			snapOK(back(w))
			snapWithinLimit(t, w)
		}
	})
}

func TestRefusedRestoreClaimsNoName(t *testing.T) {
	rig := snapRig{TB: t}
	first, second := core.Define[int](core.Name("snap.Rival")), core.Define[int](core.Name("snap.Rival"))
	from, w := rig.world(), rig.limited(1000)
	snapMust(from.SpawnBatch(1000, first.Default()))
	snapRefused(t, w.Restore(snapCheckpoint(from)), core.ErrMemoryLimit)
	snapMust(w.Spawn(second.Default()))
}
