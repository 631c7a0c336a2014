// Package kerneltest proves that a kernel gives the same bits on every level.
//
// [Check] takes any kernel, generated or written by hand, and makes its own
// inputs. [Levels] runs a test of your own on each level.
package kerneltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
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
}

// Check calls kernel on every level, as [Levels] does, and fails unless each
// call leaves the same bits as the reference in every slice and result. Any NaN
// equals any other.
//
// The kernel is a function whose parameters and results are bools, integers,
// floats or structs and arrays of those; parameters may be slices of them too.
// It is called with 0 to 130 rows and across [kernelrt.Chunk], on slices at every
// alignment and against guard pages, with ordinary values and with NaN, zeros,
// infinities, subnormals and the integer limits. A scalar int is taken for a loop
// bound, and is small. The inputs are the same on every run; -short tries fewer.
func Check(t *testing.T, kernel any, opts Options) {
	t.Helper()
	Levels(t, func(t *testing.T) {
		err := verify(kernel, opts, trials(opts.MaxRows, testing.Short()))
		if errors.Is(err, errAlwaysPanics) {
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
}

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
			all = append(all, trial{rows, offset, mix((rows + offset + 1) % int(mixes))})
		}
	}
	for rows := range 131 {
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
	if opts.Reference == nil {
		opts.Reference = kernel
	}
	got, err := newCaller(kernel, opts, all)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, got.close()) }()
	if ref := reflect.TypeOf(opts.Reference); ref != got.fn.Type() {
		return fmt.Errorf("the reference is a %v, but the kernel is a %v", ref, got.fn.Type())
	}
	want, err := newCaller(opts.Reference, opts, all)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, want.close()) }()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))

	const vector = 8
	panics, vectors := 0, 0
	for i, tr := range all {
		want.draw(tr, rand.New(rand.NewPCG(uint64(i), 0x5704)))
		got.copyFrom(want, tr)
		restore := force(kernelrt.Portable)
		want.call()
		restore()
		got.call()
		if err := compare(got, want, opts.MayPanic); err != nil {
			return fmt.Errorf("%v: %w", tr, err)
		}
		if tr.rows >= vector {
			vectors++
			if want.panicked != nil {
				panics++
			}
		}
	}
	if vectors > 0 && panics == vectors {
		return errAlwaysPanics
	}
	return nil
}

// compare returns the first difference between two calls on the same input.
func compare(got, want *caller, mayPanic bool) error {
	for _, c := range []*caller{got, want} {
		if isFault(c.panicked) {
			return fmt.Errorf("memory outside the slices was touched: %v", c.panicked)
		}
		for i, p := range c.params {
			if !p.marginsIntact() {
				return fmt.Errorf("memory beside parameter %d was written", i)
			}
		}
	}
	switch {
	case want.panicked != nil && !mayPanic:
		return fmt.Errorf("the reference panicked: %v", want.panicked)
	case (got.panicked == nil) != (want.panicked == nil):
		return fmt.Errorf("the kernel's panic is %v, but the reference's is %v", got.panicked, want.panicked)
	case want.panicked != nil:
		return nil
	}
	for i, p := range got.params {
		if err := p.layout.compare(p.data(), want.params[i].data()); err != nil {
			return fmt.Errorf("parameter %d: %w", i, err)
		}
	}
	for i, l := range got.resultLayouts {
		if err := l.compare(bytesOf(got.results[i]), bytesOf(want.results[i])); err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
	}
	return nil
}

func isFault(panicked any) bool {
	_, ok := panicked.(interface {
		runtime.Error
		Addr() uintptr
	})
	return ok
}
