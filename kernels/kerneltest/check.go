// Package kerneltest proves that a kernel gives the same bits on every level.
//
// [Check] takes any kernel, generated or written by hand, and makes its own
// inputs. [Levels] runs a test of your own on each level.
package kerneltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// Options tells [Check] what a kernel's signature does not. The zero value suits
// a kernel whose slices are all indexed by the row. The maps are keyed by the
// position of a parameter, from 0.
type Options struct {
	// Reference is a function of the kernel's type that gives the right results.
	// By default it is the kernel itself. It runs at the portable level.
	Reference any

	// Lengths gives the length of each slice that does not have one element for
	// each row, such as a lookup table.
	Lengths map[int]func(rows int) int

	// Values draws the values of a parameter that must stay in a range, such as an
	// index. Each is converted to the element's type; a bool is true unless 0.
	Values map[int]func(r *rand.Rand, rows int) float64

	// MayPanic allows an index out of range. Every level must then panic on the
	// inputs on which the reference does, and on no others. What was written before
	// such a panic is not compared.
	MayPanic bool

	// MaxRows, if positive, leaves out the longer inputs, for a kernel whose work
	// grows faster than its rows.
	MaxRows int

	// Generated is set by the tests that kernelgen writes.
	Generated *Generated
}

// Check calls kernel on every level, as [Levels] does, and fails unless each
// call leaves the same bits as the reference in every slice and result. Any NaN
// equals any other.
//
// The kernel's parameters and results may have any type but a channel.
// It is called with 0 to 130 rows and across [kernelrt.Chunk], on slices at every
// alignment and against guard pages, with ordinary values and with NaN, zeros,
// infinities, subnormals and the integer limits. A scalar int is taken for a loop
// bound, and is small. The inputs are the same on every run; -short tries fewer.
//
// Check fails if no input reaches the vector code of a level. The remedy is
// [Options] for a kernel by hand, and [Supply] for a generated one. Under the race
// detector kernels run in Go, so it is not asked for there.
func Check(t *testing.T, kernel any, opts Options) {
	t.Helper()
	Levels(t, func(t *testing.T) {
		err := verify(kernel, opts, trials(opts.MaxRows, testing.Short()))
		if errors.Is(err, errUnsteady) {
			t.Skip(err)
		} else if err != nil {
			t.Error(err)
		}
	})
}

var errAlwaysPanics = errors.New("every input with a full vector of rows panicked, so no vector result was compared; set Options.Values or Options.Lengths")

// A trial is one input.
type trial struct {
	rows   int
	offset int // elements after the leading guard page, or atEnd
	mix    mix
	unruly bool // the integers follow the mix too, so that indices may well be out of range
}

const (
	shortRows    = 130  // every length up to this is tried
	workPerTrial = 2000 // of a generated kernel, on average
)

// atEnd is the offset of a slice that ends at the trailing guard page.
const atEnd = -1

func (tr trial) String() string {
	if tr.offset == atEnd {
		return fmt.Sprintf("%d rows that end at a guard page", tr.rows)
	}
	return fmt.Sprintf("%d rows at offset %d", tr.rows, tr.offset)
}

func trials(maxRows int, short bool) []trial {
	var all []trial
	add := func(rows, offset int) {
		if maxRows <= 0 || rows <= maxRows {
			all = append(all, trial{rows: rows, offset: offset, mix: mix((rows + offset + 1) % int(mixes))})
		}
	}
	for rows := range shortRows + 1 {
		for offset := atEnd; offset < 16; offset++ {
			if !short || offset <= 0 || offset == 1+rows%15 {
				add(rows, offset)
			}
		}
	}
	add(kernelrt.Chunk+19, atEnd)
	if !short {
		add(kernelrt.Chunk-1, atEnd)
		add(kernelrt.Chunk, 0)
		add(kernelrt.Chunk+1, 3)
		add(2*kernelrt.Chunk+43, 1)
		add(2*kernelrt.Chunk+43, 2)
	}
	return all
}

// verify compares the kernel, at the active level, with the reference.
func verify(kernel any, opts Options, all []trial) (err error) {
	h, err := newHarness(kernel, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, h.close()) }()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	if opts.Generated != nil {
		if h.supplier != nil {
			all = slices.DeleteFunc(all, func(tr trial) bool { return tr.rows > shortRows })
		}
		return h.explore(all, workPerTrial*len(all))
	}

	const vector = 8
	panics, vectors := 0, 0
	for i, tr := range all {
		tr.unruly = true
		e, err := h.try(make(recipe, len(h.choices)), tr, i, 0, false)
		if err != nil {
			return err
		}
		if tr.rows >= vector {
			vectors++
			if e.panicked {
				panics++
			}
		}
	}
	if vectors > 0 && panics == vectors && h.vector {
		return errAlwaysPanics
	}
	return nil
}
