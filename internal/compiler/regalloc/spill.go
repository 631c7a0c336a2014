package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// memoryOperand returns the operand of in as which l could be read from memory,
// perhaps after a swap, or -1.
func memoryOperand(in *Instr, l *Loc, m *Machine) int {
	i := slices.Index(in.Src, l)
	if i < 0 || in.inMemory != 0 || slices.Contains(in.Src[i+1:], l) {
		return -1
	}
	if m.InMemory(in, i) {
		return i
	}
	if in.Op.Commutes() && m.InMemory(in, 1-i) {
		return 1 - i
	}
	return -1
}

// chooseSpills marks locations as spilled until, at every point, the rest and the
// reloads fit the registers. Those used least for the length of their lives go first.
func chooseSpills(code []*Instr, m *Machine) {
	all := measure(code)
	users := map[*Loc][]int{}
	for k, in := range code {
		weight := math.Pow(16, float64(in.depth))
		for _, l := range in.locs() {
			if n := len(users[l]); n == 0 || users[l][n-1] != k {
				users[l] = append(users[l], k)
			}
			switch {
			case l == in.Dst && l.Origin != nil:
			case l == in.Dst:
				l.cost += 4 * weight // later loads wait for the store
			case memoryOperand(in, l, m) >= 0:
				l.cost += weight
			default:
				l.cost += 2 * weight
			}
		}
	}
	density := func(l *Loc) float64 { return l.cost / float64(l.end-l.start+1) }
	slices.SortStableFunc(all, func(a, b *Loc) int { return cmp.Compare(density(a), density(b)) })

	for scalar, registers := range map[bool]int{false: m.Vectors, true: m.Scalars} {
		excess := slices.Repeat([]int{-registers}, 2*len(code))
		class := slices.DeleteFunc(slices.Clone(all), func(l *Loc) bool { return l.Scalar != scalar })
		for _, l := range class {
			for p := l.start; p <= l.end; p++ {
				excess[p]++
			}
		}
		for _, l := range class {
			// Even a spilled value needs a register where it is read or written.
			var needed []int
			for _, k := range users[l] {
				in := code[k]
				if slices.Contains(in.Src, l) && memoryOperand(in, l, m) < 0 || in.Temp == l || in.Dst == l && in.distinct {
					needed = append(needed, 2*k)
				}
				if in.Temp == l || in.Dst == l && l.Origin == nil {
					needed = append(needed, 2*k+1)
				}
			}
			shift := func(by int) {
				for _, p := range needed {
					excess[p] += by
				}
			}
			shift(-len(code) - len(all))
			l.spilled = slices.Max(excess[l.start:l.end+1]) > 0
			if shift(len(code) + len(all)); !l.spilled {
				continue
			}
			for p := l.start; p <= l.end; p++ {
				excess[p]--
			}
			shift(1)
			for _, k := range users[l] {
				if in, i := code[k], memoryOperand(code[k], l, m); i >= 0 {
					if in.inMemory = 1 + i; in.Src[i] != l {
						in.Src[0], in.Src[1] = in.Src[1], in.Src[0]
					}
				}
			}
		}
	}
}

// insertSpills moves spilled values through registers that live for one instruction.
func insertSpills(code []*Instr) (out []*Instr) {
	move := func(dst, src *Loc) {
		in := &Instr{Op: ssa.Move, Dst: dst, Src: []*Loc{src}}
		if v := src.Origin; v != nil && src.spilled {
			in = &Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Dst: dst}
		}
		out = append(out, in)
	}
	for _, in := range code {
		dst := in.Dst
		if dst != nil && dst.spilled && dst.Origin != nil {
			continue
		}
		if in.Op == ssa.Move && !(dst.spilled && in.Src[0].spilled) {
			move(dst, in.Src[0])
			continue
		}
		reloaded := map[*Loc]*Loc{}
		for i, l := range in.Src {
			if !l.spilled || in.inMemory == 1+i {
				continue
			}
			if reloaded[l] == nil {
				reloaded[l] = &Loc{Scalar: l.Scalar}
				move(reloaded[l], l)
			}
			in.Src[i] = reloaded[l]
		}
		if out = append(out, in); dst != nil && dst.spilled && in.Op != ssa.Move {
			in.Dst = &Loc{Scalar: dst.Scalar}
			move(dst, in.Dst)
		}
	}
	return out
}

// assign gives out registers and slots in order of birth, and returns the number
// of slots. Lives are unbroken intervals, so a free register is always found.
func assign(code []*Instr, m *Machine) (slots int) {
	all := measure(code)
	slices.SortStableFunc(all, func(a, b *Loc) int { return cmp.Compare(a.start, b.start) })
	registers := map[bool][]*Loc{false: make([]*Loc, m.Vectors), true: make([]*Loc, m.Scalars)}
	var frame []*Loc
	placed := map[*Loc]bool{}
	for _, l := range all {
		free := func(holder *Loc) bool { return holder == nil || holder.end < l.start }
		if l.spilled {
			if l.Reg = -1; l.Origin != nil {
				continue
			}
			if l.Slot = slices.IndexFunc(frame, free); l.Slot < 0 {
				l.Slot, frame = len(frame), append(frame, nil)
			}
			frame[l.Slot] = l
			continue
		}
		bank := registers[l.Scalar]
		if h := l.hint; placed[h] && h.Scalar == l.Scalar && free(bank[h.Reg]) {
			l.Reg = h.Reg
		} else if l.Reg = slices.IndexFunc(bank, free); l.Reg < 0 {
			panic("regalloc: more values are live than spilling allowed for")
		}
		bank[l.Reg], placed[l] = l, true
	}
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
	return len(frame)
}
