package expand

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// integer builds an operation on integer lanes from simpler ones, or returns nil.
func integer(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	c, t := calculator{b, v.Type}, v.Type
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	wide := t.Size() == 8
	switch op := v.Op; {
	case op == ssa.Min:
		return c.choose(b.Op(ssa.Lt, t, y, x), y, x)
	case op == ssa.Max:
		return c.choose(b.Op(ssa.Lt, t, x, y), y, x)
	case op == ssa.Lt && !t.IsSigned():
		return b.Op(ssa.Lt, t.Signed(), c.xor(x, b.Sign(t)), c.xor(y, b.Sign(t)))
	case op == ssa.Shr && t.IsSigned() && v.Imm == int64(t.Bits()-1):
		return c.choose(b.Op(ssa.Lt, t, x, b.Bits(0)), b.Bits(-1), b.Bits(0))
	case op == ssa.Shr && t.IsSigned():
		sign := c.right(b.Sign(t), int(v.Imm))
		return c.sub(c.xor(c.right(x, int(v.Imm)), sign), sign)
	case op == ssa.ShrBy && t.IsSigned():
		return c.xor(b.Op(ssa.ShrBy, t.Unsigned(), c.xor(x, c.sign(x)), y), c.sign(x))
	case op == ssa.Rotate: // a sum, because an Or would be taken for a rotation again
		return c.add(c.left(x, int(v.Imm)), c.right(x, t.Bits()-int(v.Imm)))
	case op == ssa.Mul && wide:
		cross := c.add(c.mulLow(c.right(x, 32), y), c.mulLow(x, c.right(y, 32)))
		return c.add(c.mulLow(x, y), c.left(cross, 32))
	case op == ssa.MulHigh && wide:
		return c.mulHigh64(x, y)
	case op == ssa.MulHigh:
		return mulHigh32(b, t, x, y)
	case op == ssa.Div && !wide:
		return divide32(b, t, x, y)
	case op == ssa.OnesCount:
		return c.onesCount(x)
	case op == ssa.LeadingZeros && wide:
		halves := b.Op(ssa.LeadingZeros, ir.U32, x)
		high, low := c.right(halves, 32), c.and(halves, math.MaxUint32)
		return c.add(high, c.choose(b.Op(ssa.Eq, t, high, c.constant(32)), low, b.Bits(0)))
	case op == ssa.LeadingZeros:
		return leadingZeros32(b, x)
	}
	return nil
}

// mulLow multiplies the low halves of 64-bit lanes, unsigned.
func (c calculator) mulLow(x, y *ssa.Value) *ssa.Value { return c.Op(ssa.MulWide, ir.U64, x, y) }

func (c calculator) mulHigh64(x, y *ssa.Value) *ssa.Value {
	xHigh, yHigh := c.right(x, 32), c.right(y, 32)
	first := c.add(c.mulLow(xHigh, y), c.right(c.mulLow(x, y), 32))
	second := c.add(c.mulLow(x, yHigh), c.and(first, math.MaxUint32))
	high := c.add(c.add(c.mulLow(xHigh, yHigh), c.right(first, 32)), c.right(second, 32))
	if !c.t.IsSigned() {
		return high
	}
	// Taken as unsigned, a negative operand was 1<<64 too large.
	return c.sub(c.sub(high, c.Do(ssa.And, c.sign(x), y)), c.Do(ssa.And, c.sign(y), x))
}

// mulHigh32 multiplies the even lanes and the odd ones apart, in lanes of 64 bits.
func mulHigh32(b *ssa.Builder, t ir.Type, x, y *ssa.Value) *ssa.Value {
	c := calculator{b, ir.U64}
	if t.IsSigned() {
		c.t = ir.I64
	}
	odd := func(v *ssa.Value) *ssa.Value {
		if _, same := ssa.IntegerOf(t, v); same {
			return v
		}
		return c.right(v, 32)
	}
	evens, odds := b.Op(ssa.MulWide, c.t, x, y), b.Op(ssa.MulWide, c.t, odd(x), odd(y))
	return b.Do(ssa.Or, c.right(evens, 32), c.and(odds, -1<<32))
}

// onesCount sums ever wider fields of each lane.
func (c calculator) onesCount(x *ssa.Value) *ssa.Value {
	const everyByte = 0x0101010101010101
	x = c.sub(x, c.and(c.right(x, 1), 0x55*everyByte))
	x = c.add(c.and(x, 0x33*everyByte), c.and(c.right(x, 2), 0x33*everyByte))
	x = c.and(c.add(x, c.right(x, 4)), 0x0F*everyByte)
	for n := 8; n < c.t.Bits(); n *= 2 {
		x = c.add(x, c.right(x, n))
	}
	return c.and(x, 0x7F)
}

// leadingZeros32 reads the exponent of x as a float. Clearing the bit after the
// highest keeps that from rounding up.
func leadingZeros32(b *ssa.Builder, x *ssa.Value) *ssa.Value {
	const top = 127 + 31 // the exponent of 1<<31
	c := calculator{b, ir.I32}
	float := b.Imm(ssa.Convert, ir.F32, int64(ir.I32), b.Do(ssa.AndNot, x, c.right(x, 1)))
	// With the sign bit the count is negative, and for 0 it is too large.
	count := c.sub(c.constant(top), c.right(float, 23))
	return b.Op(ssa.Min, ir.I32, b.Op(ssa.Max, ir.I32, count, b.Bits(0)), c.constant(32))
}
