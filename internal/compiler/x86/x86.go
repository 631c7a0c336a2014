// Package x86 holds what the levels of amd64 share: scalar and control code, addresses,
// constants, and the vector instructions that differ only in the size of their registers.
package x86

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Set is the vector instructions of a level.
type Set struct {
	Lanes int
	Table Table
	// Conversions is keyed by the types from and to. Those from floats to integers are Chop's.
	Conversions map[[2]ir.Type]string
	// Broadcasts says that an operand in memory may be one element for all lanes.
	Broadcasts bool

	// Own prints an instruction and reports true, or leaves it to this package.
	Own func(p *Printer, in *regalloc.Instr) bool
	// Test sets the zero flag if two masks have no lane in common, and the carry flag if the first has none of its own.
	Test string
	// TestAll sets the carry flag if all the lanes of a mask for type t are set.
	TestAll func(p *Printer, t ir.Type, mask *regalloc.Loc)
	// Insert puts 16 bytes into a vector.
	Insert string
}

// Has reports whether v is in the tables, or is an operation that every level prints.
func (s *Set) Has(v *ssa.Value) bool {
	switch v.Op {
	case ssa.Broadcast:
		return v.Type.Size() >= 4
	case ssa.Convert, ssa.Chop:
		return s.Conversions[[2]ir.Type{ir.Type(v.Imm), v.Type}] != ""
	case ssa.Const, ssa.Table, ssa.SplatArg, ssa.Splat, ssa.Load, ssa.Fetch, ssa.Not, ssa.Select, ssa.High, ssa.Join, ssa.Swap:
		return true
	case ssa.FMA:
		return v.Type.IsFloat()
	}
	return s.Table[v.Op][v.Type] != "" || !v.HasResult() || v.Class() == ssa.Scalar
}

// Machine describes a level with so many vector and mask registers to the allocator.
func (s *Set) Machine(vectors, masks int, needs func(*regalloc.Instr) regalloc.Needs) regalloc.Machine {
	return regalloc.Machine{
		Registers: [ssa.NumClasses]int{ssa.Scalar: len(scalars), ssa.Vector: vectors, ssa.Mask: masks},
		Immediate: immediate,
		InMemory:  s.inMemory,
		Remade:    func(v *ssa.Value) bool { return v.Op != ssa.SplatArg },
		Folds:     s.folds,
		Needs:     needs,
	}
}

func fits32(n int64) bool { return n == int64(int32(n)) }

func immediate(op ssa.Op, i int, n int64) bool {
	switch op {
	case ssa.SAnd, ssa.SOr, ssa.SXor, ssa.SMul:
		return i == 1 && fits32(n)
	case ssa.SLoad, ssa.Broadcast:
		return i >= 2 && fits32(n)
	case ssa.SLess, ssa.SEq, ssa.Bound, ssa.JumpIf, ssa.JumpUnless:
		return fits32(n)
	}
	return false
}

// folds leaves out the offsets that might not fit an instruction, once the frame's is added.
func (s *Set) folds(load *ssa.Value) bool {
	whole := load.Op == ssa.Load && load.Type.Size() >= 4
	single := load.Op == ssa.Broadcast && s.Broadcasts && len(load.Args) == 2
	return (whole || single) && -1<<30 < load.Imm && load.Imm < 1<<30
}

// broadcastFits reports whether the lanes of an instruction are as wide as a t.
func broadcastFits(in *regalloc.Instr, t ir.Type) bool {
	return in.Type.Size() == t.Size() || IsLogic(in.Op) || in.Op == ssa.Ternary
}

func (s *Set) inMemory(in *regalloc.Instr, i int, l *regalloc.Loc) bool {
	if l.Class == ssa.Scalar {
		if v := l.Origin; v != nil && (v.Op != ssa.Arg || v.Type != ir.None && v.Type.Size() < 8) {
			return false
		}
		switch in.Op {
		case ssa.SLoad, ssa.Broadcast:
			return i == 3
		case ssa.SAdd, ssa.SSub, ssa.SMul, ssa.SAnd, ssa.SOr, ssa.SXor, ssa.SMin, ssa.SMax,
			ssa.SLess, ssa.SEq, ssa.Bound, ssa.JumpIf, ssa.JumpUnless:
			return i == 1
		}
		return false
	}
	if l.Class == ssa.Mask || l.Load != nil && l.Load.Op == ssa.Broadcast && !broadcastFits(in, l.Load.Type) {
		return false
	}
	switch in.Op {
	case ssa.Merged, ssa.Zeroed:
		inner := Unmasked(in)
		return s.inMemory(inner, i-len(in.Src)+len(inner.Src), l)
	case ssa.Select, ssa.Compare, ssa.Blend:
		return i == 1
	case ssa.FMA:
		return i > 0
	case ssa.Ternary:
		return i == 2
	}
	if s.reversed(in) {
		return i == 0
	}
	return i == 1 && (IsLogic(in.Op) || s.Table[in.Op][in.Type] != "")
}

// Unmasked returns the instruction that a Merged or a Zeroed does in the lanes that are set.
func Unmasked(in *regalloc.Instr) *regalloc.Instr {
	inner := &regalloc.Instr{Op: ssa.Op(in.Imm), Type: in.Type, Imm: in.Imm >> 8, Dst: in.Dst, Src: in.Src[1:]}
	if in.Op == ssa.Merged {
		inner.Src = in.Src[2:]
	}
	return inner
}

// Latency is a rough figure for recent processors. It decides only the order of instructions.
func Latency(v *ssa.Value) int {
	switch v.Op {
	case ssa.Sqrt, ssa.Div:
		return 2*Divider(v) + 4
	case ssa.Fetch:
		return 25
	case ssa.Load, ssa.MaskedLoad, ssa.Broadcast, ssa.Splat:
		return 6
	case ssa.Store, ssa.Eq, ssa.Lt, ssa.Le, ssa.Lesser, ssa.Greater:
		return 1
	case ssa.Mul, ssa.MulWide, ssa.Convert, ssa.Chop, ssa.High, ssa.Even, ssa.Odd, ssa.Permute, ssa.Permute2:
		return 3
	}
	if v.Type.IsFloat() {
		return 3
	}
	return 1
}

// Divider returns the cycles for which v keeps the divider busy.
func Divider(v *ssa.Value) int {
	switch v.Op {
	case ssa.Div:
		return 3 * (v.Type.Size() + 4) / 8
	case ssa.Sqrt:
		return 5 * (v.Type.Size() + 4) / 8
	}
	return 0
}
