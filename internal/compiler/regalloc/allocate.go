package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// An allocator turns steps into instructions. At any time, a live variable is in a register, or saved, or both.
type allocator struct {
	m      *Machine
	banks  [ssa.NumClasses][]*variable
	scope  *scope
	rows   *scope // the latest row loop
	at     int
	code   []*Instr
	stubs  []Stub
	labels int64
}

func (a *allocator) emit(in *Instr) { a.code = append(a.code, in) }

// transfer returns the instruction that copies a value.
func transfer(dst, src *Loc) *Instr {
	if src.Reg < 0 && src.Origin != nil {
		return Remake(src.Origin, dst)
	}
	return &Instr{Op: ssa.Move, Dst: dst, Src: []*Loc{src}}
}

func (s *slot) store(from *Loc) *Instr {
	s.written = true
	return transfer(&s.Loc, from)
}

// register returns a place for v in a register.
func (v *variable) register(reg int) *Loc {
	return &Loc{Class: v.class, Reg: reg, Origin: v.memory.Origin}
}

func (a *allocator) place(v *variable, loc *Loc) { v.reg, a.banks[v.class][loc.Reg] = loc, v }

func (a *allocator) release(v *variable) {
	if v.reg != nil {
		v.reg, a.banks[v.class][v.reg.Reg] = nil, nil
	}
}

// outermostLoop returns the outermost open loop that v comes into from outside, or nil.
func (a *allocator) outermostLoop(v *variable) (loop *scope) {
	for s := a.scope; s != v.scope; s = s.parent {
		if s.loop {
			loop = s
		}
	}
	return loop
}

// save makes memory hold v. What a loop does not change is stored before that loop.
func (a *allocator) save(v *variable) {
	if v.isSaved() {
		return
	}
	loop := a.outermostLoop(v)
	if loop == nil {
		a.emit(v.memory.store(v.reg))
		v.saved = a.scope
		return
	}
	home := loop.bindings[slices.IndexFunc(loop.bindings, func(b binding) bool { return b.v == v })]
	loop.before, v.saved = append(loop.before, v.memory.store(home.loc)), loop.parent
}

// idleness rates how little it would cost to take the register of v.
func (a *allocator) idleness(v *variable) int {
	u, cost := v.nextUse(a.at), 3
	if v.held > 0 { // it will have to be fetched again
		u.at = min(u.at, a.scope.end)
	} else if u.inMemory {
		cost = 1
	}
	distance := min(u.at, v.end) - a.at + 1
	if u.at == never || u.scope != nil && u.scope.parent == a.scope && !u.scope.loop {
		distance *= 4 // it may not be needed at all
	}
	if !v.isSaved() && a.outermostLoop(v) == nil {
		cost += 4
	}
	return 64 * distance / cost
}

// promised reports whether an open scope will want a register back while v still has it.
func (a *allocator) promised(v *variable, reg int) bool {
	for s := a.scope; s != nil; s = s.parent {
		for _, b := range s.bindings {
			if b.loc.Class == v.class && b.loc.Reg == reg && (b.phi == nil || b.phi.next.start < v.end) {
				return true
			}
		}
		if s.loop {
			break
		}
	}
	return false
}

// home returns the register that v should be in when an open scope ends, or -1.
func (a *allocator) home(v *variable) int {
	if p := v.becomes; p != nil && p.scope.open {
		return p.reg
	}
	for s := a.scope; s != nil && v.held > 0; s = s.parent {
		if i := slices.IndexFunc(s.bindings, func(b binding) bool { return b.v == v }); i >= 0 {
			return s.bindings[i].loc.Reg
		}
	}
	return -1
}

// take gives v a register. Those of the operands come first, since sharing one often saves a move.
func (a *allocator) take(v *variable, operands []*Loc) {
	bank := a.banks[v.class]
	for _, w := range bank {
		if w != nil && w.end < a.at { // it was kept only for bailing out
			a.release(w)
		}
	}
	if !slices.Contains(bank, nil) {
		var idlest *variable
		most := -1
		for _, w := range bank {
			if n := a.idleness(w); w.pinned != a.at && n > most {
				idlest, most = w, n
			}
		}
		a.save(idlest)
		a.release(idlest)
	}
	best, least, home := -1, never, a.home(v)
	for reg, holder := range bank {
		if holder != nil {
			continue
		}
		cost := slices.IndexFunc(operands, func(l *Loc) bool { return l.Class == v.class && l.Reg == reg })
		if cost < 0 {
			cost = len(operands)
		}
		if reg == home {
			cost = -1
		} else if cost < least && a.promised(v, reg) {
			cost += len(operands) + 1
		}
		if cost < least {
			best, least = reg, cost
		}
	}
	a.place(v, v.register(best))
}

// fetch returns the register of v, which it keeps for this step.
func (a *allocator) fetch(v *variable) *Loc {
	if v.reg == nil {
		a.take(v, nil)
		a.emit(transfer(v.reg, &v.memory.Loc))
	}
	v.pinned = a.at
	return v.reg
}

// unneeded reports whether v can give up its register for nothing, once this step has read it.
func (a *allocator) unneeded(v *variable) bool {
	return v.end <= a.at || v.held == 0 && v.isSaved() && v.nextUse(a.at+1).at > a.scope.end && a.scope.loop
}

func (a *allocator) steps(steps []*step) {
	for _, s := range steps {
		if a.at = s.at; s.region != nil {
			a.region(s.region)
		} else {
			a.step(s)
		}
	}
}

// operands gives the operands of s their places.
func (a *allocator) operands(s *step) {
	var inMemory *variable
	for i, v := range s.src {
		if v != nil && v.reg == nil && inMemory == nil {
			if as := s.memoryOperand(i, &v.memory.Loc, a.m); as >= 0 {
				s.swap(i, as)
				inMemory, s.Src[as] = v, &v.memory.Loc
			}
		}
	}
	for _, v := range s.src {
		if v != nil && v.reg != nil {
			v.pinned = a.at
		}
	}
	for i, v := range s.src {
		switch {
		case v == nil || v == inMemory:
		case i < len(s.Src):
			s.Src[i] = a.fetch(v)
		default:
			s.folded.Src[i-len(s.Src)] = a.fetch(v)
		}
	}
}

func (a *allocator) step(s *step) {
	a.operands(s)
	if s.Op == ssa.Check || s.Op == ssa.Bound {
		a.bail(s.Instr)
	}
	var temp *variable
	if s.Needs.Temp {
		temp = &variable{class: ssa.Vector, end: a.at, pinned: a.at, memory: &slot{}}
		a.take(temp, nil)
		s.Instr.Temp = temp.reg
	}
	late := func(v *variable) bool { return slices.ContainsFunc(s.Late, func(i int) bool { return s.src[i] == v }) }
	for _, v := range s.src {
		if v != nil && !late(v) {
			if v.pinned = 0; a.unneeded(v) {
				a.release(v)
			}
		}
	}
	if s.dst != nil {
		shared := s.Src
		if s.Op == ssa.FMA {
			shared = []*Loc{s.Src[2], s.Src[0], s.Src[1]}
		}
		a.take(s.dst, shared)
		s.Dst = s.dst.reg
	}
	a.emit(s.Instr)
	for _, v := range append(s.src, temp, s.dst) {
		if v != nil && a.unneeded(v) {
			a.release(v)
		}
	}
	// The next value of a Phi in memory goes straight there, if the old one is done with.
	if v := s.dst; v != nil && v.becomes != nil && v.becomes.reg < 0 && (!a.scope.loop || v.becomes.inside.end <= a.at) {
		v.memory = v.becomes.after.memory
		a.save(v)
	}
}
