package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A demand is what a loop gains by having a variable in a register.
type demand struct {
	weight float64
	direct bool // each pass reads it, outside the regions in the loop
}

// choose returns the variables from outside that are in registers when s starts. It
// sets the register of each Phi to -1 if that is in memory, and otherwise to 0.
func (a *allocator) choose(s *scope) (kept []*variable) {
	var candidates []*variable
	demands := map[*variable]*demand{}
	want := func(v *variable, weight float64, direct bool) {
		if demands[v] == nil {
			demands[v], candidates = &demand{}, append(candidates, v)
		}
		demands[v].weight += weight
		demands[v].direct = demands[v].direct || direct
	}
	for _, bank := range a.banks {
		for _, v := range bank {
			switch {
			case v == nil || v.end <= s.start:
			case s.loop:
				want(v, 0, false)
			case v.end > s.end || !slices.ContainsFunc(s.phis, func(p *phi) bool { return p.first == v }):
				want(v, 1/float64(1+a.idleness(v)), true)
			}
		}
	}
	if s.loop {
		a.weigh(s, 1, func(v *variable, weight float64, in *scope) { want(v, weight, in == s) })
	}
	for i, v := range s.cond.src {
		if v != nil && (v.scope == s || v.reg != nil && !s.loop || s.cond.memoryOperand(i, &v.memory.Loc, a.m) != i || i == 0) {
			want(v, math.Inf(1), true)
		}
	}
	for _, p := range s.phis {
		if s.loop {
			want(p.inside, 0, true)
		}
	}
	slices.SortStableFunc(candidates, func(v, w *variable) int { return cmp.Compare(demands[w].weight, demands[v].weight) })
	needed := func(v *variable) bool { return math.IsInf(demands[v].weight, 1) }

	for class, bank := range a.banks {
		var outside []*variable
		phis, room := []*phi{}, len(bank)
		for _, v := range candidates {
			if v.class != ssa.Class(class) || v.scope.start >= s.start {
				continue
			}
			if needed(v) {
				kept, room = append(kept, v), room-1
			} else if v.reg != nil || !s.short {
				outside = append(outside, v)
			}
		}
		for _, p := range s.phis {
			if p.first.class == ssa.Class(class) {
				phis = append(phis, p)
			}
		}
		own, deep := len(phis), len(phis)
		if s.loop {
			own, deep = s.pressure(ssa.Class(class), false), s.pressure(ssa.Class(class), true)
			slices.SortStableFunc(phis, func(p, q *phi) int { return cmp.Compare(demands[p.inside].weight, demands[q.inside].weight) })
		}
		for _, p := range phis {
			if own > room && !(s.loop && needed(p.inside)) {
				p.reg, own, deep = -1, own-1, deep-1
			}
		}
		if s.loop && own+len(slices.DeleteFunc(slices.Clone(outside), func(v *variable) bool { return !demands[v].direct })) > room {
			room-- // to fetch the others into
		}
		for _, v := range outside {
			if own < room && (demands[v].direct || deep < room) {
				kept, room = append(kept, v), room-1
			}
		}
	}
	return kept
}

// weigh calls visit for each operand in s, with what it would cost if it were in no register.
func (a *allocator) weigh(s *scope, often float64, visit func(v *variable, weight float64, in *scope)) {
	read := func(st *step) {
		for i, v := range st.src {
			if v != nil && st.memoryOperand(i, &v.memory.Loc, a.m) >= 0 {
				visit(v, often, s)
			} else if v != nil {
				visit(v, 3*often, s)
			}
		}
	}
	read(s.cond)
	for _, st := range s.steps {
		switch r := st.region; {
		case r == nil:
			read(st)
		case r.loop:
			a.weigh(r, 4*often, visit)
		default:
			a.weigh(r, often/4, visit)
		}
	}
}

// pressure returns the most registers that the variables of s take at once, with or without those of the regions in it.
func (s *scope) pressure(class ssa.Class, deep bool) (most int) {
	change := make([]int, s.end-s.start+2)
	live := func(from, to int) {
		change[from-s.start]++
		change[to-s.start]--
	}
	var count func(in *scope)
	count = func(in *scope) {
		for _, v := range in.variables {
			if v.class == class && (len(v.uses) > 0 || v.end > v.start || v.start == in.start) {
				live(v.start, max(v.end, v.start+1))
			}
		}
		for _, st := range in.steps {
			if st.region != nil && deep {
				count(st.region)
			}
			if st.Needs.Temp && class == ssa.Vector {
				live(st.at, st.at+1)
			}
			for _, i := range st.Late {
				if v := st.src[i]; v != nil && v.class == class && v.end == st.at {
					live(st.at, st.at+1)
				}
			}
		}
	}
	count(s)
	n := 0
	for _, by := range change {
		n += by
		most = max(most, n)
	}
	return most
}
