package core_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestCommandsCopyValuesAndReserveHandles(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, path := r.w, r.w.NewCommands(), []int32{1, 2}
		parent := cmd.Spawn(cLabel.Of(labelled{Path: path}))
		path[0] = 9
		child := cmd.Spawn(rChild.Of(edgeTo{parent}))
		cmd.Put(child, cNum.Of(3))
		direct := r.spawn()
		r.same(w.Alive(parent), false, w.Len(), 1, direct != parent && direct != child, true)
		r.same(must(cmd.Flush()), core.Flushed{Applied: 3}, must(cmd.Flush()), core.Flushed{})
		r.same(must(fPath.Get(w, parent)), []int32{1, 2}, rChild.AppendHolders(nil, w, parent), ents{child}, must(cNum.Get(w, child)), 3)
	})
}

func TestCommandsEqualDirectCalls(t *testing.T) {
	onWorlds(t, func(r *rig) {
		direct, cmd, random := r.another(core.Options{}), r.w.NewCommands(), rand.New(rand.NewPCG(3, 4))
		es, defs := r.numbered(30), []core.Def{cNum, cFlag, cLabel, cTag}
		direct.numbered(30)
		for range 20 {
			var want core.Flushed
			for i := range 30 {
				e, k := es[random.IntN(len(es))], random.IntN(len(defs))
				v := []core.Value{cNum.Of(i), cFlag.Default(), cLabel.Of(labelled{Path: []int32{int32(i)}}), cTag.Default()}[k]
				var err error
				switch roll := random.IntN(30); {
				case roll == 0:
					cmd.Despawn(e)
					err = direct.w.Despawn(e)
				case roll < 15:
					cmd.Remove(e, defs[k])
					err = direct.w.Remove(e, defs[k])
				default:
					cmd.Put(e, v)
					err = direct.w.Put(e, v)
				}
				if err == nil {
					want.Applied++
				} else {
					want.Skipped++
				}
			}
			r.same(must(cmd.Flush()), want, r.runs(), direct.runs(), r.matches(), direct.matches())
			for _, e := range r.matches() {
				r.same(r.names(e), direct.names(e), valueOr(r.w, e, cLabel), valueOr(direct.w, e, cLabel))
			}
		}
	})
}

func TestCommandsOnTheDeadAreSkipped(t *testing.T) {
	onStorages(t, core.Options{}, func(r *rig) {
		w, e, a, b := r.w, r.spawn(), r.w.NewCommands(), r.w.NewCommands()
		a.Despawn(e)
		b.Despawn(e)
		b.Put(e, cTag.Default())
		log := w.Journal()
		r.same(must(a.Flush()), core.Flushed{Applied: 1})
		heir := r.spawn()
		r.same(must(b.Flush()), core.Flushed{Skipped: 2}, r.recorded(log, new(uint64)), "EntityRemoved 0v1")
		r.same(heir.Slot(), e.Slot(), r.names(heir), "", r.spawn().Slot() != e.Slot(), true)

		a.Despawn(heir)
		born := a.Spawn()
		a.Put(heir, cTag.Default())
		r.same(must(a.Flush()), core.Flushed{Applied: 2, Skipped: 1}, r.names(born), "")
	})
}

func TestEachAgentDefersItsOwnDespawn(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(100)
		cmd := r.w.NewCommands()
		for s := range r.w.Query().Spans() {
			for _, e := range s.Entities() {
				cmd.Despawn(e)
			}
		}
		r.same(must(cmd.Flush()), core.Flushed{Applied: 100}, r.w.Len(), 0)
	})
}

func TestTargetDiesBetweenRecordAndFlush(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd := r.w, r.w.NewCommands()
		for _, despawn := range []func(core.Entity){func(e core.Entity) { r.ok(w.Despawn(e)) }, cmd.Despawn} {
			target, old := r.spawn(), r.spawn()
			fan, child := r.spawn(rLikes.Of(edgeTo{old})), r.spawn()
			cmd.Put(fan, rLikes.Of(edgeTo{target}))
			cmd.Put(child, rChild.Of(edgeTo{target}))
			grandchild := cmd.Spawn(rChild.Of(edgeTo{child}))
			despawn(target)
			must(cmd.Flush())
			r.same(must(rLikes.Target(w, fan)), core.Entity(0), rLikes.Count(w, old), 0, w.Alive(child), false, w.Alive(grandchild), false)
		}
	})
}

func TestALinkToATargetThatIsDeadAlready(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, released := r.w, r.w.NewCommands(), releases{r: r}
		dead, old := r.spawn(), r.spawn(cVel.Default())
		fan := r.spawn(rLikes.Of(edgeTo{old}))
		r.ok(w.Despawn(dead))
		record := func(c recorder, spawn func(...core.Value), owned core.Value) {
			c.Put(fan, rLikes.Of(edgeTo{dead}), owned)
			c.Put(fan, rChild.Of(edgeTo{dead}))
			spawn(rChild.Of(edgeTo{dead}), cTag.Default())
			spawn(rLikes.Of(edgeTo{dead}), cNum.Of(1))
			c.Put(fan, cPos.Default())
		}
		owned := cOwn.Of(owning{First: released.ref("a")})
		record(cmd, func(vs ...core.Value) { cmd.Spawn(vs...) }, owned)
		r.same(must(cmd.Flush()), core.Flushed{Applied: 3, Skipped: 2})
		owned = cOwn.Of(owning{First: released.ref("b")})
		r.ok(w.Query(core.With(cVel)).Parallel(func(s core.Span) { record(s.Commands(), s.Commands().Spawn, owned) }))
		r.same(released.take(), "a b", r.names(fan), "likes pos", must(rLikes.Target(w, fan)), old)
		r.same(r.matches(core.With(cTag)), ents{}, r.runs(), [][]int{{1, 1}})
		for _, e := range r.matches(core.With(cNum)) {
			r.same(must(rLikes.Target(w, e)), core.Entity(0))
		}
	})
}

func TestARecordedRemoveTakesWhatIsThere(t *testing.T) {
	onWorlds(t, func(r *rig) {
		cmd := r.w.NewCommands()
		for range 2 { // the second round has the edges of the first
			top := r.spawn(cFlag.Default())
			low := r.spawn(cTag.Default(), cNum.Default(), rLikes.Of(edgeTo{top}))
			cmd.Remove(top, cTag, cFlag)
			cmd.Remove(low, cTag, cFlag)
			cmd.Remove(low, cTag, cFlag)
			cmd.Remove(low, cPos, rLikes)
			cmd.Put(top, rLikes.Of(edgeTo{low}))
			r.same(must(cmd.Flush()), core.Flushed{Applied: 4, Skipped: 1}, r.names(top), "likes", r.names(low), "likes.Mirror num")
		}
	})
}

func TestABadCommandDiscardsTheBuffer(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, top := r.w, r.w.NewCommands(), r.spawn()
		low, dead := r.spawn(rLikes.Of(edgeTo{top})), r.spawn()
		r.ok(w.Despawn(dead))
		foreign := w.NewCommands().Spawn()
		for _, c := range []struct {
			kind error
			bad  func(pending core.Entity)
		}{
			{core.ErrInvalid, func(core.Entity) { cmd.Put(top, cPos.Of(xy{Y: float32(math.NaN())})) }},
			{core.ErrInvalid, func(core.Entity) { cmd.Spawn(cTag.Default(), cTag.Default()) }},
			{core.ErrStale, func(core.Entity) { cmd.Put(top, rLikes.Of(edgeTo{dead + 100<<32})) }},
			{core.ErrStale, func(core.Entity) { cmd.Spawn(rLikes.Of(edgeTo{1<<32 | 1<<31})) }},
			{core.ErrStale, func(core.Entity) { cmd.Put(top, rLikes.Of(edgeTo{foreign})) }},
			{core.ErrCycle, func(core.Entity) { cmd.Put(top, rLikes.Of(edgeTo{top})) }},
			{core.ErrCycle, func(p core.Entity) { cmd.Put(top, rLikes.Of(edgeTo{p})) }},
			{core.ErrReadOnly, func(core.Entity) { cmd.Remove(top, rLikes.Mirror()) }},
		} {
			r.refuses(c.kind, func() error {
				pending := cmd.Spawn(rLikes.Of(edgeTo{low}))
				cmd.Put(low, cNum.Of(1))
				c.bad(pending)
				err := errOf(cmd.Flush())
				r.is(err, c.kind, "command 2")
				r.same(must(cmd.Flush()), core.Flushed{}, w.Alive(pending), false)
				return err
			})
		}
		cmd.Remove(low, rLikes) // so the next link closes no cycle
		cmd.Put(top, rLikes.Of(edgeTo{low}))
		r.same(must(cmd.Flush()).Applied, 2)
	})
}

func TestDiscard(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, released, shared := r.w, r.w.NewCommands(), releases{r: r}, must(core.NewSharedRef(r.w, "s"))
		pending := cmd.Spawn(cOwn.Of(owning{First: released.ref("u")}), cBorrow.Of(borrowing{One: shared}))
		r.same(shared.Count(w), 2)
		w.DenyMemory(func() bool { return true })
		cmd.Discard()
		w.DenyMemory(nil)
		r.same(shared.Count(w), 1, released.take(), "u", must(cmd.Flush()), core.Flushed{})
		r.same(r.spawn() != pending, true, w.Alive(pending), false)
	})
}

func TestFlushOutOfMemory(t *testing.T) {
	onWorldsWith(t, core.Options{MemoryLimit: 1 << 20}, func(r *rig) {
		cmd, e, huge := r.w.NewCommands(), r.spawn(), cLabel.Of(labelled{Path: make([]int32, 1<<20)})
		r.refuses(core.ErrMemoryLimit, func() error { cmd.Put(e, huge); return errOf(cmd.Flush()) })
		cmd.Put(e, cTag.Default())
		cmd.Put(e, cNum.Of(1), huge)
		err := errOf(cmd.Flush())
		r.is(err, core.ErrPoisoned, "command 1")
		r.is(err, core.ErrMemoryLimit)
		r.same(r.names(e), "tag")
	})
}

func TestARefusedBufferReleasesWhatItWasHanded(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, released, bad := r.w, r.w.NewCommands(), releases{r: r}, rLikes.Of(edgeTo{99})
		a, b := cOwn.Of(owning{First: released.ref("a")}), cOwn.Of(owning{First: released.ref("b")})
		cmd.Spawn(bad)
		cmd.Spawn(a)
		r.is(errOf(cmd.Flush()), core.ErrStale)
		r.spawn()
		r.is(w.Query().Parallel(func(s core.Span) { s.Commands().Spawn(bad); s.Commands().Spawn(b) }), core.ErrStale)
		r.same(released.take(), "a b")
	})
}

func TestABlockCannotUseTheWorldsBuffers(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, cmd := r.numbered(64), r.w.NewCommands()
		r.ok(r.w.Query(core.Grain(1)).Parallel(func(core.Span) { cmd.Spawn(); cmd.Despawn(es[0]) }))
		r.refuses(core.ErrLocked, func() error { return errOf(cmd.Flush()) })
		r.same(must(cmd.Flush()), core.Flushed{})
	})
}

func TestAStaleBufferCancelsOnlyItsOwnHandles(t *testing.T) {
	onWorlds(t, func(r *rig) {
		stale, fresh := r.w.NewCommands(), r.w.NewCommands()
		before := stale.Spawn()
		r.ok(r.w.Reset())
		again := fresh.Spawn()
		stale.Spawn()
		stale.Discard()
		r.same(again, before, must(fresh.Flush()).Applied, 1, r.w.Alive(again), true, r.w.Len(), 1)
	})
}
