package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func TestSumsLandInRowOrder(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		w, q := scattered(t, workers, 6000)
		targets := must(w.SpawnBatch(7, cVel.Default())).Entities()
		want := make([]float32, len(targets))
		for s := range q.Spans() {
			for i, x := range fX.Read(s) {
				want[(s.Offset()+i)%7] += x
				want[0] -= x / 3
			}
		}
		scatter := func(s core.Span) {
			one, another := core.AddTo(s, fVX), core.AddTo(s, fVX)
			for i, x := range fX.Read(s) {
				one.Add(targets[(s.Offset()+i)%7], x)
				another.Add(targets[0], -x/3)
			}
		}
		sums := make([]float32, len(targets))
		for name, pass := range map[string]func(){
			"parallel": func() { check(q.Parallel(scatter)) },
			"sequential": func() {
				for s := range q.Spans() {
					scatter(s)
				}
			},
		} {
			for _, e := range targets {
				check(fVX.Set(w, e, 0))
			}
			pass()
			check(fVX.Gather(w, targets, sums))
			equal(t, sums, want, name, workers)
			equal(t, alloctest.PerRun(3, pass), 0, name, workers)
		}
	}
}

func TestSumsLandWhenTheirPassEnds(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, num := r.w, fNum.In(r.w)
		e := must(w.Spawn(cNum.Default()))
		outer, inner := w.Query(core.Read(cNum)), w.Query(core.Read(cNum))
		var kept core.Span
		var adder core.Adder[int]
		for s := range outer.Spans() {
			kept, adder = s, core.AddTo(s, fNum)
			adder.Add(e, 1)
			for s := range outer.Spans() {
				core.AddTo(s, fNum).Add(e, 10)
			}
			equal(r, *num.Ptr(e), 0)
			for s := range inner.Spans() {
				core.AddTo(s, fNum).Add(e, 100)
			}
			r.ok(inner.Parallel(func(s core.Span) { core.AddTo(s, fNum).Add(e, 1000) }))
			equal(r, *num.Ptr(e), 1100)
			break
		}
		equal(r, *num.Ptr(e), 1111)
		r.panics(core.ErrStale, func() { adder.Add(e, 1) }, "pass has ended")
		r.panics(core.ErrInvalid, func() { core.AddTo(kept, fNum) }, "under way")
		r.panics(core.ErrInvalid, func() { core.AddTo(must(w.SpawnBatch(1, cNum.Default())), fNum) }, "under way")
	})
}

func TestSumsLandBeforeCommands(t *testing.T) {
	r := newRig(t)
	e := must(r.w.Spawn(cNum.Of(1), cPos.Default()))
	r.ok(r.w.Query(core.With(cNum)).Parallel(func(s core.Span) {
		s.Commands().Put(e, cNum.Of(5))
		core.AddTo(s, fNum).Add(e, 10)
		core.AddTo(s, fY).Add(e, 2)
	}))
	equal(r, must(cNum.Get(r.w, e)), 5)
	equal(r, must(cPos.Get(r.w, e)), xy{0, 2})
}

func TestAddToRefuses(t *testing.T) {
	r := newRig(t)
	e := must(r.w.Spawn(cNum.Default()))
	q, other := r.w.Query(core.With(cNum)), r.w.Query(core.With(cNum))
	for s := range q.Spans() {
		r.panics(core.ErrInvalid, func() { core.AddTo(s, fLikes) })
		r.panics(core.ErrInvalid, func() { core.AddTo(s, core.FieldOf[modelTemper](modelMoodDef.Def, "Temper")) }, "Enum")
	}
	r.is(q.Parallel(func(s core.Span) {
		core.AddTo(s, fNum).Add(e, 1)
		for s := range other.Spans() {
			core.AddTo(s, fNum) // blocks would share this log
		}
	}), core.ErrPoisoned, "a parallel pass is under way")
	equal(r, must(cNum.Get(r.w, e)), 0)
}

func TestSumsPastTheMemoryLimit(t *testing.T) {
	r := newRigWith(t, core.Options{MemoryLimit: 1 << 20, Workers: 2})
	e := must(r.w.SpawnBatch(8, cNum.Default())).Entities()[0]
	q, each := r.w.Query(core.With(cNum), core.Grain(1)), 1<<20
	add := func(s core.Span) {
		adder := core.AddTo(s, fNum)
		for range each {
			adder.Add(e, 1)
		}
	}
	r.refuses(core.ErrMemoryLimit, func() error { return q.Parallel(add) }, func() error {
		err, _ := raisedBy(func() {
			for s := range q.Spans() {
				add(s)
			}
		}).(error)
		return err
	})
	each = 1000
	r.ok(q.Parallel(add))
	equal(r, must(cNum.Get(r.w, e)), 8000)
}
