package front

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// withSource notes on x, if it adds or subtracts in float32, that it was made from node.
func (l *lowerer) withSource(x *ir.Expr, node ast.Node) *ir.Expr {
	if x.Type != ir.F32 || x.Op != ir.Add && x.Op != ir.Sub {
		return x
	}
	source := &ir.Source{Node: node}
	for f := l.frame; f != l.home; f = f.caller {
		if f.caller == nil || f.call == nil || !callsByName(f.caller, f.call) {
			return x
		}
		source.Calls = slices.Insert(source.Calls, 0, f.call)
	}
	x.Source = source
	return x
}

// callsByName reports whether call names a function or a method, and lists its arguments. The
// portable code can then call a copy of its own, and give it more.
func callsByName(f *frame, call *ast.CallExpr) bool {
	if len(call.Args) == 1 && is[*types.Tuple](f.info().TypeOf(call.Args[0])) {
		return false
	}
	fun := ast.Unparen(call.Fun)
	switch index := fun.(type) {
	case *ast.IndexExpr:
		fun = index.X
	case *ast.IndexListExpr:
		fun = index.X
	}
	id, _ := fun.(*ast.Ident)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		id = selector.Sel
		s := f.info().Selections[selector]
		if s != nil && (s.Kind() != types.MethodVal || types.IsInterface(f.typeOf(selector.X))) {
			return false
		}
	}
	_, ok := f.info().Uses[id].(*types.Func)
	return ok
}
