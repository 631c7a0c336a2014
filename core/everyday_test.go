package core_test

import (
	"io"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// These are short programs as a newcomer writes them, under default options. Each of them could go wrong with no error.

func onDefaults(t *testing.T, test func(*rig)) { onStorages(t, core.Options{}, test) }

func TestSwappingTwoPaths(t *testing.T) {
	onDefaults(t, func(r *rig) {
		north, south := labelled{Path: []int32{1, 2, 3}}, labelled{Path: []int32{7, 8, 9}}
		a, b := r.spawn(cLabel.Of(north)), r.spawn(cLabel.Of(south))
		ofA, ofB := must(cLabel.Get(r.w, a)), must(cLabel.Get(r.w, b))
		r.ok(r.w.Set(a, cLabel.Of(ofB)))
		r.ok(r.w.Set(b, cLabel.Of(ofA)))
		r.same(must(cLabel.Get(r.w, a)), south, must(cLabel.Get(r.w, b)), north)
	})
}

func TestKeepingAnAssetOfTheLastLevel(t *testing.T) {
	onDefaults(t, func(r *rig) {
		cave := must(core.NewSharedRef(r.w, "cave"))
		r.ok(r.w.Reset())
		must(core.NewSharedRef(r.w, "forest"))
		r.is(errOf(cave.Get(r.w)), core.ErrStale)
	})
}

func TestMixingUpTheAssetsOfTwoWorlds(t *testing.T) {
	onDefaults(t, func(r *rig) {
		menu := r.another(core.Options{})
		must(core.NewSharedRef(r.w, "tree"))
		r.is(errOf(must(core.NewSharedRef(menu.w, "logo")).Get(r.w)), core.ErrStale)
	})
}

func TestClearingSeveralStatesAtOnce(t *testing.T) {
	onDefaults(t, func(r *rig) {
		e, cmd := r.spawn(cTag.Default()), r.w.NewCommands()
		cmd.Remove(e, cTag, cVel)
		r.same(must(cmd.Flush()), core.Flushed{Applied: 1}, r.names(e), "")
	})
}

func TestGivingAChildToADeadParent(t *testing.T) {
	onDefaults(t, func(r *rig) {
		parent, cmd := r.spawn(), r.w.NewCommands()
		r.ok(r.w.Despawn(parent))
		bystander := cmd.Spawn(cPos.Default())
		cmd.Spawn(rChild.Of(edgeTo{parent}))
		r.same(must(cmd.Flush()), core.Flushed{Applied: 2}, r.matches(), ents{bystander})
	})
}

func TestCountingOthersInABlock(t *testing.T) {
	onDefaults(t, func(r *rig) {
		r.numbered(3)
		e, others := r.spawn(cPos.Default()), r.w.Query(core.With(cNum))
		r.ok(r.w.Query(core.Write(cPos)).Parallel(func(s core.Span) {
			for other := range others.Spans() {
				fX.Mut(s)[0] += float32(other.Len())
			}
		}))
		r.same(must(fX.Get(r.w, e)), float32(3))
	})
}

func TestSavingAfterReadersHaveOverlapped(t *testing.T) {
	onDefaults(t, func(r *rig) {
		e, q := r.numbered(4)[0], r.w.Query(core.Read(cNum))
		r.together(600, func() (sum int) {
			for range 100 {
				sum += sumOfNums(q)
			}
			return sum
		})
		r.ok(r.w.Save(io.Discard))
		r.inPass(func() { r.is(r.w.Despawn(e), core.ErrLocked) })
	})
}

func TestTryingAnExecutorOnAFewRows(t *testing.T) {
	idle := core.DefineSharedKernel("idle", func(core.Span, struct{}) {}, core.Write(cPos))
	onDefaults(t, func(r *rig) {
		r.ok(r.w.SetExecutor(executorFunc(runInOrder)))
		r.numbered(10, cPos.Default())
		r.same(must(idle.Run(r.w, struct{}{})).Mode, core.DispatchExecutor)
	})
}
