package expand

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// convert builds the conversions between floats and 64-bit integers, and returns nil for others.
func convert(b *ssa.Builder, to, from ir.Type, x *ssa.Value) *ssa.Value {
	switch wide := func(t ir.Type) bool { return t == ir.I64 || t == ir.U64 }; {
	case wide(to) && from == ir.F32:
		return b.Imm(ssa.Convert, to, int64(ir.F64), b.Imm(ssa.Convert, ir.F64, int64(from), x))
	case wide(to) && from == ir.F64:
		return calculator{b, to}.fromFloat64(x)
	case wide(from) && to == ir.F64:
		return calculator{b, from}.toFloat64(x)
	case wide(from) && to == ir.F32:
		exact := b.Imm(ssa.Convert, ir.F64, int64(from), calculator{b, from}.roundToOdd(x))
		return b.Imm(ssa.Convert, to, int64(ir.F64), exact)
	}
	return nil
}

// toFloat64 puts each half of x in the low bits of a float of its own. Taking away
// the powers of two that were there is exact, so only the last sum rounds.
func (c calculator) toFloat64(x *ssa.Value) *ssa.Value {
	highBias := float64(1 << 84)
	if c.t.IsSigned() {
		highBias += 1 << 63 // flips the sign bit, which makes the high half unsigned
	}
	high := c.xor(c.right(x, 32), c.Float(ir.F64, highBias))
	low := c.Do(ssa.Or, c.and(x, math.MaxUint32), c.Float(ir.F64, 1<<52))
	return c.Op(ssa.Add, ir.F64, c.Op(ssa.Sub, ir.F64, high, c.Float(ir.F64, highBias+1<<52)), low)
}

// roundToOdd returns an integer that is exact as a float64, and rounds to the same
// float32 as x: where x has more than 53 bits, its low 11 leave only a trace in the next.
func (c calculator) roundToOdd(x *ssa.Value) *ssa.Value {
	const low = 1<<11 - 1
	rounded := c.and(c.Do(ssa.Or, x, c.add(c.and(x, low), c.constant(low))), ^low)
	excess := c.right(x, 53)
	if c.t.IsSigned() {
		excess = c.right(c.add(x, c.constant(1<<53)), 54)
	}
	return c.choose(c.Op(ssa.Eq, c.t, excess, c.Bits(0)), x, rounded)
}

// fromFloat64 shifts the significand by the exponent. Of the two shifts, one has a
// negative count, which as an unsigned one gives 0. For a NaN both are too long.
func (c calculator) fromFloat64(x *ssa.Value) *ssa.Value {
	const whole = 1023 + 52 // the exponent at which the significand's last bit is 1
	size := x               // for an unsigned result, the sign bit makes the shifts too long
	if c.t.IsSigned() {
		size = c.and(x, math.MaxInt64)
	}
	significand, exponent := c.Do(ssa.Or, c.and(x, 1<<52-1), c.constant(1<<52)), c.right(size, 52)
	n := c.Do(ssa.Or,
		c.Op(ssa.ShlBy, ir.U64, significand, c.sub(exponent, c.constant(whole))),
		c.Op(ssa.ShrBy, ir.U64, significand, c.sub(c.constant(whole), exponent)))
	if !c.t.IsSigned() {
		return c.choose(c.Op(ssa.Le, ir.F64, c.Float(ir.F64, 1<<64), x), c.Bits(-1), n)
	}
	n = c.sub(c.xor(n, c.sign(x)), c.sign(x))
	return c.choose(c.Op(ssa.Le, ir.F64, c.Float(ir.F64, 1<<63), size), c.xor(c.sign(x), c.constant(math.MaxInt64)), n)
}
