package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// expr returns the value of e.
func (l *lowerer) expr(e ast.Expr) object {
	if values, done := l.early[e]; done {
		return values[0]
	}
	return l.valueOf(e, l.typeOf(e))
}

// valueOf returns the value of e, which has the type t. What vector code cannot compute
// becomes an input if it is the same in all rows.
func (l *lowerer) valueOf(e ast.Expr, t types.Type) (value object) {
	if c := l.info().Types[e].Value; c != nil {
		return l.constant(e, c, t)
	}
	if l.worthHoisting(e, t) {
		if o := l.invariant(l.frame, e, t); o != nil {
			return l.read(l.require(o), t)
		}
	}
	refused, emitted, required := len(l.refusals), len(*l.out), len(l.required)
	ok := l.attempt(func() {
		l.enter(e)
		value = l.evaluate(e, t)
		if _, unknown := value.(opaque); unknown && isReference(t) {
			l.refuseType(e, t)
		}
	})
	usable := basic(t) != ir.None || isAggregate(t) || is[*types.Slice](t) || is[*types.Pointer](t)
	if len(l.refusals) > refused && usable && !l.inLibrary() {
		if o := l.invariant(l.frame, e, t); o != nil {
			l.refusals, *l.out, l.required = l.refusals[:refused], (*l.out)[:emitted], l.required[:required]
			return l.read(l.require(o), t)
		}
	}
	switch {
	case ok:
		return value
	case basic(t) == ir.None:
		l.abandon()
	}
	return number{ir.Read(l.newVar("refused", basic(t)))} // so that the rest is looked at too
}

// operand returns the value of e, which must be a number or a bool.
func (l *lowerer) operand(e ast.Expr) *ir.Expr {
	n, ok := l.expr(e).(number)
	if !ok {
		l.refuseType(e, l.typeOf(e))
	}
	return n.x
}

// index returns an index or a count as an I64, which is negative if it is too large for one.
func (l *lowerer) index(e ast.Expr) *ir.Expr {
	if c := l.info().Types[e].Value; c != nil {
		return l.constant(e, c, intType).(number).x
	}
	return l.atom(convert(l.operand(e), ir.I64))
}

func (l *lowerer) evaluate(e ast.Expr, t types.Type) object {
	if is[*types.Signature](t) {
		if c, ok := staticCallee(l.Scope, e); ok {
			return l.functionValue(c)
		}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.CallExpr:
		return l.call(e)[0]
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		return number{l.binary(e)}
	case *ast.SliceExpr:
		return l.subSlice(e)
	case *ast.CompositeLit:
		return l.composite(e, t)
	case *ast.FuncLit:
		return &function{literal: e, env: l.frame}
	case *ast.TypeAssertExpr:
		l.refuseType(e.X, l.typeOf(e.X))
	}
	if l.info().Types[e].IsNil() {
		return zero{}
	}
	return l.read(l.locate(e), t)
}

func (l *lowerer) constant(at ast.Expr, c constant.Value, t types.Type) object {
	l.grow(1)
	typ := basic(t)
	switch whole, real := constant.ToInt(c), constant.ToFloat(c); {
	case typ == ir.None:
		return opaque{}
	case typ == ir.Bool && c.Kind() == constant.Bool:
		return number{ir.Truth(constant.BoolVal(c))}
	case typ.IsInteger() && whole.Kind() == constant.Int:
		n, exact := constant.Int64Val(whole)
		if !exact {
			large, _ := constant.Uint64Val(whole)
			n = int64(large)
		}
		return number{ir.Integer(typ, n)}
	case typ == ir.F32 && real.Kind() == constant.Float:
		f, _ := constant.Float32Val(real)
		return number{&ir.Expr{Type: typ, Float: float64(f + 0)}} // a constant is never -0
	case typ == ir.F64 && real.Kind() == constant.Float:
		f, _ := constant.Float64Val(real)
		return number{&ir.Expr{Type: typ, Float: f + 0}}
	}
	l.refuse(at, "correct its declaration", "the constant is no %v", typ)
	return nil
}

// locate returns the place that e stands for, or its value if it is no place.
func (l *lowerer) locate(e ast.Expr) (o object) {
	if l.nesting++; l.nesting > maxNesting {
		l.enter(e)
	}
	defer func() { l.nesting-- }()
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.locate(e.X)
	case *ast.Ident:
		v := l.variable(e)
		if v == nil {
			l.refuse(e, "correct its declaration", "%s is no variable", e.Name)
		}
		return l.lookup(e, v)
	case *ast.StarExpr:
		return l.deref(l.expr(e.X), l.typeOf(e.X))
	case *ast.IndexExpr:
		elements, length := l.elements(e.X)
		index := l.index(e.Index)
		l.check(index, length)
		o = l.element(elements, l.typeOf(e), index)
	case *ast.SelectorExpr:
		sel := l.info().Selections[e]
		if sel == nil {
			return l.locate(e.Sel)
		}
		if sel.Kind() != types.FieldVal {
			l.refuseType(e.X, l.typeOf(e.X))
		}
		o, _ = l.selectPath(l.container(e.X), l.typeOf(e.X), sel.Index())
	default:
		return l.expr(e)
	}
	if m, ok := o.(memory); ok {
		m.source = e
		return m
	}
	return o
}

// container is locate for an operand that is selected from or indexed.
func (l *lowerer) container(e ast.Expr) object {
	index, _ := ast.Unparen(e).(*ast.IndexExpr)
	if isReference(l.typeOf(e)) || index != nil && is[*types.Map](l.typeOf(index.X)) {
		return l.expr(e)
	}
	return l.locate(e)
}

// selectPath follows field numbers from o, through any pointers on the way.
func (l *lowerer) selectPath(o object, t types.Type, path []int) (object, types.Type) {
	for _, i := range path {
		if is[*types.Pointer](t) {
			o, t = l.deref(l.read(o, t), t), elemOf(t)
		}
		o, t = l.field(o, t, i), fieldOf(t, i).Type()
	}
	return o, t
}

// elements returns the elements of a slice, an array or a pointer to an array, and how many they are.
func (l *lowerer) elements(e ast.Expr) (object, *ir.Expr) {
	t := l.typeOf(e)
	if is[*types.Slice](t) {
		s := asSlice(l.expr(e))
		return s, s.length
	}
	array, ok := pointee(t).Underlying().(*types.Array)
	if !ok {
		l.refuseType(e, t)
	}
	o := l.container(e)
	if is[*types.Pointer](t) {
		o = l.deref(o, t)
	}
	return o, integer(array.Len())
}

// subSlice checks its bounds against the length and not the capacity, which is not known.
func (l *lowerer) subSlice(e *ast.SliceExpr) object {
	over, length := l.elements(e.X)
	bounds := []*ir.Expr{integer(0), length}
	for i, bound := range []ast.Expr{e.Low, e.High} {
		if bound != nil {
			bounds[i] = l.index(bound)
		}
	}
	if e.Max != nil {
		bounds = append(bounds, l.index(e.Max))
	}
	limit := length
	for i := len(bounds) - 1; i >= 0; i-- {
		if bounds[i] != limit && !isInteger(bounds[i], 0) {
			l.check(bounds[i], add(limit, integer(1)))
		}
		limit = bounds[i]
	}
	if _, isNil := over.(zero); isNil {
		return over
	}
	s := slice{over, bounds[0], l.atom(apply(ir.Sub, bounds[1], bounds[0]))}
	if whole, ok := over.(slice); ok {
		s.over, s.offset = whole.over, l.atom(add(whole.offset, s.offset))
	}
	if _, isNil := s.over.(zero); isNil {
		return s.over
	}
	return s
}

func (l *lowerer) unary(e *ast.UnaryExpr) object {
	switch e.Op {
	case token.AND:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return pointer{l.local("t", l.typeOf(literal), l.expr(literal)), ir.Truth(true)}
		}
		return pointer{l.locate(e.X), ir.Truth(true)}
	case token.ARROW:
		l.refuseType(e.X, l.typeOf(e.X))
	case token.SUB:
		return number{apply(ir.Neg, l.operand(e.X))}
	case token.NOT, token.XOR:
		return number{not(l.operand(e.X))}
	}
	return number{l.operand(e.X)}
}
