package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestDespawnSwapsInTheLastRow(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es := r.numbered(4)
		r.ok(r.w.Add(es[3], cFlag.Default()))
		r.ok(r.w.Despawn(es[1]))
		equal(r, r.runs(), [][]int{{0, 3, 2}})
		equal(r, r.matches(core.With(cFlag)), es[3:])
		equal(r, r.w.Len(), 3)
	})
}

func TestDespawnBatch(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(3)
		r.refuses(core.ErrStale,
			func() error { return w.DespawnBatch(ents{es[0], es[1], 0}) },
			func() error { return w.DespawnBatch(ents{es[0], es[1], es[0]}) })
		r.ok(w.DespawnBatch(nil))
		for _, part := range [][2]int{{0, 10}, {0, 7}, {3, 10}, {2, 8}} {
			s := must(w.SpawnBatch(10, cPos.Default()))
			all := append(ents{}, s.Entities()...)
			r.ok(w.DespawnBatch(s.Entities()[part[0]:part[1]]))
			for i, e := range all {
				equal(r, w.Alive(e), i < part[0] || i >= part[1])
			}
		}
		child := r.spawn(rChild.Of(edgeTo{es[0]}))
		r.ok(w.DespawnBatch(ents{es[0], child})) // the cascade reaches the child first
		equal(r, w.Alive(child), false)
	})
}

func TestLargeCascades(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, bystander, root := r.w, r.spawn(), r.spawn()
		for i, tip := 0, root; i < sized(200_000); i++ {
			tip = r.spawn(rChild.Of(edgeTo{tip}))
		}
		r.ok(w.Despawn(root))
		equal(r, w.Len(), 1)

		n, root := sized(1_000_000), r.spawn()
		first := must(w.SpawnBatch(n, rChild.Of(edgeTo{root}), rLikes.Of(edgeTo{bystander}))).Entities()[0]
		r.ok(w.Remove(first, rChild))
		equal(r, rChild.Count(w, root), n-1)
		equal(r, rLikes.Count(w, bystander), n)
		r.ok(w.Despawn(root))
		equal(r, w.Len(), 2)
		equal(r, rLikes.AppendHolders(nil, w, bystander), ents{first})
	})
}

func TestCascadeReachesEachEntityOnce(t *testing.T) {
	loop := core.DefineRelation[edgeTo](core.Name("loop"), core.Cascade(), core.AllowCycles(), core.AllowSelf())
	onWorlds(t, func(r *rig) {
		w, root := r.w, r.spawn()
		left := r.spawn(rChild.Of(edgeTo{root}))
		both := r.spawn(rChild.Of(edgeTo{left}), loop.Of(edgeTo{root}))
		r.ok(w.Add(root, loop.Of(edgeTo{both})))
		r.ok(w.Add(left, loop.Of(edgeTo{left})))
		fan, log := r.spawn(rLikes.Of(edgeTo{both})), w.Journal()
		cursor, removals := log.Cursor(), 0
		r.ok(w.Despawn(root))
		changes, _, err := log.ReadAfter(cursor, nil)
		r.ok(err)
		for _, c := range changes {
			if c.Kind == core.EntityRemoved {
				removals++
			}
		}
		equal(r, removals, 3)
		equal(r, r.matches(), ents{fan})
		equal(r, must(rLikes.Target(w, fan)), 0)
		equal(r, w.Inspect().Buffers, 0)
	})
}
