package regalloc

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A lineariser numbers the steps of a function, and finds where each variable is used.
type lineariser struct {
	m           *Machine
	root, scope *scope
	rows        *scope // the latest row loop
	variables   []*variable
	of          map[*ssa.Value]*variable
	readers     map[*ssa.Value]int
	at          int
	labels      int64
	yields      bool
}

func linearise(f *ssa.Func, m *Machine) *lineariser {
	l := &lineariser{m: m, root: &scope{end: never}, of: map[*ssa.Value]*variable{}, readers: map[*ssa.Value]int{}, labels: RowsEnd + 2}
	ssa.Walk(f.Body, func(v *ssa.Value) {
		for _, a := range v.Operands() {
			l.readers[a]++
		}
	})
	l.scope = l.root
	l.list(f.Body)
	for _, v := range l.variables {
		if n := len(v.uses); n > 0 {
			v.liveUntil(v.uses[n-1])
		}
	}
	l.root.keepForBailing()
	return l
}

// keepForBailing makes the variables of row loops live to their last bail-out, if they are read afterwards.
func (s *scope) keepForBailing() {
	for _, p := range s.phis {
		if s.lastBail.scope != nil && len(p.after.uses) > 0 {
			p.inside.liveUntil(s.lastBail)
		}
	}
	for _, step := range s.steps {
		if step.region != nil {
			step.region.keepForBailing()
		}
	}
}

// define returns a new variable for v, which starts here.
func (l *lineariser) define(v *ssa.Value, s *scope) *variable {
	class := v.Class()
	if l.m.Registers[class] == 0 {
		class = ssa.Vector
	}
	x := &variable{class: class, scope: s, start: l.at, end: l.at, memory: &slot{Loc: Loc{Class: class, Reg: -1}}}
	l.of[v], l.variables, s.variables = x, append(l.variables, x), append(s.variables, x)
	return x
}

func (l *lineariser) remade(v *ssa.Value) bool {
	return v.Op == ssa.Arg || v.Op == ssa.SConst || v.Op == ssa.Frame || v.HasResult() && len(v.Args) == 0 && l.m.Remade(v)
}

// variable returns that of v. What can be made again has no step, and is made where it is needed.
func (l *lineariser) variable(v *ssa.Value) *variable {
	if l.of[v] == nil {
		l.define(v, l.root).memory.Origin = v
	}
	return l.of[v]
}

func (l *lineariser) use(v *variable, inMemory bool) *variable {
	v.uses = append(v.uses, use{l.at, l.scope, inMemory})
	return v
}

// step returns a step with these operands, which for now are all in memory.
func (l *lineariser) step(in *Instr, values []*ssa.Value) *step {
	s := &step{Instr: in, at: l.at, src: make([]*variable, len(values))}
	in.Src = make([]*Loc, len(values))
	immediate := false
	for i, v := range slices.Backward(values) {
		switch {
		case v.Op == ssa.Frame, in.Op.Accesses() && i == 1 && v.IsInt(0):
		case v.Op == ssa.SConst && !immediate && l.m.Immediate(in.Op, i, v.Imm):
			immediate = true
		default:
			s.src[i] = l.variable(v)
			in.Src[i] = &s.src[i].memory.Loc
			continue
		}
		in.Src[i] = &Loc{Reg: -1, Origin: v}
	}
	return s
}

func (l *lineariser) read(s *step) {
	for i, v := range s.src {
		if v != nil {
			l.use(v, s.memoryOperand(i, &v.memory.Loc, l.m) >= 0)
		}
	}
}

// memoryOperand returns the operand as which operand i could be read from loc, perhaps after a swap, or -1.
func (s *step) memoryOperand(i int, loc *Loc, m *Machine) int {
	switch {
	case s.folded != nil, slices.Index(s.src, s.src[i]) != i, slices.Contains(s.src[i+1:], s.src[i]):
	case m.InMemory(s.Instr, i, loc):
		return i
	case s.Op.Commutes() && i < 2 && s.src[1-i] != nil && m.InMemory(s.Instr, 1-i, loc):
		return 1 - i
	}
	return -1
}

func (s *step) swap(i, j int) {
	s.src[i], s.src[j], s.Src[i], s.Src[j] = s.src[j], s.src[i], s.Src[j], s.Src[i]
}

// fold makes the step before s, which is a load, an operand of s if it can be one.
func (l *lineariser) fold(s *step) {
	last := len(l.scope.steps) - 1
	load := l.scope.steps[last]
	i, loc := slices.Index(s.src, load.dst), &Loc{Class: load.dst.class, Reg: -1, Load: load.Instr}
	if i < 0 {
		return
	}
	if as := s.memoryOperand(i, loc, l.m); as >= 0 {
		s.swap(i, as)
		s.src[as], s.Src[as] = nil, loc
		s.src, s.folded, l.scope.steps = append(s.src, load.src...), load.Instr, l.scope.steps[:last]
	}
}

func (l *lineariser) list(values []*ssa.Value) {
	foldable := false
	for _, v := range values {
		if l.remade(v) {
			continue
		}
		if l.at++; v.Region != nil {
			l.region(v)
			foldable = false
			continue
		}
		s := l.step(&Instr{Op: v.Op, Type: v.Type, Imm: v.Imm, Scale: v.Scale, Words: v.Words}, v.Args)
		if foldable {
			l.fold(s)
		}
		l.read(s)
		if v.Bails() {
			if s.Imm = Early; l.rows != nil {
				s.Imm, l.rows.lastBail = l.rows.label, use{at: l.at, scope: l.scope}
			}
		}
		if v.HasResult() {
			s.dst = l.define(v, l.scope)
			s.Dst = &s.dst.memory.Loc
		}
		s.Needs, l.scope.steps = l.m.Needs(s.Instr), append(l.scope.steps, s)
		foldable = v.Op.Accesses() && v.HasResult() && l.readers[v] == 1 && l.m.Folds != nil && l.m.Folds(v)
	}
}

func (l *lineariser) region(v *ssa.Value) {
	r, outer := v.Region, l.scope
	s := &scope{parent: outer, start: l.at, label: l.labels, loop: v.Op == ssa.Loop, rows: r.Rows, short: r.Brief || r.Rows && l.rows != nil}
	s.yields = s.loop && !r.Rows && !r.Brief
	l.labels, l.yields = l.labels+2, l.yields || s.yields
	if r.Rows {
		if l.rows == nil {
			s.label = RowsEnd
		}
		l.rows = s
	}
	for _, v := range r.Phis {
		p := &phi{scope: s, first: l.use(l.variable(v.Args[0]), false)}
		if l.of[v] = p.first; s.loop {
			l.define(v, s)
		}
		p.inside, s.phis = l.of[v], append(s.phis, p)
	}
	if s.cond = l.step(&Instr{Op: ssa.JumpUnless}, r.Cond); s.loop {
		l.scope = s // the test comes again in each pass
	}
	l.read(s.cond)
	l.scope = s
	l.list(r.Body)
	l.at++
	for i, p := range s.phis {
		if p.next = l.use(l.variable(r.Phis[i].Args[1]), false); p.next.becomes == nil && p.next.scope == s {
			p.next.becomes = p
		}
	}
	for i, p := range s.phis {
		if s.loop && slices.ContainsFunc(s.phis, func(q *phi) bool { return q.next == p.inside }) {
			p.old = l.define(r.Phis[i], s)
		}
	}
	l.scope, s.end = outer, l.at
	for i, p := range s.phis {
		p.after = l.define(r.Phis[i], outer)
	}
	outer.steps = append(outer.steps, &step{at: s.start, region: s})
}
