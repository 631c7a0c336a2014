package store

import (
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/fault"
)

// This file gives the errors for the calls that the mode does not allow.

// Usable returns the error for a call that writes or starts a pass, if the store allows neither now.
func (s *Store) Usable(op string) error {
	if !s.Halted() {
		return nil
	}
	return s.unusable(op, 0)
}

func (s *Store) unusable(op string, e uint64) error {
	return s.whyHalted(op, atomic.LoadUint32(&s.mode)).At(e).Err()
}

func (s *Store) whyHalted(op string, mode uint32) *fault.Report {
	s.MustBeMade()
	switch {
	case mode&closed != 0:
		return fault.Closed(op)
	case mode&poisoned != 0:
		return fault.Wrap(fault.ErrPoisoned, op, s.poison).Advise("Restore, Load and Reset heal it")
	case mode&saving != 0:
		return fault.New(fault.ErrLocked, op, "Save is under way").Advise("its writer may read the world, and not change it")
	}
	return fault.InParallelPass(op)
}

// Saving reports whether Save is calling its writer.
func (s *Store) Saving() bool { return s.is(saving) }

// UsableWhileSaving is Usable for a call that changes nothing that a snapshot holds.
func (s *Store) UsableWhileSaving(op string) error {
	if !s.Halted() || s.Saving() {
		return nil
	}
	return s.Usable(op)
}

// Restructurable is Usable for a call that moves rows.
func (s *Store) Restructurable(op string) error {
	if s.Halted() {
		return s.Usable(op)
	}
	if s.Locked() {
		return fault.RowsLocked(op, 0).Err()
	}
	return nil
}

// Idle returns the error for a call on the whole world, which even a poisoned one allows between passes and frames.
func (s *Store) Idle(op string) error {
	s.MustBeMade()
	if s.Closed() {
		return fault.Closed(op).Err()
	}
	if s.Locked() || s.inFrame {
		return fault.New(fault.ErrLocked, op, "a pass or system is under way").Advise("call it after the pass, or between frames").Err()
	}
	return nil
}

// refuse returns the error for a write to e, when e is not live or the world is halted.
func (s *Store) refuse(op string, e uint64) error {
	if s.poison == nil && s.Find(e) == nil {
		return s.Stale(op, e).Err()
	}
	return s.unusable(op, e)
}

// Stale returns the error for a handle that is not live. No handle is live in a closed world.
func (s *Store) Stale(op string, e uint64) *fault.Report {
	s.MustBeMade()
	if s.Closed() {
		return fault.Closed(op)
	}
	return fault.New(fault.ErrStale, op, "%s", s.Graph.Entities.Describe(e)).At(e)
}
