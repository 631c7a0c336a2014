package core_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// linkers returns every way to write the target of a holder that has cTag, and is alone in that.
func linkers(w *core.World, holder core.Entity) []func(target core.Entity) error {
	q, cmd := w.Query(core.Write(rLikes), core.With(cTag)), w.NewCommands()
	return []func(core.Entity) error{
		func(to core.Entity) error { return w.Add(holder, rLikes.Of(edgeTo{to})) },
		func(to core.Entity) error { return w.Set(holder, rLikes.Of(edgeTo{to})) },
		func(to core.Entity) error { return w.SetDerived(holder, rLikes.Of(edgeTo{to})) },
		func(to core.Entity) error { return w.Put(holder, rLikes.Of(edgeTo{to})) },
		func(to core.Entity) error { return fLikes.Set(w, holder, to) },
		func(to core.Entity) error { return q.Put(rLikes.Of(edgeTo{to})) },
		func(to core.Entity) error { cmd.Put(holder, rLikes.Of(edgeTo{to})); return errOf(cmd.Flush()) },
		func(to core.Entity) error {
			return q.Parallel(func(s core.Span) { s.Commands().Put(holder, rLikes.Of(edgeTo{to})) })
		},
		func(to core.Entity) (err error) {
			for s := range q.Spans() {
				err = rLikes.SetAt(s, 0, edgeTo{to})
			}
			return err
		},
	}
}

func TestListsFollowEveryWrite(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, targets, holder := r.w, r.numbered(2), r.spawn(rLikes.Default(), cTag.Default())
		below, dead := r.spawn(rLikes.Of(edgeTo{r.spawn(rLikes.Of(edgeTo{holder}))})), r.spawn()
		r.ok(w.Despawn(dead))
		for i, link := range linkers(w, holder) {
			for _, to := range (ents{targets[0], targets[0], 0, targets[0], targets[1]}) {
				r.ok(link(to))
				equal(r, must(rLikes.Target(w, holder)), to)
				for _, e := range targets {
					equal(r, slices.Equal(rLikes.AppendHolders(nil, w, e), ents{holder}), e == to)
					equal(r, w.Has(e, rLikes.Mirror()), e == to)
				}
			}
			r.refuses(core.ErrStale, func() error { return link(dead + 100<<32) })
			var want error
			if recorded := i == 6 || i == 7; !recorded { // a command is skipped
				want = core.ErrStale
			}
			r.refuses(want, func() error { return link(dead) })
			r.refuses(core.ErrCycle, func() error { return link(holder) }, func() error { return link(below) })
		}
		r.refuses(core.ErrStale,
			func() error { return errOf(w.Spawn(rLikes.Of(edgeTo{dead}))) },
			func() error { return errOf(w.SpawnBatch(2, rLikes.Of(edgeTo{dead}))) })
		r.ok(w.Add(holder, rChild.Of(edgeTo{below}))) // another relation has its own cycles
	})
}

func TestRelationOptions(t *testing.T) {
	self := core.DefineRelation[edgeTo](core.Name("self"), core.AllowSelf())
	loop := core.DefineRelation[edgeTo](core.Name("loop"), core.AllowCycles())
	fixed := core.DefineRelation[edgeTo](core.Name("fixed"), core.NoReparent())
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(3)
		a, b, c := es[0], es[1], es[2]
		r.ok(w.Add(a, self.Of(edgeTo{a}), loop.Of(edgeTo{b}), fixed.Of(edgeTo{b})))
		r.ok(w.Add(b, self.Of(edgeTo{a}), loop.Of(edgeTo{a})))
		r.ok(w.Add(c, self.Of(edgeTo{b}), loop.Of(edgeTo{a})))
		r.refuses(core.ErrCycle, func() error { return w.Set(a, self.Of(edgeTo{b})) }, func() error { return w.Set(a, loop.Of(edgeTo{a})) })
		r.refuses(core.ErrPresent, func() error { return w.Add(a, fixed.Of(edgeTo{c})) })
		r.ok(w.Set(a, fixed.Of(edgeTo{c})))
		r.ok(w.Put(a, fixed.Of(edgeTo{b})))
		equal(r, slices.Collect(self.Ancestors(w, c)), ents{b, a})
		equal(r, slices.Collect(self.Descendants(w, a)), ents{b, c})
		equal(r, slices.Collect(loop.Ancestors(w, c)), ents{a, b})
		equal(r, slices.Collect(loop.Ancestors(w, a)), ents{b})
		equal(r, slices.Collect(loop.Descendants(w, b)), ents{a, c})
		equal(r, slices.Collect(rLikes.Descendants(w, a)), nil)
	})
}

func TestHolderLists(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, target, other := r.w, r.spawn(), r.spawn()
		h, changed := r.numbered(5, rLikes.Of(edgeTo{target})), w.Query(core.Changed(rLikes))
		mirrors := w.Query(core.Changed(rLikes.Mirror()))
		equal(r, changed.AppendEntities(nil), h)
		equal(r, mirrors.AppendEntities(nil), ents{target})
		clear(rLikes.AppendHolders(nil, w, target))
		r.ok(fLikes.Set(w, h[0], target))
		equal(r, rLikes.AppendHolders(ents{other}, w, target), append(ents{other}, h...))
		equal(r, changed.AppendEntities(nil), h[:1])
		equal(r, mirrors.Count(), 0)

		epoch := w.StructureEpoch()
		r.inPass(func() { r.ok(w.Add(h[1], rLikes.Of(edgeTo{other}))) })
		equal(r, w.StructureEpoch(), epoch)
		equal(r, mirrors.AppendEntities(nil), ents{target, other})
		equal(r, changed.AppendEntities(nil), h[1:2])
		equal(r, rLikes.AppendHolders(nil, w, target), ents{h[0], h[4], h[2], h[3]})
		r.ok(w.Despawn(h[0]))
		r.ok(w.Remove(h[1], rLikes))
		equal(r, rLikes.AppendHolders(nil, w, target), ents{h[3], h[4], h[2]})
		equal(r, r.matches(core.With(rLikes.Mirror())), ents{target})
		r.refuses(core.ErrReadOnly,
			func() error { return w.Remove(target, rLikes.Mirror()) },
			func() error { return w.Query().Remove(rLikes.Mirror()) })

		r.ok(w.Despawn(target))
		equal(r, changed.Count(), 3)
		equal(r, must(rLikes.Get(w, h[2])), edgeTo{})
		equal(r, rLikes.Count(w, r.spawn()), 0)
		equal(r, w.Inspect().Buffers, 0)
	})
}

func TestALinkWithoutRoomChangesNothing(t *testing.T) {
	needy := core.DefineRelation[edgeTo](core.Requires(cVel))
	onWorlds(t, func(r *rig) {
		w, old, full := r.w, r.spawn(), r.spawn()
		holder := r.spawn(rLikes.Of(edgeTo{old}), cTag.Default())
		r.numbered(512, rLikes.Of(edgeTo{full}), needy.Of(edgeTo{full})) // lists that fill a page of the pool
		r.ok(w.Shrink())
		w.DenyMemory(func() bool { return true })
		r.refuses(core.ErrMemoryLimit, func() error {
			for _, link := range linkers(w, holder) {
				r.is(link(full), core.ErrMemoryLimit)
			}
			return w.Add(holder, needy.Of(edgeTo{full}))
		})
	})
}

func TestParentsMakeNoTables(t *testing.T) {
	onDefaults(t, func(r *rig) {
		n := sized(20_000)
		parents, children := r.numbered(n), r.numbered(2*n, rLikes.Default())
		var warm core.Stats
		for step := range 30 {
			for i, e := range children {
				r.ok(fLikes.Set(r.w, e, parents[(i/2+step)%n]))
			}
			if step == 2 {
				warm = r.w.Inspect()
			}
		}
		equal(r, r.w.Inspect(), warm)
		atMost(r, len(warm.Tables), 3)
		equal(r, rLikes.Count(r.w, parents[0]), 2)
	})
}

func TestClosingTheWorldEndsAWalk(t *testing.T) {
	for _, up := range []bool{false, true} {
		w := must(core.NewWorld(core.Options{}))
		root := must(w.Spawn())
		leaf := root
		for range 3 {
			leaf = must(w.Spawn(rLikes.Of(edgeTo{leaf})))
		}
		walk, visits := rLikes.Descendants(w, root), 0
		if up {
			walk = rLikes.Ancestors(w, leaf)
		}
		for range walk {
			visits++
			check(w.Close())
		}
		equal(t, visits, 1, "up:", up)
	}
}

// Spawn has a fast path for one link, and SpawnBatch has none.
func TestSpawnWithALinkIsABatchOfOne(t *testing.T) {
	type weighted struct {
		Weight float32
		To     core.Entity
	}
	pulls := core.DefineRelation[weighted](core.Name("pulls"), core.Requires(cVel, cFlag))
	onWorlds(t, func(single *rig) {
		batch := single.another(core.Options{})
		history := func(r *rig, spawn func(...core.Value) core.Entity) (seen []any) {
			journal, es := r.w.Journal, ents{0, r.spawn(), r.spawn()}
			var cursor uint64
			if single.journal != nil {
				cursor = journal().Cursor()
			}
			for i := range 100 {
				to := es[i*i%min(len(es), 7)]
				es = append(es, spawn(pulls.Of(weighted{float32(i), to}), cNum.Of(i)))
				seen = append(seen, must(r.w.Hash()), pulls.AppendHolders(nil, r.w, es[1]))
				if i%9 == 8 { // the next spawn gets a row that holds an old link
					r.ok(r.w.Despawn(es[len(es)-1]))
				}
			}
			if single.journal != nil {
				changes, _, err := journal().ReadAfter(cursor, nil)
				r.ok(err)
				for _, c := range changes {
					seen = append(seen, fmt.Sprint(c.Kind, c.Entity, c.Component))
				}
			}
			return seen
		}
		equal(single, history(single, single.spawn), history(batch, func(values ...core.Value) core.Entity {
			return must(batch.w.SpawnBatch(1, values...)).Entities()[0]
		}))

		dead := single.spawn()
		single.ok(single.w.Despawn(dead))
		spawn := func(v weighted) func() error {
			return func() error { return errOf(single.w.Spawn(pulls.Of(v), cNum.Default())) }
		}
		single.refuses(core.ErrStale, spawn(weighted{To: dead}))
		single.refuses(core.ErrInvalid, spawn(weighted{Weight: float32(math.NaN())}))
	})
}
