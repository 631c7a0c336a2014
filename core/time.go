package core

import "github.com/stoa-ecs/stoa/internal/fault"

// TimePolicy says how [World.Update] turns real time into fixed steps.
type TimePolicy struct {
	FixedDelta float64 // seconds in a fixed step; 0 is 1/60, or that of the snapshot last restored or loaded
	MaxSteps   int     // fixed steps in one Update; 0 is the steps in 4/60 s, and at least 4
	MaxDelta   float64 // seconds in one Update; 0 is 0.1, or (MaxSteps+1)*FixedDelta if that is more
}

// Time is the clock of frames, in seconds.
type Time struct {
	Delta    float64 // of the latest Update, after clamping
	Elapsed  float64 // the sum of Delta
	MaxDelta float64
	Clamped  float64 // the sum of what clamping has cut off
}

// FixedTime is the clock of fixed steps, in seconds.
type FixedTime struct {
	Delta          float64 // of every step
	Overstep       float64 // the time since the last whole step, for interpolation
	DroppedSeconds float64 // of steps that were due beyond MaxSteps
	Tick           uint64  // steps so far; the first step sees 1
	DroppedUpdates uint64  // calls of Update that dropped a step
	MaxSteps       int
}

// Time returns the clock of frames.
func (w *World) Time() Time {
	w.store.MustBeMade()
	c := &w.store.Clock
	return Time{Delta: c.Delta, Elapsed: c.Elapsed, MaxDelta: c.Policy.MaxDelta, Clamped: c.Clamped}
}

// FixedTime returns the clock of fixed steps.
func (w *World) FixedTime() FixedTime {
	w.store.MustBeMade()
	c, policy := &w.store.Clock, w.store.Clock.Policy
	return FixedTime{
		Delta: policy.FixedDelta, Overstep: c.Overstep, DroppedSeconds: c.DroppedSeconds,
		Tick: c.Tick, DroppedUpdates: c.DroppedUpdates, MaxSteps: policy.MaxSteps,
	}
}

// Update runs one frame of delta seconds: [PreUpdate], the steps of [FixedUpdate] that are due, and [Update].
// It clamps delta to the policy's MaxDelta, and drops the whole steps that are due beyond its MaxSteps.
//
// A bad delta or a bad order of systems is reported before the clock moves. If a system fails, the frame stops
// there: what has run stands, and steps not yet run stay due. Update is [ErrLocked] in a pass or system.
func (w *World) Update(delta float64) error {
	const op = "Update"
	if err := w.readyFrame(op); err != nil {
		return err
	}
	policy := w.store.Clock.Policy
	if err := w.store.Clock.Advance(policy, delta); err != nil {
		return fault.New(ErrInvalid, op, "%v", err).Err()
	}
	w.store.SetInFrame(true)
	defer w.endFrame()
	if err := w.runPhase(PreUpdate); err != nil {
		return err
	}
	for step := 0; step < policy.MaxSteps && w.store.Clock.TakeStep(); step++ {
		if err := w.runPhase(FixedUpdate); err != nil {
			return err
		}
	}
	w.store.Cursors.Leave()
	w.store.Clock.DropDue(policy)
	return w.runPhase(Update)
}

// Step runs exactly n steps of [FixedUpdate], for runs with no wall clock. Of the clocks it moves only Tick.
// It fails as [World.Update] does.
func (w *World) Step(n int) error {
	const op = "Step"
	if err := w.readyFrame(op); err != nil {
		return err
	}
	if n < 0 {
		return fault.New(ErrInvalid, op, "the count is negative: %d", n).Err()
	}
	w.store.SetInFrame(true)
	defer w.endFrame()
	for range n {
		w.store.Clock.Tick++
		if err := w.runPhase(FixedUpdate); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) readyFrame(op string) error {
	if err := w.store.Usable(op); err != nil {
		return err
	}
	if err := w.store.Idle(op); err != nil {
		return err
	}
	return w.schedule.sort(op)
}

func (w *World) endFrame() {
	w.store.SetInFrame(false)
	w.store.Cursors.Leave()
	w.store.Settle() // for the commands of a system that has ended the goroutine
}
