package effects

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// call returns what the results of e may refer to.
func (w *walker) call(e *ast.CallExpr) refs {
	var args []refs
	all := refs{}
	for _, arg := range e.Args {
		args = append(args, w.value(arg))
		maps.Copy(all, args[len(args)-1])
	}
	fun := ast.Unparen(e.Fun)
	if index, ok := fun.(*ast.IndexListExpr); ok {
		fun = index.X
	} else if index, ok := fun.(*ast.IndexExpr); ok && w.pkg.Info.Types[index.Index].IsType() {
		fun = index.X
	}
	id, _ := fun.(*ast.Ident)
	selector, _ := fun.(*ast.SelectorExpr)
	if selector != nil {
		id = selector.Sel
	}
	switch obj := w.pkg.Info.Uses[id].(type) {
	case *types.Builtin:
		if w.read(all); slices.Contains([]string{"append", "clear", "copy", "delete"}, obj.Name()) && len(args) > 0 {
			w.write(args[0])
		}
		return all
	case *types.Func:
		if s := w.pkg.Info.Selections[selector]; s != nil && s.Kind() == types.MethodVal {
			args = slices.Insert(args, 0, w.receiver(selector.X, s))
			maps.Copy(all, args[0])
		}
		if results, ok := w.enter(obj, args, e.Ellipsis.IsValid()); ok {
			return results
		}
	default:
		if w.pkg.Info.Types[e.Fun].IsType() {
			return all
		}
		maps.Copy(all, w.closures(fun, args))
		return all
	}
	w.escape(all)
	return all
}

// receiver returns what the receiver of a method refers to.
func (w *walker) receiver(x ast.Expr, s *types.Selection) refs {
	r := fields(w.place(x), s.Recv(), s.Index()[:len(s.Index())-1], true)
	return w.copied(r, s.Obj().(*types.Func).Signature().Recv().Type())
}

// closures follows a call of a function value, and returns what its results may refer to.
func (w *walker) closures(fun ast.Expr, args []refs) refs {
	literal, _ := fun.(*ast.FuncLit)
	if id, ok := fun.(*ast.Ident); ok {
		literal = w.onlyLiteral(id)
	}
	if literal == nil {
		for _, arg := range args {
			w.escape(arg)
		}
	} else if sig, ok := w.typeOf(literal).(*types.Signature); ok {
		w.pass(slices.Collect(sig.Params().Variables()), args, sig.Variadic())
	}
	return w.place(fun)
}

// onlyLiteral returns the function literal that a variable is declared with, if nothing else is assigned to it.
func (w *walker) onlyLiteral(id *ast.Ident) (literal *ast.FuncLit) {
	v := w.pkg.Info.Uses[id]
	if v == nil || w.pkg.FileOf(v.Pos()) == nil {
		return nil
	}
	assigned := false
	ast.Inspect(w.pkg.FileOf(v.Pos()), func(n ast.Node) bool {
		if s, ok := n.(*ast.AssignStmt); ok {
			for i, left := range s.Lhs {
				left, _ := left.(*ast.Ident)
				if assigned = assigned || w.pkg.Info.Uses[left] == v; w.pkg.Info.Defs[left] == v && len(s.Rhs) == len(s.Lhs) {
					literal, _ = s.Rhs[i].(*ast.FuncLit)
				}
			}
		}
		return true
	})
	if assigned {
		return nil
	}
	return literal
}

// enter follows a call into the source of fn, and reports whether it could.
func (w *walker) enter(fn *types.Func, args []refs, spread bool) (results refs, ok bool) {
	if fn.Pkg() == nil {
		return nil, false
	}
	if usesWorld(fn) {
		return nil, true
	}
	path := fn.Pkg().Path()
	if w.prog.Settled(path) && !slices.ContainsFunc(args, func(r refs) bool { return len(r) > 0 }) {
		return nil, true
	}
	if path == "fmt" && strings.HasPrefix(fn.Name(), "Sprint") || path == "fmt" && fn.Name() == "Errorf" {
		for _, arg := range args {
			w.read(arg)
		}
		return nil, true
	}
	home, err := w.prog.Source(path)
	if err != nil || home.Decl(fn) == nil || home.Decl(fn).Body == nil {
		return nil, false
	}
	decl := home.Decl(fn)
	sig := home.Info.Defs[decl.Name].(*types.Func).Signature()
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	w.pass(params, args, sig.Variadic() && !spread)
	return w.function(home, decl), true
}

// pass binds parameters to arguments. The last argument may be a call with several results.
func (w *walker) pass(params []*types.Var, args []refs, variadic bool) {
	if len(args) == 0 || len(params) == 0 {
		return
	}
	for i := range max(len(params), len(args)) {
		param, arg := params[min(i, len(params)-1)], args[min(i, len(args)-1)]
		if variadic && i >= len(params)-1 {
			arg = w.hold(arg)
		}
		w.bind(param, arg)
	}
}

// usesWorld reports whether fn is the Get of a lookup or the Add of an adder. Those touch only a world, which has
// rules of its own for parallel passes.
func usesWorld(fn *types.Func) bool {
	const core = "(github.com/stoa-ecs/stoa/core."
	return slices.Contains([]string{core + "Lookup[T]).Get", core + "FieldLookup[F]).Get", core + "Adder[F]).Add"}, fn.Origin().FullName())
}
