package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// region lays a region out with its test before the body and, in a loop, again after it.
func (a *allocator) region(s *scope) {
	a.enter(s)
	guard := len(a.code)
	test := make([]*Loc, len(s.cond.src))
	for i, v := range s.cond.src {
		switch {
		case v == nil:
			test[i] = s.cond.Src[i]
		case v.reg != nil:
			test[i] = v.reg
		default:
			test[i] = &v.memory.Loc
		}
	}
	a.emit(&Instr{Op: ssa.JumpUnless, Imm: s.label, Src: test, Tail: s.rows && s.short})
	if s.loop {
		a.emit(&Instr{Op: ssa.Label, Imm: s.label + 1})
	}
	if s.rows {
		a.rows = s
	}
	a.scope, s.open = s, true
	a.hold(s, 1)
	for _, b := range s.bindings {
		if v := a.banks[b.loc.Class][b.loc.Reg]; v != nil && (v.end <= a.at || !s.loop && b.phi != nil && v.held == 0 && v.isSaved() && v.nextUse(a.at+1).at > s.end) {
			a.release(v)
		}
	}
	a.steps(s.steps)

	a.at = s.end
	a.storePhis(s)
	a.code = append(a.code, a.moves(s.bindings, func(b binding) *variable {
		if b.phi != nil {
			return b.phi.next
		} else if b.v.end < s.end || b.v.end == s.end && !s.loop {
			return nil
		}
		return b.v
	})...)
	if s.yields {
		yield := &Instr{Op: ssa.Yield, Imm: int64(len(a.code) - guard)}
		for _, b := range s.bindings {
			yield.Live = append(yield.Live, b.loc)
		}
		a.emit(yield)
	}
	if s.loop {
		a.emit(&Instr{Op: ssa.JumpIf, Imm: s.label + 1, Src: test})
	}
	a.emit(&Instr{Op: ssa.Label, Imm: s.label})
	a.code = slices.Insert(a.code, guard, s.before...)

	a.hold(s, -1)
	a.scope, s.open = s.parent, false
	a.install(s.bindings, s.outlasting)
}

func (a *allocator) hold(s *scope, n int) {
	for _, b := range s.bindings {
		if b.v != nil && (s.loop || b.v.end > s.end) {
			b.v.held += n
		}
	}
}

// outlasting returns the variable that has a register after s, or nil.
func (s *scope) outlasting(b binding) *variable {
	v := b.v
	if b.phi != nil {
		v = b.phi.after
	}
	if v.end <= s.end {
		return nil
	}
	return v
}

// install empties the registers, and gives those of the bindings to their holders.
func (a *allocator) install(bindings []binding, holder func(binding) *variable) {
	for _, bank := range a.banks {
		for _, v := range bank {
			if v != nil {
				a.release(v)
			}
		}
	}
	for _, b := range bindings {
		if v := holder(b); v != nil && v.reg == nil {
			a.place(v, b.loc)
		}
	}
}

// enter decides what is in which register when s starts, and puts it there.
func (a *allocator) enter(s *scope) {
	kept := a.choose(s)
	for _, p := range s.phis {
		if p.reg >= 0 {
			continue
		}
		a.emit(p.after.memory.store(a.fetch(p.first)))
		p.first.pinned, p.after.saved, p.after.start = 0, s.parent, s.start
		if s.loop {
			p.inside.memory, p.inside.saved = p.after.memory, s
		}
	}
	a.bind(s, kept)
	inside := func(b binding) *variable {
		if b.phi != nil {
			return b.phi.inside
		}
		return b.v
	}
	for _, bank := range a.banks {
		for _, v := range bank {
			if v == nil || v.end <= s.start || slices.Contains(kept, v) {
				continue
			}
			// The body of a When may go on reading the first value of a Phi in that one's register.
			if v.end > s.end || !slices.ContainsFunc(s.bindings, func(b binding) bool { return inside(b) == v }) {
				a.save(v)
			}
		}
	}
	a.code = append(a.code, a.moves(s.bindings, func(b binding) *variable {
		if b.phi != nil {
			return b.phi.first
		}
		return b.v
	})...)
	a.install(s.bindings, inside)
}

// bind gives registers to the variables that are kept and to the Phis, with few moves.
func (a *allocator) bind(s *scope, kept []*variable) {
	var taken [ssa.NumClasses]uint64
	var all []binding
	for _, v := range kept {
		all = append(all, binding{v: v})
	}
	for _, p := range s.phis {
		if p.reg >= 0 {
			all = append(all, binding{phi: p})
		}
	}
	offer := func(choices func(now, later *variable) uint64) {
		for i, b := range all {
			now, later := b.v, b.v
			if b.phi != nil {
				now, later = b.phi.first, b.phi.after
			}
			if b.loc != nil {
				continue
			}
			free := choices(now, later) &^ taken[now.class]
			for reg := range a.banks[now.class] {
				if free&(1<<reg) == 0 {
					continue
				}
				all[i].loc, taken[now.class] = later.register(reg), taken[now.class]|1<<reg
				if b.phi != nil {
					b.phi.reg = reg
				} else if now.reg != nil && now.reg.Reg == reg {
					all[i].loc = now.reg
				}
				break
			}
		}
	}
	offer(func(now, _ *variable) uint64 {
		if now.reg == nil {
			return 0
		}
		return 1 << now.reg.Reg
	})
	offer(func(_, later *variable) uint64 { return 1 << (a.home(later) + 1) >> 1 })
	offer(func(_, later *variable) (regs uint64) {
		for reg := range a.banks[later.class] {
			if !a.promised(later, reg) {
				regs |= 1 << reg
			}
		}
		return regs
	})
	offer(func(_, _ *variable) uint64 { return 1<<64 - 1 })
	s.bindings = all
}

// storePhis gives the Phis that are in memory their next values.
func (a *allocator) storePhis(s *scope) {
	// One that is the next value of another is read before it is overwritten.
	for _, p := range s.phis {
		if p.old == nil || p.reg >= 0 {
			continue
		}
		loc := a.fetch(p.inside)
		a.release(p.inside)
		a.place(p.old, loc)
		for _, q := range s.phis {
			if q.next == p.inside {
				q.next = p.old
			}
		}
	}
	for _, p := range s.phis {
		if p.reg < 0 && p.next.memory != p.after.memory {
			a.emit(p.after.memory.store(a.fetch(p.next)))
			p.next.pinned = 0
		}
	}
}

// bail sends a bail-out through a stub if what is read after the row loop is not in its place.
func (a *allocator) bail(in *Instr) {
	if in.Imm == Early {
		return
	}
	code := a.moves(a.rows.bindings, func(b binding) *variable {
		v := a.rows.outlasting(b)
		if v != nil && b.phi != nil {
			return b.phi.inside
		}
		return v
	})
	if len(code) > 0 {
		a.stubs = append(a.stubs, Stub{Label: a.labels, To: in.Imm, Code: code})
		in.Imm, a.labels = a.labels, a.labels+2
	}
}

// moves returns the code that fills the registers of all the bindings at once, each from
// its source if it has one. It may overwrite any other register.
func (a *allocator) moves(bindings []binding, source func(binding) *variable) (code []*Instr) {
	type move struct {
		dst, src *Loc
		v        *variable
	}
	var moves []move
	var busy [ssa.NumClasses]uint64
	for _, b := range bindings {
		busy[b.loc.Class] |= 1 << b.loc.Reg
		switch v := source(b); {
		case v == nil:
		case v.reg == nil:
			moves = append(moves, move{b.loc, &v.memory.Loc, v})
		case v.reg.Reg != b.loc.Reg:
			moves = append(moves, move{b.loc, v.reg, v})
		}
	}
	same := func(a, b *Loc) bool { return a.Class == b.Class && a.Reg == b.Reg }
	for len(moves) > 0 {
		i := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(other move) bool { return same(other.src, m.dst) })
		})
		if i >= 0 {
			code, moves = append(code, transfer(moves[i].dst, moves[i].src)), slices.Delete(moves, i, i+1)
			continue
		}
		// Only cycles are left. A copy breaks one, in a spare register or else in memory.
		v := moves[0].v
		spare := &v.memory.Loc
		for reg := range a.banks[v.class] {
			if busy[v.class]&(1<<reg) == 0 {
				spare = v.register(reg)
			}
		}
		if spare.Reg >= 0 {
			code = append(code, transfer(spare, v.reg))
		} else if !v.isSaved() {
			code = append(code, v.memory.store(v.reg))
		}
		moves[0].src = spare
	}
	return code
}
