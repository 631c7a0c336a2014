// Package avx2 is the AVX2 level of the kernel compiler. It uses FMA3 too.
package avx2

import (
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

const lanes = 8

// Level describes AVX2.
var Level = &target.Level{
	Name: "AVX2", Arch: "amd64", Lanes: lanes, DearBlends: true,
	Legalise: legalise,
	Has:      has,
	Fuse:     func(f *ssa.Func) { x86.Fuse(f, nil) },
	Print:    set.Print,
	Timing:   &ssa.Timing{Latency: x86.Latency, Divider: x86.Divider, PerCycle: 3, Window: 170, Registers: 16},
	Machine:  set.Machine(16, 0, needs),
}

func has(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Blend:
		return true
	case ssa.MaskedLoad, ssa.MaskedStore:
		return v.Type.Size() >= 4
	}
	return set.Has(v)
}

func needs(in *regalloc.Instr) regalloc.Needs {
	if in.Op == ssa.Fetch {
		return regalloc.Needs{Late: []int{1}, Temp: true}
	}
	return regalloc.Needs{Temp: in.Op == ssa.Store && in.Type.Size() < 4}
}
