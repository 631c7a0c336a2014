package ssa

import "github.com/stoa-ecs/stoa/internal/compiler/ir"

// A logic is the bitwise operations of vectors, or those of masks.
type logic struct{ constant, and, or, xor, andNot, not Op }

var (
	vectorLogic = logic{Const, And, Or, Xor, AndNot, Not}
	maskLogic   = logic{MConst, MAnd, MOr, MXor, MAndNot, MNot}
)

func (l *logic) fold(op Op, x, y int64) int64 {
	switch op {
	case l.and:
		return x & y
	case l.or:
		return x | y
	case l.xor:
		return x ^ y
	case l.andNot:
		return x &^ y
	}
	return ^x
}

// simplifyLogic moves each negation outward, where a Select or an AndNot absorbs it.
func (b *Builder) simplifyLogic(l *logic, op Op, x, y *Value) *Value {
	not := func(v *Value) *Value { return b.Do(l.not, v) }
	constant := func(n int64) *Value { return b.Imm(l.constant, x.Type, n) }
	switch {
	case x.Op == l.constant && y.Op == l.constant:
		return constant(l.fold(op, x.Imm, y.Imm))
	case op == l.not && x.Op == l.not:
		return x.Args[0]
	case op == l.not:
		return nil
	case op == l.andNot && y.Op == l.constant:
		return b.Do(l.and, x, not(y))
	case op == l.andNot && x.NoneSet(), op == l.and && y.NoneSet(), (op == l.andNot || op == l.xor) && x == y:
		return constant(0)
	case x == y, y.NoneSet(), op == l.and && y.AllSet():
		return x
	case op == l.or && y.AllSet():
		return y
	case op == l.andNot && x.AllSet(), op == MXor && y.AllSet():
		if op == MXor {
			return not(x)
		}
		return not(y)
	case op == l.andNot && y.Op == l.not:
		return b.Do(l.and, x, y.Args[0])
	case op == l.andNot && x.Op == l.not:
		return not(b.Do(l.or, x.Args[0], y))
	case op == l.xor && x.Op == l.xor && x.Args[1] == y:
		return x.Args[0]
	case op == l.andNot:
		return nil
	}
	for range 2 {
		switch {
		case op == l.and && y.Op == l.not:
			return b.Do(l.andNot, x, y.Args[0])
		case op == l.or && y.Op == l.not:
			return not(b.Do(l.andNot, y.Args[0], x))
		case op == MXor && y.Op == MNot:
			return not(b.Do(MXor, x, y.Args[0]))
		case op == l.and && (y.Op == l.and && y.Args[1] == x || (y.Op == l.and || y.Op == l.andNot) && y.Args[0] == x):
			return y
		case (op == Or || op == Xor) && isRotation(x, y):
			return b.Imm(Rotate, y.Type, x.Imm, x.Args[0])
		}
		x, y = y, x
	}
	return nil
}

// isRotation reports whether right holds the very bits that left shifts out.
func isRotation(left, right *Value) bool {
	return left.Op == Shl && right.Op == Shr && right.Type == left.Type.Unsigned() &&
		left.Args[0] == right.Args[0] && left.Imm+right.Imm == int64(right.Type.Bits())
}

// simplifySelect simplifies a choice between lanes of type t.
func (b *Builder) simplifySelect(t ir.Type, m, x, y *Value) *Value {
	pick := func(m, x, y *Value) *Value { return b.Op(Select, t, m, x, y) }
	joins := func(v *Value) bool { return v.Op == Select && v.Type == t && !b.f.MasksAreVectors }
	switch {
	case m.AllSet(), x == y:
		return x
	case m.NoneSet():
		return y
	case m.Op == MNot, m.Op == Not:
		return pick(m.Args[0], y, x)
	case x.Op == Select && x.Args[0] == m:
		return pick(m, x.Args[1], y)
	case y.Op == Select && y.Args[0] == m:
		return pick(m, x, y.Args[2])
	case joins(x) && x.Args[2] == y:
		return pick(b.Do(MAnd, m, x.Args[0]), x.Args[1], y)
	case joins(x) && x.Args[1] == y:
		return pick(b.Do(MAndNot, m, x.Args[0]), x.Args[2], y)
	case joins(y) && y.Args[1] == x:
		return pick(b.Do(MOr, m, y.Args[0]), x, y.Args[2])
	}
	return nil
}
