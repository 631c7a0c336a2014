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
		equal(r, w.Alive(parent), false)
		equal(r, w.Len(), 1)
		differ(r, direct, parent)
		differ(r, direct, child)
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 3})
		equal(r, must(cmd.Flush()), core.Flushed{})
		equal(r, must(fPath.Get(w, parent)), []int32{1, 2})
		equal(r, rChild.AppendHolders(nil, w, parent), ents{child})
		equal(r, must(cNum.Get(w, child)), 3)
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
			equal(r, must(cmd.Flush()), want)
			equal(r, r.runs(), direct.runs())
			equal(r, r.matches(), direct.matches())
			for _, e := range r.matches() {
				equal(r, r.names(e), direct.names(e))
				equal(r, valueOr(r.w, e, cLabel), valueOr(direct.w, e, cLabel))
			}
		}
	})
}

func TestCommandsOnTheDeadAreSkipped(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, e, a, b := r.w, r.spawn(), r.w.NewCommands(), r.w.NewCommands()
		a.Despawn(e)
		b.Despawn(e)
		b.Put(e, cTag.Default())
		log := w.Journal()
		equal(r, must(a.Flush()), core.Flushed{Applied: 1})
		heir := r.spawn()
		equal(r, must(b.Flush()), core.Flushed{Skipped: 2})
		equal(r, r.recorded(log, new(uint64)), "EntityRemoved 0v1")
		equal(r, heir.Slot(), e.Slot())
		equal(r, r.names(heir), "")
		differ(r, r.spawn().Slot(), e.Slot())

		a.Despawn(heir)
		born := a.Spawn()
		a.Put(heir, cTag.Default())
		equal(r, must(a.Flush()), core.Flushed{Applied: 2, Skipped: 1})
		equal(r, r.names(born), "")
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
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 100})
		equal(r, r.w.Len(), 0)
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
			equal(r, must(rLikes.Target(w, fan)), 0)
			equal(r, rLikes.Count(w, old), 0)
			equal(r, w.Alive(child), false)
			equal(r, w.Alive(grandchild), false)
		}
	})
}

func TestALinkToATargetThatIsDeadAlready(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, released := r.w, r.w.NewCommands(), releases{r: r}
		dead, old := r.spawn(), r.spawn(cVel.Default())
		fan := r.spawn(rLikes.Of(edgeTo{old}))
		r.ok(w.Despawn(dead))
		record := func(c *core.Commands, owned core.Value) {
			c.Put(fan, rLikes.Of(edgeTo{dead}), owned)
			c.Put(fan, rChild.Of(edgeTo{dead}))
			c.Spawn(rChild.Of(edgeTo{dead}), cTag.Default())
			c.Spawn(rLikes.Of(edgeTo{dead}), cNum.Of(1))
			c.Put(fan, cPos.Default())
		}
		owned := cOwn.Of(owning{First: released.ref("a")})
		record(cmd, owned)
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 3, Skipped: 2})
		owned = cOwn.Of(owning{First: released.ref("b")})
		r.ok(w.Query(core.With(cVel)).Parallel(func(s core.Span) { record(s.Commands(), owned) }))
		equal(r, released.take(), "a b")
		equal(r, r.names(fan), "likes pos")
		equal(r, must(rLikes.Target(w, fan)), old)
		equal(r, r.matches(core.With(cTag)), nil)
		equal(r, r.runs(), [][]int{{1, 1}})
		for _, e := range r.matches(core.With(cNum)) {
			equal(r, must(rLikes.Target(w, e)), 0)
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
			equal(r, must(cmd.Flush()), core.Flushed{Applied: 4, Skipped: 1})
			equal(r, r.names(top), "likes")
			equal(r, r.names(low), "likes.Mirror num")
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
				equal(r, must(cmd.Flush()), core.Flushed{})
				equal(r, w.Alive(pending), false)
				return err
			})
		}
		cmd.Remove(low, rLikes) // so the next link closes no cycle
		cmd.Put(top, rLikes.Of(edgeTo{low}))
		equal(r, must(cmd.Flush()).Applied, 2)
	})
}

func TestDiscard(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, released, shared := r.w, r.w.NewCommands(), releases{r: r}, must(core.NewSharedRef(r.w, "s"))
		pending := cmd.Spawn(cOwn.Of(owning{First: released.ref("u")}), cBorrow.Of(borrowing{One: shared}))
		equal(r, shared.Count(w), 2)
		w.DenyMemory(func() bool { return true })
		cmd.Discard()
		w.DenyMemory(nil)
		equal(r, shared.Count(w), 1)
		equal(r, released.take(), "u")
		equal(r, must(cmd.Flush()), core.Flushed{})
		differ(r, r.spawn(), pending)
		equal(r, w.Alive(pending), false)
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
		equal(r, r.names(e), "tag")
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
		equal(r, released.take(), "a b")
	})
}

func TestABlockCannotUseTheWorldsBuffers(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, cmd := r.numbered(64), r.w.NewCommands()
		r.ok(r.w.Query(core.Grain(1)).Parallel(func(core.Span) { cmd.Spawn(); cmd.Despawn(es[0]) }))
		r.refuses(core.ErrLocked, func() error { return errOf(cmd.Flush()) })
		equal(r, must(cmd.Flush()), core.Flushed{})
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
		equal(r, again, before)
		equal(r, must(fresh.Flush()).Applied, 1)
		equal(r, r.w.Alive(again), true)
		equal(r, r.w.Len(), 1)
	})
}
