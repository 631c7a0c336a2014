package front

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A location is a variable, a field or an element: places if it can be assigned,
// and otherwise a value.
type location struct {
	places []place
	value  *value
}

func (loc location) read() (v value) {
	if loc.value != nil {
		return *loc.value
	}
	for _, p := range loc.places {
		var e *ir.Expr
		switch {
		case p.v != nil:
			e = ir.Read(p.v)
		case p.column != nil:
			e = &ir.Expr{Op: ir.Row, Type: p.column.Elem, Slice: p.column}
		}
		v.fields = append(v.fields, e)
	}
	return v
}

// address returns the places of loc, which is the location of e.
func (loc location) address(l *lowerer, e ast.Expr) []place {
	if loc.value == nil {
		return loc.places
	}
	if _, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		l.refuse(e, "have each row gather what it needs and write its own element", "a kernel writes a slice only at the row's own index")
	}
	l.refuse(e, "declare a new variable", "%s cannot be changed: a pointer, slice or entity keeps its first value", types.ExprString(e))
	return nil
}

func (l *lowerer) lookup(id *ast.Ident) location {
	obj := l.pkg.Info.Uses[id]
	if b, ok := l.names[obj]; ok {
		return b
	}
	if v, ok := obj.(*types.Var); !ok {
		l.refuseType(id, l.typeOf(id))
	} else if v.Pkg() != nil && v.Parent() == v.Pkg().Scope() {
		l.refuse(id, "pass it as a parameter, or make it a constant", "a kernel cannot use the package variable %s", id.Name)
	}
	l.refuse(id, "compute the bound before the loop", "the loop's bound depends on its own counter %s", id.Name)
	return location{}
}

func (l *lowerer) locate(e ast.Expr) location {
	l.enter(e)
	defer l.leave()
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.locate(e.X)
	case *ast.Ident:
		return l.lookup(e)
	case *ast.StarExpr:
		if t := l.typeOf(e); !is[*types.Struct](t) {
			l.number(e, t)
		}
		return location{places: l.expr(e.X).target}
	case *ast.IndexExpr:
		if t := l.typeOf(e.X); !is[*types.Slice](t) {
			l.refuseType(e.X, t)
		}
		s := l.expr(e.X).slice
		return l.element(e, s, l.index(e.Index))
	case *ast.SelectorExpr:
		sel := l.pkg.Info.Selections[e]
		if sel == nil {
			return l.lookup(e.Sel)
		}
		loc, t := l.selectPath(e.X, sel.Index())
		if !is[*types.Struct](t) {
			l.number(e, t)
		}
		return loc
	}
	v := l.expr(e)
	return location{value: &v}
}

// index lowers an index or a loop bound to an Int.
func (l *lowerer) index(e ast.Expr) *ir.Expr {
	if c := l.pkg.Info.Types[e].Value; c != nil {
		return l.constant(e, c, ir.Int)
	}
	return l.convert(l.operand(e), ir.Int)
}

// selectPath follows field indices from x, or from what x points to.
func (l *lowerer) selectPath(x ast.Expr, path []int) (loc location, t types.Type) {
	t = l.typeOf(x)
	if p, ok := t.Underlying().(*types.Pointer); ok {
		loc, t = location{places: l.expr(x).target}, l.resolve(p.Elem())
	} else {
		loc = l.locate(x)
	}
	for _, i := range path {
		if !is[*types.Struct](t) {
			l.refuseType(x, t)
		}
		var lo, hi int
		if lo, hi, t = l.span(x, t, i); loc.value != nil {
			loc.value = &value{fields: loc.value.fields[lo:hi]}
		} else {
			loc.places = loc.places[lo:hi]
		}
	}
	return loc, t
}

func (l *lowerer) element(at ast.Node, s *ir.Slice, index *ir.Expr) location {
	if l.rows != nil && index.Op == ir.Ref && index.Var == l.rows.Index {
		return location{places: []place{{column: s}}}
	}
	if l.rows != nil && l.lookups[s] == nil {
		l.lookups[s] = l.refusal(at, "write to a second slice", "%s is written, so it can be read only at the row's own index", s.Name)
	}
	if index.Op == ir.Const && index.Int < 0 {
		index = l.temp(index) // Go would not compile the constant
	}
	v := l.newVar(s.Name, s.Elem)
	l.emit(&ir.Lookup{Var: v, Slice: s, Index: index})
	return location{value: &value{fields: []*ir.Expr{ir.Read(v)}}}
}

// allocate returns new places for a value of type t.
func (l *lowerer) allocate(at ast.Node, name string, t types.Type) (places []place) {
	if !is[*types.Struct](t) {
		l.number(at, t)
	}
	for _, f := range l.leaves(at, t) {
		var p place
		if f.typ != ir.Opaque {
			p.v = l.newVar(strings.Trim(name+"."+f.path, "."), f.typ)
		}
		places = append(places, p)
	}
	return places
}

// variable returns new places that hold v.
func (l *lowerer) variable(at ast.Node, name string, t types.Type, v value) []place {
	places := l.allocate(at, name, t)
	l.store(at, places, v)
	return places
}

// declare gives a name its first value. A name that is never assigned again may
// stand for a constant or an index itself, which keeps shift counts constant and
// x[i] recognisable inside helpers.
func (l *lowerer) declare(id *ast.Ident, v value) {
	obj := l.pkg.Info.Defs[id]
	if obj == nil || id.Name == "_" {
		l.snapshot(v) // what it reads is still read
		return
	}
	t := l.resolve(obj.Type())
	switch {
	case isReference(t) && len(v.fields) == 0,
		!l.mutated[obj] && (l.basic(t).IsInteger() || l.isCount(t)) && l.settled(v.fields[0]):
		l.names[obj] = location{value: &v}
	default:
		l.names[obj] = location{places: l.variable(id, id.Name, t, v)}
	}
}

// store assigns v to places, as if it read all of v first.
func (l *lowerer) store(at ast.Node, places []place, v value) {
	l.grow(at, len(places))
	fields := slices.Clone(v.fields)
	written := map[place]bool{}
	for i, p := range places {
		if p.shared {
			l.refuse(at, "assign the fields one by one", "the component has a field of a type that a kernel cannot write")
		}
		if fields[i] == nil {
			continue
		}
		stale := false
		fields[i].Walk(func(e *ir.Expr) {
			stale = stale || e.Op == ir.Ref && written[place{v: e.Var}] || e.Op == ir.Row && written[place{column: e.Slice}]
		})
		if stale {
			fields[i] = l.temp(fields[i])
		}
		written[p] = true
	}
	for i, p := range places {
		switch e := fields[i]; {
		case p.column != nil:
			if e.Op != ir.Row || e.Slice != p.column {
				l.emit(&ir.Store{Slice: p.column, X: e})
			}
		case p.v == nil || e.Op == ir.Ref && e.Var == p.v:
		case l.outlivesRow(p):
			l.accumulate(at, p.v, e)
		default:
			l.emit(&ir.Assign{Var: p.v, X: e})
		}
	}
}
