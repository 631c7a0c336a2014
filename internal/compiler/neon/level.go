// Package neon is the NEON level of the kernel compiler.
package neon

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Level describes NEON.
var Level = &target.Level{
	Name: "NEON", Arch: "arm64", Lanes: 4,
	Legalise: legalise,
	Has:      has,
	Print:    printFile,
	Machine: regalloc.Machine{
		Registers: [ssa.NumClasses]int{ssa.Scalar: len(scalars), ssa.Vector: spare},
		Immediate: immediate,
		InMemory:  func(*regalloc.Instr, int, *regalloc.Loc) bool { return false },
		Remade:    func(v *ssa.Value) bool { return v.Is(0) },
		Needs:     needs,
	},
}

func has(v *ssa.Value) bool {
	switch v.Op {
	case ssa.MaskedStore:
		return false
	case ssa.Broadcast:
		return v.Type.Size() >= 4
	case ssa.Convert, ssa.Chop:
		return conversions[[2]ir.Type{ir.Type(v.Imm), v.Type}] != nil
	case ssa.MulHigh:
		return products[v.Type] != nil
	case ssa.FMA:
		return v.Type.IsFloat()
	case ssa.Shl, ssa.Shr, ssa.Rotate, ssa.OnesCount, ssa.MulWide:
		return v.Type.IsInteger()
	case ssa.Const, ssa.Table, ssa.SplatArg, ssa.Splat, ssa.Load, ssa.Fetch, ssa.Select, ssa.Swap:
		return true
	}
	_, listed := plain[v.Op][v.Type]
	return listed || !v.HasResult() || v.Class() == ssa.Scalar
}

func legalise(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	switch t := v.Type; v.Op {
	case ssa.ShlBy, ssa.ShrBy: // the instruction reads only the low byte of a count
		counts := b.Op(ssa.Min, t.Unsigned(), v.Args[1], b.Integer(t, int64(t.Bits())))
		if v.Op == ssa.ShrBy {
			counts = b.Op(ssa.Sub, t, b.Bits(0), counts)
		}
		return b.Op(ssa.ShiftBy, t, v.Args[0], counts)
	case ssa.Permute:
		return b.Do(ssa.Shuffle, v.Args[0], byteOrder(b, v.Args[1]))
	}
	return nil
}

// byteOrder turns the numbers of 32-bit lanes into those of their bytes.
func byteOrder(b *ssa.Builder, order *ssa.Value) *ssa.Value {
	const perLane, first = 0x04040404, 0x03020100
	if order.Op != ssa.Table {
		return b.Op(ssa.Add, ir.I32, b.Op(ssa.Mul, ir.I32, order, b.Word(perLane)), b.Word(first))
	}
	var words []int32
	for _, lane := range order.Words {
		words = append(words, lane*perLane+first)
	}
	return b.Table(words)
}

func immediate(op ssa.Op, i int, n int64) bool {
	switch op {
	case ssa.SAnd, ssa.SOr, ssa.SXor: // ones at one end, and zeros at the other
		return i == 1 && (n&(n+1) == 0 || ^n&-n == 0)
	case ssa.SMul:
		return i == 1 && n == -1
	case ssa.SLess, ssa.SEq, ssa.Bound, ssa.JumpIf, ssa.JumpUnless:
		return 0 <= n && n < 1<<12
	}
	return false
}

func needs(in *regalloc.Instr) regalloc.Needs {
	switch in.Op {
	case ssa.Rotate:
		return regalloc.Needs{Late: []int{0}}
	case ssa.Fetch:
		return regalloc.Needs{Late: []int{1}}
	case ssa.FMA:
		return regalloc.Needs{Late: []int{0, 1}}
	}
	return regalloc.Needs{}
}
