package plan

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// guardSums gives an [ir.Guard] to each float32 sum to which one row can add more than
// once, and adds the guard's statements to rows. A sum gets none unless it is certain
// that every addition that takes the sum in goes on to the end of the row.
func guardSums(rows *ir.Rows, graph *flow.Graph) (guards []*ir.Guard) {
	if graph == nil {
		return nil
	}
	for _, s := range graph.States {
		if !s.Ordered() || s.Op != ir.Add || s.Var.Type != ir.F32 {
			continue
		}
		t := &tracer{sum: s.Var, adds: map[*ir.Assign][]addition{}, exits: map[*ir.Block]*trace{}}
		end := t.list(rows.Body, &trace{latest: map[*ir.Var]bool{s.Var: true}})
		if t.dropsTerm || end == nil || !end.latest[s.Var] || end.adds < 2 {
			continue
		}
		if terms := t.terms(rows); terms != nil {
			g := &ir.Guard{Sum: s.Var, Terms: terms}
			g.Wide = newInput(rows, s.Var.Name+" in float64", ir.F64, &ir.Origin{Type: types.Typ[types.Float64], Hidden: ir.Wide, Field: len(guards)})
			g.Size = newInput(rows, "the size of "+s.Var.Name, ir.F32, &ir.Origin{Type: types.Typ[types.Float32], Hidden: ir.Size, Field: len(guards)})
			rows.Body, guards = t.insert(rows.Body, g), append(guards, g)
		}
	}
	return guards
}

// dropGuards is for a loop that Go runs, and to whose sums an inner loop adds its total once.
func dropGuards(plan *ir.Plan) {
	for _, g := range plan.Guards {
		plan.Sums = slices.DeleteFunc(plan.Sums, func(s ir.Sum) bool { return s.Var == g.Wide || s.Var == g.Size })
	}
	plan.Guards = nil
}

func newInput(rows *ir.Rows, name string, t ir.Type, origin *ir.Origin) *ir.Var {
	v := &ir.Var{ID: rows.Vars, Name: name, Type: t, Origin: origin}
	rows.Vars, rows.Inputs = rows.Vars+1, append(rows.Inputs, v)
	return v
}

// A trace is what is known of one sum at a place in a row. It is nil where no row gets.
type trace struct {
	latest map[*ir.Var]bool // the variables that hold the sum with all its terms so far
	adds   int              // the most terms so far, up to 2
}

func (a *trace) clone() *trace {
	if a == nil {
		return nil
	}
	return &trace{maps.Clone(a.latest), a.adds}
}

// meet returns what is known where two ways join. It may change a.
func (a *trace) meet(b *trace) *trace {
	if a == nil || b == nil {
		return cmp.Or(a, b.clone())
	}
	maps.DeleteFunc(a.latest, func(v *ir.Var, _ bool) bool { return !b.latest[v] })
	a.adds = max(a.adds, b.adds)
	return a
}

// An addition takes in the sum, and a term as one of its operands.
type addition struct {
	*ir.Expr
	operand int
}

// A tracer follows one sum through a row.
type tracer struct {
	sum       *ir.Var
	dropsTerm bool // a row can end the loop with a term that the variable lacks
	adds      map[*ir.Assign][]addition
	exits     map[*ir.Block]*trace
}

func (t *tracer) list(list []ir.Stmt, at *trace) *trace {
	for _, s := range list {
		if at == nil {
			break
		}
		switch s := s.(type) {
		case *ir.Assign:
			t.assign(s, at)
		case *ir.Load:
			delete(at.latest, s.Var)
		case *ir.Leave:
			t.dropsTerm, at = t.dropsTerm || !at.latest[t.sum], nil
		case *ir.Exit:
			t.exits[s.Block], at = t.exits[s.Block].meet(at), nil
		case *ir.If:
			at = t.list(s.Then, at.clone()).meet(t.list(s.Else, at))
		case *ir.Block:
			delete(t.exits, s)
			at = t.list(s.Body, at)
			at = at.meet(t.exits[s])
		case *ir.Loop:
			for before := (*trace)(nil); before == nil || len(at.latest) < len(before.latest) || at.adds > before.adds; {
				before = at.clone()
				at = at.meet(t.list(s.Body, at.clone()))
			}
			if s.Index == nil {
				at = nil
			}
		}
	}
	return at
}

func (t *tracer) assign(s *ir.Assign, at *trace) {
	adds, isSum := at.additions(s.X)
	if t.adds[s] = adds; len(adds) > 0 {
		clear(at.latest)
		at.adds = min(at.adds+len(adds), 2)
	}
	if delete(at.latest, s.Var); isSum {
		at.latest[s.Var] = true
	}
}

// additions reports whether x is the sum with any number of terms more, and returns those.
func (a *trace) additions(x *ir.Expr) (adds []addition, isSum bool) {
	switch x.Op {
	case ir.Ref:
		return nil, a.latest[x.Var]
	case ir.Add, ir.Sub:
		if adds, ok := a.additions(x.Args[0]); ok {
			return append(adds, addition{x, 1}), true
		}
		if adds, ok := a.additions(x.Args[1]); ok && x.Op == ir.Add {
			return append(adds, addition{x, 0}), true
		}
	}
	return nil, false
}

// terms returns where the source has the sum's terms. It returns nil if the portable code
// cannot tell them from other additions, as when an unrolled loop adds to several sums.
func (t *tracer) terms(rows *ir.Rows) (terms []ir.Term) {
	same := func(a, b *ir.Source) bool { return a.Node == b.Node && slices.Equal(a.Calls, b.Calls) }
	ok, own := true, map[*ir.Expr]bool{}
	ir.Walk(rows.Body, func(s ir.Stmt) {
		assign, _ := s.(*ir.Assign)
		for _, add := range t.adds[assign] {
			if own[add.Expr] = true; add.Source == nil {
				ok = false
			} else if i := slices.IndexFunc(terms, func(t ir.Term) bool { return same(t.Source, add.Source) }); i < 0 {
				terms = append(terms, ir.Term{Source: add.Source, Operand: add.operand})
			} else {
				ok = ok && terms[i].Operand == add.operand
			}
		}
	})
	ir.WalkExprs(rows.Body, func(e *ir.Expr) {
		isOther := e.Source != nil && !own[e]
		ok = ok && !(isOther && slices.ContainsFunc(terms, func(t ir.Term) bool { return same(t.Source, e.Source) }))
	})
	if !ok || slices.ContainsFunc(terms, choosesSum) {
		return nil
	}
	return terms
}

// choosesSum reports whether a term goes into an element of an array. In another pass of an
// unrolled loop it may go into another, of which the rows have no trace if nothing reads it.
func choosesSum(t ir.Term) bool {
	var sum ast.Expr
	switch node := t.Node.(type) {
	case *ast.BinaryExpr:
		sum = [...]ast.Expr{node.Y, node.X}[t.Operand]
	case *ast.AssignStmt:
		sum = node.Lhs[0]
	case *ast.IncDecStmt:
		sum = node.X
	}
	for {
		switch e := ast.Unparen(sum).(type) {
		case *ast.SelectorExpr:
			sum = e.X
		case *ast.IndexExpr:
			if _, fixed := e.Index.(*ast.BasicLit); !fixed {
				return true
			}
			sum = e.X
		default:
			return false
		}
	}
}

// insert returns list with the guard's statements before each addition.
func (t *tracer) insert(list []ir.Stmt, g *ir.Guard) (out []ir.Stmt) {
	for _, s := range list {
		switch s := s.(type) {
		case *ir.Assign:
			for _, add := range t.adds[s] {
				term := add.Args[add.operand]
				wide := ir.Apply(add.Op, ir.F64, ir.Read(g.Wide), ir.Apply(ir.Convert, ir.F64, term))
				size := ir.Apply(ir.Add, ir.F32, ir.Read(g.Size), ir.Apply(ir.Abs, ir.F32, term))
				out = append(out, &ir.Assign{Pos: s.Pos, Var: g.Wide, X: wide}, &ir.Assign{Pos: s.Pos, Var: g.Size, X: size})
			}
		case *ir.If:
			s.Then, s.Else = t.insert(s.Then, g), t.insert(s.Else, g)
		case *ir.Block:
			s.Body = t.insert(s.Body, g)
		case *ir.Loop:
			s.Body = t.insert(s.Body, g)
		}
		out = append(out, s)
	}
	return out
}
