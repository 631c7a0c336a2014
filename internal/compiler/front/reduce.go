package front

import (
	"go/ast"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// outlivesRow reports whether p is a variable from before the row loop, seen from inside it.
func (l *lowerer) outlivesRow(p place) bool {
	return l.rows != nil && p.v != nil && p.v.ID < l.rows.Index.ID
}

// accumulate lowers v = e in the row loop, where v is from before the loop.
func (l *lowerer) accumulate(at ast.Node, v *ir.Var, e *ir.Expr) {
	op := e.Op
	if op == ir.Sub {
		op = ir.Add
	}
	var terms []*ir.Expr
	for self := map[*ir.Var]bool{v: true}; e.Op != ir.Ref || e.Var != v; {
		if op != ir.Add && op != ir.Min && op != ir.Max || e.Op != op && (op != ir.Add || e.Op != ir.Sub) {
			l.refuse(at, "declare it inside the loop, or reduce with s += v, s++, m = min(m, v) or m = max(m, v)",
				"%s would carry a value from one row to the next", v.Name)
		}
		rest, term := e.Args[0], e.Args[1]
		if e.Op == ir.Sub {
			term = l.apply(ir.Neg, term.Type, term)
		} else if !rest.Mentions(self) {
			rest, term = term, rest
		}
		terms, e = append(terms, term), rest
	}
	i := slices.IndexFunc(l.rows.Reductions, func(r *ir.Reduction) bool { return r.Var == v })
	if i < 0 {
		i, l.rows.Reductions = len(l.rows.Reductions), append(l.rows.Reductions, &ir.Reduction{Var: v, Op: op})
		l.accumulations[v] = l.refusal(at, "read it after the loop", "%s is gathered over all rows, so no row can read it", v.Name)
	} else if l.rows.Reductions[i].Op != op {
		l.refuse(at, "use a variable for each", "%s is reduced in two different ways", v.Name)
	}
	for _, term := range slices.Backward(terms) {
		l.emit(&ir.Accumulate{To: l.rows.Reductions[i], X: term})
	}
}

// reducing returns the values that evaluate gives for an assignment to targets. Where a
// target passes through inlined calls, as in s = add(s, v), its value has the form s + t.
func (l *lowerer) reducing(at ast.Node, targets []place, evaluate func() []value) (values []value) {
	if !slices.ContainsFunc(targets, l.outlivesRow) {
		return evaluate()
	}
	c := &chains{l: l, at: at, first: l.kernel.Vars, held: map[*ir.Var]*ir.Expr{}, live: map[*ir.Var]bool{}}
	list := l.capture(func() { values = evaluate() })
	assigned, _ := ir.Writes(list)
	for _, p := range targets {
		if !l.outlivesRow(p) {
			continue
		}
		// Go would keep only the last assignment, and a reduction keeps them all.
		if assigned[p.v] || c.live[p.v] {
			l.refuse(at, "use a statement for each", "%s is gathered over all rows, and this statement assigns it twice", p.v.Name)
		}
		c.live[p.v] = true
	}
	c.follow(list)
	for i := range values {
		values[i].fields = slices.Clone(values[i].fields)
		for j, e := range values[i].fields {
			if e != nil && len(c.heldIn(&ir.Assign{X: e})) > 0 {
				values[i].fields[j] = c.chain(e)
			}
		}
	}
	return values
}
