package core

import "github.com/stoa-ecs/stoa/internal/fault"

// The kinds of error. Match them with [errors.Is]; [errors.As] gives the [*Error] with the details.
var (
	ErrStale       = fault.ErrStale       // dead, zero, pending or never issued
	ErrMissing     = fault.ErrMissing     // no such component, resource or system
	ErrPresent     = fault.ErrPresent     // the component or system is there already
	ErrInvalid     = fault.ErrInvalid     // a bad value or argument
	ErrLocked      = fault.ErrLocked      // not allowed inside this pass or system
	ErrMemoryLimit = fault.ErrMemoryLimit // past Options.MemoryLimit, or refused by the system
	ErrCycle       = fault.ErrCycle       // of links, or in the order of systems
	ErrReadOnly    = fault.ErrReadOnly    // a relation's mirror
	ErrBuiltin     = fault.ErrBuiltin     // the application keeps what it names
	ErrOverflow    = fault.ErrOverflow    // the reader has missed records
	ErrIneligible  = fault.ErrIneligible  // cannot be a shared kernel
	ErrPoisoned    = fault.ErrPoisoned    // a fault may have left a partial write
	ErrClosed      = fault.ErrClosed
	ErrCorrupt     = fault.ErrCorrupt // a damaged snapshot, or a broken invariant
	ErrSchema      = fault.ErrSchema  // a snapshot's components are not this program's
)

// Error is the type of every error of this package, and the value of its panics.
type Error struct {
	Kind      error  // one of the Err variables, or nil if Cause is the caller's own error
	Op        string // the call that failed
	Entity    Entity // zero if none is involved
	Component string
	Field     string
	Detail    string // what was wrong
	Hint      string // what to do instead
	Cause     error  // the error behind this one, if there is one
}

// Error returns all that is known, on one line unless it includes a stack.
func (e *Error) Error() string {
	r := fault.Report{
		Kind: e.Kind, Op: e.Op, Entity: uint64(e.Entity), Component: e.Component, Field: e.Field,
		Detail: e.Detail, Hint: e.Hint, Cause: e.Cause,
	}
	return r.String()
}

// Is reports whether target is e's Kind.
func (e *Error) Is(target error) bool { return target != nil && target == e.Kind }

// Unwrap returns e's Cause.
func (e *Error) Unwrap() error { return e.Cause }

func init() {
	fault.Publish = func(r fault.Report) error {
		return &Error{r.Kind, r.Op, Entity(r.Entity), r.Component, r.Field, r.Detail, r.Hint, r.Cause}
	}
}
