// This program runs each random kernel beside its reference, on every level.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"

	"github.com/stoa-ecs/stoa/kernels"
)

type program struct {
	seed              int
	kernel, reference any
	params, globals   string // their names
	sums              bool
}

var programs []program

// vectorRows counts the rows that assembly ran. The test makes the generated code add to it.
var vectorRows int

// An outcome is all that a call leaves behind, even one that panics.
type outcome struct {
	panicked string
	names    []string
	values   []reflect.Value
}

func (p program) run(f any, tr trial, seed uint64) (o outcome) {
	s, fn := source{rand.New(rand.NewPCG(uint64(p.seed), seed)), tr}, reflect.ValueOf(f)
	o.names = strings.Fields(p.params)
	for i, name := range o.names {
		o.values = append(o.values, s.argument(name, fn.Type().In(i)))
	}
	args := o.values
	for name := range strings.FieldsSeq(p.globals) {
		s.fill(reflect.ValueOf(globals[name]).Elem(), 0)
	}
	defer func() {
		if r := recover(); r != nil {
			o.panicked = fmt.Sprint(r)
		}
		for name := range strings.FieldsSeq(p.globals) {
			o.names, o.values = append(o.names, name), append(o.values, reflect.ValueOf(reflect.ValueOf(globals[name]).Elem().Interface()))
		}
	}()
	for i, result := range fn.Call(args) {
		o.names, o.values = append(o.names, fmt.Sprint("result ", i)), append(o.values, result)
	}
	return o
}

// differ describes the first place at which two values have other bits. Any NaN equals any other.
func differ(got, want reflect.Value) string {
	switch got.Kind() {
	case reflect.Slice, reflect.Array:
		if got.Len() != want.Len() {
			return fmt.Sprintf(" has length %d, want %d", got.Len(), want.Len())
		}
		for i := range got.Len() {
			if d := differ(got.Index(i), want.Index(i)); d != "" {
				return fmt.Sprintf("[%d]%s", i, d)
			}
		}
		return ""
	case reflect.Struct:
		for i := range got.NumField() {
			if d := differ(got.Field(i), want.Field(i)); d != "" {
				return "." + got.Type().Field(i).Name + d
			}
		}
		return ""
	case reflect.Pointer:
		return differ(got.Elem(), want.Elem())
	}
	if got.CanFloat() && bits64(got.Float()) == bits64(want.Float()) || !got.CanFloat() && got.Equal(want) {
		return ""
	}
	return fmt.Sprintf(" is %v, want %v", got, want)
}

func (got outcome) differ(want outcome) string {
	if got.panicked != want.panicked {
		return fmt.Sprintf("the panic is %q, want %q", got.panicked, want.panicked)
	}
	for i, name := range want.names {
		if d := differ(got.values[i], want.values[i]); d != "" {
			return fmt.Sprintf("%s%s (panic %q)", name, d, want.panicked)
		}
	}
	return ""
}

// A tally says how much a run has shown.
type tally struct {
	calls, panics, failures int
	rows, vectorRows        int   // of the calls that do not panic
	scalar                  []int // the programs of which assembly ran no row
}

func (t *tally) check(p program) {
	trials := []trial{{0, false, false}, {5, true, false}, {8, false, false}, {17, true, false}, {32, false, false},
		{43, true, true}, {67, false, true}, {80, true, false}, {131, false, false}}
	if p.sums && p.seed%4 == 0 {
		trials = append(trials, trial{rows: 2650})
	}
	reached := false
	for n, tr := range trials {
		want := p.run(p.reference, tr, uint64(n))
		if t.calls++; want.panicked != "" {
			t.panics++
		}
		vectorRows = 0
		for _, level := range kernels.Available() {
			must(kernels.Force(level))
			if d := p.run(p.kernel, tr, uint64(n)).differ(want); d != "" {
				fmt.Printf("seed %d, %v, %+v: %s\n", p.seed, level, tr, d)
				t.failures++
				return
			}
		}
		reached = reached || vectorRows > 0
		if want.panicked == "" && tr.rows < 1000 {
			t.rows, t.vectorRows = t.rows+tr.rows, t.vectorRows+min(vectorRows, tr.rows)
		}
	}
	if !reached {
		t.scalar = append(t.scalar, p.seed)
	}
}

func main() {
	var t tally
	for _, p := range programs {
		t.check(p)
	}
	fmt.Printf("%d programs on %v: %d failed; %d of %d inputs panic; assembly ran %d%% of the rows, and none of %v\n",
		len(programs), kernels.Available(), t.failures, t.panics, t.calls, 100*t.vectorRows/max(t.rows, 1), t.scalar)
	weak := 4*t.panics > t.calls || 5*t.vectorRows < 3*t.rows || 8*len(t.scalar) > len(programs)
	if weak = weak && len(programs) >= 50; weak {
		fmt.Println("that tests too little of the vector code")
	}
	if t.failures > 0 || weak {
		os.Exit(1)
	}
}
