package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestSpansAllowWhatTheQueryDeclares(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.spawn(cPos.Of(xy{1, 2}), cNum.Default(), cLabel.Default(), cOwn.Default(), rLikes.Default())
		unique := core.FieldOf[core.UniqueRef[string]](cOwn, "First")
		q := r.w.Query(core.Read(cPos), core.With(cNum), core.Optional(cVel), core.Write(cLabel, cOwn, rLikes))
		equal(r, q.Count(), 1)
		for s := range q.Spans() {
			equal(r, fX.Read(s), []float32{1})
			equal(r, fVX.Read(s) == nil, true)
			equal(r, cVel.At(s, 0), xy{})
			equal(r, fLikes.Read(s), ents{0})
			equal(r, len(unique.Read(s)), 1)
			equal(r, s.Has(cPos), true)
			equal(r, s.Has(cVel), false)
			equal(r, s.Has(cFlag), false)
			equal(r, s.Shared(), r.storage == core.SharedStorage)
			r.panics(core.ErrInvalid, func() { fNum.Read(s) }, `"num"`, "core.Read")
			r.panics(core.ErrInvalid, func() { cNum.At(s, 0) }, `"num"`, "core.Read")
			r.panics(core.ErrInvalid, func() { fX.Mut(s) }, `"pos"`, "core.Write")
			r.panics(core.ErrInvalid, func() { fVX.Mut(s) }, `"vel"`, "core.Write")
			r.panics(core.ErrInvalid, func() { cPos.SetAt(s, 0, xy{}) }, `"pos"`, "core.Write")
			for _, noView := range []func(){func() { fText.Read(s) }, func() { fPath.Read(s) }, func() { unique.Mut(s) }, func() { fLikes.Mut(s) }} {
				r.panics(core.ErrInvalid, noView, "SetAt")
			}
			for _, outside := range []func(){
				func() { cPos.At(s, 1) }, func() { cLabel.SetAt(s, -1, labelled{}) },
				func() { s.Slice(0, 2) }, func() { s.Slice(1, 0) }, func() { s.Slice(-1, 0) }, func() { s.Split(0) },
			} {
				r.panics(core.ErrInvalid, outside)
			}
			differ(r, raisedBy(func() { s.Commands() }), nil)
		}
	})
}

func TestSpanPanicsAfterRowsMove(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		for _, move := range []func(core.Entity) error{
			w.Despawn,
			func(core.Entity) error { return errOf(w.Spawn()) },
			func(e core.Entity) error { return w.Add(e, cTag.Default()) },
			func(core.Entity) error { return w.Query().Remove(cPos) },
			func(core.Entity) error { return core.SortBy(w.Query(core.With(cPos)), fX) },
			func(core.Entity) error { return w.Shrink() },
		} {
			s := must(w.SpawnBatch(2, cPos.Default()))
			r.ok(move(s.Entities()[0]))
			for _, use := range []func(){
				func() { fX.Read(s) }, func() { fX.Mut(s) }, func() { cPos.At(s, 0) }, func() { cPos.SetAt(s, 0, xy{}) },
				func() { s.Entities() }, func() { s.Has(cPos) }, func() { s.Split(2) },
			} {
				r.panics(core.ErrStale, use, "rows have moved")
			}
		}
	})
}

func TestSplitAndSlice(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.spawn(cNum.Default())
		es := r.numbered(10, cTag.Default())
		var s core.Span
		for s = range r.w.Query(core.Read(cNum)).Spans() {
		}
		var shards [][]int
		for _, shard := range s.Split(3) {
			shards = append(shards, fNum.Read(shard))
			equal(r, cap(fNum.Read(shard)), shard.Len())
			equal(r, shard.Offset(), 1+cNum.At(shard, 0))
		}
		equal(r, shards, [][]int{{0, 1, 2}, {3, 4, 5}, {6, 7, 8, 9}})
		equal(r, len(s.Split(99)), 10)
		equal(r, len(core.Span{}.Split(2)), 0)
		equal(r, s.Slice(2, 8).Slice(1, 3).Entities(), es[3:5])
	})
}

func TestSpansOfTags(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(2, cTag.Default(), cFlag.Default())
		changed := r.watch(core.Changed(cTag))
		for s := range r.w.Query(core.Write(cTag, cFlag)).Spans() {
			r.ok(cTag.SetAt(s, 1, cTag.At(s, 0)))
			r.ok(cFlag.SetAt(s, 1, cFlag.At(s, 0)))
			equal(r, s.Has(cFlag), true)
		}
		equal(r, changed(), es[1:])
	})
}
