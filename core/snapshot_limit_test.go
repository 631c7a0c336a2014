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
			check(w.Despawn(e))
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
				check(v.Own.Release(w))
			}
		} else if check(err); random.IntN(8) == 0 {
			parent = e * core.Entity(random.IntN(2))
		}
	}
}

func snapWithinLimit(t testing.TB, w *core.World) {
	t.Helper()
	s := w.Inspect()
	atMost(t, s.Bytes, s.MemoryLimit)
	check(w.Check())
}

func TestSnapshotOfAWorldAtItsLimitComesBack(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			random, w := rand.New(rand.NewPCG(1, 2)), r.limited(100_000)
			for range 10 {
				snapCram(w, random, false)
				back, want := take(w), must(w.Hash())
				for _, to := range []*core.World{w, w, r.limited(100_000)} {
					r.ok(back(to))
					snapWithinLimit(r, to)
					equal(r, must(to.Hash()), want, way)
					snapCram(to, random, false)
				}
			}
		}
	})
}

func TestRestoredBuffersPinNoOldPages(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, small := r.limited(200_000), snapHeld.Of(snapManaged{Path: make([]float32, 64)})
		must(w.SpawnBatch(16, small))
		must(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("x", 180_000)})))
		c := snapCheckpoint(w)
		r.ok(w.Reset())
		// Sorted, neighbouring rows have their buffers on different pages.
		s := must(w.SpawnBatch(256, small, snapBodies.Default()))
		for row := range s.Len() {
			snapX.Mut(s)[row] = float64(row % 16)
		}
		r.ok(errors.Join(core.SortBy(w.Query(core.Write(snapBodies)), snapX), w.Restore(c)))
		snapWithinLimit(r, w)
	})
}

// Transient values and references outlast a Restore, so a checkpoint may no longer fit beside them.
func TestRestoreCountsWhatOutlastsIt(t *testing.T) {
	onDefaults(t, func(r *rig) {
		random, w := rand.New(rand.NewPCG(3, 4)), r.limited(100_000)
		for range 10 {
			snapCram(w, random, true)
			r.ok(w.Restore(snapCheckpoint(w)))
			snapWithinLimit(r, w)
		}

		r.ok(w.Reset())
		cached := must(w.Spawn(snapCaches.Default()))
		big := must(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("x", 70_000)})))
		c := snapCheckpoint(w)
		refs := func() (refs []core.SharedRef[int]) {
			for range 400 {
				refs = append(refs, must(core.NewSharedRef(w, 0)))
			}
			return refs
		}
		release := func(refs []core.SharedRef[int]) {
			for _, ref := range refs {
				must(ref.Release(w))
			}
		}
		refused := func() {
			r.Helper()
			before := w.Inspect()
			r.is(w.Restore(c), core.ErrMemoryLimit)
			equal(r, w.Inspect(), before)
		}
		r.ok(w.Despawn(big))
		for _, v := range []snapManaged{{Name: strings.Repeat("x", 40_000)}, {Path: make([]float32, 8000)}} {
			r.ok(errors.Join(w.Set(cached, snapCaches.Default()), w.Set(cached, snapCaches.Of(snapCache{snapManaged: v}))))
			refused()
		}
		r.ok(w.Set(cached, snapCaches.Default()))
		held := refs()
		refused()
		r.ok(w.Set(cached, snapCaches.Of(snapCache{snapManaged: snapManaged{Meshes: held}})))
		release(held)
		refused()
		must(w.Spawn(snapHeld.Of(snapManaged{Meshes: held})))
		r.ok(errors.Join(w.Set(cached, snapCaches.Default()), w.Restore(c)))
		snapWithinLimit(r, w)
	})
}

func TestSnapshotPastTheLimitChangesNothing(t *testing.T) {
	onDefaults(t, func(r *rig) {
		big := r.world()
		snapPopulate(big)
		must(big.SpawnBatch(300, snapHeld.Of(snapSomeManaged), snapCaches.Default()))
		r.ok(big.Shrink())
		need := big.Inspect().Bytes
		for _, take := range snapWays {
			back := take(big)
			for _, limit := range []int64{1000, need / 4, need / 2, need * 9 / 10} {
				w := r.limited(limit)
				must(w.Spawn(snapBodies.Default()))
				unchanged := snapUnchanged(r, w)
				r.is(back(w), core.ErrMemoryLimit)
				unchanged()
			}
			w := r.limited(need)
			r.ok(back(w))
			snapWithinLimit(r, w)
		}
	})
}

func TestRefusedRestoreClaimsNoName(t *testing.T) {
	r := newRig(t)
	first, second := core.Define[int](core.Name("snap.Rival")), core.Define[int](core.Name("snap.Rival"))
	from, w := r.world(), r.limited(1000)
	must(from.SpawnBatch(1000, first.Default()))
	r.is(w.Restore(snapCheckpoint(from)), core.ErrMemoryLimit)
	must(w.Spawn(second.Default()))
}
