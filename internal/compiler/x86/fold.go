package x86

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// fold finds the loads that their one user can do as part of its own instruction.
func (p *Printer) fold() {
	p.folded = map[*regalloc.Loc]*regalloc.Instr{}
	mentions := map[*regalloc.Loc]int{}
	for _, in := range p.Code {
		mentions[in.Dst]++
		for _, l := range in.Src {
			mentions[l]++
		}
	}
	for k, in := range p.Code {
		whole := in.Op == ssa.Load && in.Type.Size() >= 4
		single := in.Op == ssa.Broadcast && p.Broadcasts && len(in.Src) == 2
		if !whole && !single || mentions[in.Dst] != 2 || !fits32(in.Imm+p.ScratchAt) || !fits32(in.Imm) {
			continue
		}
		user := userOf(in, p.Code[k+1:])
		if user != nil && (whole || broadcastFits(user, in.Type)) && p.takeFromMemory(user, in.Dst) {
			p.folded[in.Dst] = in
		}
	}
}

// userOf returns the first instruction of rest that reads the result of in, provided
// that in would give the same result there.
func userOf(in *regalloc.Instr, rest []*regalloc.Instr) *regalloc.Instr {
	const reach = 32 // keeps the search linear
	for _, next := range rest[:min(reach, len(rest))] {
		if slices.Contains(next.Src, in.Dst) {
			return next
		}
		overwritten := func(l *regalloc.Loc) bool {
			return slices.ContainsFunc([]*regalloc.Loc{next.Dst, next.Temp}, func(w *regalloc.Loc) bool {
				return w != nil && w.Class == l.Class && w.Reg == l.Reg
			})
		}
		if next.Op == ssa.Label || next.Op == ssa.Yield || next.Op.Stores() || slices.ContainsFunc(in.Src, overwritten) {
			break
		}
	}
	return nil
}

// broadcastFits reports whether the lanes of an instruction are as wide as a t.
func broadcastFits(in *regalloc.Instr, t ir.Type) bool {
	return in.Type.Size() == t.Size() || IsLogic(in.Op) || in.Op == ssa.Ternary
}

// takeFromMemory reports whether in can read l from memory, and swaps its operands if that takes it.
func (p *Printer) takeFromMemory(in *regalloc.Instr, l *regalloc.Loc) bool {
	if slices.ContainsFunc(in.Src, func(l *regalloc.Loc) bool { return !p.InRegister(l) }) {
		return false
	}
	i := slices.Index(in.Src, l)
	if p.inMemory(in, i, l) {
		return true
	}
	if in.Op.Commutes() && i < 2 && p.inMemory(in, 1-i, l) {
		in.Src[0], in.Src[1] = in.Src[1], in.Src[0]
		return true
	}
	return false
}
