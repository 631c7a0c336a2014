package core_test

import (
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
	"github.com/stoa-ecs/stoa/internal/table"
)

// allocatesNothing runs each call until it is warm, and then counts.
func (r *rig) allocatesNothing(calls map[string]func()) {
	for name, call := range calls {
		call()
		call()
		if n := alloctest.PerRun(5, call); n != 0 {
			r.Errorf("%s: %v allocations", name, n)
		}
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	skipIfViewsAllocate(t)
	setting := core.DefineResource[xy]()
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(2000, cPos.Default())
		e, nums, path, dst := es[7], make([]int, len(es)), []int32{1, 2, 3}, make(ents, len(es))
		all, moving := w.Query(core.Write(cPos, cNum), core.Grain(100)), w.Query(core.With(cVel))
		step, loop := func(s core.Span) { fX.Mut(s)[0]++ }, func(lo, _ int) { nums[lo]++ }
		shared := must(core.NewSharedRef(w, "a"))
		r.ok(w.Add(es[99], core.Disabled.Default()))
		r.allocatesNothing(map[string]func(){
			"spawn and despawn": func() { check(w.Despawn(must(w.Spawn(cPos.Of(xy{1, 2}), cVel.Default())))) },
			"add and remove":    func() { check(w.Add(e, cVel.Of(xy{1, 2}))); check(w.Remove(e, cVel)) },
			"sparse toggle":     func() { check(w.Put(e, cFlag.Default())); check(w.Remove(e, cFlag)) },
			"set":               func() { check(w.Set(e, cPos.Of(xy{3, 4}))); check(fX.Set(w, e, 5)); check(w.SetDerived(e, cNum.Of(1))) },
			"get":               func() { must(cPos.Get(w, e)); must(fX.Get(w, e)); w.Has(e, cPos); check(fNum.Gather(w, es, nums)) },
			"spawn batch":       func() { check(w.DespawnBatch(must(w.SpawnBatch(500, cVel.Of(xy{1, 2}))).Entities())) },
			"despawn matches":   func() { must(w.SpawnBatch(500, cVel.Default())); check(moving.Despawn()) },
			"put and remove":    func() { check(all.Put(cVel.Of(xy{}))); check(moving.Remove(cVel)) },
			"nested pass": func() {
				for range all.Spans() {
					all.AppendEntities(dst[:0])
				}
			},
			"new reference": func() { must(must(core.NewSharedRef(w, &path)).Release(w)) },
			"count":         func() { all.Count(); all.AppendEntities(dst[:0]) },
			"parallel":      func() { check(all.Parallel(step)); check(w.ParallelFor(len(nums), 100, loop)) },
			"reduce":        func() { must(core.Reduce(all, 0, core.Span.Len, addInts)) },
			"resource":      func() { check(setting.Set(w, xy{1, 2})); must(setting.Get(w)) },
			"spans": func() {
				for s := range all.Spans() {
					step(s.Slice(0, 1))
					check(cPos.SetAt(s, 0, cPos.At(s, 0)))
				}
			},
			"sort": func() {
				check(fNum.Set(w, e, 1999-must(fNum.Get(w, e))))
				check(core.SortBy(all, fNum))
			},
			"strings and slices": func() {
				check(w.Add(e, cLabel.Of(labelled{Text: "name", Path: path})))
				check(core.Append(fPath, w, e, 4, 5))
				check(fPath.Set(w, e, must(fPath.View(w, e))[1:]))
				check(w.Remove(e, cLabel))
			},
			"shared reference": func() {
				check(w.Add(e, cBorrow.Of(borrowing{One: shared})))
				must(shared.Get(w))
				check(shared.Retain(w))
				must(shared.Release(w))
				check(w.Remove(e, cBorrow))
			},
		})
	})
}

func TestWarmCommandsAndLinksAllocateNothing(t *testing.T) {
	skipIfViewsAllocate(t)
	onWorlds(t, func(r *rig) {
		w, cmd, es := r.w, r.w.NewCommands(), r.numbered(64)
		e, a, b, path, holders := es[0], es[1], es[2], []int32{1}, make(ents, 9)
		numbers, born := w.Query(core.With(cNum), core.Grain(8)), w.Query(core.With(cPos), core.Grain(1))
		breed := func(s core.Span) {
			s.Commands().Spawn(cPos.Of(xy{1, 2}))
			s.Commands().Put(s.Entities()[0], cFlag.Default())
			s.Commands().Remove(s.Entities()[0], cFlag)
		}
		dead := []bool{true}
		cull := func(s core.Span) { s.Commands().DespawnWhere(dead) }
		r.allocatesNothing(map[string]func(){
			"commands": func() {
				p := cmd.Spawn(cPos.Of(xy{1, 2}), cLabel.Of(labelled{Text: "a", Path: path}), rLikes.Of(edgeTo{a}))
				cmd.Put(e, cVel.Of(xy{1, 2}), rLikes.Of(edgeTo{p}))
				cmd.Remove(e, cVel, rLikes)
				cmd.Despawn(p)
				must(cmd.Flush())
			},
			"link a branch": func() {
				check(w.Put(b, rLikes.Of(edgeTo{e})))
				cmd.Put(e, rLikes.Of(edgeTo{a}))
				cmd.Remove(e, rLikes, cVel)
				must(cmd.Flush())
				check(w.Put(e, rLikes.Of(edgeTo{a})))
				check(w.Remove(e, rLikes))
				check(w.Remove(b, rLikes))
			},
			"discard":       func() { cmd.Spawn(cPos.Default()); cmd.Discard() },
			"span commands": func() { check(numbers.Parallel(breed)); check(born.Parallel(cull)) },
			"cascade":       func() { p := must(w.Spawn()); must(w.SpawnBatch(9, rChild.Of(edgeTo{p}))); check(w.Despawn(p)) },
			"attach, retarget and detach": func() {
				check(w.Add(e, rLikes.Of(edgeTo{a})))
				check(fLikes.Set(w, e, b))
				rLikes.AppendHolders(holders[:0], w, must(rLikes.Target(w, e)))
				for range rLikes.Ancestors(w, e) {
				}
				for range rLikes.Descendants(w, b) {
				}
				check(w.Remove(e, rLikes))
			},
		})
	})
}

func TestWarmFrameAllocatesNothing(t *testing.T) {
	for _, profile := range []bool{false, true} {
		onStorages(t, core.Options{Workers: 2, Profile: profile}, func(r *rig) {
			w, e := r.w, r.numbered(2000)[0]
			q, step := w.Query(core.Write(cNum), core.Changed(cNum), core.Grain(100)), func(s core.Span) { fNum.Mut(s)[0]++ }
			for i := range 20 {
				r.ok(w.AddSystem(core.Phase(i%3), core.System{Name: fmt.Sprint(i), Run: func(_ *core.World, cmd *core.Commands) error {
					cmd.Put(e, cNum.Of(i))
					return q.Parallel(step)
				}}))
			}
			log, changes := w.Journal(), make([]core.Change, 100)
			r.allocatesNothing(map[string]func(){"frame": func() {
				cursor := log.Cursor()
				check(w.Update(1.0 / 30))
				check(w.Step(1))
				_, _, err := log.ReadAfter(cursor, changes[:0])
				check(err)
			}})
		})
	}
}

func skipIfViewsAllocate(t *testing.T) {
	if table.Debug {
		t.Skip("a stoadebug build moves a table to a new slab to end its views")
	}
}
