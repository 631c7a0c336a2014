// Package fault builds the errors that users see.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// The kinds of error, which core exports under the same names.
var (
	ErrStale       = errors.New("stale handle")
	ErrMissing     = errors.New("missing")
	ErrPresent     = errors.New("already present")
	ErrInvalid     = errors.New("invalid")
	ErrLocked      = errors.New("locked")
	ErrMemoryLimit = errors.New("out of memory")
	ErrCycle       = errors.New("cycle")
	ErrReadOnly    = errors.New("read-only")
	ErrBuiltin     = errors.New("built-in reference")
	ErrOverflow    = errors.New("log overflowed")
	ErrIneligible  = errors.New("not eligible for sharing")
	ErrPoisoned    = errors.New("world is poisoned")
	ErrClosed      = errors.New("closed")
	ErrCorrupt     = errors.New("corrupt")
	ErrSchema      = errors.New("schema mismatch")
)

// Report has the fields of core.Error. It is not an error itself, so that none reaches a user without Err.
type Report struct {
	Kind                           error
	Op                             string
	Entity                         uint64
	Component, Field, Detail, Hint string
	Cause                          error
}

// Publish makes the error for a report. Package core replaces it as it is initialised, because core.Error holds a
// core.Entity, which no internal package can name.
var Publish = func(r Report) error { return fmt.Errorf("%w: %v", r.Kind, &r) }

// Err returns the error that users see, or nil for a nil report.
func (e *Report) Err() error {
	if e == nil {
		return nil
	}
	return Publish(*e)
}

// For is Err for a report from code that does not know the call.
func (e *Report) For(op string) error {
	if e != nil {
		e.Op = op
	}
	return e.Err()
}

// Wrap starts a report of an error that has a cause.
func Wrap(kind error, op string, cause error) *Report {
	return &Report{Kind: kind, Op: op, Cause: cause}
}

// NotMade reports the use of a zero value or a copy of a type that only its maker can make.
func NotMade(name, maker string) *Report {
	return New(ErrInvalid, name, "the value is zero, or a copy").Advise("make it with %s, and pass the pointer around", maker)
}

// String returns all that is known, on one line unless it includes a stack.
func (e *Report) String() string {
	var b strings.Builder
	b.WriteString("stoa: " + e.Op)
	if e.Entity != 0 {
		fmt.Fprintf(&b, " entity %s", slots.Format(e.Entity))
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

// New starts a report.
func New(kind error, op, format string, args ...any) *Report {
	return &Report{Kind: kind, Op: op, Detail: fmt.Sprintf(format, args...)}
}

// At names the entity.
func (e *Report) At(entity uint64) *Report {
	e.Entity = entity
	return e
}

// Of names the component, unless it is nil.
func (e *Report) Of(c *schema.Component) *Report {
	if c != nil {
		e.Component = c.Name
	}
	return e
}

// In names a field.
func (e *Report) In(c *schema.Component, field int) *Report {
	e.Component, e.Field = c.Name, c.Fields[field].Path
	return e
}

// Advise says what to do instead.
func (e *Report) Advise(format string, args ...any) *Report {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Because gives the error behind this one.
func (e *Report) Because(cause error) *Report {
	e.Cause = cause
	return e
}

// Closed reports a call on a closed world.
func Closed(op string) *Report { return New(ErrClosed, op, "the world has been closed") }

// Missing reports that an entity lacks a component.
func Missing(op string, e uint64, c *schema.Component) *Report {
	return &Report{Kind: ErrMissing, Op: op, Entity: e, Component: c.Name, Detail: "the entity does not have the component"}
}

// RowsLocked reports a call that would move rows during a pass.
func RowsLocked(op string, e uint64) *Report {
	return New(ErrLocked, op, "rows cannot move during a pass").At(e).Advise("record it in Commands, or do it after the pass")
}

// OutOfMemory reports a request for memory that was refused. It returns nil if the cause is nil.
func OutOfMemory(op string, e uint64, cause error) *Report {
	if cause == nil {
		return nil
	}
	return Wrap(ErrMemoryLimit, op, cause).At(e)
}

// NameClash reports a second definition with one name.
func NameClash(op string, c *schema.Component) *Report {
	return New(ErrInvalid, op, "another definition has this name in this world").Of(c).
		Advise("define each component once, or tell the two apart with core.Name")
}

// Mirror reports a call that names a relation's mirror as a component to give, take or copy.
func Mirror(op string, c *schema.Component) *Report {
	return New(ErrReadOnly, op, "a mirror follows its relation").Of(c)
}

// CheckField refuses an index that is not that of a field.
func CheckField(op string, c *schema.Component, field int) *Report {
	if uint(field) < uint(len(c.Fields)) {
		return nil
	}
	return New(ErrInvalid, op, "there is no field %d among its %d", field, len(c.Fields)).Of(c)
}

// BadValue reports a NaN, or a value outside its Enum.
func BadValue(op string, e uint64, c *schema.Component, field int, reason string) *Report {
	return New(ErrInvalid, op, "%s", reason).At(e).In(c, field).Advise("core.AllowNaN and core.Enum say what a component accepts")
}

// BadDefault is the error for a call that would add a required component whose default is invalid.
func BadDefault(op string, e uint64, c *schema.Component) *Report {
	field, reason := c.Refusal(c.Default)
	return BadValue(op, e, c, field, "the component is required, and in its default "+reason)
}

// Cycle reports a link that closes a cycle.
func Cycle(op string, e uint64, c *schema.Component, target uint64) *Report {
	return New(ErrCycle, op, "the link to %s leads back to its holder", slots.Format(target)).At(e).Of(c).
		Advise("core.AllowSelf and core.AllowCycles permit such links")
}

// InParallelPass reports a call that a parallel pass does not allow.
func InParallelPass(op string) *Report {
	return New(ErrLocked, op, "a parallel pass is under way").Advise("a block writes its own span, and records the rest in Span.Commands")
}

// Recovered describes how user code ended, given what recover returned: nil stands for runtime.Goexit. It must
// be called from the deferred function, while the stack still shows the cause.
func Recovered(who string, recovered any) error {
	switch cause := recovered.(type) {
	case nil:
		return fmt.Errorf("%s called runtime.Goexit\n%s", who, debug.Stack())
	case error:
		return fmt.Errorf("%s panicked: %w\n%s", who, cause, debug.Stack())
	}
	return fmt.Errorf("%s panicked: %v\n%s", who, recovered, debug.Stack())
}
