package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// maxDepth ends the paths through a recursive type.
const maxDepth = 16

// A walker visits the code of one function.
type walker struct {
	*analysis
	pkg     *load.Package
	results refs
}

func (w *walker) typeOf(e ast.Expr) types.Type {
	if t := w.pkg.Info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (w *walker) walk(code ast.Node) {
	ast.Inspect(code, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for i, left := range n.Lhs {
				if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
					w.read(w.place(left))
				}
				w.assign(left, w.value(n.Rhs[min(i, len(n.Rhs)-1)]))
			}
		case *ast.ValueSpec:
			for i := range min(len(n.Values), 1) * len(n.Names) {
				if v, ok := w.pkg.Info.Defs[n.Names[i]].(*types.Var); ok {
					w.bind(v, w.value(n.Values[min(i, len(n.Values)-1)]))
				}
			}
		case *ast.IncDecStmt:
			w.read(w.place(n.X))
			w.assign(n.X, nil)
		case *ast.RangeStmt:
			x := w.value(n.X)
			w.read(x)
			if n.Key != nil {
				w.assign(n.Key, nil)
			}
			if n.Value != nil {
				w.assign(n.Value, w.copied(element(x, w.typeOf(n.Value)), w.typeOf(n.Value)))
			}
			w.walk(n.Body)
		case *ast.ReturnStmt:
			for _, e := range n.Results {
				w.add(w.results, w.value(e))
			}
		case *ast.SendStmt:
			w.escape(w.value(n.Value))
		case *ast.TypeSwitchStmt:
			if assign, ok := n.Assign.(*ast.AssignStmt); ok {
				w.escape(w.value(assign.Rhs[0]))
			}
			return true
		case ast.Expr:
			w.read(w.value(n))
		default:
			return true
		}
		return false
	})
}

func isPackageVariable(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// assign records a store of a value that refers to from.
func (w *walker) assign(left ast.Expr, from refs) {
	target := w.locate(left, false)
	direct, indirect := true, false
	for e := ast.Unparen(left); ; e = ast.Unparen(e) {
		switch x := e.(type) {
		case *ast.SelectorExpr:
			if e = x.Sel; w.pkg.Info.Selections[x] != nil {
				e, direct, indirect = x.X, false, indirect || w.pkg.Info.Selections[x].Indirect()
			}
			continue
		case *ast.IndexExpr:
			e, direct, indirect = x.X, false, indirect || isReference(w.typeOf(x.X))
			continue
		case *ast.StarExpr:
			e, direct, indirect = x.X, false, true
			continue
		}
		id, _ := e.(*ast.Ident)
		v, _ := w.pkg.Info.ObjectOf(id).(*types.Var)
		if indirect || v != nil && isPackageVariable(v) {
			w.write(target)
		}
		switch {
		case indirect: // other pointers reach what is stored here
			if contains(w.typeOf(left), isReference) {
				w.escape(without(from, target))
			}
			w.read(from)
		case v == nil:
		case direct:
			w.bind(v, from)
		default:
			w.bind(v, w.hold(from))
		}
		return
	}
}

// without returns the members of r whose places are not in others.
func without(r, others refs) refs {
	out := maps.Clone(r)
	for other := range others {
		maps.DeleteFunc(out, func(x ref, _ bool) bool { return x.Place == other.Place })
	}
	return out
}

// hold returns what a struct or an array refers to if one of its parts refers to r.
func (w *walker) hold(r refs) refs {
	w.read(r)
	return r.with(func(x *ref) { x.closed, x.held = true, true })
}

// element returns the places of an element, of type t, of x.
func element(x refs, t types.Type) refs {
	return x.with(func(x *ref) { x.closed, x.held = true, x.held && !isReference(t) })
}

// copied returns what a copy of the places r, of type t, refers to.
func (w *walker) copied(r refs, t types.Type) refs {
	if followed(t) {
		return r
	}
	w.read(r)
	return nil
}

// value evaluates e, and returns what it may refer to.
func (w *walker) value(e ast.Expr) refs { return w.copied(w.place(e), w.typeOf(e)) }

func (w *walker) place(e ast.Expr) refs { return w.locate(e, true) }

// locate returns the places that e denotes or refers to. With loads, a reference that a
// local struct holds stands for what it refers to, and not for that part of the struct.
func (w *walker) locate(e ast.Expr, loads bool) refs {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := w.pkg.Info.Uses[e].(*types.Var)
		out := refs{}
		if maps.Copy(out, w.variables[v]); v != nil && isPackageVariable(v) {
			out[ref{Place: Place{Root: v}}] = true
		}
		return out
	case *ast.SelectorExpr:
		selection := w.pkg.Info.Selections[e]
		switch {
		case selection == nil:
			return w.place(e.Sel)
		case selection.Kind() == types.FieldVal:
			return fields(w.place(e.X), selection.Recv(), selection.Index(), loads)
		}
		w.escape(w.place(e.X))
	case *ast.IndexExpr:
		w.read(w.value(e.Index))
		if !loads {
			return w.place(e.X).with(func(x *ref) { x.closed = true })
		}
		return element(w.place(e.X), w.typeOf(e))
	case *ast.SliceExpr:
		for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
			if bound != nil {
				w.value(bound)
			}
		}
		return w.place(e.X)
	case *ast.StarExpr:
		return w.place(e.X)
	case *ast.TypeAssertExpr:
		return w.place(e.X)
	case *ast.UnaryExpr:
		return w.place(e.X)
	case *ast.BinaryExpr:
		w.read(w.value(e.X))
		w.read(w.value(e.Y))
	case *ast.KeyValueExpr:
		w.read(w.value(e.Key))
		return w.value(e.Value)
	case *ast.CompositeLit:
		out := refs{}
		for _, part := range e.Elts {
			if pair, ok := part.(*ast.KeyValueExpr); ok {
				maps.Copy(out, w.hold(w.place(pair)))
			} else {
				maps.Copy(out, w.hold(w.value(part)))
			}
		}
		return out
	case *ast.FuncLit:
		return w.body(w.pkg, e, e.Body, w.typeOf(e))
	case *ast.CallExpr:
		return w.call(e)
	}
	return nil
}

func fields(r refs, t types.Type, path []int, loads bool) refs {
	for n, i := range path {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		t = field.Type()
		r = r.with(func(x *ref) {
			if !x.closed {
				x.Path = strings.TrimPrefix(x.Path+"."+field.Name(), ".")
				x.closed = strings.Count(x.Path, ".") >= maxDepth
			}
			x.held = x.held && !(isReference(t) && (loads || n < len(path)-1))
		})
	}
	return r
}
