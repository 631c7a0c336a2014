package core_test

import (
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestWritesNeedPresenceOrAbsence(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		for def, v := range map[core.Def]core.Value{
			cPos: cPos.Of(xy{1, 2}), cTag: cTag.Default(), cFlag: cFlag.Default(), cLabel: cLabel.Of(labelled{Text: "a"}),
		} {
			for range 2 { // the second time along cached edges
				e := r.spawn(cNum.Of(1))
				r.refuses(core.ErrMissing,
					func() error { return w.Set(e, cNum.Of(2), v) },
					func() error { return w.SetDerived(e, v) },
					func() error { return w.Remove(e, cNum, def) })
				r.refuses(core.ErrInvalid,
					func() error { return errOf(w.Spawn(v, v)) },
					func() error { return w.Add(e, v, v) },
					func() error { return w.Put(e, v, cNum.Of(2), v) },
					func() error { return w.Set(e, cNum.Of(2), cNum.Of(2)) },
					func() error { return w.Put(e, core.Value{}) })
				r.ok(w.Add(e, v))
				r.refuses(core.ErrPresent, func() error { return w.Add(e, cVel.Default(), v) })
				r.ok(w.Set(e, v, cNum.Of(3)))
				r.ok(w.Put(e, v, cVel.Of(xy{4, 5})))
				equal(r, w.Has(e, def), true)
				r.ok(w.Remove(e, def))
				equal(r, r.names(e), "num vel")
				equal(r, must(cNum.Get(w, e)), 3)
				equal(r, must(cVel.Get(w, e)), xy{4, 5})
			}
		}
		e := r.spawn()
		r.refuses(core.ErrMissing,
			func() error { return errOf(cPos.Get(w, e)) },
			func() error { return errOf(cFlag.Get(w, e)) },
			func() error { return errOf(fText.Get(w, e)) },
			func() error { return fX.Set(w, e, 1) },
			func() error { return core.Append(fPath, w, e, 1) })
	})
}

func TestMovesKeepEveryRow(t *testing.T) {
	// By name, these come before, between and after the columns.
	extras := []core.Value{cVel.Default()}
	defs := []core.Def{cVel}
	for _, name := range []string{"a", "o", "z"} {
		tag, empty := core.Define[struct{}](core.Name(name)), core.Define[[0]int](core.Name(name+"0"))
		extras, defs = append(extras, tag.Default(), empty.Default()), append(defs, tag, empty)
	}
	onWorlds(t, func(r *rig) {
		for _, n := range []int{1, 5} {
			es := r.numbered(n, cPos.Of(xy{1, 2}))
			for step := range 100 {
				e, k := es[step*step%n], step%len(defs)
				if r.w.Has(e, defs[k]) {
					r.ok(r.w.Remove(e, defs[k]))
				} else {
					r.ok(r.w.Add(e, extras[k]))
				}
				for i, e := range es {
					equal(r, must(cNum.Get(r.w, e)), i)
					equal(r, must(cPos.Get(r.w, e)), xy{1, 2})
				}
			}
		}
	})
}

func TestTableListGrowsDuringAMove(t *testing.T) {
	ring := core.DefineRelation[edgeTo](core.AllowCycles())
	var tags []core.Value
	for i := range 300 {
		tags = append(tags, core.Define[struct{}](core.Name(fmt.Sprint("tag", i))).Default())
	}
	onWorlds(t, func(r *rig) {
		es, q := r.numbered(len(tags)), r.w.Query(core.With(cNum))
		for i, e := range es {
			r.ok(r.w.Add(e, tags[i], ring.Of(edgeTo{es[(i+1)%len(es)]})))
			equal(r, q.Count(), len(es))
		}
		for i, e := range es {
			equal(r, must(cNum.Get(r.w, e)), i)
			equal(r, ring.AppendHolders(nil, r.w, es[(i+1)%len(es)]), ents{e})
		}
	})
}

func TestSparseTagsAndValuesMoveNoRow(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(3)
		epoch, tables := r.w.StructureEpoch(), len(r.w.Inspect().Tables)
		r.ok(r.w.Add(es[0], cFlag.Default()))
		r.ok(r.w.Put(es[1], cFlag.Default(), cNum.Of(7)))
		r.ok(r.w.Remove(es[0], cFlag))
		equal(r, r.w.StructureEpoch(), epoch)
		equal(r, len(r.w.Inspect().Tables), tables)
		equal(r, r.matches(), es)
		r.ok(r.w.Add(es[1], cTag.Default()))
		less(r, epoch, r.w.StructureEpoch())
		equal(r, r.runs(core.With(cFlag)), [][]int{{7}})
	})
}
