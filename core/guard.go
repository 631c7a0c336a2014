package core

import "errors"

// This file says which calls a world allows while it is closed, poisoned, being saved, or in a pass or system.

// The values of the panics for a zero value or a copy. They are made once so that the checks inline.
var (
	errWorldNotMade    = notMade("World", "core.NewWorld")
	errQueryNotMade    = notMade("Query", "World.Query")
	errCommandsNotMade = notMade("Commands", "World.NewCommands")
)

func notMade(name, maker string) *Error {
	return fail(ErrInvalid, name, "the value is zero, or a copy").hint("make it with %s, and pass the pointer around", maker)
}

// mustBeMade panics if w is a zero World or a copy of one.
func (w *World) mustBeMade() {
	if w.self != w {
		panic(errWorldNotMade)
	}
}

// halted is the one test on the way to a write. It is true if the world is closed, poisoned, saving or in a
// parallel pass, and for a zero World or a copy of one. A read must not call it, because a parallel pass on another
// goroutine may be changing the answer.
func (w *World) halted() bool { return w.writable != w }

// usable returns the error for a call that writes or starts a pass, if the world allows neither now.
func (w *World) usable(op string) error {
	if !w.halted() {
		return nil
	}
	return w.whyHalted(op)
}

func (w *World) whyHalted(op string) error {
	w.mustBeMade()
	switch {
	case w.closed:
		return closed(op)
	case w.fault != nil:
		return (&Error{Kind: ErrPoisoned, Op: op, Hint: "Restore, Load and Reset heal it"}).because(w.fault)
	case w.saving:
		return fail(ErrLocked, op, "Save is under way").hint("its writer may read the world, and not change it")
	}
	return inParallelPass(op)
}

func inParallelPass(op string) error {
	return fail(ErrLocked, op, "a parallel pass is under way").hint("a block writes its own span, and records the rest in Span.Commands")
}

// usableWhileSaving is usable for a call that changes nothing that a snapshot holds.
func (w *World) usableWhileSaving(op string) error {
	if !w.halted() || w.saving {
		return nil
	}
	return w.usable(op)
}

// restructurable is usable for a call that moves rows.
func (w *World) restructurable(op string) error {
	if w.halted() {
		return w.usable(op)
	}
	if w.locks.Held() {
		return rowsLocked(op, 0)
	}
	return nil
}

// idle returns the error for a call on the whole world, which even a poisoned one allows between passes and frames.
func (w *World) idle(op string) error {
	w.mustBeMade()
	if w.closed {
		return closed(op)
	}
	if w.locks.Held() || w.schedule.running {
		return fail(ErrLocked, op, "a pass or system is under way").hint("call it after the pass, or between frames")
	}
	return nil
}

// refuse returns the error for a write to e, when e is not live or the world is halted.
func (w *World) refuse(op string, e Entity) error {
	if w.fault == nil && w.find(e) == nil {
		return w.stale(op, e)
	}
	return w.unusable(op, e)
}

// unusable returns the error for a write to e when the world is halted.
func (w *World) unusable(op string, e Entity) error {
	err, _ := errors.AsType[*Error](w.usable(op))
	return err.at(e)
}

// poison records a fault that may have left a partial write, and returns the error for it.
func (w *World) poison(op string, cause error) error {
	if w.fault == nil {
		w.fault, w.writable = (&Error{Kind: ErrPoisoned, Op: op}).because(cause), nil
	}
	return w.fault
}
