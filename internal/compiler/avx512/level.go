// Package avx512 is the AVX-512 level of the kernel compiler. It uses the sets F, VL, DQ, BW and CD.
//
// A mask for 64-bit lanes has 0 in the high byte of its register, so that any mask can
// be moved and tested as 16 bits. K0 holds no value.
package avx512

import (
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

const lanes = 16

// Level describes AVX-512.
var Level = &target.Level{
	Name: "AVX512", Arch: "amd64", Lanes: lanes,
	Legalise: legalise,
	Has:      has,
	Fuse:     func(f *ssa.Func) { x86.Fuse(f, fuse) },
	Print:    set.Print,
	Timing:   &ssa.Timing{Latency: x86.Latency, Divider: x86.Divider, PerCycle: 3, Window: 170, Registers: 32},
	Machine:  set.Machine(32, 7, needs),
}

func has(v *ssa.Value) bool {
	switch v.Op {
	case ssa.MaskedLoad, ssa.Permute2, ssa.Ternary, ssa.Merged, ssa.Zeroed:
		return true
	}
	return v.Class() == ssa.Mask || set.Has(v)
}

func needs(in *regalloc.Instr) regalloc.Needs {
	if in.Op == ssa.Permute2 {
		return regalloc.Needs{Late: []int{1}}
	}
	return regalloc.Needs{Temp: in.Op == ssa.Fetch}
}
