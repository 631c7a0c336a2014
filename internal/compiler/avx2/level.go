// Package avx2 is the AVX2 level of the kernel compiler. It uses FMA3 too.
package avx2

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

const lanes = 8

// Level describes AVX2.
var Level = &target.Level{
	Name: "AVX2", Arch: "amd64", Lanes: lanes,
	Legalise: legalise,
	Has:      has,
	Print:    printFile,
	Timing:   &ssa.Timing{Latency: latency, Divider: divider, PerCycle: 3, Window: 170, Registers: 16},
	Machine: regalloc.Machine{
		Registers: [ssa.NumClasses]int{ssa.Scalar: len(scalars), ssa.Vector: 16},
		Immediate: immediate,
		InMemory:  inMemory,
		Remade:    func(v *ssa.Value) bool { return v.Op != ssa.SplatArg },
		Needs:     needs,
	},
}

func has(v *ssa.Value) bool {
	switch v.Op {
	case ssa.MaskedLoad, ssa.MaskedStore, ssa.Broadcast, ssa.Gather:
		return v.Type.Size() >= 4
	case ssa.Convert, ssa.Chop:
		return conversions[[2]ir.Type{ir.Type(v.Imm), v.Type}] != ""
	case ssa.Const, ssa.Table, ssa.SplatArg, ssa.Splat, ssa.Load, ssa.Not, ssa.Select, ssa.High, ssa.Join, ssa.Swap:
		return true
	case ssa.FMA:
		return v.Type.IsFloat()
	}
	listed := binary[v.Op][v.Type] != "" || unary[v.Op][v.Type] != "" || shifts[v.Op][v.Type] != ""
	return listed || !v.HasResult() || v.Class() == ssa.Scalar
}

func fits32(n int64) bool { return n == int64(int32(n)) }

func immediate(op ssa.Op, i int, n int64) bool {
	switch op {
	case ssa.SAnd, ssa.SOr, ssa.SXor, ssa.SMul:
		return i == 1 && fits32(n)
	case ssa.SLess, ssa.SEq, ssa.Bound, ssa.JumpIf, ssa.JumpUnless:
		return fits32(n)
	}
	return false
}

func inMemory(in *regalloc.Instr, i int, l *regalloc.Loc) bool {
	if l.Class == ssa.Scalar {
		if v := l.Origin; v != nil && (v.Op != ssa.Arg || v.Type != ir.None && v.Type.Size() < 8) {
			return false
		}
		switch in.Op {
		case ssa.SAdd, ssa.SSub, ssa.SMul, ssa.SAnd, ssa.SOr, ssa.SXor, ssa.SMin, ssa.SMax,
			ssa.SLess, ssa.SEq, ssa.Bound, ssa.JumpIf, ssa.JumpUnless:
			return i == 1
		}
		return false
	}
	switch {
	case in.Op == ssa.Select:
		return i == 1
	case in.Op == ssa.FMA:
		return i > 0
	case reversed(in):
		return i == 0
	}
	return i == 1 && binary[in.Op][in.Type] != ""
}

func needs(in *regalloc.Instr) regalloc.Needs {
	if in.Op == ssa.Gather {
		return regalloc.Needs{Late: []int{1}, Temp: true}
	}
	return regalloc.Needs{Temp: in.Op == ssa.Store && in.Type.Size() < 4}
}

// latency and divider are rough figures for recent processors. They decide only
// the order of instructions.
func latency(v *ssa.Value) int {
	switch v.Op {
	case ssa.Sqrt, ssa.Div:
		return 2*divider(v) + 4
	case ssa.Load, ssa.MaskedLoad, ssa.Broadcast, ssa.Splat:
		return 6
	case ssa.Store, ssa.Eq, ssa.Lt, ssa.Le, ssa.Lesser, ssa.Greater:
		return 1
	case ssa.Mul, ssa.MulWide, ssa.Convert, ssa.Chop, ssa.High, ssa.Even, ssa.Odd, ssa.Permute:
		return 3
	}
	if v.Type.IsFloat() {
		return 3
	}
	return 1
}

func divider(v *ssa.Value) int {
	switch v.Op {
	case ssa.Div:
		return 3 * (v.Type.Size() + 4) / 8
	case ssa.Sqrt:
		return 5 * (v.Type.Size() + 4) / 8
	}
	return 0
}
