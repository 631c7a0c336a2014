package ssa

import "slices"

// Rule returns what replaces v, whose operands have been replaced already, or nil to keep it.
type Rule func(b *Builder, v *Value) *Value

// Rewrite builds f anew, applying rule to each operation.
func Rewrite(f *Func, rule Rule) { rebuild(f, rule, nil) }

// Expand is like [Rewrite], but applies rule also to the operations that rule appends.
func Expand(f *Func, rule Rule) { rebuild(f, nil, rule) }

// Share builds f anew, so that values which have become equal are computed once.
func Share(f *Func) { rebuild(f, nil, nil) }

type rewriter struct {
	*Builder
	rule Rule
	now  []*Value // by the ID of an old value
}

func rebuild(f *Func, once, always Rule) {
	old := f.Body
	f.Body = nil
	w := rewriter{NewBuilder(f), once, make([]*Value, f.values+1)}
	w.expand = always
	w.values(old)
}

func (w rewriter) renew(values []*Value) []*Value {
	out := make([]*Value, len(values))
	for i, v := range values {
		out[i] = w.now[v.ID]
	}
	return out
}

func (w rewriter) values(list []*Value) {
	for _, v := range list {
		if v.Region != nil {
			w.region(v.Op, v.Region)
			continue
		}
		v.Args = w.renew(v.Args)
		if w.rule != nil {
			w.now[v.ID] = w.rule(w.Builder, v)
		}
		if w.now[v.ID] == nil {
			w.now[v.ID] = w.like(v, v.Args)
		}
	}
}

func (w rewriter) region(op Op, old *Region) {
	// A variable that never changes is its first value.
	var changing []*Value
	for _, phi := range old.Phis {
		w.now[phi.ID] = w.now[phi.Args[0].ID]
		if !slices.Contains([]*Value{phi, phi.Args[0]}, phi.Args[1]) {
			changing = append(changing, phi)
		}
	}
	nexts := func() (values []*Value) {
		for _, phi := range changing {
			values = append(values, w.now[phi.Args[1].ID])
		}
		return values
	}
	switch holds, known := decide(w.renew(old.Cond)); {
	case known && !holds && !old.Rows:
		return
	case known && holds && op == When:
		w.values(old.Body)
		for i, next := range nexts() {
			w.now[changing[i].ID] = next
		}
		return
	}
	r := &Region{Rows: old.Rows, Brief: old.Brief}
	var own []*Value
	for _, phi := range changing {
		if i := slices.IndexFunc(own, phi.keepsPace); i >= 0 {
			w.now[phi.ID] = w.now[own[i].ID]
			continue
		}
		w.now[phi.ID] = w.NewPhi(w.now[phi.ID])
		own, r.Phis = append(own, phi), append(r.Phis, w.now[phi.ID])
	}
	changing = own
	r.Cond = w.renew(old.Cond)
	w.Region(op, r, func() { w.values(old.Body) })
	for i, next := range nexts() {
		r.Phis[i].Args[1] = next
	}
}

// keepsPace reports whether two variables of a region are always equal.
func (v *Value) keepsPace(w *Value) bool {
	return slices.Equal(v.Args, w.Args) && v.class == w.class && v.Type == w.Type
}

// decide reports whether the condition of a region holds, if that is known.
func decide(cond []*Value) (holds, known bool) {
	x, y := cond[0], cond[len(cond)-1]
	if len(cond) == 1 {
		return x.AllSet(), x.AllSet() || x.NoneSet()
	}
	return x != y && x.Imm < y.Imm, x == y || x.Op == SConst && y.Op == SConst
}
