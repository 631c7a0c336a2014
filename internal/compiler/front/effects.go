package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// effects is what a piece of source may do, with the functions that it calls.
type effects struct {
	writes  bool    // something other than its own variables, or it does what cannot be told
	endless bool    // it may not come to an end
	costly  bool    // it has a loop, or a function of maths that takes many instructions
	reads   typeSet // from package variables, and through pointers and slices
}

func (e *effects) include(other effects) {
	*e = effects{e.writes || other.writes, e.endless || other.endless, e.costly || other.costly, e.reads | other.reads}
}

func (p *program) effectsOf(scope ir.Scope, node ast.Node) (all effects) {
	info := scope.Package.Info
	read := func(e ast.Expr) { all.reads |= p.contents(typeIn(scope, e)).types }
	ast.Inspect(node, func(n ast.Node) bool {
		for _, e := range assignees(n) {
			_, isName := e.(*ast.Ident)
			v := holder(scope, e)
			all.writes = all.writes || v == nil && !isName || v != nil && isGlobal(v)
		}
		switch n := n.(type) {
		case *ast.Ident:
			if v, ok := info.Uses[n].(*types.Var); ok && isGlobal(v) {
				read(n)
			}
		case *ast.StarExpr:
			read(n)
		case *ast.IndexExpr:
			if t := typeIn(scope, n.X); !is[*types.Array](t) && !is[*types.Map](t) {
				read(n)
			}
		case *ast.SelectorExpr:
			if sel := info.Selections[n]; sel != nil && sel.Kind() == types.FieldVal && sel.Indirect() {
				read(n)
			} else if sel != nil && sel.Kind() == types.MethodVal && sel.Indirect() {
				all.reads |= p.contents(sel.Obj().(*types.Func).Signature().Recv().Type()).types
			}
		case *ast.RangeStmt:
			if n.Value != nil {
				read(n.Value)
			}
			t := typeIn(scope, n.X)
			all.include(effects{costly: true, writes: is[*types.Chan](t) || is[*types.Signature](t) || is[*types.Map](t)})
		case *ast.ForStmt:
			_, steps := n.Post.(*ast.IncDecStmt)
			test, _ := n.Cond.(*ast.BinaryExpr)
			all.include(effects{costly: true, endless: !steps || test == nil || test.Op != token.LSS && test.Op != token.GTR})
		case *ast.BranchStmt:
			all.endless = all.endless || n.Tok == token.GOTO
		case *ast.UnaryExpr:
			all.writes = all.writes || n.Op == token.ARROW
		case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
			all.writes = true
		case *ast.CallExpr:
			all.include(p.effectsOfCall(scope, n))
		}
		return true
	})
	return all
}

// effectsOfCall leaves out those of the call's operands.
func (p *program) effectsOfCall(scope ir.Scope, call *ast.CallExpr) effects {
	everything := effects{reads: ^typeSet(0)}
	if scope.Package.Info.Types[call.Fun].IsType() {
		if len(call.Args) == 1 && is[*types.Slice](typeIn(scope, call.Args[0])) {
			return everything // it may copy the elements
		}
		return effects{}
	}
	switch builtinName(scope, call) {
	case "len", "cap", "min", "max", "real", "imag", "complex", "new", "make", "panic":
		return effects{}
	}
	c, ok := staticCallee(scope, call.Fun)
	switch {
	case !ok, handleType(c) != nil:
		return effects{writes: true}
	case isMaths(c.path()):
		return effects{costly: !cheapMaths[c.fn.Name()]}
	case c.path() == "math/bits", isEntityMethod(c):
		return effects{}
	case p.prog.Standard(c.path()) && !inlinable[c.path()]:
		everything.writes = c.path() != "strings" || c.selector != nil || takesFunction(c.fn)
		return everything
	}
	inner, decl, err := p.declaration(c)
	if err != nil || decl == nil {
		return effects{writes: true}
	}
	if _, seen := p.funcEffects[decl]; !seen {
		p.funcEffects[decl] = effects{writes: true, endless: true} // what a recursive call finds
		p.funcEffects[decl] = p.effectsOf(ir.Scope{Package: inner.Package}, decl.Body)
	}
	return p.funcEffects[decl]
}

func takesFunction(fn *types.Func) bool {
	for param := range fn.Signature().Params().Variables() {
		if is[*types.Signature](param.Type()) {
			return true
		}
	}
	return false
}

// builtinName returns the name of the built-in function that is called, or "".
func builtinName(scope ir.Scope, call *ast.CallExpr) string {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		name = sel.Sel
	}
	if b, ok := scope.Package.Info.Uses[name].(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}
