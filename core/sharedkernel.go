package core

import (
	"fmt"
	"reflect"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/proc"
)

// SharedKernel is a named pass over pointer-free columns that another process can run. It is immutable, and
// any number of worlds can share it.
//
// Its function must depend on nothing but its span and its parameters, because a worker process has its own
// copy of every variable. In every mode, [Span.Commands] and [Span.Has] of a sparse tag panic in it.
type SharedKernel[P any] struct {
	_   [0]*P
	def *proc.Kernel
}

type boundKernel[P any] struct {
	run    func(Span, P)
	params [1]P
}

func (b *boundKernel[P]) RunSpan(_ int, s pass.Span) { b.run(Span{s: s}, b.params[0]) }

func (b *boundKernel[P]) ParamBytes() []byte { return columns.Bytes(b.params[:]) }

// DefineSharedKernel defines a kernel that calls run for the rows that match the terms. Define it in a
// package-level variable, so that worker processes have it too. It panics with the error of
// [SharedKernelEligible], and if the name is empty or run is nil.
func DefineSharedKernel[P any](name string, run func(Span, P), terms ...Term) *SharedKernel[P] {
	const op = "DefineSharedKernel"
	if name == "" || run == nil {
		panic(fault.New(ErrInvalid, op, "kernel %q needs both a name and a function", name).Err())
	}
	s, err := pass.CompileShared(op, And(terms...).clauses, Disabled.def, reflect.TypeFor[P]())
	if err != nil {
		err.Detail = fmt.Sprintf("kernel %q: %s", name, err.Detail)
		panic(err.Err())
	}
	def := &proc.Kernel{Name: name, Selection: s, Bind: func() proc.Call { return &boundKernel[P]{run: run} }}
	proc.Define(def, reflect.ValueOf(run))
	return &SharedKernel[P]{def: def}
}

// SharedKernelEligible returns nil if a shared kernel can have these terms and parameters of type P.
// Otherwise it returns [ErrIneligible] with the reason: there is no [Read] or [Write] term, the terms conflict
// or filter on changes, a component that they give access to has a string, slice or reference field, or P
// holds pointers.
func SharedKernelEligible[P any](terms ...Term) error {
	_, err := pass.CompileShared("SharedKernelEligible", And(terms...).clauses, Disabled.def, reflect.TypeFor[P]())
	return err.Err()
}
