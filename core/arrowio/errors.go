package arrowio

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// problem returns an error of one of core's kinds. The exported function that returns it fills in its Op.
func problem(kind error, format string, args ...any) *core.Error {
	return &core.Error{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

func damaged(format string, args ...any) *core.Error {
	return problem(core.ErrCorrupt, "the file is damaged: "+format, args...)
}

// during names the call in an error of Stoa's, and wraps any other, such as a reader's or a writer's.
func during(op string, err error) error {
	if _, ok := err.(*core.Error); err != nil && !ok {
		return &core.Error{Op: op, Cause: err}
	}
	return errs.Renamed(err, op)
}

// catchDamage, deferred, turns a panic into an error. Flatbuffers and Arrow arrays report a bad offset in no other way.
func catchDamage(err *error) {
	if p := recover(); p != nil {
		*err = damaged("%v", p)
	}
}

// A refusal says why one value of an array cannot be read.
type refusal struct {
	index  int // in that array
	reason string
}

func refuse(index int, format string, args ...any) *refusal {
	return &refusal{index, fmt.Sprintf(format, args...)}
}

// at moves a refusal of an element, if there is one, to the value that holds the element.
func (r *refusal) at(index int) *refusal {
	if r != nil {
		r.index = index
	}
	return r
}
