package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

type lineariser struct {
	m      *Machine
	code   []*Instr
	loc    map[*ssa.Value]*Loc
	labels int64
	depth  int
}

func linearise(f *ssa.Func, m *Machine) []*Instr {
	l := &lineariser{m: m, loc: map[*ssa.Value]*Loc{}}
	l.list(f.Body)
	return l.code
}

func (l *lineariser) emit(in *Instr) {
	in.depth = l.depth
	l.code = append(l.code, in)
}

func (l *lineariser) move(dst, src *Loc) {
	if dst.hint == nil {
		dst.hint = src
	}
	l.emit(&Instr{Op: ssa.Move, Dst: dst, Src: []*Loc{src}})
}

func (l *lineariser) locs(values []*ssa.Value) (locs []*Loc) {
	for _, v := range values {
		locs = append(locs, l.loc[v])
	}
	return locs
}

func (l *lineariser) list(values []*ssa.Value) {
	for _, v := range values {
		if v.Region != nil {
			l.region(v)
			continue
		}
		in := &Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Src: l.locs(v.Args), bails: v.Bails()}
		if v.HasResult() {
			in.Dst = &Loc{Scalar: v.Scalar()}
			if l.loc[v] = in.Dst; l.m.Remade(v) {
				in.Dst.Origin = v
			}
			if len(in.Src) > 0 {
				in.Dst.hint = in.Src[0]
			}
		}
		var temp bool
		if in.distinct, temp = l.m.Needs(in); temp {
			in.Temp = &Loc{}
		}
		l.emit(in)
	}
}

// region lays a region out with its test before the body and, in a loop, again after it.
func (l *lineariser) region(v *ssa.Value) {
	r, isRows := v.Region, l.labels == 0
	end, top := l.labels, l.labels+1
	l.labels += 2
	for _, phi := range r.Phis {
		l.loc[phi] = &Loc{Scalar: phi.Scalar()}
		l.move(l.loc[phi], l.loc[phi.Args[0]])
	}
	l.emit(&Instr{Op: ssa.JumpUnless, Imm: end, Src: l.locs(r.Cond)})
	if v.Op == ssa.Loop {
		l.depth++
		l.emit(&Instr{Op: ssa.Label, Imm: top})
	}
	start := len(l.code)
	l.list(r.Body)
	l.update(r.Phis, l.code[start:], isRows)
	if v.Op == ssa.Loop {
		if !isRows {
			l.emit(&Instr{Op: ssa.Yield, Imm: int64(len(l.code) - start + 2)})
		}
		l.emit(&Instr{Op: ssa.JumpIf, Imm: top, Src: l.locs(r.Cond)})
		l.depth--
	}
	l.emit(&Instr{Op: ssa.Label, Imm: end})
}

// update gives the variables of a region their next values, all at once.
func (l *lineariser) update(phis []*ssa.Value, body []*Instr, isRows bool) {
	born, lastUse, lastBail := map[*Loc]int{}, map[*Loc]int{}, -1
	for k, in := range body {
		for _, loc := range in.locs() {
			lastUse[loc] = 2*k + 1
		}
		if _, ok := born[in.Dst]; !ok && in.Dst != nil {
			if born[in.Dst] = 2*k + 1; in.distinct {
				born[in.Dst]--
			}
		}
		if in.bails && isRows {
			lastBail = 2*k + 1
		}
	}
	for _, phi := range phis {
		lastUse[l.loc[phi.Args[1]]] = 2*len(body) + 1
	}

	// A next value that is made after the last use of the variable is made in its
	// place. Bailing out uses all the variables of the row loop.
	renamed := map[*Loc]*Loc{}
	type move struct{ dst, src *Loc }
	var moves []move
	for _, phi := range phis {
		dst, src := l.loc[phi], l.loc[phi.Args[1]]
		if at, inside := born[src]; inside && renamed[src] == nil && src.Origin == nil && lastUse[dst] <= at && lastBail < at {
			renamed[src] = dst
		} else if dst != src {
			moves = append(moves, move{dst, src})
		}
	}
	rename := func(loc **Loc) {
		if to := renamed[*loc]; to != nil {
			*loc = to
		}
	}
	for _, in := range body {
		if rename(&in.Dst); in.Dst != nil {
			rename(&in.Dst.hint)
		}
		for i := range in.Src {
			rename(&in.Src[i])
		}
	}
	for i := range moves {
		rename(&moves[i].src)
	}

	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(other move) bool { return other.src == m.dst })
		})
		if i >= 0 {
			l.move(moves[i].dst, moves[i].src)
			moves = slices.Delete(moves, i, i+1)
			continue
		}
		// Only cycles are left. A copy breaks one.
		old, saved := moves[0].dst, &Loc{Scalar: moves[0].dst.Scalar}
		l.move(saved, old)
		for i := range moves {
			if moves[i].src == old {
				moves[i].src = saved
			}
		}
	}
}
