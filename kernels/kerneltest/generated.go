package kerneltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
)

// Args holds arguments by the names of their parameters. In row form a column is named
// as in "p.X". A package variable that the kernel uses can be given by its name too.
type Args = map[string]any

var supplied = map[string]func(*rand.Rand, int) Args{}

// Supply gives inputs to the generated test of the kernel with this name, which needs
// them if it finds none that reach the vector code. Call it from an init function, in a
// test file of your own.
//
// The test calls args with 0 to 320 rows, and copies what it returns. It makes up the
// arguments that are left out.
func Supply(kernel string, args func(r *rand.Rand, rows int) Args) { supplied[kernel] = args }

// Generated is what kernelgen knows of a kernel. With it [Check] finds its own inputs,
// discards those that take too long, and compares panics and what they leave behind.
type Generated struct {
	Name      string
	Params    []string
	Matched   []int          // the parameters that must be equally long
	Variables map[string]any // pointers to the package variables that the kernel uses
	Loops     int            // how many have vector code

	// Copy is the kernel again, with calls of Meter's methods.
	Copy  any
	Meter *Meter
}

// A Meter watches the copy of a generated kernel.
type Meter struct {
	left  int
	loops uint64
}

// Step counts one pass of a loop. It panics if there have been too many.
func (m *Meter) Step() {
	if m.left--; m.left < 0 {
		panic("kerneltest: the input takes too long")
	}
}

// Ran notes that the vector code of a loop has run so many rows.
func (m *Meter) Ran(loop, rows int) {
	if rows > 0 {
		m.loops |= 1 << (loop % 64)
	}
}

// supply replaces the values that the user gives.
func (h *harness) supply(values []reflect.Value, r *rand.Rand, rows int) error {
	if h.supplier == nil {
		return nil
	}
	for name, arg := range h.supplier(r, rows) {
		i := slices.IndexFunc(h.args, func(a argument) bool { return a.name == name })
		if i < 0 {
			return fmt.Errorf("kerneltest.Supply gives %q, but %s has only %q", name, h.Generated.Name, h.names())
		}
		v, t := reflect.ValueOf(arg), h.args[i].typ
		values[i] = reflect.New(t).Elem()
		switch {
		case arg == nil:
		case v.Type().AssignableTo(t):
			values[i].Set(v)
		case isNumber(t.Kind()) && v.CanConvert(t):
			values[i].Set(v.Convert(t))
		default:
			return fmt.Errorf("kerneltest.Supply gives a %T for %s, which is a %v", arg, name, t)
		}
	}
	return nil
}

func (h *harness) names() (all []string) {
	for _, a := range h.args {
		all = append(all, a.name)
	}
	return all
}

var errUnreached = errors.New("no input reached the vector code, so it was not tested")

func (h *harness) unreached() error {
	return fmt.Errorf("%w: each one panicked, took too long, or left its rows to Go, for a reason that kernelgen -explain may give.\n%s", errUnreached, h.howToSupply())
}

func (h *harness) howToSupply() string {
	return fmt.Sprintf(`Give arguments that suit the kernel, in a test file of your own:

	func init() {
		kerneltest.Supply(%q, func(r *rand.Rand, rows int) kerneltest.Args {
			return kerneltest.Args{ /* any of %q */ }
		})
	}`, h.Generated.Name, h.names())
}
