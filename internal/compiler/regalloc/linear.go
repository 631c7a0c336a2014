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
	bail   int64 // the label that a failed check jumps to
	depth  int   // of loops

	// A value that can be made again is made only where it is needed: once before the
	// outermost loop that uses it, and outside loops for each use.
	inLoop    map[*ssa.Value]*Loc // nil outside loops
	preheader []*Instr
}

func linearise(f *ssa.Func, m *Machine) []*Instr {
	l := &lineariser{m: m, loc: map[*ssa.Value]*Loc{}, labels: RowsEnd + 2, bail: Early}
	l.list(f.Body)
	return l.code
}

func (l *lineariser) emit(in *Instr) {
	in.depth = l.depth
	l.code = append(l.code, in)
}

func (l *lineariser) move(dst, src *Loc) { l.emit(&Instr{Op: ssa.Move, Dst: dst, Src: []*Loc{src}}) }

func (l *lineariser) newLoc(v *ssa.Value) *Loc {
	if class := v.Class(); l.m.Registers[class] > 0 {
		return &Loc{Class: class}
	}
	return &Loc{Class: ssa.Vector}
}

func (l *lineariser) remade(v *ssa.Value) bool {
	return v.Op == ssa.Arg || v.Op == ssa.SConst || v.Op == ssa.Frame || v.HasResult() && len(v.Args) == 0 && l.m.Remade(v)
}

// use returns the location from which the next instruction can read v.
func (l *lineariser) use(v *ssa.Value) *Loc {
	if !l.remade(v) {
		return l.loc[v]
	}
	if loc := l.inLoop[v]; loc != nil {
		return loc
	}
	loc := l.newLoc(v)
	loc.Origin = v
	if l.inLoop == nil {
		l.emit(Remake(v, loc))
	} else {
		l.inLoop[v], l.preheader = loc, append(l.preheader, Remake(v, loc))
	}
	return loc
}

// operands returns the locations of the operands of op.
func (l *lineariser) operands(op ssa.Op, values []*ssa.Value) []*Loc {
	locs := make([]*Loc, len(values))
	immediate := false
	for i, v := range slices.Backward(values) {
		switch {
		case v.Op == ssa.Frame, op.Accesses() && i == 1 && v.IsInt(0):
		case v.Op == ssa.SConst && !immediate && l.m.Immediate(op, i, v.Imm):
			immediate = true
		default:
			locs[i] = l.use(v)
			continue
		}
		locs[i] = &Loc{Reg: -1, Origin: v, fixed: true}
	}
	return locs
}

func (l *lineariser) list(values []*ssa.Value) {
	for _, v := range values {
		if v.Region != nil {
			l.region(v)
			continue
		}
		if l.remade(v) {
			continue
		}
		in := &Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Scale: v.Scale, Words: v.Words, Src: l.operands(v.Op, v.Args)}
		if v.Bails() {
			in.Imm = l.bail
		}
		if v.HasResult() {
			in.Dst = l.newLoc(v)
			l.loc[v] = in.Dst
		}
		if in.needs = l.m.Needs(in); in.needs.Temp {
			in.Temp = &Loc{Class: ssa.Vector}
		}
		l.emit(in)
	}
}

// region lays a region out with its test before the body and, in a loop, again after it.
func (l *lineariser) region(v *ssa.Value) {
	r, end := v.Region, l.labels
	if l.labels += 2; r.Rows {
		if l.bail == Early {
			end = RowsEnd
		}
		l.bail = end
	}
	for _, phi := range r.Phis {
		l.loc[phi] = l.newLoc(phi)
		if first := phi.Args[0]; l.remade(first) {
			l.emit(Remake(first, l.loc[phi]))
		} else {
			l.move(l.loc[phi], l.loc[first])
		}
	}
	outermost := v.Op == ssa.Loop && l.inLoop == nil
	if outermost {
		l.inLoop = map[*ssa.Value]*Loc{}
	}
	guard := len(l.code)
	l.emit(&Instr{Op: ssa.JumpUnless, Imm: end, Src: l.operands(ssa.JumpUnless, r.Cond)})
	if v.Op == ssa.Loop {
		l.loop(r, end+1)
	} else {
		l.body(r)
	}
	l.emit(&Instr{Op: ssa.Label, Imm: end})
	if outermost {
		l.code = slices.Insert(l.code, guard, l.preheader...)
		l.inLoop, l.preheader = nil, nil
	}
}

func (l *lineariser) loop(r *ssa.Region, top int64) {
	outer, start := l.depth, len(l.code)
	if !r.Brief || outer == 0 {
		l.depth++
	}
	l.emit(&Instr{Op: ssa.Label, Imm: top})
	l.body(r)
	if !r.Rows && !r.Brief {
		l.emit(&Instr{Op: ssa.Yield, Imm: int64(len(l.code) - start + 1)})
	}
	l.emit(&Instr{Op: ssa.JumpIf, Imm: top, Src: l.operands(ssa.JumpIf, r.Cond)})
	l.depth = outer
}

func (l *lineariser) body(r *ssa.Region) {
	start := len(l.code)
	l.list(r.Body)
	l.update(r.Phis, l.code[start:], r.Rows)
}

// update gives the variables of a region their next values, all at once.
func (l *lineariser) update(phis []*ssa.Value, body []*Instr, isRows bool) {
	born, lastUse, lastBail := map[*Loc]int{}, map[*Loc]int{}, -1
	for k, in := range body {
		for _, loc := range in.locs() {
			if lastUse[loc] = 2*k + 1; in.readsLate(loc) {
				lastUse[loc]++
			}
		}
		if _, ok := born[in.Dst]; !ok && in.Dst != nil {
			born[in.Dst] = 2*k + 1
		}
		if isRows && (in.Op == ssa.Check || in.Op == ssa.Bound) {
			lastBail = 2*k + 1
		}
	}
	for _, phi := range phis {
		lastUse[l.loc[phi.Args[1]]] = 2*len(body) + 1
	}

	// A next value that is made after the last use of the variable is made in its
	// place. Bailing out uses all the variables of the row loop.
	renamed := map[*Loc]*Loc{}
	var moves []move
	var remade []*Instr
	for _, phi := range phis {
		dst, src := l.loc[phi], l.loc[phi.Args[1]]
		if at, inside := born[src]; l.remade(phi.Args[1]) {
			remade = append(remade, Remake(phi.Args[1], dst))
		} else if inside && renamed[src] == nil && lastUse[dst] <= at && lastBail < at {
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
		rename(&in.Dst)
		for i := range in.Src {
			rename(&in.Src[i])
		}
	}
	for i := range moves {
		rename(&moves[i].src)
	}
	l.moveAll(moves)
	for _, in := range remade {
		l.emit(in)
	}
}

type move struct{ dst, src *Loc }

// moveAll emits moves as if they all happened at once.
func (l *lineariser) moveAll(moves []move) {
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
		old, saved := moves[0].dst, &Loc{Class: moves[0].dst.Class}
		l.move(saved, old)
		for i := range moves {
			if moves[i].src == old {
				moves[i].src = saved
			}
		}
	}
}
