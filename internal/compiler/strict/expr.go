package strict

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// Value copies an expression that is an operand of a selector, an index or range.
func (f *Func) Value(e ast.Expr) Value {
	return Value{f.Expr(e), f.TypeOf(e), f.Package.Info.Types[e].Addressable()}
}

// Expr copies an expression, which may be nil.
func (f *Func) Expr(e ast.Expr) string { return f.shown(e, f.expr(e)) }

func (f *Func) expr(e ast.Expr) string {
	if e == nil {
		return ""
	}
	if f.Package.Info.Types[e].IsType() {
		return f.Type(f.TypeOf(e))
	}
	if c := f.callee(e); c != nil {
		return f.funcValue(e, c)
	}
	switch e := e.(type) {
	case *ast.Ident:
		return f.ident(e)
	case *ast.BasicLit:
		return e.Value
	case *ast.FuncLit:
		return f.closure(e)
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.KeyValueExpr:
		return f.Expr(e.Key) + ": " + f.Expr(e.Value)
	case *ast.ParenExpr:
		return "(" + f.Expr(e.X) + ")"
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		return f.Open(f.Value(e.X)) + "[" + f.Expr(e.Index) + "]"
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.TypeAssertExpr:
		if e.Type == nil {
			return f.Expr(e.X) + ".(type)"
		}
		return f.Expr(e.X) + ".(" + f.Expr(e.Type) + ")"
	case *ast.CallExpr:
		return f.call(e)
	case *ast.StarExpr:
		return "* " + f.Expr(e.X)
	case *ast.UnaryExpr:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND && f.sealed(f.TypeOf(lit)) {
			return f.Runtime("Address") + "(" + f.Expr(lit) + ")"
		}
		return e.Op.String() + " " + f.Expr(e.X)
	case *ast.BinaryExpr:
		text := f.binary(e)
		if f.mayFuse(e) {
			return f.Convert(f.TypeOf(e), text)
		}
		return text
	}
	panic(fmt.Sprintf("strict: unknown expression %T", e))
}

func (f *Func) binary(e *ast.BinaryExpr) string {
	if f.mayFuse(e) && has(f.TypeOf(e), types.IsComplex) {
		f.refuseComplex(e)
	}
	x, y := f.Expr(e.X), f.Expr(e.Y)
	return f.reported(e, 0, f.TypeOf(e), x) + " " + e.Op.String() + " " + f.reported(e, 1, f.TypeOf(e), y)
}

func (f *Func) refuseComplex(at ast.Node) {
	f.Refuse(at.Pos(), "compute the real and imaginary parts as floats", "Go rounds complex products and quotients differently on each platform")
}

// mayFuse reports whether n is a product or quotient that Go may fuse with what uses it,
// unless a conversion rounds it. Go turns some quotients into products.
func (in *instance) mayFuse(n ast.Node) bool {
	const inexact = types.IsFloat | types.IsComplex
	switch n := n.(type) {
	case *ast.BinaryExpr:
		return (n.Op == token.MUL || n.Op == token.QUO) && !in.isConstant(n) && has(in.TypeOf(n), inexact)
	case *ast.AssignStmt:
		return (n.Tok == token.MUL_ASSIGN || n.Tok == token.QUO_ASSIGN) && has(in.TypeOf(n.Lhs[0]), inexact)
	}
	return false
}

// saturates reports whether n converts a float to an integer.
func (in *instance) saturates(n ast.Node) bool {
	e, ok := n.(*ast.CallExpr)
	return ok && in.Package.Info.Types[e.Fun].IsType() && !in.isConstant(e.Args[0]) &&
		has(in.TypeOf(e), types.IsInteger) && has(in.TypeOf(e.Args[0]), types.IsFloat)
}

func (f *Func) ident(id *ast.Ident) string {
	obj := f.Package.Info.ObjectOf(id)
	switch {
	case id.Name == "_":
		return "_"
	case obj == nil: // the variable of a type switch
		return f.local(id.Pos(), id.Name)
	case isLocal(obj):
		if c, ok := obj.(*types.Const); ok && f.moved {
			return f.constantValue(c.Val(), f.Resolve(c.Type()))
		}
		return f.local(obj.Pos(), id.Name)
	}
	switch obj := obj.(type) {
	case *types.Var:
		return f.variable(obj, id.Pos())
	case *types.Const:
		return f.constant(obj)
	}
	return f.Object(obj)
}

func (f *Func) selector(e *ast.SelectorExpr) string {
	selection := f.Package.Info.Selections[e]
	if selection == nil {
		return f.ident(e.Sel)
	}
	return f.follow(f.Value(e.X), selection.Index()).Text
}

// follow selects each field of a path in turn.
func (f *File) follow(v Value, path []int) Value {
	for _, i := range path {
		v = f.Field(v, i)
	}
	return v
}

func (f *Func) slice(e *ast.SliceExpr) string {
	x := f.Value(e.X)
	// Slicing a slice keeps its type, but an array gives up the type of its elements.
	if _, isSlice := x.Type.Underlying().(*types.Slice); !isSlice {
		x.Text = f.Open(x)
	}
	bounds := f.Expr(e.Low) + ":" + f.Expr(e.High)
	if e.Slice3 {
		bounds += ":" + f.Expr(e.Max)
	}
	return x.Text + "[" + bounds + "]"
}

func (f *Func) conversion(e *ast.CallExpr) string {
	to, arg := f.TypeOf(e), e.Args[0]
	from := f.TypeOf(arg)
	_, generic := types.Unalias(f.Package.Info.TypeOf(e)).(*types.TypeParam)
	product, _ := ast.Unparen(arg).(*ast.BinaryExpr)
	switch {
	case f.saturates(e):
		return f.saturate(to, f.Expr(arg))
	case generic && f.isConstant(arg):
		// In generic code this is no constant, so it may overflow, or be divided by zero.
		return fmt.Sprintf("%s(%s)", f.Runtime("Variable"), f.Convert(to, f.Expr(arg)))
	case product != nil && key(to) == key(from):
		return f.Convert(to, f.binary(product))
	case f.sealed(to) != f.sealed(from) && key(to.Underlying()) == key(from.Underlying()):
		return f.reinterpret(Value{Text: f.Expr(arg)}, f.Type(to))
	}
	return f.Convert(to, f.Expr(arg))
}

// saturate converts a float to the integer type t.
func (f *File) saturate(t types.Type, x string) string {
	basic := types.Typ[t.Underlying().(*types.Basic).Kind()]
	via := basic
	if basic.Kind() == types.Uintptr {
		via = types.Typ[types.Uint]
	}
	text := f.Runtime(title(via.Name())) + "(" + x + ")"
	if key(t) == key(via) {
		return text
	}
	return f.Convert(t, text)
}
