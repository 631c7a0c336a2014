package front

import (
	"go/ast"
	"go/types"
)

// A binding is what a variable that is declared in the loop stands for: a place, or its
// value if nothing assigns it.
type binding struct {
	argument
	asked bool // whether it has an input
}

// An argument is a value, and where there is one, the expression that gave it.
type argument struct {
	value  object
	source ast.Expr
	frame  *frame
	input  *outside // that has the same value, if one is known
}

// declare gives a variable of the current function its first value.
func (l *lowerer) declare(v *types.Var, first argument) {
	if len(l.assigned[v]) > 0 {
		first = argument{value: l.local(v.Name(), substitute(l.Scope, v.Type()), first.value)}
	} else {
		first.value = l.settle(v.Name(), first.value)
	}
	l.names[v] = &binding{argument: first}
}

// find returns the binding of a local variable of f. Without one, it returns the frame
// that was entered before the loop and declares v, or nil if the declaration was refused.
func (l *lowerer) find(f *frame, v *types.Var) (*binding, *frame) {
	for ; f.names[v] == nil && f.env != nil && !within(f.body, v.Pos()); f = f.env {
	}
	if b := f.names[v]; b != nil {
		return b, nil
	}
	if !f.outer || l.inLoopBody(v) {
		return nil, nil
	}
	return nil, f
}

func (l *lowerer) inLoopBody(v *types.Var) bool {
	switch loop := l.site.Stmt.(type) {
	case *ast.ForStmt:
		return within(loop.Body, v.Pos())
	case *ast.RangeStmt:
		return within(loop, v.Pos())
	}
	return false
}

// lookup returns the place or the value of the variable that id names.
func (l *lowerer) lookup(id *ast.Ident, v *types.Var) object {
	if isGlobal(v) {
		return l.global(v)
	}
	b, f := l.find(l.frame, v)
	switch {
	case b != nil:
		return b.value
	case f == nil:
		l.abandon()
	case f.constantOf(id) != nil:
		return l.constant(id, f.constantOf(id), substitute(f.Scope, v.Type()))
	case is[*types.Signature](v.Type()):
		return l.outerFunction(f, v)
	}
	return l.outerVar(f, v)
}

// outerFunction returns the function that a variable from before the loop holds, if that is known.
func (l *lowerer) outerFunction(f *frame, v *types.Var) object {
	f, e := f.definition(v)
	if f == nil {
		return opaque{}
	}
	if literal, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		return &function{literal: literal, env: f}
	}
	c, ok := staticCallee(f.Scope, e)
	switch {
	case !ok:
		return l.outerFunction(f, f.variable(e))
	case c.selector == nil:
		return &function{callee: c}
	case f.info().Selections[c.selector].Kind() == types.MethodExpr:
		return &function{callee: c, operand: f.typeOf(c.selector.X)}
	}
	return opaque{}
}
