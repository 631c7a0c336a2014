package kerneltest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

const (
	margin = 128  // bytes watched on each side of a slice
	canary = 0xA5 // what they hold
)

var canaries = bytes.Repeat([]byte{canary}, margin)

// A caller holds a function, the memory of its arguments and the outcome of its
// last call.
type caller struct {
	fn            reflect.Value
	params        []*param
	resultLayouts []layout
	results       []reflect.Value
	panicked      any
}

// A param is one argument. A scalar is stored as a slice of one element.
type param struct {
	typ    reflect.Type
	layout layout
	length func(rows int) int
	value  func(r *rand.Rand, rows int) float64 // nil for the default mix
	mem    []byte
	free   func() error
	lo, hi int // the argument's bytes in mem
}

func newCaller(fn any, opts Options, all []trial) (*caller, error) {
	c := &caller{fn: reflect.ValueOf(fn)}
	if c.fn.Kind() != reflect.Func || c.fn.IsNil() || c.fn.Type().IsVariadic() {
		return nil, fmt.Errorf("a kernel is a function with fixed parameters, not %T", fn)
	}
	typ := c.fn.Type()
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
	for i := range typ.NumOut() {
		l, err := layoutOf(typ.Out(i))
		if err != nil {
			return nil, fmt.Errorf("result %d: %w", i, err)
		}
		c.resultLayouts = append(c.resultLayouts, l)
	}
	for i := range typ.NumIn() {
		p := &param{typ: typ.In(i), length: opts.Lengths[i], value: opts.Values[i]}
		if err := p.allocate(all); err != nil {
			return nil, errors.Join(fmt.Errorf("parameter %d: %w", i, err), c.close())
		}
		c.params = append(c.params, p)
	}
	return c, nil
}

func (c *caller) close() (err error) {
	for _, p := range c.params {
		err = errors.Join(err, p.free())
	}
	return err
}

// draw sets the arguments to random values.
func (c *caller) draw(tr trial, r *rand.Rand) {
	for i, p := range c.params {
		p.place(tr, i)
		next := func(kind reflect.Kind) float64 { return tr.mix.draw(r, kind) }
		if p.value != nil {
			next = func(reflect.Kind) float64 { return p.value(r, tr.rows) }
		}
		p.layout.fill(p.data(), next)
	}
}

// copyFrom sets the arguments to those of src, which has not been called yet.
func (c *caller) copyFrom(src *caller, tr trial) {
	for i, p := range c.params {
		p.place(tr, i)
		copy(p.data(), src.params[i].data())
	}
}

func (c *caller) call() {
	args := make([]reflect.Value, len(c.params))
	for i, p := range c.params {
		args[i] = p.arg()
	}
	defer func() { c.panicked = recover() }()
	c.results = c.fn.Call(args)
}

// allocate maps room for the longest of the trials.
func (p *param) allocate(all []trial) (err error) {
	elem := p.typ
	if p.typ.Kind() != reflect.Slice {
		p.length = func(int) int { return 1 }
	} else if elem = p.typ.Elem(); p.length == nil {
		p.length = func(rows int) int { return rows }
	}
	if p.layout, err = layoutOf(elem); err != nil {
		return err
	}
	longest := 0
	for _, tr := range all {
		n := p.length(tr.rows)
		if n < 0 {
			return fmt.Errorf("its length for %d rows is %d", tr.rows, n)
		}
		longest = max(longest, n)
	}
	p.mem, p.free, err = guarded((longest + 16) * p.layout.size)
	return err
}

// place positions the argument, and resets its margins. Away from the guard
// pages, the index of the parameter gives each slice a different alignment.
func (p *param) place(tr trial, index int) {
	size := p.length(tr.rows) * p.layout.size
	switch tr.offset {
	case atEnd:
		p.lo = len(p.mem) - size
	case 0:
		p.lo = 0
	default:
		p.lo = (tr.offset + 5*index) % 16 * p.layout.size
	}
	p.hi = p.lo + size
	before, after := p.margins()
	copy(before, canaries)
	copy(after, canaries)
}

func (p *param) data() []byte { return p.mem[p.lo:p.hi] }

func (p *param) margins() (before, after []byte) {
	return p.mem[max(p.lo-margin, 0):p.lo], p.mem[p.hi:min(p.hi+margin, len(p.mem))]
}

func (p *param) marginsIntact() bool {
	before, after := p.margins()
	return bytes.HasPrefix(canaries, before) && bytes.HasPrefix(canaries, after)
}

// arg views the bytes as the parameter's type, which layoutOf found free of
// pointers. They are aligned, being whole elements from an end of mem.
func (p *param) arg() reflect.Value {
	at := unsafe.Pointer(unsafe.SliceData(p.data()))
	if p.typ.Kind() != reflect.Slice {
		return reflect.NewAt(p.typ, at).Elem()
	}
	return reflect.SliceAt(p.typ.Elem(), at, (p.hi-p.lo)/max(p.layout.size, 1)).Convert(p.typ)
}

// bytesOf returns a copy of the memory of v.
func bytesOf(v reflect.Value) []byte {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return unsafe.Slice((*byte)(p.UnsafePointer()), v.Type().Size())
}
