package vectorise

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var scalarOps = map[ir.Op]ssa.Op{
	ir.Add: ssa.SAdd, ir.Sub: ssa.SSub, ir.Mul: ssa.SMul, ir.And: ssa.SAnd, ir.Or: ssa.SOr, ir.Xor: ssa.SXor,
	ir.Min: ssa.SMin, ir.Max: ssa.SMax, ir.Eq: ssa.SEq, ir.Lt: ssa.SLess, ir.Shr: ssa.SShr, ir.Div: ssa.SDiv,
}

// integers applies a binary operation to integers, in the cheapest form that is exact.
func (v *vectoriser) integers(op ir.Op, a, b *value, n need) *value {
	t := a.typ
	if count, ok := b.constant(); ok && (op == ir.Shl || op == ir.Shr) {
		switch beyond := uint64(count) >= uint64(t.Bits()); {
		case beyond && (op == ir.Shl || !t.IsSigned()):
			return v.constant(t, 0)
		case beyond:
			b = v.constant(ir.I64, int64(t.Bits()-1))
		case op == ir.Shl:
			op, b = ir.Mul, v.constant(t, 1<<count)
		}
	}
	exact, wraps := bound(op, a, b)
	y := v.scalars(op, a, b, wraps)
	switch {
	case y != nil:
	case compares(op):
		return v.compare(op, a, b)
	case t.Size() == 8:
		if y = v.narrowly(op, a, b, n); y != nil {
			return y
		}
		y = vector(t, v.inLanes(op, t, v.wide(a), b)...)
	case wraps:
		y = v.wrap(t, v.inLanes(op, laneType(t), v.registers(a), b)[0])
	default:
		y = vector(t, v.inLanes(op, laneType(t), v.registers(a), b)...)
	}
	if wraps || compares(op) {
		return y
	}
	return y.within(exact.lo, exact.hi)
}

// bound returns what op of a and b can be, unless it may wrap around in their type.
func bound(op ir.Op, a, b *value) (s span, wraps bool) {
	all := spanOf(a.typ)
	if a.typ == ir.U64 && (a.lo < 0 || b.lo < 0) && op != ir.Add && op != ir.Sub && op != ir.Mul && op != ir.And {
		return all, false
	}
	switch op {
	case ir.Add, ir.Sub, ir.Mul:
		apply := map[ir.Op]func(z, x, y *big.Int) *big.Int{ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul}[op]
		s = span{math.MaxInt64, math.MinInt64}
		for _, corner := range [][2]int64{{a.lo, b.lo}, {a.lo, b.hi}, {a.hi, b.lo}, {a.hi, b.hi}} {
			z := apply(new(big.Int), big.NewInt(corner[0]), big.NewInt(corner[1]))
			if !z.IsInt64() {
				return all, true
			}
			s = s.union(span{z.Int64(), z.Int64()})
		}
		return s, !s.inside(all)
	case ir.Min:
		return span{min(a.lo, b.lo), min(a.hi, b.hi)}, false
	case ir.Max:
		return span{max(a.lo, b.lo), max(a.hi, b.hi)}, false
	case ir.And:
		for _, x := range []*value{a, b} {
			if x.lo >= 0 {
				all = span{0, min(all.hi, x.hi)}
			}
		}
	case ir.Or, ir.Xor:
		if a.lo >= 0 && b.lo >= 0 {
			all = span{0, 1<<bits.Len64(uint64(a.hi|b.hi)) - 1}
		}
	case ir.Shr:
		if count, ok := b.constant(); ok {
			return span{a.lo >> count, a.hi >> count}, false
		}
		return a.union(span{}), false
	case ir.Div:
		if b.lo > 0 {
			return span{min(a.lo/b.lo, 0), max(a.hi/b.lo, 0)}, false
		}
		return all, true
	case ir.Rem:
		if s = a.union(span{}); b.lo > 0 {
			s = span{max(s.lo, 1-b.hi), min(s.hi, b.hi-1)}
		}
		return s, false
	case ir.Shl:
		return all, true
	}
	return all, false
}

// scalars applies op in general registers, or returns nil if it cannot.
func (v *vectoriser) scalars(op ir.Op, a, b *value, wraps bool) *value {
	if a.scalar == nil || b.scalar == nil {
		return nil
	}
	t, sign, stride := a.typ, ir.I64, int64(0)
	if t == ir.U64 {
		sign = t
	}
	x, constantA := a.constant()
	y, constantB := b.constant()
	switch {
	case op == ir.Add:
		stride = a.stride + b.stride
	case op == ir.Sub:
		stride = a.stride - b.stride
	case op == ir.Mul && (constantA || constantB):
		stride = x*b.stride + y*a.stride
	case a.stride != 0 || b.stride != 0:
		return nil
	}
	var s *ssa.Value
	switch {
	case op == ir.Shl, op == ir.Shr && !constantB, op == ir.MulHigh:
		return nil
	case op == ir.Shr:
		s = v.Imm(ssa.SShr, sign, y, a.scalar)
	case op == ir.Rem:
		s = v.Do(ssa.SSub, a.scalar, v.Do(ssa.SMul, v.Op(ssa.SDiv, sign, a.scalar, b.scalar), b.scalar))
	case t == ir.U64 && op == ir.Min:
		s = v.Do(ssa.SSelect, v.Op(ssa.SLess, t, a.scalar, b.scalar), a.scalar, b.scalar)
	case t == ir.U64 && op == ir.Max:
		s = v.Do(ssa.SSelect, v.Op(ssa.SLess, t, a.scalar, b.scalar), b.scalar, a.scalar)
	default:
		s = v.Op(scalarOps[op], sign, a.scalar, b.scalar)
	}
	if compares(op) {
		return scalar(ir.Bool, s)
	}
	if wraps && t.Size() < 8 {
		s = v.Op(ssa.SExtend, t, s)
	}
	result := scalar(t, s)
	if stride != 0 {
		result.stride, result.span = stride, spanOf(t)
	}
	return result
}

// inLanes applies op to registers with lanes of type t.
func (v *vectoriser) inLanes(op ir.Op, t ir.Type, as []*ssa.Value, b *value) (parts []*ssa.Value) {
	count, fixed := b.constant()
	shifts := op == ir.Shl || op == ir.Shr
	if shifts && !fixed && len(as) == 1 && b.isLong() && !v.canNarrow(b, false) {
		b = v.integers(ir.Min, b.as(ir.U64), v.constant(ir.U64, 64), need{})
	}
	bs := []*ssa.Value{v.low(b)}
	if len(as) == 2 {
		bs = v.wide(b)
	}
	for i, a := range as {
		var part *ssa.Value
		switch {
		case shifts && fixed:
			part = v.Imm(vectorOps[op], t, min(count, int64(t.Bits()-1)), a)
		case op == ir.Shl:
			part = v.Op(ssa.ShlBy, t, a, bs[i])
		case op == ir.Shr:
			part = v.Op(ssa.ShrBy, t, a, bs[i])
		case op == ir.Rem:
			part = v.Op(ssa.Sub, t, a, v.Op(ssa.Mul, t, v.Op(ssa.Div, t, a, bs[i]), bs[i]))
		default:
			part = v.Op(vectorOps[op], t, a, bs[i])
		}
		parts = append(parts, part)
	}
	return parts
}

func (v *vectoriser) compare(op ir.Op, a, b *value) *value {
	if !a.isLong() {
		return v.lanewise(vectorOps[op], ir.Bool, a, b)
	}
	t := ir.I32
	if a.typ == ir.U64 {
		t = ir.U32 // extending by the sign keeps this order too
	}
	narrowA, narrowB := v.canNarrow(a, !a.isShared()), v.canNarrow(b, !b.isShared())
	if narrowA && narrowB {
		return vector(ir.Bool, v.Op(vectorOps[op], t, v.narrow(a), v.narrow(b)))
	}
	clamp := func(x *value) *value {
		return v.integers(ir.Min, v.integers(ir.Max, x, v.constant(ir.I64, math.MinInt32), need{}), v.constant(ir.I64, math.MaxInt32), need{})
	}
	// A scalar that does not fit 32 bits is beyond every lane.
	switch {
	case t == ir.U32:
	case narrowA && b.isShared():
		return v.beyond(op, v.compare(op, a, clamp(b)), v.integers(op, clamp(b), b, need{}))
	case narrowB && a.isShared():
		return v.beyond(op, v.compare(op, clamp(a), b), v.integers(op, a, clamp(a), need{}))
	}
	return v.lanewise(vectorOps[op], ir.Bool, a, b)
}

func (v *vectoriser) beyond(op ir.Op, lanes, clamped *value) *value {
	if op == ir.Eq {
		return v.and(lanes, clamped)
	}
	return v.or(lanes, clamped)
}
