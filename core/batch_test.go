package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestBatchesFixTheirEntitiesFirst(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		plain, moving := r.numbered(130), r.numbered(3, cVel.Of(xy{1, 1}))
		for i := 0; i < len(plain); i += 3 {
			r.ok(w.Add(plain[i], cFlag.Default()))
		}
		r.ok(w.Add(moving[0], core.Disabled.Default()))
		r.ok(w.Query(core.Without(cFlag)).Put(cVel.Of(xy{2, 2}), cFlag.Default()))
		for i, e := range plain {
			equal(r, must(cNum.Get(w, e)), i)
			equal(r, w.Has(e, cVel), i%3 != 0)
			equal(r, w.Has(e, cFlag), true)
		}
		equal(r, must(cVel.Get(w, moving[0])), xy{1, 1})
		equal(r, must(cVel.Get(w, moving[1])), xy{2, 2})
		equal(r, must(cVel.Get(w, plain[1])), xy{2, 2})

		r.ok(w.Query().Remove(cVel, cTag, cFlag))
		equal(r, r.matches(core.With(cVel), core.Optional(core.Disabled)), moving[:1])
		equal(r, r.matches(core.With(cFlag)), nil)
		r.ok(w.Query().Despawn())
		equal(r, r.matches(core.Optional(core.Disabled)), moving[:1])
	})
}

func TestBatchActsOnAllOrNone(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(3)
		last, q := r.spawn(cPos.Default()), r.w.Query()
		r.refuses(core.ErrCycle, func() error { return q.Put(cTag.Default(), rLikes.Of(edgeTo{last})) })
		unique := must(core.NewUniqueRef(r.w, "one", nil))
		r.refuses(core.ErrInvalid,
			func() error { return q.Put(cOwn.Of(owning{First: unique})) },
			func() error { return q.Put(cTag.Default(), cTag.Default()) })
	})
}

func TestBatchDespawnDoesNotReachRowsThatACascadeChanges(t *testing.T) {
	onWorlds(t, func(r *rig) {
		doomed, parent := r.spawn(cTag.Default()), r.spawn(cPos.Default())
		r.spawn(rChild.Of(edgeTo{doomed}), rLikes.Of(edgeTo{parent}), cVel.Default())
		r.ok(r.w.Query(core.Without(rLikes.Mirror(), cVel)).Despawn())
		equal(r, r.matches(), ents{parent})
	})
}
