package core_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

var eighths = core.TimePolicy{FixedDelta: 0.125, MaxSteps: 4, MaxDelta: 1}

func TestClocks(t *testing.T) {
	for _, c := range []struct {
		policy                              core.TimePolicy
		deltas                              []float64
		elapsed, clamped, overstep, dropped float64
		tick, droppedUpdates                uint64
	}{
		{eighths, []float64{0.3125, 0}, 0.3125, 0, 0.0625, 0, 2, 0},
		{eighths, []float64{0.5625}, 0.5625, 0, 0.0625, 0, 4, 0},
		{eighths, []float64{0.8125, 0.0625}, 0.875, 0, 0, 0.25, 5, 1},
		{eighths, []float64{10}, 1, 9, 0, 0.5, 4, 1},
		{core.TimePolicy{}, []float64{0.05}, 0.05, 0, 0, 0, 3, 0},
		{core.TimePolicy{}, []float64{5}, 0.1, 4.9, 0, 2.0 / 60, 4, 1},
		{core.TimePolicy{FixedDelta: 1}, []float64{7}, 5, 2, 0, 1, 4, 1},
	} {
		onStorages(t, core.Options{Time: c.policy}, func(r *rig) {
			for _, d := range c.deltas {
				r.ok(r.w.Update(d))
			}
			frame, fixed := r.w.Time(), r.w.FixedTime()
			equal(r, frame.Elapsed, c.elapsed)
			equal(r, frame.Clamped, c.clamped)
			equal(r, frame.Delta, min(c.deltas[len(c.deltas)-1], frame.MaxDelta))
			equal(r, fixed.Tick, c.tick)
			equal(r, fixed.Overstep, c.overstep)
			equal(r, fixed.DroppedSeconds, c.dropped)
			equal(r, fixed.DroppedUpdates, c.droppedUpdates)
		})
	}
}

func TestRoundingLosesNoStep(t *testing.T) {
	for _, framesPerStep := range []int{1, 3, 7} {
		onDefaults(t, func(r *rig) {
			for frame := 1; frame <= sized(100_000); frame++ {
				r.ok(r.w.Update(1 / float64(60*framesPerStep)))
				if fixed := r.w.FixedTime(); fixed.Tick != uint64(frame/framesPerStep) || fixed.Overstep < 0 {
					r.Fatalf("after %d frames, %d to a step: %+v", frame, framesPerStep, fixed)
				}
			}
		})
	}
}

func TestBadDeltasAreRefused(t *testing.T) {
	onWorlds(t, func(r *rig) {
		for _, d := range []float64{-1e-9, math.NaN(), math.Inf(1), math.Inf(-1)} {
			r.refuses(core.ErrInvalid, func() error { return r.w.Update(d) })
		}
		r.refuses(core.ErrInvalid, func() error { return r.w.Step(-1) })
	})
}

func TestPhases(t *testing.T) {
	onStorages(t, core.Options{Time: eighths}, func(r *rig) {
		var ran []any
		r.system(core.Update, core.System{Name: "draw"}, func() { ran = append(ran, r.w.FixedTime().Overstep) })
		r.system(core.FixedUpdate, core.System{Name: "step"}, func() { ran = append(ran, int(r.w.FixedTime().Tick)) })
		r.system(core.PreUpdate, core.System{Name: "input"}, func() { ran = append(ran, "input") })
		r.ok(r.w.Update(0.8125))
		frame, fixed := r.w.Time(), r.w.FixedTime()
		r.ok(r.w.Step(5))
		r.ok(r.w.Step(0))
		fixed.Tick += 5
		equal(r, ran, []any{"input", 1, 2, 3, 4, 0.0625, 5, 6, 7, 8, 9})
		equal(r, r.w.Time(), frame)
		equal(r, r.w.FixedTime(), fixed)
	})
}

func TestExtremePoliciesKeepTheClocksFinite(t *testing.T) {
	for _, policy := range []core.TimePolicy{
		{FixedDelta: 5e-324, MaxSteps: 4}, {FixedDelta: 1e-300, MaxSteps: 4, MaxDelta: 1e300},
		{FixedDelta: math.MaxFloat64}, {FixedDelta: 1e300, MaxSteps: math.MaxInt},
	} {
		w, err := core.NewWorld(core.Options{Time: policy})
		if errors.Is(err, core.ErrInvalid) {
			continue
		}
		check(errors.Join(err, w.Update(1e300), w.Update(0.01)))
		frame, fixed := w.Time(), w.FixedTime()
		if sum := frame.Elapsed + frame.Clamped + fixed.DroppedSeconds; sum-sum != 0 || !(fixed.Overstep >= 0 && fixed.Overstep < fixed.Delta) || fixed.Tick > 8 {
			t.Errorf("%+v gives %+v and %+v", policy, frame, fixed)
		}
	}
}

func TestDefaultMaxStepsCoversFourSixtieths(t *testing.T) {
	for delta, want := range map[float64]int{0: 4, 1: 4, 1.0 / 60: 4, 1.0 / 120: 8, 1.0 / 600: 40, 0.001: 67, 1e-9: 66_666_667, 5e-324: 1 << 27} {
		w := must(core.NewWorld(core.Options{Time: core.TimePolicy{FixedDelta: delta}}))
		equal(t, w.FixedTime().MaxSteps, want, fmt.Sprint("MaxSteps for ", delta))
	}
}

func TestSnapshotsCarryFixedDelta(t *testing.T) {
	skipUnlessGoldenLayout(t)
	world := func(policy core.TimePolicy) *core.World { return must(core.NewWorld(core.Options{Time: policy})) }
	for way, take := range snapWays {
		from := world(core.TimePolicy{FixedDelta: 0.001})
		open, capped, own := world(core.TimePolicy{}), world(core.TimePolicy{MaxSteps: 2}), world(core.TimePolicy{FixedDelta: 1.0 / 60})
		back := take(from)
		check(errors.Join(back(open), back(capped), back(own)))
		equal(t, []any{open.FixedTime(), must(open.Hash())}, []any{from.FixedTime(), must(from.Hash())}, way+" into a world that left it at 0")
		equal(t, capped.FixedTime(), core.FixedTime{Delta: 0.001, MaxSteps: 2}, way+" into one that set MaxSteps")
		equal(t, own.FixedTime(), core.FixedTime{Delta: 1.0 / 60, MaxSteps: 4}, way+" into one that set it")
		differ(t, must(own.Hash()), must(from.Hash()))
		check(errors.Join(open.Reset(), snapLoad(capped, snapGolden())))
		equal(t, open.FixedTime(), own.FixedTime(), "after Reset")
		equal(t, capped.FixedTime().Delta, 1.0/60, "after a file of version 1")
	}
}
