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
	if m.InMemory(in, i, l) {
		return i
	}
	if in.Op.Commutes() && i < 2 && !in.Src[1-i].fixed && m.InMemory(in, 1-i, l) {
		return 1 - i
	}
	return -1
}

// rank returns the locations in the order in which they are to be spilled, and the
// instructions that use each. Those that no loop uses go first, and otherwise those
// used least for the length of their lives.
func rank(code []*Instr, m *Machine) (all []*Loc, users map[*Loc][]int) {
	all, users = measure(code), map[*Loc][]int{}
	for k, in := range code {
		weight := math.Pow(16, float64(in.depth))
		for _, l := range in.locs() {
			if n := len(users[l]); n == 0 || users[l][n-1] != k {
				users[l] = append(users[l], k)
			}
			l.depth = max(l.depth, in.depth)
			switch {
			case l == in.Dst && l.Origin != nil:
			case l == in.Dst:
				l.cost += 4 * weight // later loads wait for the store
			case memoryOperand(in, l, m) >= 0:
				l.cost += weight
			default:
				l.cost += 3 * weight // a reload is an instruction more
			}
		}
	}
	density := func(l *Loc) float64 { return l.cost / float64(l.end-l.start+1) }
	slices.SortStableFunc(all, func(a, b *Loc) int {
		return cmp.Or(cmp.Compare(min(a.depth, 1), min(b.depth, 1)), cmp.Compare(density(a), density(b)))
	})
	return all, users
}

// needed returns the points at which l needs a register even if it is spilled.
func needed(code []*Instr, users []int, l *Loc, m *Machine) (points []int) {
	for _, k := range users {
		in := code[k]
		reloaded := slices.Contains(in.Src, l) && memoryOperand(in, l, m) < 0
		if reloaded || in.Temp == l {
			points = append(points, 2*k)
		}
		if reloaded && in.readsLate(l) || in.Temp == l || in.Dst == l && l.Origin == nil {
			points = append(points, 2*k+1)
		}
	}
	return points
}

// chooseSpills marks locations as spilled until, at every point, the rest and the
// reloads fit the registers.
func chooseSpills(code []*Instr, m *Machine) {
	all, users := rank(code, m)
	for class, registers := range m.Registers {
		excess := slices.Repeat([]int{-registers}, 2*len(code))
		members := slices.DeleteFunc(slices.Clone(all), func(l *Loc) bool { return l.Class != ssa.Class(class) })
		for _, l := range members {
			for p := l.start; p <= l.end; p++ {
				excess[p]++
			}
		}
		for _, l := range members {
			points := needed(code, users[l], l, m)
			shift := func(by int) {
				for _, p := range points {
					excess[p] += by
				}
			}
			shift(-len(all))
			free := l.Origin != nil && l.depth == 0 && len(points) == 0 // its one use can read memory
			l.spilled = free || slices.Max(excess[l.start:l.end+1]) > 0
			if shift(len(all)); !l.spilled {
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
			in = Remake(v, dst)
		}
		out = append(out, in)
	}
	var stored, from *Loc // what the last instruction spilled, and the register that still has it
	for _, in := range code {
		dst := in.Dst
		if dst != nil && dst.spilled && dst.Origin != nil {
			continue
		}
		reloaded := map[*Loc]*Loc{stored: from}
		stored = nil
		if in.Op == ssa.Move && !(dst.spilled && in.Src[0].spilled) {
			move(dst, in.Src[0])
			continue
		}
		for i, l := range in.Src {
			if !l.spilled || in.inMemory == 1+i {
				continue
			}
			if reloaded[l] == nil {
				reloaded[l] = &Loc{Class: l.Class}
				move(reloaded[l], l)
			}
			in.Src[i] = reloaded[l]
		}
		if out = append(out, in); dst != nil && dst.spilled && in.Op != ssa.Move {
			in.Dst = &Loc{Class: dst.Class}
			move(dst, in.Dst)
			stored, from = dst, in.Dst
		}
	}
	return out
}
