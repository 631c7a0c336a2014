package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// operand lowers an expression that must be a number or a bool.
func (l *lowerer) operand(e ast.Expr) *ir.Expr {
	l.number(e, l.typeOf(e))
	return l.expr(e).fields[0]
}

func (l *lowerer) expr(e ast.Expr) value {
	l.enter(e)
	defer l.leave()
	if paren, ok := e.(*ast.ParenExpr); ok && l.pkg.Info.Types[e].Value == nil {
		return l.expr(paren.X)
	}
	t := l.typeOf(e)
	if c := l.pkg.Info.Types[e].Value; c != nil {
		return scalar(l.constant(e, c, l.number(e, t)))
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return l.call(e)[0]
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.SliceExpr:
		l.refuse(e, "index the whole slice, or slice it before calling the kernel", "a kernel cannot make a new slice")
	case *ast.Ident:
		if b := l.lookup(e); b.value != nil {
			return *b.value
		}
	}
	if !is[*types.Struct](t) {
		l.number(e, t)
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return scalar(l.binary(e))
	case *ast.CompositeLit:
		return l.composite(e, t)
	case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr, *ast.IndexExpr:
		return l.locate(e).read()
	}
	l.refuse(e, "use values of concrete types", "a kernel cannot evaluate %s", types.ExprString(e))
	return value{}
}

func (l *lowerer) constant(at ast.Node, c constant.Value, t ir.Type) *ir.Expr {
	switch {
	case t == ir.Bool && c.Kind() == constant.Bool:
		return ir.Truth(constant.BoolVal(c))
	case t.IsInteger() && constant.ToInt(c).Kind() == constant.Int:
		n, _ := constant.Int64Val(constant.ToInt(c))
		return ir.Integer(t, n)
	case !t.IsFloat() || constant.ToFloat(c).Kind() != constant.Float:
		l.refuse(at, "correct its declaration", "the constant is no %v", t)
	case t == ir.F32:
		f, _ := constant.Float32Val(constant.ToFloat(c))
		return &ir.Expr{Type: t, Float: float64(f + 0)} // a constant is never -0
	}
	f, _ := constant.Float64Val(constant.ToFloat(c))
	return &ir.Expr{Type: t, Float: f + 0}
}

func (l *lowerer) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.AND:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return value{target: l.variable(lit, "t", l.typeOf(lit), l.expr(lit))}
		}
		return value{target: l.locate(e.X).address(l, e.X)}
	case token.ARROW:
		l.refuse(e, "receive before calling the kernel, and pass the value", "a kernel cannot use a channel")
	}
	x := l.operand(e.X)
	switch e.Op {
	case token.SUB:
		x = l.apply(ir.Neg, x.Type, x)
	case token.NOT, token.XOR:
		x = l.apply(ir.Not, x.Type, x)
	}
	return scalar(x)
}

func (l *lowerer) binary(e *ast.BinaryExpr) *ir.Expr {
	switch e.Op {
	case token.LAND, token.LOR:
		return l.inOrder(e, l.logic(e))
	case token.EQL, token.NEQ:
		if t := l.typeOf(e.X); is[*types.Struct](t) {
			return l.compareStructs(e, t)
		}
	}
	return l.operate(e, e.Op, l.operand(e.X), e.Y)
}

// operate returns x op right.
func (l *lowerer) operate(at ast.Node, op token.Token, x *ir.Expr, right ast.Expr) *ir.Expr {
	if op == token.SHL || op == token.SHR {
		n, ok := l.count(right)
		if !ok || n < 0 {
			l.refuse(right, "shift by a constant, and choose among the results with if", "the shift count is not a constant of zero or more")
		}
		if op == token.SHL {
			return ir.Shift(ir.Shl, x, n)
		}
		return ir.Shift(ir.Shr, x, n)
	}
	if op == token.REM || op == token.QUO && !x.Type.IsFloat() {
		l.refuse(at, "use a shift or a mask for a power of two, or divide floats", "no level has a vector integer %v", op)
	}
	y := l.operand(right)
	switch op {
	case token.GTR:
		return l.apply(ir.Lt, ir.Bool, y, x)
	case token.GEQ:
		return l.apply(ir.Le, ir.Bool, y, x)
	case token.EQL, token.NEQ, token.LSS, token.LEQ:
		return l.apply(operators[op], ir.Bool, x, y)
	}
	return l.apply(operators[op], x.Type, x, y)
}

var operators = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.AND_NOT: ir.AndNot,
	token.EQL: ir.Eq, token.NEQ: ir.Ne, token.LSS: ir.Lt, token.LEQ: ir.Le,
	token.LAND: ir.And, token.LOR: ir.Or,
}

// isCount reports whether t is an integer type outside the language, such as
// uint. A kernel may hold a constant shift count in one.
func (l *lowerer) isCount(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&types.IsInteger != 0 && l.basic(t) == ir.Opaque && !isReference(t)
}

// count evaluates an integer of any type that is constant once calls are inlined.
func (l *lowerer) count(e ast.Expr) (n int64, ok bool) {
	if c := l.pkg.Info.Types[e].Value; c != nil && constant.ToInt(c).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(c))
	}
	if l.basic(l.typeOf(e)).IsInteger() {
		x := l.operand(e)
		return x.Int, x.Op == ir.Const
	}
	l.enter(e)
	defer l.leave()
	switch e := e.(type) {
	case *ast.ParenExpr:
		n, ok = l.count(e.X)
	case *ast.Ident:
		if v := l.lookup(e).value; v != nil && len(v.fields) == 1 {
			n, ok = v.fields[0].Int, v.fields[0].Op == ir.Const
		}
	case *ast.CallExpr:
		if l.pkg.Info.Types[e.Fun].IsType() {
			n, ok = l.count(e.Args[0])
		}
	case *ast.BinaryExpr:
		a, okA := l.count(e.X)
		b, okB := l.count(e.Y)
		if op, known := operators[e.Op]; known && op != ir.Div && okA && okB {
			n, ok = ir.Apply(op, ir.Int, ir.Integer(ir.Int, a), ir.Integer(ir.Int, b)).Int, true
		}
	}
	// Every integer type holds these, so nothing has wrapped around.
	return n, ok && 0 <= n && n <= 127
}

// logic lowers && and ||. A second operand that can panic or assign runs only
// where Go would run it.
func (l *lowerer) logic(e *ast.BinaryExpr) *ir.Expr {
	x := l.operand(e.X)
	var y *ir.Expr
	effects := l.capture(func() { y = l.operand(e.Y) })
	if len(effects) == 0 {
		return l.apply(operators[e.Op], ir.Bool, x, y)
	}
	result := l.temp(x)
	cond := result
	if e.Op == token.LOR {
		cond = ir.Apply(ir.Not, ir.Bool, result)
	}
	l.emit(&ir.If{Cond: cond, Then: append(effects, &ir.Assign{Var: result.Var, X: y})})
	return result
}

func (l *lowerer) compareStructs(e *ast.BinaryExpr, t types.Type) *ir.Expr {
	x, y := l.expr(e.X), l.expr(e.Y)
	equal := ir.Truth(true)
	for i, f := range l.leaves(e, t) {
		typ := l.number(e, f.goType)
		if len(y.fields) != len(x.fields) || y.fields[i].Type != typ {
			l.refuseType(e.Y, l.typeOf(e.Y))
		}
		equal = l.apply(ir.And, ir.Bool, equal, l.apply(ir.Eq, ir.Bool, x.fields[i], y.fields[i]))
	}
	if e.Op == token.NEQ {
		return l.apply(ir.Not, ir.Bool, equal)
	}
	return equal
}

func (l *lowerer) composite(e *ast.CompositeLit, t types.Type) value {
	v := l.zero(e, t)
	for i, elt := range e.Elts {
		path := []int{i}
		if kv, ok := elt.(*ast.KeyValueExpr); ok { // the key may be a promoted field
			_, path, _ = types.LookupFieldOrMethod(t, false, l.pkg.Types, kv.Key.(*ast.Ident).Name)
			elt = kv.Value
		}
		part, field := v.fields, t
		for _, i := range path {
			var lo, hi int
			lo, hi, field = l.span(elt, field, i)
			part = part[lo:hi]
		}
		if !is[*types.Struct](field) {
			l.number(elt, field)
		}
		copy(part, l.expr(elt).fields)
	}
	return v
}

// convert returns x as type t.
func (l *lowerer) convert(x *ir.Expr, t ir.Type) *ir.Expr {
	if x.Type == t {
		return x
	}
	if t == ir.F32 {
		if narrow := narrowed(x); narrow != nil {
			return narrow
		}
	}
	return l.apply(ir.Convert, t, x)
}

// narrowed returns float32(x) computed wholly in float32, if that gives the same
// bits. A root rounded to float64 and then to float32 is the correctly rounded one.
func narrowed(x *ir.Expr) *ir.Expr {
	if x.Op == ir.Sqrt {
		if arg := exactly32(x.Args[0]); arg != nil {
			return ir.Apply(ir.Sqrt, ir.F32, arg)
		}
	}
	return exactly32(x)
}

// exactly32 returns x as a float32 expression if it always has such a value.
func exactly32(x *ir.Expr) *ir.Expr {
	switch {
	case x.Type != ir.F64:
		return nil
	case x.Op == ir.Const && (float64(float32(x.Float)) == x.Float || x.Float != x.Float):
		return &ir.Expr{Type: ir.F32, Float: x.Float}
	case x.Op == ir.Convert && x.Args[0].Type == ir.F32:
		return x.Args[0]
	case !slices.Contains([]ir.Op{ir.Abs, ir.Floor, ir.Ceil, ir.Trunc, ir.Copysign}, x.Op):
		return nil
	}
	var args []*ir.Expr
	for _, a := range x.Args {
		if args = append(args, exactly32(a)); args[len(args)-1] == nil {
			return nil
		}
	}
	return ir.Apply(x.Op, ir.F32, args...)
}
