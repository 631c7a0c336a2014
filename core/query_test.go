package core_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/stoa-ecs/stoa/core"
)

func TestQueryTerms(t *testing.T) {
	onWorlds(t, func(r *rig) {
		off, flag := core.Disabled.Default(), cFlag.Default()
		r.ok(r.w.Despawn(r.spawn(cNum.Default(), cTag.Default()))) // an empty table
		for i, values := range [][]core.Value{{cVel.Default()}, {}, {flag}, {flag}, {off}, {}, {cVel.Default(), flag}} {
			r.spawn(append(values, cNum.Of(i))...)
		}
		equal(r, r.runs(), [][]int{{1, 2, 3}, {5}, {0, 6}})
		equal(r, r.runs(core.Term{}, core.With(cVel)), [][]int{{0, 6}})
		equal(r, r.runs(core.And(core.Without(cVel), core.Without(cFlag))), [][]int{{1}, {5}})
		equal(r, r.runs(core.With(cFlag)), [][]int{{2, 3}, {6}})
		equal(r, r.runs(core.Optional(cFlag, cVel)), [][]int{{1}, {2, 3}, {5}, {0}, {6}})
		equal(r, r.runs(core.With(core.Disabled)), [][]int{{4}})
		equal(r, slices.Concat(r.runs(core.Optional(core.Disabled))...), []int{1, 2, 3, 4, 5, 0, 6})
		equal(r, r.runs(core.With(cTag)), [][]int{})
		hidden := r.matches(core.With(core.Disabled))[0]
		r.ok(fNum.Set(r.w, hidden, 9))
		equal(r, must(cNum.Get(r.w, hidden)), 9)
		equal(r, r.w.Len(), 7)
	})
}

func TestContradictoryQueriesPanic(t *testing.T) {
	onWorlds(t, func(r *rig) {
		for _, term := range []func(...core.Def) core.Term{core.Read, core.Write, core.With, core.Optional, core.Changed, core.Added} {
			r.panics(core.ErrInvalid, func() { r.w.Query(term(cPos), core.Without(cPos)) }, `"pos"`, "Without")
		}
		r.panics(core.ErrInvalid, func() { core.Grain(0) })
		r.panics(core.ErrInvalid, func() { r.w.Query(core.Grain(1), core.Grain(2)) })
		r.panics(core.ErrInvalid, func() { core.Read((*core.Component[int])(nil)) }, "Define")
	})
}

func TestWorldDoesNotKeepAQuery(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(8)
		for name, use := range map[string]func(*core.Query){
			"Spans":    func(q *core.Query) { q.AppendEntities(nil) },
			"Parallel": func(q *core.Query) { r.ok(q.Parallel(func(core.Span) {})) },
			"Put":      func(q *core.Query) { r.ok(q.Put(cNum.Of(1))) },
		} {
			q := r.w.Query(core.Write(cNum), core.Changed(cNum), core.Grain(1))
			use(q)
			dropped := weak.Make(q)
			// A worker that is preempted while it spins is scanned conservatively, so one collection may not do.
			for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
				if runtime.GC(); dropped.Value() == nil {
					break
				}
				if time.Now().After(deadline) {
					r.Fatalf("the query is reachable after %s", name)
				}
			}
		}
	})
}

func TestSequentialPassLocksOnlyRows(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es, q, cmd := r.w, r.numbered(4, cLabel.Default()), r.w.Query(), r.w.NewCommands()
		cmd.Despawn(es[0])
		r.inPass(func() {
			r.refuses(core.ErrLocked,
				func() error { return errOf(w.Spawn()) },
				func() error { return errOf(w.SpawnBatch(1)) },
				func() error { return w.Add(es[0], cFlag.Default(), cTag.Default()) },
				func() error { return w.Put(es[0], cNum.Of(9), cPos.Default()) },
				func() error { return w.Remove(es[0], cNum) },
				func() error { return w.Despawn(es[0]) },
				func() error { return w.DespawnBatch(es) },
				func() error { return q.Put(cTag.Default()) },
				func() error { return q.Remove(cNum) },
				func() error { return core.SortBy(q, fNum) },
				func() error { return errOf(cmd.Flush()) },
				func() error { return w.Update(1) },
				func() error { return w.Step(1) },
				q.Despawn, w.Shrink)
			r.ok(q.Put(cNum.Of(5)))
			r.ok(w.Put(es[1], cNum.Of(6), cFlag.Default(), cLabel.Of(labelled{Text: "a"})))
			r.ok(q.Parallel(func(core.Span) {}))
			equal(r, r.runs(core.Without(cFlag)), [][]int{{5}, {5, 5}})
			r.is(w.Despawn(es[0]), core.ErrLocked)
		})
		equal(r, must(cmd.Flush()).Applied, 1)
	})
}

func TestPassFixesRunsAsItEntersATable(t *testing.T) {
	onWorlds(t, func(r *rig) {
		first, second := r.numbered(3), r.numbered(2, cTag.Default())
		r.ok(r.w.Add(first[1], cFlag.Default()))
		var seen ents
		for s := range r.w.Query(core.Without(cFlag)).Spans() {
			seen = append(seen, s.Entities()...)
			r.ok(r.w.Put(first[2], cFlag.Default()))
			r.ok(r.w.Put(second[0], cFlag.Default()))
		}
		equal(r, seen, ents{first[0], first[2], second[1]})
	})
}

func TestEveryWayOutOfAPassUnlocks(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.ok(r.w.Add(r.numbered(3)[1], core.Disabled.Default()))
		q := r.w.Query()
		for i := range sized(10_000) {
			raisedBy(func() {
			outer:
				for range q.Spans() {
					for range q.Spans() {
						switch i % 3 {
						case 0:
							break outer
						case 1:
							return
						}
						panic("leaving")
					}
				}
			})
		}
		r.ok(errOf(r.w.Spawn()))
	})
}

func TestCountEqualsThePass(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es, random := r.w, r.numbered(400), rand.New(rand.NewPCG(1, 2))
		q := w.Query(core.With(rLikes.Mirror()), core.Without(cFlag))
		for i, e := range es[1:] {
			r.ok(w.Put(e, rLikes.Of(edgeTo{es[random.IntN(i+1)]}), []core.Value{cFlag.Default(), cTag.Default(), cPos.Default()}[random.IntN(3)]))
		}
		for _, i := range random.Perm(len(es))[:100] {
			r.ok(w.Despawn(es[i]))
			want := slices.DeleteFunc(slices.Clone(es), func(e core.Entity) bool { return rLikes.Count(w, e) == 0 || w.Has(e, cFlag) })
			equal(r, slices.Sorted(slices.Values(q.AppendEntities(nil))), want)
			equal(r, q.Count(), len(want))
		}
	})
}

func TestAChangeFilterDoesNotRevealDisabledEntities(t *testing.T) {
	onWorlds(t, func(r *rig) {
		active, disabled := r.spawn(cPos.Default()), r.spawn(cPos.Default(), core.Disabled.Default())
		equal(r, r.matches(core.Changed(cPos, core.Disabled)), ents{active})
		equal(r, r.matches(core.Added(core.Disabled), core.Optional(core.Disabled)), ents{disabled})
		r.panics(core.ErrInvalid, func() { r.w.Query(core.Added(core.Disabled)) }, "With or Optional")
	})
}
