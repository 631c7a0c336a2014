package core_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type hookedLink struct{ To core.Entity }

var (
	hookedInt    = core.Define[int32](core.Name("hooked.int"))
	hookedTag    = core.Define[struct{}](core.Name("hooked.tag"), core.Sparse())
	hookedOwner  = core.Define[core.UniqueRef[string]](core.Name("hooked.owner"))
	hookedShares = core.Define[[]core.SharedRef[int]](core.Name("hooked.shares"))
	hookedChild  = core.DefineRelation[hookedLink](core.Name("hooked.child"), core.Cascade())
	hookedLikes  = core.DefineRelation[hookedLink](core.Name("hooked.likes"))
)

// hookLog is what hooks have said.
type hookLog []string

func (l *hookLog) say(words ...any) { *l = append(*l, fmt.Sprint(words...)) }

func (l *hookLog) follow(w *core.World) {
	hookedInt.OnAdd(w, func(_ core.Entity, v int32) { l.say("+", v) })
	hookedInt.OnRemove(w, func(_ core.Entity, v int32) { l.say("-", v) })
}

func TestHooksRunInOrderWhenTheOutermostCallEnds(t *testing.T) {
	onDefaults(t, func(r *rig) {
		var log hookLog
		warm := r.spawn(hookedInt.Of(9)) // so that the edges are cached before there is a hook
		r.ok(r.w.Remove(warm, hookedInt))
		log.follow(r.w)
		hookedTag.OnAdd(r.w, func(core.Entity, struct{}) { log.say("tag") })
		cmd := r.w.NewCommands()
		e := cmd.Spawn(hookedInt.Of(1))
		cmd.Put(e, hookedInt.Of(2))
		cmd.Remove(e, hookedInt)
		cmd.Put(e, hookedTag.Default(), hookedInt.Of(3))
		cmd.Despawn(e)
		must(cmd.Flush())
		equal(r, log, hookLog{"+1", "-2", "+3", "tag", "-3"})

		log = nil
		e = r.spawn(hookedInt.Of(4))
		for range r.w.Query(core.With(hookedInt)).Spans() {
			r.ok(r.w.Add(e, hookedTag.Default()))
			log.say("pass")
		}
		r.ok(r.w.AddSystem(core.FixedUpdate, core.System{Name: "s", Run: func(w *core.World, _ *core.Commands) error {
			defer log.say("system")
			return w.Despawn(e)
		}}))
		r.ok(r.w.Step(1))
		equal(r, log, hookLog{"+4", "pass", "tag", "-4", "system"})
	})
}

func TestHooksThatCauseHooksTakeTheirTurn(t *testing.T) {
	r := newRig(t)
	var log hookLog
	log.follow(r.w)
	const chain = 50_000
	calls := 0
	hookedInt.OnAdd(r.w, func(e core.Entity, v int32) {
		if calls++; v < 3 {
			r.ok(r.w.Despawn(e))
		} else if v < chain {
			r.spawn(hookedInt.Of(v + 1))
		}
	})
	cmd := r.w.NewCommands()
	cmd.Spawn(hookedInt.Of(1))
	cmd.Spawn(hookedInt.Of(2))
	must(cmd.Flush())
	equal(r, log, hookLog{"+1", "+2", "-1", "-2"})
	r.spawn(hookedInt.Of(3))
	equal(r, calls, chain)
}

func TestStopCancelsWaitingCalls(t *testing.T) {
	r := newRig(t)
	calls, released := 0, 0
	var stop func()
	stop = hookedOwner.OnRemove(r.w, func(core.Entity, core.UniqueRef[string]) {
		calls++
		stop()
		stop()
	})
	for range 3 {
		r.spawn(hookedOwner.Of(must(core.NewUniqueRef(r.w, "", func(string) { released++ }))))
	}
	r.ok(r.w.Query(core.With(hookedOwner)).Despawn())
	equal(r, []int{calls, released}, []int{1, 3})
}

// A call gives up the references that it was queued with, even if its hook overwrites them or has been stopped.
func TestCallsReleaseWhatTheyHeld(t *testing.T) {
	r := newRig(t)
	ref := must(core.NewSharedRef(r.w, 1))
	var counts []int
	var stop func()
	stop = hookedShares.OnRemove(r.w, func(_ core.Entity, refs []core.SharedRef[int]) {
		clear(refs)
		if counts = append(counts, ref.Count(r.w)); len(counts) == 2 {
			stop()
			hookedInt.OnAdd(r.w, func(core.Entity, int32) {})
		}
		r.ok(r.w.Check())
	})
	for range 3 {
		r.spawn(hookedShares.Of([]core.SharedRef[int]{ref, ref}))
	}
	r.ok(r.w.Query(core.With(hookedShares)).Despawn())
	equal(r, append(counts, ref.Count(r.w)), []int{7, 5, 1})
}

func TestOnRemoveComesBeforeTheRelease(t *testing.T) {
	r := newRig(t)
	var log hookLog
	for range 2 {
		hookedOwner.OnRemove(r.w, func(_ core.Entity, ref core.UniqueRef[string]) {
			log.say(must(ref.Get(r.w)))
			r.ok(r.w.Check())
		})
	}
	e := r.spawn(hookedOwner.Of(must(core.NewUniqueRef(r.w, "payload", func(string) { log.say("released") }))))
	r.ok(r.w.Remove(e, hookedOwner))
	equal(r, log, hookLog{"payload", "payload", "released"})
}

func TestOnRemoveSeesTheLinksOfACascade(t *testing.T) {
	r := newRig(t)
	var got []ents
	for _, relation := range []*core.Relation[hookedLink]{hookedLikes, hookedChild} {
		relation.OnRemove(r.w, func(e core.Entity, link hookedLink) { got = append(got, ents{e, link.To}) })
	}
	outside := r.spawn()
	top := r.spawn(hookedChild.Of(hookedLink{outside}))
	middle := r.spawn(hookedChild.Of(hookedLink{top}))
	bottom := r.spawn(hookedChild.Of(hookedLink{middle}), hookedLikes.Of(hookedLink{top}))
	r.ok(r.w.Add(outside, hookedLikes.Of(hookedLink{top})))
	r.ok(r.w.Despawn(top))
	equal(r, got, []ents{{top, outside}, {middle, top}, {bottom, middle}, {bottom, top}})
}

func TestAPanicInAHookLosesNoCall(t *testing.T) {
	r := newRig(t)
	var log hookLog
	stop := hookedInt.OnAdd(r.w, func(e core.Entity, _ int32) { panic(e) })
	log.follow(r.w)
	raised := raisedBy(func() { must(r.w.SpawnBatch(2, hookedInt.Of(1))) })
	equal(r, raised, any(r.matches(core.With(hookedInt))[0]))
	stop()
	r.spawn(hookedInt.Of(2))
	equal(r, log, hookLog{"+1", "+1", "+2"})
}

func TestReplacingTheWorldCallsNoHook(t *testing.T) {
	for _, name := range []string{"Restore", "Load", "Reset", "Close"} {
		for _, inHook := range []bool{false, true} {
			r := newRig(t)
			w := r.world()
			must(w.Spawn(hookedInt.Of(1)))
			var saved core.Checkpoint
			var file bytes.Buffer
			r.ok(w.Checkpoint(&saved))
			r.ok(w.Save(&file))
			replace := map[string]func() error{
				"Restore": func() error { return w.Restore(&saved) }, "Load": func() error { return w.Load(&file) },
				"Reset": w.Reset, "Close": w.Close,
			}[name]
			var log hookLog
			log.follow(w)
			stop := hookedOwner.OnAdd(w, func(core.Entity, core.UniqueRef[string]) {
				if inHook {
					r.ok(replace())
				}
			})
			cmd := w.NewCommands()
			cmd.Spawn(hookedOwner.Of(must(core.NewUniqueRef(w, "", func(string) { log.say("released") }))))
			cmd.Spawn(hookedInt.Of(2))
			must(cmd.Flush())
			want := hookLog{"released"}
			if !inHook {
				r.ok(replace())
				want = hookLog{"+2", "released"}
			}
			stop()
			if name != "Close" {
				r.ok(w.Check())
				must(w.Spawn(hookedInt.Of(3)))
				want.say("+3")
			}
			equal(r, log, want, name, inHook)
		}
	}
}

func TestHooksRefuseMisuse(t *testing.T) {
	r := newRig(t)
	r.panics(core.ErrInvalid, func() { hookedInt.OnAdd(r.w, nil) }, "nil")
	var errs []error
	stop := hookedInt.OnAdd(r.w, func(core.Entity, int32) { errs = append(errs, r.w.Checkpoint(new(core.Checkpoint))) })
	must(r.w.SpawnBatch(2, hookedInt.Of(1)))
	r.is(errs[0], core.ErrLocked, "hooks are waiting")
	r.ok(errs[1])
	r.ok(r.w.ParallelFor(1, 1, func(int, int) { r.panics(core.ErrLocked, stop) }))
}

func TestAFullWorldDespawnsWithHooks(t *testing.T) {
	r := newRig(t)
	w, calls := r.limited(1<<20), 0
	for range 20 {
		hookedInt.OnRemove(w, func(core.Entity, int32) { calls++ })
	}
	for n := 1 << 16; n > 0; {
		if _, err := w.SpawnBatch(n, hookedInt.Of(1)); err != nil {
			n /= 2
		}
	}
	rows := w.Len()
	r.is(w.Query().Despawn(), core.ErrMemoryLimit, "hooks")
	equal(r, w.Len(), rows)
	var entities []core.Entity
	for s := range w.Query().Spans() {
		entities = append(entities, s.Entities()...)
	}
	for some := range slices.Chunk(entities, 1000) {
		r.ok(w.DespawnBatch(some))
	}
	equal(r, calls, 20*rows)
	r.ok(w.Shrink())
	must(w.SpawnBatch(rows/2, hookedInt.Of(1)))
}

func TestWarmHooksAndClonesAllocateNothing(t *testing.T) {
	r := newRig(t)
	var sum int32
	hookedInt.OnAdd(r.w, func(_ core.Entity, v int32) { sum += v })
	hookedInt.OnRemove(r.w, func(_ core.Entity, v int32) { sum -= v })
	unit := r.spawn(hookedInt.Of(0), core.Disabled.Default())
	r.spawn(hookedChild.Of(hookedLink{unit}), hookedTag.Default(), core.Disabled.Default())
	all, cmd := r.w.Query(), r.w.NewCommands()
	frame := func() {
		for i := range int32(500) {
			must(r.w.Clone(unit, hookedInt.Of(i)))
			check(r.w.Remove(must(r.w.Spawn(hookedInt.Of(i))), hookedInt))
			cmd.Spawn(hookedInt.Of(i))
		}
		must(cmd.Flush())
		check(all.Despawn())
	}
	frame()
	allocs := alloctest.PerRun(3, frame)
	equal(r, sum, 0)
	equal(r, allocs, 0)
}

func TestTheSpanOfABatchFollowsWhatHooksDo(t *testing.T) {
	r := newRig(t)
	hookedInt.OnAdd(r.w, func(e core.Entity, v int32) {
		r.spawn(hookedChild.Of(hookedLink{e}))
		if v == 1 || r.w.Len()%2 == 0 {
			r.ok(r.w.Add(e, Pos.Default()))
		}
	})
	s := must(r.w.SpawnBatch(20, hookedInt.Of(1)))
	equal(r, s.Entities(), r.matches(core.With(hookedInt, Pos)))
	equal(r, len(PosX.Mut(s)), 20)
	s = must(r.w.SpawnBatch(20, hookedInt.Of(2)))
	r.panics(core.ErrStale, func() { s.Entities() })
}
