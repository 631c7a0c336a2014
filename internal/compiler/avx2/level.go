// Package avx2 is the AVX2 level of the kernel compiler.
package avx2

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Level describes AVX2.
var Level = &target.Level{
	Name: "AVX2", Arch: "amd64", Lanes: 8,
	Legalise: []ssa.Rule{legalise, legaliseNot},
	Print:    printFile,
	Timing:   &ssa.Timing{Latency: latency, Divider: divider, PerCycle: 3, Window: 170, Registers: 16},
	Machine: regalloc.Machine{
		Vectors: 16, Scalars: len(scalars),
		InMemory: func(in *regalloc.Instr, i int) bool {
			switch {
			case in.Op == ssa.Select:
				return i == 1
			case in.Op == ssa.AndNot, in.Op == ssa.Lt && in.Type == ir.I32: // their operands change places
				return i == 0
			case in.Op == ssa.Load, in.Op == ssa.Broadcast:
				return i == 2
			case in.Op == ssa.JumpIf:
				return i == 1 && in.Src[1].Origin == nil || i == 1 && in.Src[1].Origin.Op != ssa.SConst
			}
			return i == 1 && binary[in.Op][in.Type] != ""
		},
		Remade: func(v *ssa.Value) bool { return len(v.Args) == 0 && v.Op != ssa.SplatArg },
		Needs: func(in *regalloc.Instr) (distinct, temp bool) {
			return in.Op == ssa.Gather, in.Op == ssa.Gather || in.Op == ssa.Store && in.Type == ir.Bool
		},
	},
}

// latency and divider are rough figures for recent processors. They decide only
// the order of instructions.
func latency(v *ssa.Value) int {
	switch {
	case v.Op == ssa.Sqrt || v.Op == ssa.Div:
		return 2*divider(v) + 4
	case v.Op == ssa.Load || v.Op == ssa.Broadcast || v.Op == ssa.Splat:
		return 6
	case v.Op == ssa.Store, v.Op == ssa.Eq, v.Op == ssa.Lt, v.Op == ssa.Le, v.Op == ssa.Lesser, v.Op == ssa.Greater:
		return 1
	case v.Type.IsFloat(), v.Op == ssa.Mul, v.Op == ssa.Chop, v.Op == ssa.High, v.Op == ssa.Even, v.Op == ssa.Odd, v.Op == ssa.Widen:
		return 3
	}
	return 1
}

func divider(v *ssa.Value) int {
	return map[ssa.Op]int{ssa.Div: 3, ssa.Sqrt: 5}[v.Op] * (v.Type.Size() + 4) / 8
}

func legaliseNot(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if v.Op != ssa.Not {
		return nil
	}
	return b.Do(ssa.Xor, v.Args[0], b.Bits(-1))
}

func legalise(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	switch t := v.Type; {
	case (v.Op == ssa.Min || v.Op == ssa.Max) && t.IsFloat():
		return minMax(b, v.Op, t, v.Args[0], v.Args[1])
	case v.Op == ssa.Lt && t == ir.U32:
		return b.Op(ssa.Lt, ir.I32, b.Do(ssa.Xor, v.Args[0], b.Sign(t)), b.Do(ssa.Xor, v.Args[1], b.Sign(t)))
	case v.Op == ssa.Rotate && v.Imm%8 == 0:
		return b.Do(ssa.Shuffle, v.Args[0], b.Imm(ssa.RotateOrder, ir.Opaque, v.Imm))
	case v.Op == ssa.Rotate: // a sum, because an Or would be taken for a rotation again
		return b.Op(ssa.Add, ir.I32, b.Imm(ssa.Shl, t, v.Imm, v.Args[0]), b.Imm(ssa.Shr, t, 32-v.Imm, v.Args[0]))
	case v.Op == ssa.Convert && t.IsInteger():
		return saturate(b, t, ir.Type(v.Imm), v.Args[0])
	case v.Op == ssa.Convert && ir.Type(v.Imm) == ir.U32:
		return fromUnsigned(b, t, v.Args[0])
	}
	return nil
}

// minMax builds Go's min or max. The instructions give their second operand if
// either is NaN or both are zero.
func minMax(b *ssa.Builder, op ssa.Op, t ir.Type, x, y *ssa.Value) *ssa.Value {
	raw := map[ssa.Op]ssa.Op{ssa.Min: ssa.Lesser, ssa.Max: ssa.Greater}[op]
	if c, ok := ssa.FloatOf(t, y); ok && c == c {
		switch {
		case c != 0, math.Signbit(c) == (op == ssa.Max):
			return b.Op(raw, t, y, x)
		case op == ssa.Max:
			return b.Op(ssa.Add, t, b.Op(raw, t, y, x), y) // -0 + 0 is +0
		}
	}
	one, other := b.Op(raw, t, x, y), b.Op(raw, t, y, x)
	if op == ssa.Min {
		return b.Do(ssa.Or, one, other) // keeps a NaN's bits and a zero's sign
	}
	return b.Do(ssa.Or, b.Do(ssa.And, one, other), b.Op(ssa.Unordered, t, x, y))
}

// saturate converts floats to integers. The instruction gives MinInt32 for all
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
	case x.Op == ssa.Shr && x.Type == ir.U32, x.Op == ssa.And && x.Args[1].Op == ssa.Const && x.Args[1].Imm >= 0:
		return signed(x)
	case t == ir.F64:
		return b.Op(ssa.Add, t, signed(b.Do(ssa.Xor, x, b.Sign(ir.U32))), b.Float(t, 1<<31))
	}
	// Both halves are exact, so only the sum rounds.
	high := b.Op(ssa.Mul, t, signed(b.Imm(ssa.Shr, ir.U32, 16, x)), b.Float(t, 1<<16))
	return b.Op(ssa.Add, t, high, signed(b.Do(ssa.And, x, b.Word(0xFFFF))))
}
