package avx2

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

func legalise(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if chosen, ok := x86.Chosen(v); ok {
		return b.Imm(ssa.Blend, ir.None, chosen, v.Args[1], v.Args[2])
	}
	switch t, from := v.Type, ir.Type(v.Imm); {
	case v.Op == ssa.Rotate && v.Imm%8 == 0:
		order := byteOrder(func(k int) int { return k&^(t.Size()-1) | (k-int(v.Imm/8))&(t.Size()-1) })
		return b.Do(ssa.Shuffle, v.Args[0], b.Table(order))
	case v.Op == ssa.Convert && (t == ir.I32 || t == ir.U32):
		return saturate(b, t, from, v.Args[0])
	case v.Op == ssa.Convert && from == ir.U32 && t.IsFloat():
		return fromUnsigned(b, t, v.Args[0])
	}
	return x86.Legalise(b, v)
}

// byteOrder returns the order for a Shuffle that takes byte k of each half from byte source(k).
func byteOrder(source func(k int) int) []int32 {
	words := make([]int32, lanes)
	for k := range 4 * lanes {
		words[k/4] |= int32(source(k%16)) << (k % 4 * 8)
	}
	return words
}

// saturate converts floats to 32-bit integers. The instruction gives MinInt32 for all
// that does not fit.
func saturate(b *ssa.Builder, to, t ir.Type, x *ssa.Value) *ssa.Value {
	chop := func(x *ssa.Value) *ssa.Value { return b.Imm(ssa.Chop, ir.I32, int64(t), x) }
	half := b.Float(t, 1<<31)
	if to == ir.I32 {
		if x = b.Do(ssa.And, x, b.Op(ssa.Eq, t, x, x)); t == ir.F64 {
			return chop(b.Op(ssa.Lesser, t, x, b.Float(t, math.MaxInt32)))
		}
		return b.Do(ssa.Xor, chop(x), b.Op(ssa.Le, t, half, x))
	}
	if x = b.Op(ssa.Greater, t, x, b.Bits(0)); t == ir.F64 {
		whole := b.Op(ssa.Floor, t, b.Op(ssa.Lesser, t, x, b.Float(t, math.MaxUint32)))
		return b.Do(ssa.Xor, chop(b.Op(ssa.Sub, t, whole, half)), b.Sign(to))
	}
	// From 1<<31 on, the first conversion gives the top bit and the second the rest.
	rest := b.Do(ssa.And, chop(b.Op(ssa.Sub, t, x, half)), b.Op(ssa.Le, t, half, x))
	return b.Do(ssa.Or, b.Do(ssa.Or, chop(x), rest), b.Op(ssa.Le, t, b.Float(t, 1<<32), x))
}

func fromUnsigned(b *ssa.Builder, t ir.Type, x *ssa.Value) *ssa.Value {
	signed := func(x *ssa.Value) *ssa.Value { return b.Imm(ssa.Convert, t, int64(ir.I32), x) }
	switch {
	case x.Op == ssa.Shr && x.Type == ir.U32, x.Op == ssa.And && x.Args[1].Op == ssa.Const && x.Args[1].Imm&(-1<<63|1<<31) == 0:
		return signed(x)
	case t == ir.F64:
		return b.Op(ssa.Add, t, signed(b.Do(ssa.Xor, x, b.Sign(ir.U32))), b.Float(t, 1<<31))
	}
	// Both halves are exact, so only the sum rounds.
	high := b.Op(ssa.Mul, t, signed(b.Imm(ssa.Shr, ir.U32, 16, x)), b.Float(t, 1<<16))
	return b.Op(ssa.Add, t, high, signed(b.Do(ssa.And, x, b.Word(0xFFFF))))
}
