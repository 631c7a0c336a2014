package core

import (
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/proc"
)

// SharedKernel is a named pass over pointer-free columns that another process can run. It is immutable, and
// any number of worlds can share it.
//
// Its function must depend on nothing but its span and its parameters, because a worker process has its own
// copy of every variable. In every mode, [Span.Commands] and [Span.Has] of a sparse tag panic in it.
type SharedKernel[P any] struct {
	_   [0]*P
	def *kernelDef
}

// kernelDef is a shared kernel without its type.
type kernelDef struct {
	name   string
	key    string // tells it from other definitions of the name, alike in every process
	schema string // all that two processes must agree on to run it
	terms  []Term
	bind   func() kernelCall
}

// kernelCall is a kernel's function, with room for one set of parameters.
type kernelCall interface {
	runSpan(i int, s Span)
	paramBytes() []byte
}

type boundKernel[P any] struct {
	run    func(Span, P)
	params [1]P
}

func (b *boundKernel[P]) runSpan(_ int, s Span) { b.run(s, b.params[0]) }

func (b *boundKernel[P]) paramBytes() []byte { return columns.Bytes(b.params[:]) }

// DefineSharedKernel defines a kernel that calls run for the rows that match the terms. Define it in a
// package-level variable, so that worker processes have it too. It panics with the error of
// [SharedKernelEligible], and if the name is empty or run is nil.
func DefineSharedKernel[P any](name string, run func(Span, P), terms ...Term) *SharedKernel[P] {
	const op = "DefineSharedKernel"
	if name == "" || run == nil {
		panic(fail(ErrInvalid, op, "kernel %q needs both a name and a function", name))
	}
	s, err := compileKernel(op, reflect.TypeFor[P](), terms)
	if err != nil {
		err.Detail = fmt.Sprintf("kernel %q: %s", name, err.Detail)
		panic(err)
	}
	def := &kernelDef{
		name:   name,
		schema: kernelSchema(reflect.ValueOf(run), s),
		terms:  []Term{And(terms...)},
		bind:   func() kernelCall { return &boundKernel[P]{run: run} },
	}
	sharedKernels.add(def)
	return &SharedKernel[P]{def: def}
}

// SharedKernelEligible returns nil if a shared kernel can have these terms and parameters of type P.
// Otherwise it returns [ErrIneligible] with the reason: there is no [Read] or [Write] term, the terms conflict
// or filter on changes, a component that they give access to has a string, slice or reference field, or P
// holds pointers.
func SharedKernelEligible[P any](terms ...Term) error {
	if _, err := compileKernel("SharedKernelEligible", reflect.TypeFor[P](), terms); err != nil {
		return err
	}
	return nil
}

func compileKernel(op string, params reflect.Type, terms []Term) (selection, *Error) {
	s, err := compile(op, terms)
	if err != nil {
		err.Kind = ErrIneligible
		return s, err
	}
	const access = roleWith | roleRead
	accesses := false
	for _, d := range s.demands {
		accesses = accesses || d.role&access == access
		if err := d.checkShareable(op); err != nil {
			return s, err
		}
	}
	if !accesses {
		return s, fail(ErrIneligible, op, "it has no Read or Write term").hint("name the components that it works on")
	}
	if path, t := findPointer(params, "params"); t != nil {
		return s, fail(ErrIneligible, op, "the parameters hold pointers: %s has type %s", path, t).
			hint("use only bools, numbers, arrays and structs")
	}
	return s, nil
}

func (d demand) checkShareable(op string) *Error {
	if d.role&^(roleWith|roleWithout|roleRead|roleWrite) != 0 {
		return fail(ErrIneligible, op, "it has a change filter").of(d.Component).hint("use Changed and Added in a Query")
	}
	for i, f := range d.Fields {
		if d.role&roleRead != 0 && f.Kind.Managed() {
			return fail(ErrIneligible, op, "a %s is a string, slice or reference, which only this process can follow", f.Type).
				in(d.Component, i).hint("move the field to a component of its own")
		}
	}
	return nil
}

// findPointer returns the path and type of the first part of t that holds a pointer, or a nil type.
func findPointer(t reflect.Type, path string) (string, reflect.Type) {
	switch kind := t.Kind(); {
	case t.Size() == 0, kind <= reflect.Complex128:
		return "", nil
	case kind == reflect.Array:
		return findPointer(t.Elem(), path+"[]")
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if path, t := findPointer(f.Type, path+"."+f.Name); t != nil {
				return path, t
			}
		}
		return "", nil
	}
	return path, t
}

func kernelSchema(run reflect.Value, s selection) string {
	var b strings.Builder
	params := run.Type().In(1)
	fmt.Fprintf(&b, "%s(%s/%d)", runtime.FuncForPC(run.Pointer()).Name(), params, params.Size())
	for _, d := range s.demands {
		fmt.Fprintf(&b, " %q/%d/%t{", d.Name, d.role, d.Sparse)
		for _, f := range d.Fields {
			fmt.Fprintf(&b, "%s %s/%d;", f.Path, f.Type, f.Size)
		}
		b.WriteByte('}')
	}
	return b.String()
}

// sharedKernels is every kernel that the process has defined.
var sharedKernels kernelRegistry

type kernelRegistry struct {
	mutex sync.Mutex
	byKey map[string]*kernelDef
	uses  map[string]int // definitions of each name
}

func (r *kernelRegistry) add(def *kernelDef) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.byKey == nil {
		r.byKey, r.uses = map[string]*kernelDef{}, map[string]int{}
	}
	def.key = strconv.Quote(def.name)
	if r.uses[def.name]++; r.uses[def.name] > 1 {
		def.key += fmt.Sprintf(" (definition %d)", r.uses[def.name])
	}
	r.byKey[def.key] = def
}

func (r *kernelRegistry) find(key string) *kernelDef {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.byKey[key]
}

func (r *kernelRegistry) catalog() proc.Catalog {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	catalog := make(proc.Catalog, len(r.byKey))
	for key, def := range r.byKey {
		catalog[key] = def.schema
	}
	return catalog
}
