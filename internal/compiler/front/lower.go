// Package front turns the marked functions of a package into [ir.Kernel]s, and
// refuses whatever is outside the kernel language.
package front

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// The limits of one kernel, after inlining.
const (
	maxSize     = 30_000 // expressions and statements
	maxNesting  = 200    // of expressions and statements, calls included
	maxBranches = 1000   // if statements
	maxLoops    = 100    // for statements
	maxDepth    = 8      // inner loops, one inside another
	maxFields   = 256    // of one struct, nested ones included
	maxParams   = 1024   // columns and fields of all parameters
	maxSlices   = 64     // parameters; the wrapper checks each pair for overlap
)

// A lowerer builds one kernel. It refuses by panicking with a *diag.Refusal.
type lowerer struct {
	prog   *load.Program
	kernel *ir.Kernel
	uses   *Uses
	*frame
	out *[]ir.Stmt

	size, nesting, branches, loopCount int
	loops                              []*loop // that enclose the current statement, through all calls
	rows                               *ir.Rows
	fixed                              map[*ir.Var]bool            // loop indices, which no statement assigns
	lookups                            map[*ir.Slice]*diag.Refusal // what to say if the slice is also written
	accumulations                      map[*ir.Var]*diag.Refusal   // what to say if the variable is also read
}

// A frame is one inlined call, or the kernel itself.
type frame struct {
	caller    *frame
	call      token.Pos
	pkg       *load.Package
	decl      *ast.FuncDecl
	names     map[types.Object]location
	mutated   map[types.Object]bool
	overtaken map[ast.Expr]bool
	typeArgs  map[*types.TypeParam]types.Type
	results   [][]place
	body      *ir.Block
	depth     int      // the number of loops around the call
	rowLoop   ast.Stmt // the statement that is, or calls, the row loop
	delegate  ast.Expr // the call, if it is one
}

// A value is the outcome of an expression. Only numbers and bools exist when the
// kernel runs: what a pointer or a slice refers to is known while compiling.
type value struct {
	fields []*ir.Expr // nil where a field is opaque
	target []place    // of a pointer
	slice  *ir.Slice  // a slice, or the row's entity
}

func scalar(e *ir.Expr) value { return value{fields: []*ir.Expr{e}} }

// A place holds one number or bool. The zero place holds an opaque field.
type place struct {
	v      *ir.Var
	column *ir.Slice // at this row
	shared bool      // an opaque field of a component
}

func (l *lowerer) refusal(at ast.Node, remedy, reason string, args ...any) *diag.Refusal {
	r := &diag.Refusal{Pos: l.prog.Fset.Position(at.Pos()), Reason: fmt.Sprintf(reason, args...), Remedy: remedy}
	for f := l.frame; f != nil && f.caller != nil; f = f.caller {
		r.Calls = append(r.Calls, l.prog.Fset.Position(f.call))
	}
	return r
}

func (l *lowerer) refuse(at ast.Node, remedy, reason string, args ...any) {
	panic(l.refusal(at, remedy, reason, args...))
}

// grow counts n units of work toward the size limit.
func (l *lowerer) grow(at ast.Node, n int) {
	if l.size += n; l.size > maxSize {
		l.refuse(at, "split it into several kernels", "with its calls inlined, the kernel has more than %d operations", maxSize)
	}
}

// enter counts a node toward the limits. The caller defers leave.
func (l *lowerer) enter(at ast.Node) {
	l.grow(at, 1)
	if l.nesting++; l.nesting > maxNesting {
		l.refuse(at, "keep partial results in variables", "expressions, statements and calls are nested more than %d deep", maxNesting)
	}
}

func (l *lowerer) leave() { l.nesting-- }

func (l *lowerer) emit(s ...ir.Stmt) { *l.out = append(*l.out, s...) }

// capture returns the statements that lower emits.
func (l *lowerer) capture(lower func()) (list []ir.Stmt) {
	outer := l.out
	l.out = &list
	lower()
	l.out = outer
	return list
}

func (l *lowerer) newVar(name string, t ir.Type) *ir.Var {
	l.kernel.Vars++
	return &ir.Var{ID: l.kernel.Vars - 1, Name: name, Type: t}
}

// temp returns a new variable that holds the present value of e.
func (l *lowerer) temp(e *ir.Expr) *ir.Expr {
	v := l.newVar("t", e.Type)
	l.emit(&ir.Assign{Var: v, X: e})
	return ir.Read(v)
}

// settled reports whether e has the same value wherever it is in scope.
func (l *lowerer) settled(e *ir.Expr) bool {
	return e.Op == ir.Const || e.Op == ir.Len || e.Op == ir.Ref && l.fixed[e.Var]
}

// snapshot returns v in a form that later assignments do not change.
func (l *lowerer) snapshot(v value) value {
	fields := make([]*ir.Expr, len(v.fields))
	for i, e := range v.fields {
		if fields[i] = e; e != nil && !l.settled(e) {
			fields[i] = l.temp(e)
		}
	}
	v.fields = fields
	return v
}

// apply is [ir.Apply], but leaves no operation with only constant operands: Go
// would evaluate that exactly in the portable code, and not as a kernel does.
func (l *lowerer) apply(op ir.Op, t ir.Type, args ...*ir.Expr) *ir.Expr {
	e := ir.Apply(op, t, args...)
	if e.Op != ir.Const && args[0].Op == ir.Const && args[len(args)-1].Op == ir.Const {
		e.Args[0] = l.temp(args[0])
	}
	return e
}
