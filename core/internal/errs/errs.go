// Package errs makes the errors of the packages that are built on core's public API.
package errs

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

// Invalid returns a [core.ErrInvalid] of a call.
func Invalid(op, hint, format string, args ...any) *core.Error {
	return &core.Error{Kind: core.ErrInvalid, Op: op, Detail: fmt.Sprintf(format, args...), Hint: hint}
}

// Renamed makes a [core.Error] that of the user's call, and returns any other error as it is.
func Renamed(err error, op string) error {
	if e, ok := err.(*core.Error); ok {
		copied := *e
		copied.Op = op
		return &copied
	}
	return err
}
