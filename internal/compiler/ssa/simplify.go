package ssa

import (
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// simplify returns a cheaper value with the same bits, or nil. The constant
// operand of a commuting operation is the second.
func (b *Builder) simplify(op Op, t ir.Type, imm int64, args []*Value) *Value {
	if len(args) == 0 || op.Accesses() {
		return nil
	}
	if op < Const {
		return b.simplifyScalar(op, t, imm, args)
	}
	x, y := args[0], args[len(args)-1]
	if folded := b.foldVector(op, t, imm, args); folded != nil {
		return folded
	}
	switch op {
	case And, Or, Xor, AndNot, Not:
		return b.simplifyLogic(&vectorLogic, op, x, y)
	case MAnd, MOr, MXor, MAndNot, MNot:
		return b.simplifyLogic(&maskLogic, op, x, y)
	case Select:
		return b.simplifySelect(t, x, args[1], y)
	case Add, Sub, Mul, MulWide, Div:
		return b.simplifyArithmetic(op, t, x, y)
	case Min, Max:
		if x == y {
			return x
		}
	case Shl, Shr, Rotate:
		if imm == 0 {
			return x
		}
	case ShlBy, ShrBy:
		return b.simplifyShift(op, t, x, y)
	case Le:
		if t.IsInteger() {
			return b.Do(MNot, b.Op(Lt, t, y, x))
		}
	case Eq, Lt:
		if t.IsInteger() && x == y {
			return b.Lanes(t, op == Eq)
		}
	case High:
		if x.UniformAs(ir.I64) {
			return x
		}
	case Permute:
		if distance := swapDistance(y); distance > 0 {
			return b.Imm(Swap, t, int64(distance), x)
		}
	case Even, Odd:
		return b.simplifyPick(op, t, x, y)
	case MLow, MHigh, MJoin:
		return b.simplifyWidth(op, t, x, y)
	case Convert:
		return b.simplifyConvert(t, ir.Type(imm), x)
	case Splat:
		switch {
		case x.Op == SConst:
			return b.Integer(t, x.Imm)
		case x.Op == SExtend && x.Type.Size() >= t.Size():
			return b.Op(Splat, t, x.Args[0])
		case x.Op == ToScalar && x.Args[0].UniformAs(t) && x.Type.Size() == t.Size():
			return x.Args[0]
		}
	case MSplat:
		if x.Op == SConst {
			return b.Lanes(t, x.Imm != 0)
		}
	case Check:
		if x.Op == MSplat {
			return b.Do(Bound, x.Args[0], b.Int(1))
		}
	}
	return nil
}

var vectorFolds = map[Op]ir.Op{
	Add: ir.Add, Sub: ir.Sub, Mul: ir.Mul, Div: ir.Div, Min: ir.Min, Max: ir.Max,
	Shl: ir.Shl, Shr: ir.Shr, Eq: ir.Eq, Lt: ir.Lt,
}

// foldVector returns op of constants, or nil.
func (b *Builder) foldVector(op Op, t ir.Type, imm int64, args []*Value) *Value {
	if args[0].Op == Const && t.IsFloat() {
		return b.foldFloat(op, t, args[0], args[len(args)-1])
	}
	if args[0].Op != Const || !t.IsInteger() {
		return nil
	}
	x, okX := IntegerOf(t, args[0])
	y, okY := IntegerOf(t, args[len(args)-1])
	folded, ok := vectorFolds[op]
	if !ok || !okX || !okY {
		return nil
	}
	if len(args) == 1 {
		y = imm
	}
	n, ok := ir.Fold(folded, t, t, x, y)
	switch {
	case !ok:
		return nil
	case op == Eq || op == Lt:
		return b.Lanes(t, n != 0)
	}
	return b.Integer(t, n)
}

// foldFloat returns op of floats, if both are constant. Rounding a float32's sum, product
// or quotient first to a float64 does not change it.
func (b *Builder) foldFloat(op Op, t ir.Type, first, last *Value) *Value {
	x, okX := FloatOf(t, first)
	y, okY := FloatOf(t, last)
	if !okX || !okY {
		return nil
	}
	switch op {
	case Add:
		return b.Float(t, x+y)
	case Sub:
		return b.Float(t, x-y)
	case Mul:
		return b.Float(t, x*y)
	case Div:
		return b.Float(t, x/y)
	case Trunc:
		return b.Float(t, math.Trunc(x))
	case Eq:
		return b.Lanes(t, x == y)
	case Lt:
		return b.Lanes(t, x < y)
	case Le:
		return b.Lanes(t, x <= y)
	}
	return nil
}

func (b *Builder) simplifyArithmetic(op Op, t ir.Type, x, y *Value) *Value {
	if t.IsFloat() {
		// The reciprocal of a power of two is exact, so both round the same number.
		f, ok := FloatOf(t, y)
		if frac, exp := math.Frexp(f); ok && op == Div && math.Abs(frac) == 0.5 && -100 < exp && exp < 100 {
			return b.Op(Mul, t, x, b.Float(t, 1/f))
		}
		return nil
	}
	n, ok := IntegerOf(t, y)
	switch unsigned := uint64(t.Unsigned().Wrap(n)); {
	case op == Sub && x == y:
		return b.Bits(0)
	case !ok:
	case (op == Add || op == Sub) && n == 0, op == Div && n == 1:
		return x
	case (op == Mul || op == MulWide) && n == 0:
		return y
	case op == Mul && n == -1:
		return b.Op(Sub, t, b.Bits(0), x)
	case op == Mul && bits.OnesCount64(unsigned) == 1:
		return b.Imm(Shl, t, int64(bits.TrailingZeros64(unsigned)), x)
	}
	return nil
}

func (b *Builder) simplifyShift(op Op, t ir.Type, x, counts *Value) *Value {
	n, ok := IntegerOf(t.Unsigned(), counts)
	switch inside := uint64(n) < uint64(t.Bits()); {
	case !ok:
		return nil
	case inside && op == ShlBy:
		return b.Imm(Shl, t, n, x)
	case inside:
		return b.Imm(Shr, t, n, x)
	case op == ShrBy && t.IsSigned():
		return b.Imm(Shr, t, int64(t.Bits()-1), x)
	}
	return b.Bits(0)
}

func (b *Builder) simplifyConvert(to, from ir.Type, x *Value) *Value {
	switch {
	case to == from, to.IsInteger() && from.IsInteger() && to.Size() == from.Size():
		return x
	case from.IsFloat():
		if f, ok := FloatOf(from, x); ok && to.IsFloat() {
			return b.Float(to, f)
		}
		return nil
	case to.IsInteger() && to.IsSigned() != from.IsSigned(): // the operand's sign decides
		if from.IsSigned() {
			return b.Imm(Convert, ir.I64, int64(from), x)
		}
		return b.Imm(Convert, ir.U64, int64(from), x)
	}
	n, ok := IntegerOf(from, x)
	switch {
	case ok && to.IsInteger():
		return b.Bits(n)
	case ok && from.Size() == 4:
		return b.Float(to, float64(n))
	}
	return nil
}

// swapDistance returns the Imm of the Swap that does what Permute does with this order, or 0.
func swapDistance(order *Value) int32 {
	if order.Op != Table || bits.OnesCount32(uint32(order.Words[0])) != 1 {
		return 0
	}
	for k, lane := range order.Words {
		if lane != int32(k)^order.Words[0] {
			return 0
		}
	}
	return order.Words[0]
}

// simplifyPick undoes the widening of integers, and picks from constants.
func (b *Builder) simplifyPick(op Op, t ir.Type, x, y *Value) *Value {
	widens := func(v *Value) bool { return v.Op == Convert && v.Type.IsInteger() && ir.Type(v.Imm).IsInteger() }
	switch {
	case t == ir.I64:
		if x == y && x.UniformAs(t) {
			return x
		}
	case x == y && x.Op == Const && op == Even:
		return b.Word(x.Imm)
	case x == y && x.Op == Const:
		return b.Word(x.Imm >> 32)
	case op == Even && widens(x) && widens(y):
		if whole, high := x.Args[0], y.Args[0]; high.Op == High && high.Args[0] == whole || high == whole && whole.UniformAs(t) {
			return whole
		}
	}
	return nil
}

// simplifyWidth simplifies the operations that change the width of a mask's lanes to t.
func (b *Builder) simplifyWidth(op Op, t ir.Type, x, y *Value) *Value {
	switch {
	case x == y && (x.Op == MConst || x.Op == MSplat):
		return b.Imm(x.Op, t, x.Imm, x.Args...)
	case op == MLow && x.Op == MJoin:
		return x.Args[0]
	case op == MHigh && x.Op == MJoin:
		return x.Args[1]
	case op == MHigh && x.UniformAs(ir.I32):
		return b.Do(MLow, x)
	case op == MJoin && x.Op == MLow && (y.Op == MHigh && x.Args[0] == y.Args[0] || x == y && x.UniformAs(ir.I64)):
		return x.Args[0]
	case op == MJoin && x.Op == MNot && y.Op == MNot:
		return b.Do(MNot, b.Do(MJoin, x.Args[0], y.Args[0]))
	case op != MJoin && x.Op == MNot:
		return b.Do(MNot, b.Do(op, x.Args[0]))
	}
	return nil
}
