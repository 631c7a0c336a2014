package core

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// The kinds of error. Match them with [errors.Is]; [errors.As] gives the [*Error] with the details.
var (
	ErrStale       = errors.New("stale handle")             // dead, zero, pending or never issued
	ErrMissing     = errors.New("missing")                  // no such component, resource or system
	ErrPresent     = errors.New("already present")          // the component or system is there already
	ErrInvalid     = errors.New("invalid")                  // a bad value or argument
	ErrLocked      = errors.New("locked")                   // not allowed inside this pass or system
	ErrMemoryLimit = errors.New("out of memory")            // past Options.MemoryLimit, or refused by the system
	ErrCycle       = errors.New("cycle")                    // of links, or in the order of systems
	ErrReadOnly    = errors.New("read-only")                // a relation's mirror
	ErrBuiltin     = errors.New("built-in reference")       // the application keeps what it names
	ErrOverflow    = errors.New("log overflowed")           // the reader has missed records
	ErrIneligible  = errors.New("not eligible for sharing") // cannot be a shared kernel
	ErrPoisoned    = errors.New("world is poisoned")        // a fault may have left a partial write
	ErrClosed      = errors.New("closed")
	ErrCorrupt     = errors.New("corrupt")         // a damaged snapshot, or a broken invariant
	ErrSchema      = errors.New("schema mismatch") // a snapshot's components are not this program's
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
	var b strings.Builder
	b.WriteString("stoa: " + e.Op)
	if e.Entity != 0 {
		fmt.Fprintf(&b, " entity %v", e.Entity)
	}
	if e.Component != "" {
		fmt.Fprintf(&b, " component %q", e.Component)
	}
	if e.Field != "" {
		fmt.Fprintf(&b, " field %q", e.Field)
	}
	if e.Kind != nil {
		b.WriteString(": " + e.Kind.Error())
	}
	if e.Detail != "" {
		b.WriteString(": " + e.Detail)
	}
	if e.Hint != "" {
		b.WriteString(" (" + e.Hint + ")")
	}
	if e.Cause != nil {
		b.WriteString(": " + e.Cause.Error())
	}
	return b.String()
}

// Is reports whether target is e's Kind.
func (e *Error) Is(target error) bool { return target != nil && target == e.Kind }

// Unwrap returns e's Cause.
func (e *Error) Unwrap() error { return e.Cause }

func fail(kind error, op, format string, args ...any) *Error {
	return &Error{Kind: kind, Op: op, Detail: fmt.Sprintf(format, args...)}
}

func (e *Error) at(entity Entity) *Error {
	e.Entity = entity
	return e
}

func (e *Error) of(c *schema.Component) *Error {
	if c != nil {
		e.Component = c.Name
	}
	return e
}

func (e *Error) in(c *schema.Component, field int) *Error {
	e.Component, e.Field = c.Name, c.Fields[field].Path
	return e
}

func (e *Error) hint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) because(cause error) *Error {
	e.Cause = cause
	return e
}

// stale returns the error for a handle that is not live. No handle is live in a closed world.
func (w *World) stale(op string, e Entity) *Error {
	w.mustBeMade()
	if w.closed {
		return closed(op)
	}
	return fail(ErrStale, op, "%s", w.graph.Entities.Describe(uint64(e))).at(e)
}

func closed(op string) *Error { return fail(ErrClosed, op, "the world has been closed") }

func missing(op string, e Entity, c *schema.Component) *Error {
	return fail(ErrMissing, op, "the entity does not have the component").at(e).of(c)
}

func rowsLocked(op string, e Entity) *Error {
	return fail(ErrLocked, op, "rows cannot move during a pass").at(e).hint("record it in Commands, or do it after the pass")
}

func outOfMemory(op string, e Entity, cause error) *Error {
	return (&Error{Kind: ErrMemoryLimit, Op: op, Entity: e}).because(cause)
}

func nameClash(op string, c *schema.Component) *Error {
	return fail(ErrInvalid, op, "another definition has this name in this world").of(c).
		hint("define each component once, or tell the two apart with core.Name")
}

func badValue(op string, e Entity, c *schema.Component, field int, reason string) *Error {
	return fail(ErrInvalid, op, "%s", reason).at(e).in(c, field).hint("core.AllowNaN and core.Enum say what a component admits")
}
