package ssa

import (
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// simplify returns a cheaper value with the same bits, or nil. The constant
// operand of a commuting operation is the second.
func (b *Builder) simplify(op Op, t ir.Type, imm int64, args []*Value) *Value {
	if len(args) == 0 {
		return nil
	}
	x, y := args[0], args[len(args)-1]
	switch op {
	case And, Or, Xor, AndNot, Not:
		return b.simplifyBits(op, x, y)
	case Select:
		return b.simplifySelect(x, args[1], y)
	case Add, Sub, Mul, Div:
		return b.simplifyArithmetic(op, t, x, y)
	case High, Widen:
		return b.simplifyHalf(op, x)
	case Even:
		if x.Op == Widen && y.Op == Widen && y.Args[0].Op == High && y.Args[0].Args[0] == x.Args[0] {
			return x.Args[0]
		}
	case Convert:
		if t == ir.F32 && x.Op == Const && ir.Type(imm) == ir.I32 {
			return b.Float(t, float64(float32(int32(x.Imm))))
		}
	case Splat:
		if x.Op == SConst {
			return b.Word(x.Imm)
		} else if x.Op == ToScalar && x.Args[0].Uniform {
			return x.Args[0]
		}
	case ToScalar:
		if x.Op == Const {
			return b.Int(int64(int32(x.Imm)))
		} else if x.Op == Splat {
			return b.Do(SExtend, x.Args[0])
		}
	case SAdd, SSub:
		if n := y.Imm; y.Op == SConst && -1<<30 < n && n < 1<<30 {
			return b.Imm(SAddImm, t, map[Op]int64{SAdd: n, SSub: -n}[op], x)
		}
	case SAddImm:
		if x.Op == SConst {
			return b.Int(x.Imm + imm)
		} else if imm == 0 {
			return x
		}
	case SIfAny:
		if x.Op == Const {
			return args[2+x.Imm]
		}
	}
	return nil
}

func (b *Builder) simplifyHalf(op Op, x *Value) *Value {
	switch {
	case x.Uniform:
		return x
	case op == Widen && x.Op == Even:
		return x.Args[0]
	case op == Widen && x.Op == High && x.Args[0].Op == Even:
		return x.Args[0].Args[1]
	}
	return nil
}

func (b *Builder) simplifyArithmetic(op Op, t ir.Type, x, y *Value) *Value {
	if y.Op != Const {
		return nil
	}
	if n := uint32(y.Imm); !t.IsFloat() {
		switch {
		case op == Mul && n == 1, op != Mul && n == 0:
			return x
		case op == Mul && bits.OnesCount32(n) == 1:
			return b.Imm(Shl, ir.U32, int64(bits.TrailingZeros32(n)), x)
		}
		return nil
	}
	// The reciprocal of a power of two is exact, so both round the same number.
	f, _ := FloatOf(t, y)
	if frac, exp := math.Frexp(f); op == Div && math.Abs(frac) == 0.5 && -100 < exp && exp < 100 {
		return b.Op(Mul, t, x, b.Float(t, 1/f))
	}
	return nil
}

// simplifyBits moves each Not outward, where a Select or an AndNot absorbs it.
func (b *Builder) simplifyBits(op Op, x, y *Value) *Value {
	not := func(v *Value) *Value { return b.Do(Not, v) }
	switch {
	case x.Op == Const && y.Op == Const:
		return b.Bits(map[Op]int64{And: x.Imm & y.Imm, Or: x.Imm | y.Imm, Xor: x.Imm ^ y.Imm, AndNot: x.Imm &^ y.Imm, Not: ^x.Imm}[op])
	case op == Not && x.Op == Not:
		return x.Args[0]
	case op == Not:
		return nil
	case op == AndNot && y.Op == Const:
		return b.Do(And, x, not(y))
	case op == AndNot && x.Is(0), op == And && y.Is(0), (op == AndNot || op == Xor) && x == y:
		return b.Bits(0)
	case x == y, y.Is(0), op == And && y.Is(-1):
		return x
	case op == Or && y.Is(-1):
		return y
	case op == AndNot && y.Op == Not:
		return b.Do(And, x, y.Args[0])
	case op == AndNot && x.Op == Not:
		return not(b.Do(Or, x.Args[0], y))
	case op == Xor && x.Op == Xor && x.Args[1] == y:
		return x.Args[0]
	}
	for range 2 {
		switch {
		case op == And && y.Op == Not:
			return b.Do(AndNot, x, y.Args[0])
		case op == Or && y.Op == Not:
			return not(b.Do(AndNot, y.Args[0], x))
		case op == And && (y.Op == And && y.Args[1] == x || (y.Op == And || y.Op == AndNot) && y.Args[0] == x):
			return y
		case (op == Or || op == Xor) && x.Op == Shl && y.Op == Shr && y.Type == ir.U32 && x.Args[0] == y.Args[0] && x.Imm+y.Imm == 32:
			return b.Imm(Rotate, ir.U32, x.Imm, x.Args[0])
		}
		x, y = y, x
	}
	return nil
}

func (b *Builder) simplifySelect(m, x, y *Value) *Value {
	switch {
	case m.Is(-1), x == y:
		return x
	case m.Is(0):
		return y
	case m.Op == Not:
		return b.Do(Select, m.Args[0], y, x)
	case x.Op == Select && x.Args[0] == m:
		return b.Do(Select, m, x.Args[1], y)
	case y.Op == Select && y.Args[0] == m:
		return b.Do(Select, m, x, y.Args[2])
	case x.Op == Select && x.Args[2] == y:
		return b.Do(Select, b.Do(And, m, x.Args[0]), x.Args[1], y)
	case x.Op == Select && x.Args[1] == y:
		return b.Do(Select, b.Do(AndNot, m, x.Args[0]), x.Args[2], y)
	case y.Op == Select && y.Args[1] == x:
		return b.Do(Select, b.Do(Or, m, y.Args[0]), x, y.Args[2])
	case y.Is(0):
		return b.Do(And, m, x)
	case x.Is(0):
		return b.Do(AndNot, y, m)
	case x.Is(-1):
		return b.Do(Or, m, y)
	case x.Op == Xor && x.Args[0] == y:
		return b.Do(Xor, y, b.Do(And, m, x.Args[1]))
	case x.Op == Add && x.Type == ir.I32 && x.Args[0] == y && x.Args[1].Is(1<<32|1):
		return b.Op(Sub, ir.I32, y, m) // a set lane is -1
	case x.Op == Sub && x.Type == ir.I32 && x.Args[0] == y:
		return b.Op(Sub, ir.I32, y, b.Do(And, m, x.Args[1]))
	}
	return nil
}
