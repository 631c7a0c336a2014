package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// vacant reports whether l can have the place that holder, if any, had last.
func (l *Loc) vacant(holder *Loc) bool { return holder == nil || holder.end < l.start }

// assignRegisters gives out registers in order of birth. Lives are unbroken
// intervals, so a free one is always found.
func assignRegisters(all []*Loc, m *Machine) {
	var banks [ssa.NumClasses][]*Loc
	for class := range banks {
		banks[class] = make([]*Loc, m.Registers[class])
	}
	for _, l := range all {
		if l.spilled {
			l.Reg = -1
			continue
		}
		bank := banks[l.Class]
		if l.Reg = slices.IndexFunc(bank, l.vacant); l.Reg < 0 {
			panic("regalloc: more values are live than spilling allowed for")
		}
		// Taking over an operand's register often saves a move.
		for _, src := range slices.Backward(l.first.Src) {
			if src.Class == l.Class && src.Reg >= 0 && l.vacant(bank[src.Reg]) {
				l.Reg = src.Reg
			}
		}
		bank[l.Reg] = l
	}
}

// assignSlots places the spilled values, vectors first, and returns the bytes that they take.
func assignSlots(all []*Loc, vector int64) (bytes int64) {
	for _, class := range []ssa.Class{ssa.Vector, ssa.Scalar, ssa.Mask} {
		size := int64(8)
		if class == ssa.Vector {
			size = vector
		}
		var slots []*Loc
		for _, l := range all {
			if l.Class != class || !l.spilled || l.Origin != nil {
				continue
			}
			i := slices.IndexFunc(slots, l.vacant)
			if i < 0 {
				i, slots = len(slots), append(slots, nil)
			}
			slots[i], l.Slot = l, bytes+int64(i)*size
		}
		bytes += int64(len(slots)) * size
	}
	return (bytes + vector - 1) / vector * vector
}

// findLive tells each Yield which registers are in use.
func findLive(code []*Instr, all []*Loc) {
	for k, in := range code {
		if in.Op != ssa.Yield {
			continue
		}
		for _, l := range all {
			if !l.spilled && l.start <= 2*k && 2*k <= l.end {
				in.Live = append(in.Live, l)
			}
		}
	}
}
