// Package regalloc lays an [ssa.Func] out as a list of instructions, and gives
// its values registers.
//
// It goes through the function once. When it runs out of registers, it takes that of the
// value which is needed last. A region puts back what it has moved before it ends, so
// the code around a branch or a loop does not pay for the registers used inside.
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
	// Folds, if not nil, reports whether a load can be a memory operand of its only user.
	Folds func(load *ssa.Value) bool
	Needs func(in *Instr) Needs
}

// Needs is what an instruction asks for beside a register for each operand and the result.
type Needs struct {
	Late []int // the operands that it reads after it has begun to write the result
	Temp bool  // one more vector register to work in
}

// Loc is where a value is for a while.
type Loc struct {
	Class ssa.Class
	Reg   int   // or -1
	Slot  int64 // the offset in the frame, if it has no register, Origin or Load

	// Origin, if not nil, is the operation that makes the value again. With no register,
	// the operand is that constant, parameter or Frame itself.
	Origin *ssa.Value

	// Load, if not nil, is the load whose address the operand is.
	Load *Instr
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
	Tail  bool   // a JumpUnless guards the row loop for the last group, which does not repeat
}

// Remake returns the instruction that makes v, which has no operands, in dst.
func Remake(v *ssa.Value, dst *Loc) *Instr {
	return &Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Words: v.Words, Dst: dst}
}

// Program is a function that is ready to print.
type Program struct {
	*ir.Signature
	Code    []*Instr
	Stubs   []Stub
	Lanes   int   // rows that a pass of the row loop takes
	Vector  int64 // bytes in a vector
	Slots   int64 // bytes of spilled values, a multiple of Vector
	Scratch int64 // bytes at Frame
}

// Stub is the way out for a bail-out that has to put values back where they belong.
type Stub struct {
	Label, To int64
	Code      []*Instr
}

// Has reports whether the program has an instruction with this operation.
func (p *Program) Has(op ssa.Op) bool {
	return slices.ContainsFunc(p.Code, func(in *Instr) bool { return in.Op == op })
}

// Allocate allocates registers for f, whose Lanes must be set.
func Allocate(f *ssa.Func, m Machine) *Program {
	l := linearise(f, &m)
	if l.yields {
		m.Registers[ssa.Scalar]--
	}
	a := &allocator{m: &m, scope: l.root, labels: l.labels}
	for class, n := range m.Registers {
		a.banks[class] = make([]*variable, n)
	}
	l.root.open = true
	a.steps(l.root.steps)
	p := &Program{Signature: f.Signature, Code: a.code, Stubs: a.stubs, Lanes: f.Lanes, Vector: 4 * int64(f.Lanes), Scratch: f.Scratch}
	p.Slots = assignSlots(l.variables, p.Vector)
	return p
}
