package kerneltest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"

	"github.com/stoa-ecs/stoa/kernels/internal/cpu"
	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// A harness calls a kernel and its reference on equal inputs.
type harness struct {
	Options
	kernel, reference reflect.Value
	args              []argument // the parameters, and then the package variables
	choices           []*shape   // what a recipe has a choice for
	matched           []int      // the choices of the slices that must be equally long
	supplier          func(*rand.Rand, int) Args
	vector            bool // assembly can run
	got, want         arena
}

type argument struct {
	*shape
	name              string
	variable, initial reflect.Value // of a package variable
}

func newHarness(kernel any, opts Options) (*harness, error) {
	h := &harness{Options: opts, kernel: reflect.ValueOf(kernel)}
	if h.kernel.Kind() != reflect.Func || h.kernel.IsNil() {
		return nil, fmt.Errorf("a kernel is a function, not %T", kernel)
	}
	typ := h.kernel.Type()
	for i := range opts.Lengths {
		if i < 0 || i >= typ.NumIn() || typ.In(i).Kind() != reflect.Slice {
			return nil, fmt.Errorf("parameter %d of %v is in Options.Lengths, but is no slice", i, typ)
		}
	}
	for i := range opts.Values {
		if i < 0 || i >= typ.NumIn() {
			return nil, fmt.Errorf("parameter %d of %v is in Options.Values, but does not exist", i, typ)
		}
	}
	for i := range typ.NumIn() {
		h.args = append(h.args, argument{shape: h.shapeOf(typ.In(i), false, nil), name: fmt.Sprint(i)})
	}
	h.vector = vectorRuns()
	reference := opts.Reference
	if g := opts.Generated; g != nil {
		h.describe(g)
		reference = g.Copy
	} else if reference == nil {
		reference = kernel
	}
	if reflect.TypeOf(reference) != typ {
		return nil, fmt.Errorf("the reference is a %T, but the kernel is a %v", reference, typ)
	}
	h.reference = reflect.ValueOf(reference)
	for _, a := range h.args[:typ.NumIn()] {
		if a.holdsChannel() && h.supplier == nil {
			err := fmt.Errorf("parameter %s holds a channel, on which the kernel could wait for ever", a.name)
			if h.Generated != nil {
				err = fmt.Errorf("%w.\n%s", err, h.howToSupply())
			}
			return nil, err
		}
	}
	return h, nil
}

// vectorRuns reports whether the active level runs assembly.
func vectorRuns() bool { return !kernelrt.Race && cpu.Runnable.Load()&^(1<<uint(cpu.Portable)) != 0 }

func (h *harness) describe(g *Generated) {
	h.supplier, h.vector = supplied[g.Name], h.vector && g.Loops > 0
	for i, name := range g.Params {
		h.args[i].name = name
	}
	for _, i := range g.Matched {
		h.matched = append(h.matched, h.args[i].choice)
	}
	for _, name := range slices.Sorted(maps.Keys(g.Variables)) {
		v := reflect.ValueOf(g.Variables[name]).Elem()
		h.args = append(h.args, argument{h.shapeOf(v.Type(), false, nil), name, v, addressable(v)})
	}
}

func (h *harness) close() error { return errors.Join(h.got.close(), h.want.close()) }

// input returns the value of each argument. A package variable keeps its own, if it has been given one.
func (h *harness) input(r recipe, tr trial, seed int) ([]reflect.Value, error) {
	d := &drawer{Rand: rand.New(rand.NewPCG(uint64(seed), 0x5704)), trial: tr, recipe: r, bounds: h.Generated == nil}
	values := make([]reflect.Value, len(h.args))
	for i, a := range h.args {
		d.values = h.Values[i]
		switch length := h.Lengths[i]; {
		case a.initial.IsValid() && !a.initial.IsZero():
			values[i] = a.initial
		case length == nil:
			values[i] = d.value(a.shape, 0)
		case length(tr.rows) < 0:
			return nil, fmt.Errorf("parameter %d: its length for %d rows is %d", i, tr.rows, length(tr.rows))
		default:
			values[i] = reflect.New(a.typ).Elem()
			d.slice(a.shape, values[i], length(tr.rows))
		}
	}
	err := h.supply(values, d.Rand, tr.rows)
	fillMasks(values, d.Rand)
	return values, err
}

// An outcome is what a call leaves behind.
type outcome struct {
	args, results []reflect.Value
	panicked      any
}

// call runs fn on a copy of the input. Its error is for memory that fn had no right to.
func (h *harness) call(fn reflect.Value, input []reflect.Value, tr trial, in *arena) (o outcome, err error) {
	if o.args, err = in.load(input, tr.offset); err != nil {
		return o, err
	}
	params := o.args[:fn.Type().NumIn()]
	for i := len(params); i < len(h.args); i++ {
		h.args[i].variable.Set(o.args[i])
	}
	defer func() {
		o.panicked = recover()
		for i := len(params); i < len(h.args); i++ {
			o.args[i].Set(h.args[i].variable)
			h.args[i].variable.Set(h.args[i].initial)
		}
		if i, found := in.trampled(); found {
			err = fmt.Errorf("memory beside parameter %s was written", h.args[i].name)
		}
		if isFault(o.panicked) {
			err = fmt.Errorf("memory outside the slices was touched: %v", o.panicked)
		}
	}()
	if fn.Type().IsVariadic() {
		o.results = fn.CallSlice(params)
	} else {
		o.results = fn.Call(params)
	}
	return o, nil
}

func isFault(panicked any) bool {
	_, ok := panicked.(interface {
		runtime.Error
		Addr() uintptr
	})
	return ok
}

// An effort says how one input went.
type effort struct {
	panicked, exhausted bool
	steps, work         int
	loops               uint64 // a bit for each whose vector code ran
}

var errUnsteady = errors.New("the kernel gives different results for one input even in portable Go, so the levels cannot be compared")

// try compares the kernel with the reference on one input, unless that takes more than
// so many steps. With watch, it finds out which vector code ran.
func (h *harness) try(r recipe, tr trial, seed, steps int, watch bool) (e effort, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%v: %w", tr, err)
		}
	}()
	input, err := h.input(r, tr, seed)
	if err != nil {
		return e, err
	}
	meter := new(Meter)
	if h.Generated != nil {
		meter = h.Generated.Meter
	}
	portably := func(in *arena) (outcome, error) {
		defer force(kernelrt.Portable)()
		*meter = Meter{left: steps}
		return h.call(h.reference, input, tr, in)
	}
	want, err := portably(&h.want)
	e = effort{panicked: want.panicked != nil, exhausted: meter.left < 0, steps: steps - meter.left}
	e.work = e.steps + tr.rows + h.want.size/64
	if err != nil || e.exhausted {
		return e, err
	}
	got, err := h.call(h.kernel, input, tr, &h.got)
	if err != nil {
		return e, err
	}
	if err = h.compare(got, want); err != nil && h.Generated != nil {
		// Code around the loop may range over a map, or read a clock.
		for range 20 {
			if again, fault := portably(&h.got); fault == nil && h.compare(again, want) != nil {
				return e, errUnsteady
			}
		}
	}
	if err == nil && watch && h.vector {
		*meter = Meter{left: steps}
		// The copy calls vector code for fewer rows than the kernel does.
		if got, err = h.call(h.reference, input, tr, &h.got); err == nil {
			err = h.compare(got, want)
		}
		e.loops = meter.loops
	}
	return e, err
}

// compare returns the first difference between two calls on the same input.
func (h *harness) compare(got, want outcome) error {
	exact := h.Generated != nil
	switch {
	case want.panicked != nil && !h.MayPanic && !exact:
		return fmt.Errorf("the reference panicked: %v", want.panicked)
	case (got.panicked == nil) != (want.panicked == nil), exact && !samePanic(got.panicked, want.panicked):
		return fmt.Errorf("the kernel's panic is %v, but the reference's is %v", got.panicked, want.panicked)
	case want.panicked != nil && !exact:
		return nil
	}
	c := comparison{}
	for i, a := range h.args {
		if d := c.differ(got.args[i], want.args[i]); d != "" {
			return fmt.Errorf("parameter %s: %s", a.name, d)
		}
	}
	for i := range want.results {
		if d := c.differ(addressable(got.results[i]), addressable(want.results[i])); d != "" {
			return fmt.Errorf("result %d: %s", i, d)
		}
	}
	return nil
}

func samePanic(got, want any) bool {
	return comparison{}.differ(reflect.ValueOf(&got).Elem(), reflect.ValueOf(&want).Elem()) == ""
}
