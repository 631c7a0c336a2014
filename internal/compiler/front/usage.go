package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// usage is what a function, and the literals in it, do with their variables and labels.
type usage struct {
	signature *types.Signature
	assigned  map[*types.Var][]token.Pos // where it is changed or its address taken, apart from its declaration
	shared    map[*types.Var]bool        // a pointer or a function literal may change it
	sliced    map[*types.Var]bool        // a sub-slice is taken of it
	recut     map[*types.Var]int         // how many of its assignments give it a sub-slice of itself
	values    map[*types.Var]ast.Expr    // what it is declared with
	labels    map[ast.Stmt]types.Object
	jumpedTo  map[types.Object]bool
	returns   map[*ast.BlockStmt]int // the number of return statements in a function's body
}

func usageOf(scope ir.Scope, decl *ast.FuncDecl) *usage {
	info := scope.Package.Info
	u := &usage{
		signature: signatureOf(scope.Package, decl),
		assigned:  map[*types.Var][]token.Pos{}, shared: map[*types.Var]bool{}, values: map[*types.Var]ast.Expr{},
		recut:  map[*types.Var]int{},
		sliced: map[*types.Var]bool{}, labels: map[ast.Stmt]types.Object{}, jumpedTo: map[types.Object]bool{}, returns: map[*ast.BlockStmt]int{},
	}
	var function ast.Node = decl
	body := decl.Body
	change := func(e ast.Expr, byAddress bool) {
		if v := holder(scope, e); v != nil {
			u.assigned[v] = append(u.assigned[v], e.Pos())
			u.shared[v] = u.shared[v] || byAddress || !within(function, v.Pos())
		}
	}
	define := func(name, value ast.Expr) {
		id, _ := name.(*ast.Ident)
		if v, ok := info.Defs[id].(*types.Var); ok {
			u.values[v] = value
		}
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		for _, e := range assignees(n) {
			change(e, false)
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			outerFunction, outerBody := function, body
			function, body = n, n.Body
			ast.Inspect(n.Body, visit)
			function, body = outerFunction, outerBody
			return false
		case *ast.AssignStmt:
			for i := 0; i < len(n.Lhs) && len(n.Lhs) == len(n.Rhs); i++ {
				define(n.Lhs[i], n.Rhs[i])
				if cut, ok := n.Rhs[i].(*ast.SliceExpr); ok && !cut.Slice3 && holder(scope, cut.X) == holder(scope, n.Lhs[i]) {
					u.recut[holder(scope, cut.X)]++
				}
			}
		case *ast.ValueSpec:
			for i := 0; i < len(n.Names) && len(n.Names) == len(n.Values); i++ {
				define(n.Names[i], n.Values[i])
			}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				change(n.X, true)
			}
		case *ast.SliceExpr:
			if is[*types.Array](typeIn(scope, n.X)) {
				change(n.X, true)
			} else {
				u.sliced[holder(scope, n.X)] = true
			}
		case *ast.SelectorExpr:
			if takesAddress(scope, n) {
				change(n.X, true)
			}
		case *ast.LabeledStmt:
			u.labels[n.Stmt] = info.Defs[n.Label]
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				u.jumpedTo[info.Uses[n.Label]] = true
			}
		case *ast.ReturnStmt:
			u.returns[body]++
		}
		return true
	}
	ast.Inspect(decl.Body, visit)
	return u
}

// assignees returns the expressions that a statement assigns to or declares.
func assignees(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		if n.Value != nil {
			return []ast.Expr{n.Key, n.Value}
		} else if n.Key != nil {
			return []ast.Expr{n.Key}
		}
	}
	return nil
}

// takesAddress reports whether e selects a pointer's method from a value.
func takesAddress(scope ir.Scope, e *ast.SelectorExpr) bool {
	c, ok := staticCallee(scope, e)
	return ok && c.selector != nil && is[*types.Pointer](c.fn.Signature().Recv().Type()) && !is[*types.Pointer](typeIn(scope, e.X))
}

// holder returns the variable of which e is a part, or nil if e is reached through
// a pointer, a slice or a map, or declares a variable.
func holder(scope ir.Scope, e ast.Expr) *types.Var {
	info := scope.Package.Info
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if sel := info.Selections[e]; sel == nil {
			return holder(scope, e.Sel)
		} else if !sel.Indirect() {
			return holder(scope, e.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](typeIn(scope, e.X)) {
			return holder(scope, e.X)
		}
	}
	return nil
}
