package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

var operators = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.AND_NOT: ir.AndNot,
	token.SHL: ir.Shl, token.SHR: ir.Shr, token.LAND: ir.And, token.LOR: ir.Or,
}

func (l *lowerer) binary(e *ast.BinaryExpr) *ir.Expr {
	switch e.Op {
	case token.LAND, token.LOR:
		return l.logic(operators[e.Op], l.operand(e.X), func() *ir.Expr {
			l.callsFirst(e.Y)
			return l.operand(e.Y)
		})
	case token.EQL:
		return l.equalTo(l.expr(e.X), l.typeOf(e.X), e.Y)
	case token.NEQ:
		return not(l.equalTo(l.expr(e.X), l.typeOf(e.X), e.Y))
	}
	return l.withSource(l.operate(e.Op, l.operand(e.X), e.Y), e)
}

// operate returns x op right.
func (l *lowerer) operate(op token.Token, x *ir.Expr, right ast.Expr) *ir.Expr {
	if op == token.SHL || op == token.SHR {
		return apply(operators[op], x, l.shiftCount(right))
	}
	y := l.operand(right)
	if (op == token.QUO || op == token.REM) && x.Type.IsInteger() {
		y = l.atom(y)
		if l.leaveIf(compare(ir.Eq, y, ir.Integer(y.Type, 0))); isInteger(y, 0) {
			return x
		}
	}
	return combine(op, x, y)
}

func combine(op token.Token, x, y *ir.Expr) *ir.Expr {
	switch op {
	case token.LSS:
		return compare(ir.Lt, x, y)
	case token.LEQ:
		return compare(ir.Le, x, y)
	case token.GTR:
		return compare(ir.Lt, y, x)
	case token.GEQ:
		return compare(ir.Le, y, x)
	case token.NEQ:
		return compare(ir.Ne, x, y)
	}
	return apply(operators[op], x, y)
}

func (l *lowerer) shiftCount(e ast.Expr) *ir.Expr {
	if c := l.info().Types[e].Value; c != nil {
		return l.constant(e, c, types.Typ[types.Uint64]).(number).x
	}
	n := l.operand(e)
	masked := n.Op == ir.And && slices.ContainsFunc(n.Args, func(a *ir.Expr) bool { return a.Op == ir.Const && a.Int >= 0 })
	if n.Type.IsSigned() && !masked {
		n = l.atom(n)
		l.leaveIf(compare(ir.Lt, n, ir.Integer(n.Type, 0)))
	}
	return n
}

// logic returns x && y or x || y. A second operand that can panic or assign runs only where Go would run it.
func (l *lowerer) logic(op ir.Op, x *ir.Expr, second func() *ir.Expr) *ir.Expr {
	if x.Op == ir.Const {
		if (x.Int != 0) == (op == ir.Or) {
			return x
		}
		return second()
	}
	first := l.vars
	var y *ir.Expr
	list := l.capture(func() { y = second() })
	hasEffect := func(s ir.Stmt) bool {
		a, ok := s.(*ir.Assign)
		return !ok || a.Var.ID < first || a.Var.Origin != nil
	}
	if !slices.ContainsFunc(list, hasEffect) {
		l.emit(list...)
		return apply(op, x, y)
	}
	result := l.newVar("t", ir.Bool)
	l.assign(result, x)
	cond := ir.Read(result)
	if op == ir.Or {
		cond = not(cond)
	}
	l.emit(&ir.If{Cond: cond, Then: append(list, &ir.Assign{Pos: l.position(l.node), Var: result, X: y})})
	return ir.Read(result)
}

// equalTo returns whether x, which has the type t, equals right.
func (l *lowerer) equalTo(x object, t types.Type, right ast.Expr) *ir.Expr {
	if other := l.typeOf(right); t == types.Typ[types.UntypedNil] || is[*types.Interface](other) {
		t = other
	}
	return l.equal(x, l.expr(right), t)
}

func (l *lowerer) equal(x, y object, t types.Type) *ir.Expr {
	l.grow(1)
	all := ir.Truth(true)
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				all = l.atom(apply(ir.And, all, l.equal(l.field(x, t, i), l.field(y, t, i), u.Field(i).Type())))
			}
		}
		return all
	case *types.Array:
		result := l.newVar("equal", ir.Bool)
		l.assign(result, all)
		l.repeat(integer(u.Len()), l.isSmall(u), func(i *ir.Expr) {
			same := l.equal(l.element(x, u.Elem(), i), l.element(y, u.Elem(), i), u.Elem())
			l.assign(result, apply(ir.And, ir.Read(result), same))
		})
		return ir.Read(result)
	case *types.Pointer:
		return l.samePointer(l.read(x, t), l.read(y, t))
	case *types.Signature:
		_, xNil := x.(zero)
		_, yNil := y.(zero)
		return ir.Truth(xNil == yNil)
	case *types.Slice:
		l.refuse(l.node, "compare its length with 0", "vector code cannot tell whether a slice is nil")
	}
	if basic(t) == ir.None {
		l.refuseType(l.node, t)
	}
	return compare(ir.Eq, l.load(x, basic(t)), l.load(y, basic(t)))
}

func integer(n int64) *ir.Expr { return ir.Integer(ir.I64, n) }

func isInteger(x *ir.Expr, n int64) bool { return x.Op == ir.Const && !x.Type.IsFloat() && x.Int == n }

func add(x, y *ir.Expr) *ir.Expr { return apply(ir.Add, x, y) }

func compare(op ir.Op, x, y *ir.Expr) *ir.Expr { return ir.Apply(op, ir.Bool, x, y) }

func not(x *ir.Expr) *ir.Expr {
	switch x.Op {
	case ir.Not:
		return x.Args[0]
	case ir.Eq:
		return compare(ir.Ne, x.Args[0], x.Args[1])
	}
	return apply(ir.Not, x)
}

func pick(cond, yes, no *ir.Expr) *ir.Expr {
	switch {
	case isInteger(cond, 1):
		return yes
	case isInteger(cond, 0):
		return no
	}
	return ir.Apply(ir.Select, yes.Type, cond, yes, no)
}

// apply returns an operation whose result has the type of its first operand. It drops the
// zeros and ones that inlining leaves in indices.
func apply(op ir.Op, args ...*ir.Expr) *ir.Expr {
	x, y := args[0], args[len(args)-1]
	unit := op == ir.Mul || op == ir.And && x.Type == ir.Bool
	switch {
	case op == ir.Add && isInteger(x, 0), unit && isInteger(x, 1), op == ir.Mul && isInteger(y, 0):
		return y
	case (op == ir.Add || op == ir.Sub) && isInteger(y, 0), unit && isInteger(y, 1), op == ir.Mul && isInteger(x, 0):
		return x
	}
	return ir.Apply(op, x.Type, args...)
}

// convert returns x as type t.
func convert(x *ir.Expr, t ir.Type) *ir.Expr {
	if x.Type == t {
		return x
	}
	if t == ir.F32 {
		if narrow := narrowed(x); narrow != nil {
			return narrow
		}
	}
	return ir.Apply(ir.Convert, t, x)
}

// narrowed returns float32(x) computed wholly in float32, if that gives the same
// bits. A root rounded to float64 and then to float32 is the correctly rounded one.
func narrowed(x *ir.Expr) *ir.Expr {
	if x.Op == ir.Sqrt {
		if arg := exactly32(x.Args[0]); arg != nil {
			return apply(ir.Sqrt, arg)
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
	case !slices.Contains([]ir.Op{ir.Abs, ir.Floor, ir.Ceil, ir.Trunc, ir.RoundEven, ir.Copysign, ir.Min, ir.Max, ir.MathMin, ir.MathMax}, x.Op):
		return nil
	}
	var args []*ir.Expr
	for _, a := range x.Args {
		if args = append(args, exactly32(a)); args[len(args)-1] == nil {
			return nil
		}
	}
	return apply(x.Op, args...)
}
