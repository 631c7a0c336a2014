// Package front finds the loops of a kernel, and turns each into [ir.Rows]: calls are
// inlined, structs are split into their fields, and what each pointer, slice and
// function value refers to is worked out while compiling.
package front

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// The limits of one loop, after inlining.
const (
	maxSize     = 30_000 // expressions and statements
	maxNesting  = 200    // of expressions and statements, calls included
	maxBranches = 1000   // if statements and cases
	maxLoops    = 100    // inner loops
	maxDepth    = 8      // inner loops, one inside another
	maxLocal    = 4096   // numbers in one local array
)

// Lower returns one loop of k in typed form, or every reason why it has none. With join,
// slices that were cut from one share a buffer if the loop writes any of them.
func Lower(prog *load.Program, k *ir.Kernel, site *ir.Site, join bool) (*ir.Rows, []*diag.Refusal) {
	known := &knowledge{
		program: newProgram(prog), roots: map[any]*outside{}, costs: map[ast.Stmt]loopCost{}, shapes: map[string]object{},
		join: join,
	}
	for {
		l := &lowerer{
			knowledge: known, kernel: k, site: site,
			inputs: map[*outside]*ir.Var{}, buffers: map[*outside]*ir.Buffer{},
			copies: map[*ir.Var]bool{}, kept: map[*ir.Var]bool{},
		}
		body := l.run()
		switch {
		case l.tooLarge && l.unrolled:
			known.keepLoops = true
		case l.again:
		case len(l.refusals) > 0:
			return nil, distinct(l.refusals)
		case l.relate():
		default:
			rows := tidy(body, l.copies, l.kept)
			rows.Vars, rows.Required, rows.Aliases, rows.Captured = l.vars, l.required, l.aliases, l.captured
			return rows, nil
		}
	}
}

// knowledge is what one attempt at a loop hands to the next. An attempt assumes that
// the loop leaves unchanged whatever it has not been seen to change, and is repeated if
// that turns out wrong. Knowledge only grows, so there are few attempts.
type knowledge struct {
	*program
	roots           map[any]*outside
	stored, trusted typeSet // the types that the loop writes to memory, and that it was assumed not to
	costs           map[ast.Stmt]loopCost
	shapes          map[string]object // by their keys, of the references that are read before they are set; nil if it proved wrong
	keepLoops       bool              // unrolling passes a limit
	captured        []*types.Var

	join    bool
	views   map[*outside]view // nil until the families have been looked for
	aliases []ir.Aliases
}

// A lowerer makes one attempt at a loop.
type lowerer struct {
	*knowledge
	cursor
	kernel *ir.Kernel
	site   *ir.Site
	home   *frame // of the function that holds the loop

	vars     int
	inputs   map[*outside]*ir.Var
	buffers  map[*outside]*ir.Buffer
	copies   map[*ir.Var]bool // each holds what another variable was when it was read
	kept     map[*ir.Var]bool // Go needs them, though no statement may read them
	required []*ir.Origin
	reached  []*outside

	size, branches, loops int
	choices               int // how often a local array was given an index that is no constant

	refusals                  []*diag.Refusal
	abandoning                bool // the panic under way is that of abandon
	again, tooLarge, unrolled bool
}

// A cursor is where the lowerer is, in the source and in its output.
type cursor struct {
	*frame
	node    ast.Node // the innermost statement or expression
	out     *[]ir.Stmt
	targets *target
	nesting int
	depth   int // the number of inner loops around it
}

func (l *lowerer) run() (body []ir.Stmt) {
	defer func() {
		if l.tooLarge {
			_ = recover() // that of exceed
		}
	}()
	l.out, l.node = &body, l.kernel.Decl.Name
	l.frame = l.framesTo(l.kernel, l.site.Calls)
	l.attempt(l.row)
	return body
}

// distinct drops the repeats that come of lowering one piece of source several times.
func distinct(all []*diag.Refusal) []*diag.Refusal {
	type key struct {
		pos    token.Position
		reason string
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(all, func(r *diag.Refusal) bool {
		k := key{r.Pos, r.Reason}
		repeat := seen[k]
		seen[k] = true
		return repeat
	})
}

func (l *lowerer) position(at ast.Node) token.Position { return l.prog.Fset.Position(at.Pos()) }

// report records a refusal, and goes on.
func (l *lowerer) report(at ast.Node, remedy, reason string, args ...any) {
	r := &diag.Refusal{Pos: l.position(at), Reason: fmt.Sprintf(reason, args...), Remedy: remedy}
	for f := l.frame; f.caller != nil; f = f.caller {
		r.Calls = append(r.Calls, l.position(f.call))
	}
	l.refusals = append(l.refusals, r)
}

// refuse records a refusal, and abandons the innermost attempt.
func (l *lowerer) refuse(at ast.Node, remedy, reason string, args ...any) {
	l.report(at, remedy, reason, args...)
	l.abandon()
}

func (l *lowerer) abandon() {
	l.abandoning = true
	panic("front: abandoned")
}

// attempt runs lower, and reports whether it came to its end.
func (l *lowerer) attempt(lower func()) (ok bool) {
	saved := l.cursor
	defer func() {
		if l.abandoning {
			_ = recover()
			l.abandoning = false
		}
		l.cursor = saved
	}()
	lower()
	return true
}

// exceed gives up on the whole loop.
func (l *lowerer) exceed(remedy, reason string, limit int) {
	l.report(l.node, remedy, reason, limit)
	l.tooLarge = true
	panic("front: past a limit")
}

const splitIt = "split it into several loops"

// grow counts n units of work toward the size limit.
func (l *lowerer) grow(n int) {
	if l.size += n; l.size > maxSize {
		l.exceed(splitIt, "with its calls inlined, the loop has more than %d operations", maxSize)
	}
}

// enter moves the cursor to a node. It is called inside an attempt, which moves it back.
func (l *lowerer) enter(node ast.Node) {
	l.node = node
	l.grow(1)
	if l.nesting++; l.nesting > maxNesting {
		l.exceed("keep partial results in variables", "expressions, statements and calls are nested more than %d deep", maxNesting)
	}
}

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
	l.vars++
	return &ir.Var{ID: l.vars - 1, Name: name, Type: t}
}

func (l *lowerer) assign(v *ir.Var, x *ir.Expr) {
	l.emit(&ir.Assign{Pos: l.position(l.node), Var: v, X: x})
}

// named returns x in a form that may be used many times and is computed once.
func (l *lowerer) named(name string, x *ir.Expr) *ir.Expr {
	if len(x.Args) == 0 {
		return x
	}
	v := l.newVar(name, x.Type)
	l.assign(v, x)
	return ir.Read(v)
}

func (l *lowerer) atom(x *ir.Expr) *ir.Expr { return l.named("t", x) }

// current returns the value that v has now, whatever is assigned to it later.
func (l *lowerer) current(v *ir.Var) *ir.Expr {
	held := l.newVar(v.Name, v.Type)
	l.copies[held] = true
	l.assign(held, ir.Read(v))
	return ir.Read(held)
}

// when emits s for the rows in which cond holds.
func (l *lowerer) when(cond *ir.Expr, s ir.Stmt) {
	if cond.Op != ir.Const {
		l.emit(&ir.If{Cond: cond, Then: []ir.Stmt{s}})
	} else if cond.Int != 0 {
		l.emit(s)
	}
}

func (l *lowerer) leaveIf(cond *ir.Expr) { l.when(cond, &ir.Leave{}) }

// check leaves unless 0 <= index < limit.
func (l *lowerer) check(index, limit *ir.Expr) {
	if index.Op == ir.Const && limit.Op == ir.Const {
		l.leaveIf(ir.Truth(index.Int < 0 || index.Int >= limit.Int))
	} else {
		l.emit(&ir.Check{Index: index, Limit: limit})
	}
}

func (l *lowerer) describe(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == l.prog.Root.Types.Path() {
			return ""
		}
		return p.Name()
	})
}

// refuseType refuses the use of a value that vector code cannot hold.
func (l *lowerer) refuseType(at ast.Node, t types.Type) {
	remedy := "compute a number from it before the loop"
	switch u := t.Underlying().(type) {
	case *types.Map:
		remedy = "copy the map into a slice or an array before the loop, and index that"
	case *types.Chan:
		remedy = "receive into a slice before the loop, or send from one after it"
	case *types.Interface:
		remedy = "use the concrete type, or make the function generic"
	case *types.Signature:
		l.refuse(at, "call a function by name, or one that is assigned once; choose among several with if or switch",
			"which function %s is cannot be told while compiling", text(at))
	case *types.Slice:
		l.refuse(at, "keep the elements in one slice, and take a part of that for each row",
			"%s may be a different slice in each row", text(at))
	case *types.Pointer:
		l.refuse(at, "keep the values in one slice, and hold an index in place of the pointer",
			"%s may point somewhere else in each row", text(at))
	case *types.Basic:
		if u.Info()&types.IsComplex != 0 {
			remedy = "use a struct of two floats"
		} else if u.Info()&types.IsString != 0 {
			remedy = "use integer constants in place of names, or keep all the text in one []byte"
		}
	}
	l.refuse(at, remedy, "vector code cannot use a value of type %s", l.describe(t))
}

// text returns a node as it is in the source, for a message.
func text(at ast.Node) string {
	if e, ok := at.(ast.Expr); ok {
		return types.ExprString(e)
	}
	return "the value"
}
