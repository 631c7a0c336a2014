package core_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// These are short programs as a newcomer writes them, under default options. Each of them could go wrong with no error.

func TestSwappingTwoPaths(t *testing.T) {
	onDefaults(t, func(r *rig) {
		north, south := labelled{Path: []int32{1, 2, 3}}, labelled{Path: []int32{7, 8, 9}}
		a, b := r.spawn(cLabel.Of(north)), r.spawn(cLabel.Of(south))
		ofA, ofB := must(cLabel.Get(r.w, a)), must(cLabel.Get(r.w, b))
		r.ok(r.w.Set(a, cLabel.Of(ofB)))
		r.ok(r.w.Set(b, cLabel.Of(ofA)))
		equal(r, must(cLabel.Get(r.w, a)), south)
		equal(r, must(cLabel.Get(r.w, b)), north)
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
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 1})
		equal(r, r.names(e), "")
	})
}

func TestGivingAChildToADeadParent(t *testing.T) {
	onDefaults(t, func(r *rig) {
		parent, cmd := r.spawn(), r.w.NewCommands()
		r.ok(r.w.Despawn(parent))
		bystander := cmd.Spawn(cPos.Default())
		cmd.Spawn(rChild.Of(edgeTo{parent}))
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 2})
		equal(r, r.matches(), ents{bystander})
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
		equal(r, must(fX.Get(r.w, e)), 3)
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
		equal(r, must(idle.Run(r.w, struct{}{})).Mode, core.DispatchExecutor)
	})
}

func TestMovingWhileFilteredOut(t *testing.T) {
	onDefaults(t, func(r *rig) {
		moved, e := r.w.Query(core.Changed(cPos), core.Without(cTag)), r.spawn(cPos.Default())
		equal(r, moved.AppendEntities(nil), ents{e})
		r.ok(r.w.Add(e, cTag.Default()))
		r.ok(fX.Set(r.w, e, 50))
		equal(r, moved.AppendEntities(nil), nil)
		r.ok(r.w.Remove(e, cTag))
		equal(r, moved.AppendEntities(nil), ents{e})
		equal(r, moved.AppendEntities(nil), nil)
	})
}

func TestSettingUpOnceAcrossARollback(t *testing.T) {
	onDefaults(t, func(r *rig) {
		newcomers := r.w.Query(core.Added(cNum), core.Write(cNum))
		r.ok(r.w.AddSystem(core.FixedUpdate, core.System{Name: "welcome", Run: func(*core.World, *core.Commands) error {
			return newcomers.Parallel(func(s core.Span) { fNum.Mut(s)[0]++ })
		}}))
		e, saved := r.spawn(cNum.Default()), new(core.Checkpoint)
		r.ok(r.w.Step(3))
		r.ok(r.w.Checkpoint(saved))
		r.ok(r.w.Restore(saved))
		r.ok(r.w.Step(2))
		equal(r, must(fNum.Get(r.w, e)), 1)
	})
}

func TestSwitchingBetweenTwoBranches(t *testing.T) {
	look := core.Define[string](core.Name("look"), core.Transient())
	onDefaults(t, func(r *rig) {
		var fork, hunt core.Checkpoint
		r.ok(r.w.Checkpoint(&fork))
		wolf := r.spawn(look.Of("wolf"))
		r.ok(r.w.Checkpoint(&hunt))
		r.ok(r.w.Restore(&fork))
		r.spawn(look.Of("sheep"))
		r.ok(r.w.Restore(&hunt))
		equal(r, must(look.Get(r.w, wolf)), "")
	})
}

func TestLoadingAFileWithAnotherStep(t *testing.T) {
	onDefaults(t, func(r *rig) {
		var file bytes.Buffer
		r.ok(r.another(core.Options{Time: core.TimePolicy{FixedDelta: 0.25}}).w.Save(&file))
		r.ok(r.w.Load(&file))
		equal(r, r.w.FixedTime().Delta, 0.25)
	})
}

func TestMillisecondStepsAtSixtyFramesASecond(t *testing.T) {
	onStorages(t, core.Options{Time: core.TimePolicy{FixedDelta: 0.001}}, func(r *rig) {
		for range 600 {
			r.ok(r.w.Update(1.0 / 60))
		}
		equal(r, r.w.FixedTime().Tick, 10_000)
	})
}

func TestSavingAfterForgettingABuffer(t *testing.T) {
	onDefaults(t, func(r *rig) {
		r.w.NewCommands().Spawn(cPos.Default())
		r.ok(r.w.Save(io.Discard))
	})
}
