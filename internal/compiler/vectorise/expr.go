package vectorise

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var vectorOps = map[ir.Op]ssa.Op{
	ir.Add: ssa.Add, ir.Sub: ssa.Sub, ir.Mul: ssa.Mul, ir.Div: ssa.Div, ir.MulHigh: ssa.MulHigh,
	ir.Min: ssa.Min, ir.Max: ssa.Max, ir.And: ssa.And, ir.Or: ssa.Or, ir.Xor: ssa.Xor,
	ir.Eq: ssa.Eq, ir.Lt: ssa.Lt, ir.Le: ssa.Le, ir.Shl: ssa.Shl, ir.Shr: ssa.Shr,
	ir.Sqrt: ssa.Sqrt, ir.Floor: ssa.Floor, ir.Ceil: ssa.Ceil, ir.Trunc: ssa.Trunc, ir.RoundEven: ssa.RoundEven,
	ir.OnesCount: ssa.OnesCount, ir.LeadingZeros: ssa.LeadingZeros,
}

func compares(op ir.Op) bool { return op == ir.Eq || op == ir.Lt || op == ir.Le }

// lanewise applies op to each register of its operands, which have one type, and gives a result of type t.
func (v *vectoriser) lanewise(op ssa.Op, t ir.Type, operands ...*value) *value {
	var all [][]*ssa.Value
	for _, x := range operands {
		all = append(all, v.registers(x))
	}
	parts := make([]*ssa.Value, len(all[0]))
	for i := range parts {
		var args []*ssa.Value
		for _, registers := range all {
			args = append(args, registers[i])
		}
		parts[i] = v.Op(op, laneType(operands[0].typ), args...)
	}
	return vector(t, parts...)
}

func (v *vectoriser) float(t ir.Type, f float64) *value { return repeat(t, v.Float(t, f)) }

func (v *vectoriser) unary(op ir.Op, t ir.Type, x *value, n need) *value {
	switch op {
	case ir.Not:
		if t == ir.Bool {
			return v.not(x)
		}
		return v.binary(ir.Xor, x, v.constant(t, -1), n)
	case ir.Neg:
		return v.lanewise(ssa.Xor, t, x, repeat(t, v.Sign(t)))
	case ir.Abs:
		return v.lanewise(ssa.AndNot, t, x, repeat(t, v.Sign(t)))
	case ir.FromBits, ir.RawBits:
		return vector(t, v.registers(x)...)
	case ir.ToBits:
		return vector(t, v.choose(v.binary(ir.Eq, x, x, need{}), x, v.float(x.typ, math.NaN()), need{}).parts...)
	case ir.OnesCount, ir.LeadingZeros:
		return v.lanewise(vectorOps[op], t, x).within(0, 64)
	}
	return v.lanewise(vectorOps[op], t, x)
}

func (v *vectoriser) binary(op ir.Op, a, b *value, n need) *value {
	switch t := a.typ; {
	case t == ir.Bool:
		return v.logic(op, a, b)
	case t.IsInteger():
		return v.integers(op, a, b, n)
	case op == ir.Copysign:
		signs := v.lanewise(ssa.And, t, b, repeat(t, v.Sign(t)))
		signs = v.choose(v.binary(ir.Eq, b, b, need{}), signs, v.float(t, 0), need{}) // no NaN has one
		return v.lanewise(ssa.Or, t, v.unary(ir.Abs, t, a, need{}), signs)
	case op == ir.MathMin:
		return v.extreme(ssa.Min, math.Inf(-1), a, b)
	case op == ir.MathMax:
		return v.extreme(ssa.Max, math.Inf(1), a, b)
	case compares(op):
		return v.lanewise(vectorOps[op], ir.Bool, a, b)
	default:
		return v.lanewise(vectorOps[op], t, a, b)
	}
}

// extreme returns the minimum or maximum of two floats, but the winner where either is that.
func (v *vectoriser) extreme(op ssa.Op, winner float64, a, b *value) *value {
	w := v.float(a.typ, winner)
	wins := v.or(v.binary(ir.Eq, a, w, need{}), v.binary(ir.Eq, b, w, need{}))
	return v.choose(wins, w, v.lanewise(op, a.typ, a, b), need{})
}

func (v *vectoriser) convert(x *value, to ir.Type, n need) *value {
	from := x.typ
	switch {
	case from.IsInteger() && to.IsInteger():
		return v.convertInteger(x, to, n)
	case x.isLong() && (from == ir.I64 || x.lo >= 0) && v.canNarrow(x, true):
		return vector(to, v.resize(ssa.Convert, ir.I32, to, []*ssa.Value{v.narrow(x)})...)
	case from == ir.U32 && x.inside(int32s):
		return vector(to, v.resize(ssa.Convert, ir.I32, to, v.registers(x))...)
	case to == ir.I64 && n.width == small && v.mayBail():
		fits := v.binary(ir.Lt, v.unary(ir.Abs, from, x, need{}), v.float(from, roomy), need{})
		v.bailIf(v.and(v.values[n.when], v.not(fits)))
		return v.share(vector(to, v.resize(ssa.Chop, from, ir.I32, x.parts)...).within(-roomy, roomy))
	case to.IsInteger() && to.Size() < 4:
		whole, limits := v.convert(x, ir.I32, need{}), spanOf(to)
		whole = v.binary(ir.Max, whole, v.constant(ir.I32, limits.lo), need{})
		return vector(to, v.low(v.binary(ir.Min, whole, v.constant(ir.I32, limits.hi), need{})))
	}
	return vector(to, v.resize(ssa.Convert, laneType(from), to, v.registers(x))...)
}

// share returns a narrow integer as a scalar, if its lanes are known to be equal.
func (v *vectoriser) share(x *value) *value {
	if x.parts[0].Uniform {
		return v.firstLane(x)
	}
	return x
}

func (v *vectoriser) convertInteger(x *value, to ir.Type, n need) *value {
	switch keeps := x.inside(spanOf(to)); {
	case x.isLong() && to.Size() == 8:
		return x.as(to)
	case x.isShared() && keeps:
		return scalar(to, x.scalar).within(x.lo, x.hi)
	case x.isShared():
		return scalar(to, v.Op(ssa.SExtend, to, x.scalar))
	case to.Size() < 8 && keeps:
		return vector(to, v.low(x)).within(x.lo, x.hi)
	case to.Size() < 8:
		return v.wrap(to, v.low(x))
	case x.inside(int32s):
		return v.share(vector(to, x.parts...).within(x.lo, x.hi))
	case n.width == low:
		return vector(to, x.parts...)
	case n.width == small && v.mayBail():
		v.bailIfNegative(x.parts[0], n)
		return vector(to, x.parts...).within(0, math.MaxInt32)
	}
	return vector(to, v.wide(x)...).within(x.lo, x.hi)
}

// wrap returns the low bits of 32-bit lanes as the integer type t.
func (v *vectoriser) wrap(t ir.Type, x *ssa.Value) *value {
	switch spare := int64(32 - t.Bits()); {
	case spare == 0:
	case t.IsSigned():
		x = v.Imm(ssa.Shr, ir.I32, spare, v.Imm(ssa.Shl, ir.I32, spare, x))
	default:
		x = v.Do(ssa.And, x, v.Word(spanOf(t).hi))
	}
	return vector(t, x)
}
