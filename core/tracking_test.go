package core_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// watch returns a function that makes a pass of a query that has seen everything so far.
func (r *rig) watch(terms ...core.Term) func() ents {
	q := r.w.Query(terms...)
	q.AppendEntities(nil)
	return func() ents { return slices.Sorted(slices.Values(q.AppendEntities(nil))) }
}

func TestCursorMovesOnlyWhenAPassEnds(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, q := r.numbered(3), r.w.Query(core.Changed(cNum))
		equal(r, q.Count(), 3)
		for range q.Spans() {
			break
		}
		raisedBy(func() { q.Spans()(func(core.Span) bool { panic("leaving") }) })
		equal(r, q.AppendEntities(nil), es)
		equal(r, q.Count(), 0)
		equal(r, r.matches(core.Added(cNum)), es)
		r.ok(fNum.Set(r.w, es[1], 1))
		equal(r, must(core.Reduce(q, 0, core.Span.Len, addInts)), 1)
		equal(r, q.Count(), 0)
	})
}

func TestChangedAndAdded(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(4, cPos.Default())
		either, both := r.watch(core.Changed(cNum, cPos)), r.watch(core.Changed(cNum), core.Changed(cPos))
		added, flagged := r.watch(core.Added(cNum)), r.watch(core.Added(cFlag))
		r.ok(w.Set(es[0], cNum.Of(1)))
		r.ok(w.Put(es[1], cNum.Of(1), cPos.Default()))
		r.ok(w.Add(es[2], cFlag.Default()))
		r.ok(w.Remove(es[3], cNum))
		r.ok(w.Put(es[3], cNum.Default()))
		lone := r.spawn(cPos.Default())
		equal(r, either(), ents{es[0], es[1], es[3], lone})
		equal(r, both(), es[1:2])
		equal(r, added(), es[3:])
		equal(r, flagged(), es[2:3])
		equal(r, either(), nil)
	})
}

func TestWhatMarksARow(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(3000, cLabel.Default())
		e, cmd, changed := es[1500], w.NewCommands(), r.watch(core.Changed(cNum, cLabel))
		var s core.Span
		for s = range w.Query(core.Write(cNum, cLabel)).Spans() {
		}
		for _, mark := range []func() error{
			func() error { return w.Set(e, cNum.Of(1)) },
			func() error { return w.Put(e, cLabel.Default()) },
			func() error { return fNum.Set(w, e, 1) },
			func() error { return core.Append(fPath, w, e, 1) },
			func() error { return cNum.SetAt(s, 1500, 1) },
			func() error { return cLabel.SetAt(s, 1500, labelled{}) },
			func() error { cmd.Put(e, cNum.Of(1)); return errOf(cmd.Flush()) },
		} {
			r.ok(mark())
			equal(r, changed(), ents{e})
		}
		fNum.Mut(s.Slice(63, 2049))
		equal(r, changed(), es[63:2049])
		r.ok(w.Query(core.Write(cNum), core.Grain(100)).Parallel(func(s core.Span) { fNum.Mut(s.Slice(0, 1)) }))
		equal(r, len(changed()), 30)

		fNum.Read(s)
		r.ok(w.SetDerived(e, cNum.Of(77)))
		r.ok(w.Add(e, core.Disabled.Default()))
		r.ok(w.Remove(e, core.Disabled))
		r.ok(w.Add(es[0], cPos.Default(), cFlag.Default()))
		equal(r, changed(), nil)
		equal(r, must(cNum.Get(w, e)), 77)
	})
}

func TestMarksFollowTheirRow(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(3000)
		e, changed := es[2999], r.watch(core.Changed(cNum))
		for _, move := range []func() error{
			func() error { return w.Despawn(es[0]) },
			func() error { return w.Add(e, cTag.Default()) },
			func() error { return w.Query().Put(cTag.Default(), cPos.Default()) },
			func() error { return errOf(w.SpawnBatch(9000, cPos.Default())) },
			func() error { return w.Query().Remove(cTag) },
			w.Shrink,
		} {
			r.ok(fNum.Set(w, e, 1))
			r.ok(move())
			equal(r, changed(), ents{e})
		}
	})
}

func TestQueryDoesNotSeeItsOwnMarks(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, other := r.numbered(9), r.watch(core.Changed(cNum))
		q := r.w.Query(core.Write(cNum), core.Changed(cNum), core.Grain(1))
		for s := range q.Spans() {
			fNum.Mut(s)
			r.ok(fNum.Set(r.w, es[4], 1)) // not through its span
		}
		equal(r, q.Count(), 1)
		equal(r, other(), es)
		r.ok(q.Parallel(func(s core.Span) { fNum.Mut(s) }))
		equal(r, q.Count(), 0)
		equal(r, other(), es[4:5])
	})
}

func TestTicksDoNotWrap(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(2, cPos.Default())
		nums, positions, slow := r.watch(core.Changed(cNum)), r.watch(core.Changed(cPos)), r.watch(core.Changed(cNum))
		r.w.AdvanceTick(math.MaxUint32 - 20)
		for range 40 {
			r.ok(fNum.Set(r.w, es[1], 1))
			equal(r, nums(), es[1:])
			equal(r, positions(), nil)
		}
		r.w.AdvanceTick(1 << 40)
		equal(r, slow(), es[1:])
		equal(r, nums(), nil)
	})
}

func TestDeeplyNestedQueriesMissNoMark(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(1)
		queries := make([]*core.Query, 100)
		var nest func(depth int)
		nest = func(depth int) {
			queries[depth] = r.w.Query(core.Write(cNum), core.Changed(cNum))
			for s := range queries[depth].Spans() {
				if depth+1 < len(queries) {
					nest(depth + 1)
				} else {
					fNum.Mut(s)
				}
			}
		}
		nest(0)
		for _, outer := range queries[:len(queries)-1] {
			equal(r, outer.Count(), 1)
		}
	})
}
