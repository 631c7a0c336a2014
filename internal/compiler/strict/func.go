package strict

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A Func is the copy of one function, while it is being written.
type Func struct {
	*Copier
	*Locals
	*instance

	locals map[token.Pos]string // by where each is declared
	loops  []Loop               // with the calls that remain from here
	terms  []term               // likewise
	moved  bool                 // its expressions go where their local constants are out of scope

	captured map[*types.Var]Value // the variables of its callers that it has pointers to

	top         string               // what has been prepended
	before      map[ast.Stmt]string  // what runs ahead of a statement on the way out of a loop
	innerLabels map[token.Pos]string // where a label has been split in two, the one for break and continue
}

func (c *Copier) newFunc(in *instance, loops []Loop) *Func {
	return &Func{
		Copier: c, Locals: c.NewLocals(), instance: in, loops: loops, captured: map[*types.Var]Value{},
		locals: map[token.Pos]string{}, before: map[ast.Stmt]string{}, innerLabels: map[token.Pos]string{},
	}
}

// Decl returns the function that is being copied.
func (f *Func) Decl() *ast.FuncDecl { return f.decl }

// local returns the new name of what is declared at pos.
func (f *Func) local(pos token.Pos, name string) string {
	if f.locals[pos] == "" {
		f.locals[pos] = f.Local(name)
	}
	return f.locals[pos]
}

// Var returns a variable of the function, one that a loop in it has captured, or one of any package.
func (f *Func) Var(v *types.Var) Value {
	if value, ok := f.captured[v]; ok {
		return value
	}
	if isLocal(v) {
		return Value{f.local(v.Pos(), v.Name()), f.Resolve(v.Type()), true}
	}
	return Value{f.variable(v, v.Pos()), types.Unalias(v.Type()), true}
}

// Within returns a Func for copying expressions of another scope into f. Their local
// variables are replaced by the primary expressions in bound.
func (f *Func) Within(scope ir.Scope, bound map[*types.Var]string) *Func {
	inner := f.newFunc(newInstance(scope, f.decl), nil)
	inner.Locals, inner.localTypes, inner.moved = f.Locals, f.localTypes, true
	for v, text := range bound {
		inner.locals[v.Pos()] = text
	}
	return inner
}

// Signature returns the parameters and the results. A receiver is the first parameter.
func (f *Func) Signature() string {
	sig := f.Package.Info.Defs[f.decl.Name].(*types.Func).Signature()
	var receiver *types.Var
	if r := sig.Recv(); r != nil {
		receiver = types.NewParam(r.Pos(), r.Pkg(), r.Name(), f.Resolve(r.Type()))
	}
	return f.signature(receiver, f.Resolve(sig).(*types.Signature), f.param)
}

func (f *Func) param(v *types.Var) string { return f.local(v.Pos(), v.Name()) }

// Body returns the function's statements.
func (f *Func) Body() string { return f.functionBody(f.decl.Body) }

func (f *Func) functionBody(body *ast.BlockStmt) string {
	outer := f.top
	defer func() { f.top = outer }()
	f.top = ""
	text := f.stmts(body.List)
	return f.top + text
}

// Prepend adds a statement to those that start the present function or function literal.
func (f *Func) Prepend(statement string) { f.top += statement + "\n" }

// Defers reports whether the function has a defer statement, in any of its literals too.
func (f *Func) Defers() bool {
	for n := range ast.Preorder(f.decl.Body) {
		if _, ok := n.(*ast.DeferStmt); ok {
			return true
		}
	}
	return false
}

// LoopBody returns the statements inside a for or range statement. Finish runs once on
// every way out of the body that ends the loop, as soon as that way is certain.
func (f *Func) LoopBody(loop ast.Stmt, finish string) string {
	if finish != "" {
		for _, s := range f.exits(loop) {
			f.before[s] = finish + f.before[s] // an inner loop finishes first
		}
	}
	return f.stepped(f.stmts(bodyOf(loop).List))
}

func bodyOf(loop ast.Stmt) *ast.BlockStmt {
	if r, ok := loop.(*ast.RangeStmt); ok {
		return r.Body
	}
	return loop.(*ast.ForStmt).Body
}

func (f *Func) stepped(text string) string {
	if f.step == "" {
		return text
	}
	return f.step + "\n" + text
}

// planned returns what writes the loop s, or nil.
func (f *Func) planned(s ast.Stmt) *Loop {
	i := slices.IndexFunc(f.loops, func(l Loop) bool { return l.Stmt == s && len(l.Calls) == 0 })
	if i < 0 {
		return nil
	}
	return &f.loops[i]
}

// labelled copies a statement with its label. A loop that is replaced begins with its
// set-up, so a goto keeps the label there, and break and continue get one on the loop.
func (f *Func) labelled(s *ast.LabeledStmt) string {
	name, loop := f.local(s.Label.Pos(), s.Label.Name), f.planned(s.Stmt)
	if loop == nil {
		return name + ":\n" + f.before[s.Stmt] + f.Stmt(s.Stmt)
	}
	var outer, inner string
	ast.Inspect(f.decl.Body, func(n ast.Node) bool {
		b, ok := n.(*ast.BranchStmt)
		switch {
		case !ok || b.Label == nil || f.Package.Info.Uses[b.Label].Pos() != s.Label.Pos():
		case b.Tok == token.GOTO:
			outer = name + ":\n"
		case inner == "":
			f.innerLabels[s.Label.Pos()] = f.Local(name + "Loop")
			inner = f.innerLabels[s.Label.Pos()] + ":"
		}
		return true
	})
	return outer + loop.Write(f, inner)
}

// jump copies a break, continue, goto or fallthrough.
func (f *Func) jump(s *ast.BranchStmt) string {
	if s.Label == nil {
		return s.Tok.String()
	}
	target := f.Package.Info.Uses[s.Label].Pos()
	name := f.local(target, s.Label.Name)
	if s.Tok == token.GOTO {
		return f.stepped("goto " + name)
	}
	if inner := f.innerLabels[target]; inner != "" {
		name = inner
	}
	return s.Tok.String() + " " + name
}

// closure copies a function literal.
func (f *Func) closure(e *ast.FuncLit) string {
	return "func" + f.signature(nil, f.TypeOf(e).(*types.Signature), f.param) + " {\n" + f.functionBody(e.Body) + "\n}"
}
