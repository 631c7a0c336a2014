package ssa

import "slices"

// DropDead removes what no store, check or result depends on.
func DropDead(f *Func) {
	inside := make([]*Value, f.values+1)
	var work []*Value
	Walk(f.Body, func(v *Value) {
		if v.Region != nil {
			for _, w := range slices.Concat(v.Region.Phis, v.Region.Body) {
				inside[w.ID] = v
			}
		} else if !v.HasResult() {
			work = append(work, v)
		}
	})
	live := make([]bool, f.values+1)
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; v != nil && !live[v.ID] {
			live[v.ID] = true
			work = append(append(work, v.Operands()...), inside[v.ID])
		}
	}
	dead := func(v *Value) bool { return !live[v.ID] }
	f.Body = slices.DeleteFunc(f.Body, dead)
	Walk(f.Body, func(v *Value) {
		if r := v.Region; r != nil {
			r.Phis, r.Body = slices.DeleteFunc(r.Phis, dead), slices.DeleteFunc(r.Body, dead)
		}
	})
}

// Hoist moves each value but a load out of the loops that do not change it.
func Hoist(f *Func) {
	// The regions around the current value, outermost first, each with its new body.
	type open struct {
		loop bool
		body []*Value
	}
	stack := []open{{}}
	depth := make([]int, f.values+1)
	var list func(values []*Value) []*Value
	list = func(values []*Value) []*Value {
		here := len(stack) - 1
		for _, v := range values {
			at := here
			if r := v.Region; r != nil {
				for _, phi := range r.Phis {
					depth[phi.ID] = here + 1
				}
				stack = append(stack, open{loop: v.Op == Loop})
				r.Body = list(r.Body)
				stack = stack[:here+1]
				for _, phi := range r.Phis {
					depth[phi.ID] = here
				}
			} else if v.HasResult() && !v.Op.Accesses() {
				least := 0
				for _, a := range v.Args {
					least = max(least, depth[a.ID])
				}
				// Leaving only a When would just make the value run more often.
				if i := slices.IndexFunc(stack[least+1:], func(o open) bool { return o.loop }); i >= 0 {
					at = least + i
				}
			}
			depth[v.ID], stack[at].body = at, append(stack[at].body, v)
		}
		return stack[here].body
	}
	f.Body = list(f.Body)
}

// HoistLoads moves the loads of single elements that a loop does not change to just
// before it, where they read nothing unless the loop will run.
func HoistLoads(f *Func) {
	replaceLoops(f, func(b *Builder, loop *Value) bool {
		r, inside := loop.Region, members(loop)
		var kept []*Value
		checked := false
		for _, v := range r.Body {
			checked = checked || v.contains((*Value).Bails)
			single := (v.Op == Broadcast || v.Op == SLoad) && len(v.Args) == 2
			if checked || !single || v.Memory != 0 || inside[v.Args[0]] || inside[v.Args[1]] {
				kept = append(kept, v)
				continue
			}
			if runs := b.entered(r); runs.Op != SConst || runs.Imm == 0 {
				v.Args = append(v.Args, runs)
			}
			*b.list = append(*b.list, v)
			delete(inside, v)
		}
		r.Body = kept
		return false
	})
}

// entered returns a scalar that is 0 if the region will not run.
func (b *Builder) entered(r *Region) *Value {
	cond := slices.Clone(r.Cond)
	for i, v := range cond {
		if slices.Contains(r.Phis, v) {
			cond[i] = v.Args[0]
		}
	}
	if len(cond) == 1 {
		return b.Do(SIfAny, cond[0], b.Int(1), b.Int(0))
	}
	return b.Do(SLess, cond...)
}
