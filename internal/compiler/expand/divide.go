package expand

import (
	"math/big"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// divide32 divides in float64, where a quotient of such integers never rounds to
// a whole number that it is not.
func divide32(b *ssa.Builder, t ir.Type, x, y *ssa.Value) *ssa.Value {
	half := func(x, y *ssa.Value) *ssa.Value {
		quotient := b.Op(ssa.Div, ir.F64, b.Imm(ssa.Convert, ir.F64, int64(t), x), b.Imm(ssa.Convert, ir.F64, int64(t), y))
		// The sum has the integer in its low bits, wrapped as Go wraps MinInt32 / -1.
		return b.Op(ssa.Add, ir.F64, b.Op(ssa.Trunc, ir.F64, quotient), b.Float(ir.F64, 3<<51))
	}
	return b.Op(ssa.Even, ir.I32, half(x, y), half(b.Do(ssa.High, x), b.Do(ssa.High, y)))
}

// A divider builds a division from other operations, on scalars or on vectors.
type divider struct {
	*ssa.Builder
	t                      ir.Type
	add, sub, shr, mulHigh ssa.Op
}

// divideByConstant returns what replaces v if that divides integers by a constant, or else nil.
func divideByConstant(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if v.Op == ssa.SDiv && v.Args[1].Op == ssa.SConst {
		return divider{b, v.Type, ssa.SAdd, ssa.SSub, ssa.SShr, ssa.SMulHigh}.divide(v.Args[0], v.Args[1].Imm)
	}
	if v.Op == ssa.Div && v.Type.IsInteger() {
		if by, ok := ssa.IntegerOf(v.Type, v.Args[1]); ok {
			return divider{b, v.Type, ssa.Add, ssa.Sub, ssa.Shr, ssa.MulHigh}.divide(v.Args[0], by)
		}
	}
	return nil
}

func (d divider) constant(n int64) *ssa.Value {
	if d.add == ssa.SAdd {
		return d.Int(n)
	}
	return d.Integer(d.t, n)
}

func (d divider) shift(t ir.Type, x *ssa.Value, n int) *ssa.Value {
	return d.Imm(d.shr, t, int64(n), x)
}

func (d divider) divide(x *ssa.Value, by int64) *ssa.Value {
	switch {
	case by == 0:
		return x
	case !d.t.IsSigned():
		return d.unsigned(x, uint64(by))
	case by < 0:
		return d.Op(d.sub, d.t, d.constant(0), d.signed(x, -uint64(by)))
	}
	return d.signed(x, uint64(by))
}

// reciprocal returns the low 64 bits of 2^power/by rounded up, and by how much its
// product with by then exceeds 2^power.
func reciprocal(power int, by uint64) (m int64, excess uint64) {
	quotient, rest := new(big.Int).QuoRem(new(big.Int).Lsh(big.NewInt(1), uint(power)), new(big.Int).SetUint64(by), new(big.Int))
	low := quotient.And(quotient, new(big.Int).SetUint64(1<<64-1)).Uint64()
	return int64(low + 1), by - rest.Uint64()
}

// unsigned and signed use the method of Granlund and Montgomery, "Division by
// Invariant Integers using Multiplication" (1994).
func (d divider) unsigned(x *ssa.Value, by uint64) *ssa.Value {
	t, log := d.t, bits.Len64(by)-1
	if by == 1<<log {
		return d.shift(t, x, log)
	}
	if m, excess := reciprocal(t.Bits()+log, by); excess <= 1<<log {
		return d.shift(t, d.Op(d.mulHigh, t, x, d.constant(m)), log)
	}
	// The multiplier needs one bit more than a lane has. That bit adds x, halved so
	// that the sum does not overflow.
	m, _ := reciprocal(t.Bits()+log+1, by)
	high := d.Op(d.mulHigh, t, x, d.constant(m))
	return d.shift(t, d.Op(d.add, t, d.shift(t, d.Op(d.sub, t, x, high), 1), high), log)
}

func (d divider) signed(x *ssa.Value, by uint64) *ssa.Value {
	if by == 1 {
		return x
	}
	t, log := d.t, bits.Len64(by)-1
	sign := d.shift(t, x, t.Bits()-1)
	if by == 1<<log { // a shift rounds down, so a negative x gets by-1 first
		return d.shift(t, d.Op(d.add, t, x, d.shift(t.Unsigned(), sign, t.Bits()-log)), log)
	}
	// The multiplier has its top bit set, so the signed product is short by x.
	m, _ := reciprocal(t.Bits()+log, by)
	high := d.Op(d.add, t, d.Op(d.mulHigh, t, x, d.constant(m)), x)
	return d.Op(d.sub, t, d.shift(t, high, log), sign)
}
