package core

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"time"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/order"
)

// Phase is a part of a frame.
type Phase int

// The phases, in the order that [World.Update] runs them.
const (
	PreUpdate   Phase = iota // once, before the fixed steps
	FixedUpdate              // once for each fixed step
	Update                   // once, after them
)

// String returns the name of the constant.
func (p Phase) String() string {
	if names := [...]string{"PreUpdate", "FixedUpdate", "Update"}; uint(p) < uint(len(names)) {
		return names[p]
	}
	return fmt.Sprintf("Phase(%d)", int(p))
}

// System is a function that runs in a phase. Systems run one at a time, in the order they were added, as far as
// Before and After allow.
type System struct {
	Name string // unique in the world
	// Run does the work. Its commands are flushed when it returns, or discarded if it returns an error, which
	// stops the frame. A panic in it poisons the world.
	Run           func(w *World, cmd *Commands) error
	Before, After []string            // names of systems or sets of the same phase
	Sets          []string            // the sets that it is in
	If            func(w *World) bool // if not nil, asked before each run
}

type system struct {
	System
	phase   Phase
	removed bool
	labels  context.Context // under Options.Profile
	stats   SystemStats
}

// schedule is a world's systems.
type schedule struct {
	systems  []*system // in the order they were added
	byName   map[string]*system
	phases   [Update + 1][]*system // in the order they run
	unsorted bool
	current  *system // under Options.Profile
	commands *Commands
}

// AddSystem adds a system to a phase, from the next frame on. A name that is taken is [ErrPresent]. The names in
// Before and After are looked up when a frame starts, so systems can be added in any order.
func (w *World) AddSystem(phase Phase, s System) error {
	const op = "AddSystem"
	w.store.MustBeMade()
	sched := &w.schedule
	switch {
	case w.store.Closed() || w.store.InParallel():
		return w.store.Usable(op)
	case phase < PreUpdate || phase > Update:
		return fault.New(ErrInvalid, op, "system %q is given %v", s.Name, phase).Advise("the phases are PreUpdate, FixedUpdate and Update").Err()
	case s.Name == "" || s.Run == nil:
		return fault.New(ErrInvalid, op, "system %q needs both a Name and a Run", s.Name).Err()
	case sched.byName[s.Name] != nil:
		return fault.New(ErrPresent, op, "a system has the name %q", s.Name).Err()
	}
	if sched.byName == nil {
		sched.byName, sched.commands = map[string]*system{}, w.NewCommands()
	}
	s.Before, s.After, s.Sets = slices.Clone(s.Before), slices.Clone(s.After), slices.Clone(s.Sets)
	added := &system{System: s, phase: phase, stats: SystemStats{Name: s.Name, Phase: phase}}
	if w.options.Profile {
		added.labels = pprof.WithLabels(context.Background(), pprof.Labels("system", s.Name))
	}
	sched.systems, sched.byName[s.Name], sched.unsorted = append(sched.systems, added), added, true
	return nil
}

// RemoveSystem removes a system at once. An unknown name is [ErrMissing].
func (w *World) RemoveSystem(name string) error {
	const op = "RemoveSystem"
	w.store.MustBeMade()
	if w.store.Closed() || w.store.InParallel() {
		return w.store.Usable(op)
	}
	sched := &w.schedule
	s := sched.byName[name]
	if s == nil {
		return fault.New(ErrMissing, op, "no system has the name %q", name).Err()
	}
	delete(sched.byName, name)
	w.store.Cursors.Forget(name)
	s.removed, sched.unsorted = true, true
	sched.systems = slices.DeleteFunc(sched.systems, func(other *system) bool { return other == s })
	return nil
}

// sort orders each phase, if a system has come or gone.
func (sched *schedule) sort(op string) error {
	if !sched.unsorted {
		return nil
	}
	for phase := PreUpdate; phase <= Update; phase++ {
		var members []*system
		var items []order.Item
		for _, s := range sched.systems {
			if s.phase == phase {
				members = append(members, s)
				items = append(items, order.Item{Name: s.Name, Before: s.Before, After: s.After, Sets: s.Sets})
			}
		}
		indices, err := order.Sort(items)
		if errors.As(err, new(*order.CycleError)) {
			return fault.New(ErrCycle, op, "in %v: %v", phase, err).Err()
		} else if err != nil {
			return fault.New(ErrMissing, op, "system %v of %v", err, phase).Advise("Before and After work within one phase").Err()
		}
		sched.phases[phase] = nil
		for _, i := range indices {
			sched.phases[phase] = append(sched.phases[phase], members[i])
		}
	}
	sched.unsorted = false
	return nil
}

// runPhase runs each system whose condition holds, and flushes its commands. It defers once for all of them, since a deferred
// call costs as much as an idle system.
func (w *World) runPhase(phase Phase) (err error) {
	var s *system
	var timer systemTimer
	cmd, ran, calling := w.schedule.commands, false, false
	defer func() {
		if calling {
			err = w.store.Poison(phase.String(), fault.Recovered(fmt.Sprintf("system %q", s.Name), recover()))
			cmd.queue.Clear()
		}
		if w.schedule.current != nil {
			timer.stop(w, ran)
		}
		if err != nil {
			cmd.Discard()
			err = fault.Wrap(nil, fmt.Sprintf("system %q", s.Name), err).Err()
		}
	}()
	for _, s = range w.schedule.phases[phase] {
		if s.removed {
			continue
		}
		if phase == FixedUpdate {
			w.store.Cursors.Enter(s.Name)
		}
		if w.options.Profile {
			timer.start(w, s)
		}
		ran, calling = false, true
		if ran = s.If == nil || s.If(w); ran {
			err = s.Run(w, cmd)
		}
		calling = false
		if err != nil || w.store.Halted() || !cmd.queue.Empty() {
			if err = w.finishSystem(err); err != nil {
				return err
			}
		}
		if w.options.Profile {
			timer.stop(w, ran)
		}
	}
	return nil
}

// finishSystem flushes the commands of a system that has returned err, unless it has failed.
func (w *World) finishSystem(err error) error {
	if poison := w.store.Poisoned(); poison != nil && !errors.Is(err, poison) {
		return errors.Join(err, poison)
	}
	cmd := w.schedule.commands
	if err != nil || cmd.queue.Empty() {
		return err
	}
	if _, err = cmd.Flush(); err == nil && w.store.Halted() {
		err = w.Err() // a release callback may have poisoned the world
	}
	return err
}

// A systemTimer labels and times the current system, under Options.Profile.
type systemTimer struct {
	region *trace.Region
	began  time.Time
}

func (t *systemTimer) start(w *World, s *system) {
	w.schedule.current = s
	pprof.SetGoroutineLabels(s.labels)
	t.region, t.began = trace.StartRegion(s.labels, s.Name), time.Now()
}

func (t *systemTimer) stop(w *World, ran bool) {
	if stats := &w.schedule.current.stats; ran {
		stats.Last = time.Since(t.began)
		stats.Total += stats.Last
		stats.Runs++
	}
	t.region.End()
	pprof.SetGoroutineLabels(context.Background())
	w.schedule.current = nil
}

// profiledPass is a world as the workers.Task of its parallel pass, under Options.Profile.
type profiledPass World

// RunBlock gives the worker the labels of the running system. Worker 0 is the caller, which has them already.
func (w *profiledPass) RunBlock(block, worker int) {
	if s := w.schedule.current; s != nil && worker != 0 {
		pprof.SetGoroutineLabels(s.labels)
		defer trace.StartRegion(s.labels, s.Name).End()
	} else if worker != 0 {
		pprof.SetGoroutineLabels(context.Background())
	}
	w.passes.RunBlock(block, worker)
}
