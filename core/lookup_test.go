package core_test

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type found[T any] struct {
	v  T
	ok bool
}

func got[T any](v T, ok bool) found[T] { return found[T]{v, ok} }

func TestLookupMisses(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		pos, x, text, flag := cPos.In(w), fX.In(w), fText.In(w), cFlag.In(w)
		dead := must(w.Spawn(cPos.Default(), cLabel.Default(), cFlag.Default()))
		r.ok(w.Despawn(dead))
		heir := must(w.Spawn(cPos.Of(xy{1, 2}), cLabel.Of(labelled{Text: "heir"}), cFlag.Default()))
		lacking, pending := must(w.Spawn(cVel.Default())), w.NewCommands().Spawn(cPos.Default())
		for _, e := range (ents{0, dead, lacking, pending, 1<<32 | 1000, math.MaxUint64}) {
			equal(r, got(pos.Get(e)), found[xy]{}, e)
			equal(r, got(x.Get(e)), found[float32]{}, e)
			equal(r, got(text.Get(e)), found[string]{}, e)
			equal(r, got(flag.Get(e)), found[struct{}]{}, e)
			identical(r, x.Ptr(e), nil)
		}
		equal(r, got(pos.Get(heir)), got(xy{1, 2}, true))
		equal(r, got(text.Get(heir)), got("heir", true))
		equal(r, got(flag.Get(heir)), got(struct{}{}, true))
		r.is(pos.Set(dead, xy{}), core.ErrStale)
		r.is(pos.Set(lacking, xy{}), core.ErrMissing)
		r.is(pos.Set(heir, xy{5, float32(math.NaN())}), core.ErrInvalid)

		xs, present := []float32{9, 9, 9}, make([]bool, 3)
		equal(r, x.Gather(ents{dead, heir, lacking}, xs, present), 1)
		equal(r, xs, []float32{0, 1, 0})
		equal(r, present, []bool{false, true, false})
		r.panics(core.ErrInvalid, func() { x.Gather(ents{heir, heir}, xs[:1], nil) })
		equal(r, alloctest.PerRun(10, func() {
			cPos.In(w).Get(dead)
			fX.In(w).Get(heir)
			*fX.In(w).Ptr(heir)++
			check(pos.Set(heir, xy{}))
		}), 0)
	})
}

func TestLookupOutlastsMoves(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		pos, y := cPos.In(w), fY.In(w)
		first := must(w.Spawn(cNum.Default()))
		e := must(w.Spawn(cPos.Of(xy{1, 2})))
		var before core.Checkpoint
		r.ok(w.Checkpoint(&before))
		for i, move := range []func() error{
			func() error { return errOf(w.SpawnBatch(5000, cPos.Default())) },
			func() error { return w.Add(e, cVel.Default()) },
			func() error { return w.Despawn(first) },
			w.Shrink,
			func() error { return w.Restore(&before) },
		} {
			r.ok(move())
			equal(r, got(pos.Get(e)), got(xy{1, 2}, true), "after move", i)
			equal(r, *y.Ptr(e), 2, "after move", i)
		}
		r.ok(w.Close())
		equal(r, got(pos.Get(e)), found[xy]{})
		equal(r, got(fY.In(w).Get(e)), found[float32]{})
		r.is(pos.Set(e, xy{}), core.ErrClosed)
	})
}

func TestLookupObeysAParallelPass(t *testing.T) {
	onWorldsWith(t, core.Options{Workers: 8}, func(r *rig) {
		w := r.w
		e := must(w.SpawnBatch(64, cPos.Default(), cVel.Of(xy{3, 4}))).Entities()[0]
		pos, x := cPos.In(w), fX.In(w)
		refusals, err := core.Reduce(w.Query(core.Write(cPos), core.Grain(1)), nil, func(s core.Span) []any {
			v, _ := cVel.In(w).Get(e) // the blocks race to make the first lookup of it
			fX.Mut(s)[0] = v.Y
			return []any{
				raisedBy(func() { pos.Get(e) }), raisedBy(func() { x.Get(e) }), raisedBy(func() { fVX.In(w).Ptr(e) }),
				cVel.In(w).Set(e, xy{}),
			}
		}, func(a, b []any) []any { return append(a, b...) })
		r.ok(err)
		for _, refusal := range refusals {
			err, _ := refusal.(error)
			r.is(err, core.ErrLocked)
		}
		equal(r, got(x.Get(e)), got[float32](4, true))
	})
}

func TestLookupOfARelation(t *testing.T) {
	r := newRig(t)
	a := must(r.w.Spawn())
	b := must(r.w.Spawn(rLikes.Default()))
	r.ok(rLikes.In(r.w).Set(b, edgeTo{a}))
	equal(r, rLikes.Count(r.w, a), 1)
	equal(r, got(rLikes.In(r.w).Get(b)), got(edgeTo{a}, true))
	r.panics(core.ErrInvalid, func() { fLikes.In(r.w).Ptr(b) }, "Set")
}

func TestFailedGetIsCheap(t *testing.T) {
	r := newRig(t)
	dead, lacking := must(r.w.Spawn(cPos.Default())), must(r.w.Spawn())
	r.ok(r.w.Despawn(dead))
	for _, e := range (ents{0, dead, lacking}) {
		atMost(r, alloctest.PerRun(10, func() { _, _ = cPos.Get(r.w, e) }), 1, e)
		atMost(r, alloctest.PerRun(10, func() { _, _ = fX.Get(r.w, e) }), 1, e)
	}
}
