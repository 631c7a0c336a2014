package cluster

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// SweepOptions change how a sweep runs. The zero value keeps no file.
type SweepOptions struct {
	// File gets each result as it arrives, from rank 0. A sweep skips the runs that it finds there, so a job that was
	// killed resumes. Failed runs are tried again, and the list may have grown at its end. Its directory must be writable.
	// Of two jobs with one file, the first to store a result goes on, and the other is [core.ErrInvalid].
	File string

	// AtOnce is how many runs each rank makes at a time. 0 is one for each of its cores.
	AtOnce int
}

// RunError is the failure of one run of a sweep.
type RunError struct {
	Index   int
	Message string // of its error, or of its panic with the stack
}

// Error names the run and the cause.
func (e *RunError) Error() string { return fmt.Sprintf("run %d: %s", e.Index, e.Message) }

// Sweep calls run for each of the parameters, on whichever rank is free, and gives every rank the results in the list's
// order. It is collective, and all ranks must have the same list. Run is called on several goroutines at once, and fails
// if it makes a collective call on c.
//
// A run that fails or panics has the zero result, and the others go on. The error then joins a [*RunError] for each, and
// ends no rank. Results always pass through package gob, so an R with a field that gob would drop is refused. Parameters are
// compared by value, so a P with a pointer or a func is refused too.
func Sweep[P, R any](c *Cluster, params []P, opts SweepOptions, run func(index int, p P) (R, error)) ([]R, error) {
	c.begin("Sweep", 0)
	keys, err := sweepKeys[P, R](params)
	switch {
	case err != nil:
	case run == nil || opts.AtOnce < 0:
		err = errs.Invalid("Sweep", "", "the function is nil, or AtOnce is negative")
	case !c.same(fmt.Append(nil, keys)):
		err = errs.Invalid("Sweep", "make it in the same way on each", "the ranks have different lists of parameters")
	}
	if err != nil {
		return nil, c.fail(err)
	}
	crew := crew{slots: min(cmp.Or(opts.AtOnce, runtime.GOMAXPROCS(0)), len(params)), run: func(i int) ([]byte, error) {
		result, err := run(i, params[i])
		if err != nil {
			return nil, err
		}
		return encode(boxed[R]{result})
	}}
	crew.done = make(chan outcome, crew.slots)
	var outcomes []outcome
	c.sweeping = true
	if c.rank > 0 {
		c.serve(&crew)
	} else {
		outcomes, err = c.lead(&crew, keys, opts.File)
	}
	if c.sweeping = false; err != nil {
		return nil, c.fail(err)
	}
	if c.others > 0 {
		all, err := encode(outcomes)
		if err == nil {
			err = decode(c.broadcast(all), &outcomes)
		}
		if err != nil {
			return nil, c.fail(err)
		}
	}
	return collect[R](outcomes)
}

// An outcome is what a run gave. Failure is empty if Result is good.
type outcome struct {
	Index   int
	Result  []byte
	Failure string
}

// givenBack reports whether the run has not been made.
func (o outcome) givenBack() bool { return o.Result == nil && o.Failure == "" }

// A boxed result may be a nil pointer, which gob takes only as a field.
type boxed[R any] struct{ Value R }

func collect[R any](outcomes []outcome) ([]R, error) {
	results := make([]R, len(outcomes))
	var failures []error
	for i, o := range outcomes {
		var result boxed[R]
		if o.Failure == "" {
			if err := decode(o.Result, &result); err != nil {
				o.Failure = "its result cannot be read: " + err.Error()
			}
		}
		if o.Failure == "" {
			results[i] = result.Value
		} else {
			failures = append(failures, &RunError{i, o.Failure})
		}
	}
	return results, errors.Join(failures...)
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return slices.Clip(data.Bytes()), err
}

func decode(data []byte, value any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(value) }
