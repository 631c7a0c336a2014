// Package regalloc lays an [ssa.Func] out as a list of instructions, and gives
// each value a register or a place in memory for its whole life.
package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Machine is what the allocator needs to know of a level.
type Machine struct {
	// Registers holds how many of each class it may use, numbered from 0. If there
	// are none for masks, those live in the vector registers. A function with a Yield
	// leaves the last scalar register to count in.
	Registers [ssa.NumClasses]int

	// Immediate reports whether the scalar constant n can be operand i of op as it
	// is. At most one operand of an instruction is.
	Immediate func(op ssa.Op, i int, n int64) bool
	// InMemory reports whether l may be read straight from memory as operand i. At most
	// one operand of an instruction is.
	InMemory func(in *Instr, i int, l *Loc) bool
	// Remade reports whether v, a vector or a mask with no operands, is as cheap to
	// make again as to reload. Scalars with no operands always are.
	Remade func(v *ssa.Value) bool
	Needs  func(in *Instr) Needs
}

// Needs is what an instruction asks for beside a register for each operand and the result.
type Needs struct {
	Late []int // the operands that it reads after it has begun to write the result
	Temp bool  // one more vector register to work in
}

// Loc is where a value lives.
type Loc struct {
	Class ssa.Class
	Reg   int   // or -1
	Slot  int64 // the offset in the frame, if it has neither a register nor an Origin

	// Origin, if not nil, is the operation that makes the value again. With no register,
	// the operand is that constant, parameter or Frame itself.
	Origin *ssa.Value

	start, end int // its life: instruction k reads at point 2k and writes at 2k+1
	first      *Instr
	cost       float64
	depth      int  // of its deepest use
	fixed      bool // it is part of an instruction, and needs no place
	spilled    bool
}

// Constant returns the value of an operand that is a scalar constant in no register.
func (l *Loc) Constant() (n int64, ok bool) {
	if l.Reg >= 0 || l.Origin == nil || l.Origin.Op != ssa.SConst {
		return 0, false
	}
	return l.Origin.Imm, true
}

// IsFrame reports whether l is the pointer [ssa.Frame], which never has a register.
func (l *Loc) IsFrame() bool { return l.Origin != nil && l.Origin.Op == ssa.Frame }

// The labels that a Check or a Bound has as its Imm. The label of a loop's top
// follows that of its end, which is even. A later row loop has labels like any other loop.
const (
	Early   = -1 // not in Code: the function returns with no rows done
	RowsEnd = 0
)

// Instr is an operation on locations. The index of an address is a register or the constant 0.
type Instr struct {
	Op    ssa.Op
	Type  ir.Type
	Imm   int64
	Scale int64
	Words []int32
	Dst   *Loc
	Src   []*Loc
	Temp  *Loc
	Live  []*Loc // the registers that a Yield must keep

	needs    Needs
	depth    int // of loops
	inMemory int // 1 + the operand that is read from memory, or 0
}

// Remake returns the instruction that makes v, which has no operands, in dst.
func Remake(v *ssa.Value, dst *Loc) *Instr {
	return &Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Words: v.Words, Dst: dst}
}

// Program is a function that is ready to print.
type Program struct {
	*ir.Signature
	Code    []*Instr
	Vector  int64 // bytes in a vector
	Slots   int64 // bytes of spilled values, a multiple of Vector
	Scratch int64 // bytes at Frame
}

// Has reports whether the program has an instruction with this operation.
func (p *Program) Has(op ssa.Op) bool {
	return slices.ContainsFunc(p.Code, func(in *Instr) bool { return in.Op == op })
}

// Allocate allocates registers for f, whose Lanes must be set.
func Allocate(f *ssa.Func, m Machine) *Program {
	p := &Program{Signature: f.Signature, Code: linearise(f, &m), Vector: 4 * int64(f.Lanes), Scratch: f.Scratch}
	if p.Has(ssa.Yield) {
		m.Registers[ssa.Scalar]--
	}
	chooseSpills(p.Code, &m)
	p.Code = insertSpills(p.Code)
	all := measure(p.Code)
	assignRegisters(all, &m)
	p.Slots = assignSlots(all, p.Vector)
	findLive(p.Code, all)
	return p
}

// locs returns the places that the instruction reads or writes.
func (in *Instr) locs() []*Loc {
	all := append(slices.Clone(in.Src), in.Dst, in.Temp)
	return slices.DeleteFunc(all, func(l *Loc) bool { return l == nil || l.fixed })
}

// readsLate reports whether the result must not share a register with the operand l.
func (in *Instr) readsLate(l *Loc) bool {
	return slices.ContainsFunc(in.needs.Late, func(i int) bool { return in.Src[i] == l })
}

// measure sets the life of each location, and returns them in order of birth. What
// enters a loop from outside lives until its end.
func measure(code []*Instr) (all []*Loc) {
	seen := map[*Loc]bool{}
	touch := func(in *Instr, l *Loc, point int) {
		if l == nil || l.fixed {
			return
		}
		if !seen[l] {
			seen[l], l.start, l.first, all = true, point, in, append(all, l)
		}
		l.end = point
	}
	labels := map[int64]int{}
	for k, in := range code {
		for _, l := range in.Src {
			touch(in, l, 2*k)
		}
		touch(in, in.Temp, 2*k)
		for _, i := range in.needs.Late {
			touch(in, in.Src[i], 2*k+1)
		}
		touch(in, in.Temp, 2*k+1)
		touch(in, in.Dst, 2*k+1)
		if in.Op == ssa.Label {
			labels[in.Imm] = 2 * k
		} else if in.Op == ssa.JumpIf {
			top := labels[in.Imm]
			for _, l := range all {
				if l.start < top && l.end > top {
					l.end = 2 * k
				}
			}
		}
	}
	return all
}
