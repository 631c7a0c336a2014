// Package regalloc lays an [ssa.Func] out as a list of instructions, and gives
// each value a register or a place in memory for its whole life.
package regalloc

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Machine is what the allocator needs to know of a level.
type Machine struct {
	Vectors, Scalars int // the registers it may use, numbered from 0

	// InMemory reports whether operand i may be read straight from memory. At most
	// one operand of an instruction is.
	InMemory func(in *Instr, i int) bool
	// Remade reports whether v is as cheap to make again as to reload.
	Remade func(v *ssa.Value) bool
	// Needs reports whether the result must share no register with an operand, and
	// whether the instruction needs one more vector register to work in.
	Needs func(in *Instr) (distinct, temp bool)
}

// Loc is where a value lives.
type Loc struct {
	Scalar bool
	Reg    int        // or -1, in memory
	Slot   int        // in the frame, if it is in memory and has no Origin
	Origin *ssa.Value // if not nil, the operation that makes it again

	start, end int // its life: instruction k reads at point 2k and writes at 2k+1
	cost       float64
	spilled    bool
	hint       *Loc // sharing its register saves a move
}

// Instr is an operation on locations. The jump to label 0 is how it bails out.
type Instr struct {
	Op   ssa.Op
	Type ir.Type
	Imm  int64
	Dst  *Loc
	Src  []*Loc
	Temp *Loc
	Live []*Loc // the registers that a Yield must keep

	bails    bool
	distinct bool
	depth    int // of loops
	inMemory int // 1 + the operand that is read from memory, or 0
}

// Program is a function that is ready to print.
type Program struct {
	Params []ssa.Param
	Code   []*Instr
	Slots  int // each as large as a vector
}

// Allocate allocates registers for f.
func Allocate(f *ssa.Func, m *Machine) *Program {
	code := linearise(f, m)
	chooseSpills(code, m)
	code = insertSpills(code)
	slots := assign(code, m)
	return &Program{Params: f.Params, Code: code, Slots: slots}
}

// locs returns the locations that the instruction reads or writes.
func (in *Instr) locs() []*Loc {
	all := in.Src[:len(in.Src):len(in.Src)]
	for _, l := range []*Loc{in.Dst, in.Temp} {
		if l != nil {
			all = append(all, l)
		}
	}
	return all
}

// measure sets the life of each location, and returns them in order of birth. What
// enters a loop from outside lives until its end.
func measure(code []*Instr) (all []*Loc) {
	seen := map[*Loc]bool{}
	touch := func(l *Loc, point int) {
		if l == nil {
			return
		}
		if !seen[l] {
			seen[l], l.start, all = true, point, append(all, l)
		}
		l.end = point
	}
	labels := map[int64]int{}
	for k, in := range code {
		for _, l := range in.Src {
			touch(l, 2*k)
		}
		if touch(in.Temp, 2*k); in.distinct {
			touch(in.Dst, 2*k)
		}
		touch(in.Temp, 2*k+1)
		touch(in.Dst, 2*k+1)
		if in.Op == ssa.Label {
			labels[in.Imm] = 2 * k
		} else if in.Op == ssa.JumpIf {
			for _, l := range all {
				if top := labels[in.Imm]; l.start < top && l.end > top {
					l.end = 2 * k
				}
			}
		}
	}
	return all
}
