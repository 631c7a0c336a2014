package front

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Go evaluates calls, && and || from left to right, so math.Abs(v) + bump(&v) takes
// the old v. An IR expression reads its variables only when its statement runs,
// which is after every inlined call. This file makes up the difference.

// overtakenIn returns the expressions of body that are followed, in their own
// statement, by a call that may assign to what they read.
func overtakenIn(body *ast.BlockStmt, info *types.Info) map[ast.Expr]bool {
	overtaken := map[ast.Expr]bool{}
	var open []ast.Node
	var done []ast.Expr // in the order in which they end
	var marks []int     // for each open node, len(done) at its start
	settled := 0        // done[:settled] are marked, or in earlier statements
	ast.Inspect(body, func(n ast.Node) bool {
		if n != nil {
			open, marks = append(open, n), append(marks, len(done))
			if _, ok := n.(ast.Stmt); ok {
				settled = len(done)
			}
			return true
		}
		last := len(open) - 1
		if call, ok := open[last].(*ast.CallExpr); ok && mayAssign(call, info) {
			for ; settled < marks[last]; settled++ {
				overtaken[done[settled]] = true
			}
		}
		if e, ok := open[last].(ast.Expr); ok {
			done = append(done, e)
		} else {
			settled = len(done)
		}
		open, marks = open[:last], marks[:last]
		return true
	})
	return overtaken
}

// mayAssign reports whether a call is given a pointer or a slice, or may be.
func mayAssign(call *ast.CallExpr, info *types.Info) bool {
	if fun := info.Types[call.Fun]; fun.IsType() || fun.IsBuiltin() {
		return false
	}
	var given []types.Type
	for _, arg := range call.Args {
		given = append(given, info.TypeOf(arg))
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && info.Selections[sel] != nil {
		if fn, ok := info.Selections[sel].Obj().(*types.Func); ok && fn.Signature().Recv() != nil {
			given = append(given, fn.Signature().Recv().Type())
		}
	}
	return slices.ContainsFunc(given, func(t types.Type) bool {
		// The underlying type of a type parameter is an interface.
		return t != nil && (is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Interface](t))
	})
}

// inOrder returns x, the value of e, in a form that the calls after e do not change.
// It keeps the shape of x, by which reductions and float32 roots are recognised.
func (l *lowerer) inOrder(e ast.Expr, x *ir.Expr) *ir.Expr {
	switch {
	case !l.overtaken[e], l.settled(x), x.Op == ir.Ref && l.outlivesRow(place{v: x.Var}):
		return x
	case x.Op == ir.Ref, x.Op == ir.Row, x.Type == ir.Bool: // && and || stay whole, as they may skip a read
		l.grow(e, 1)
		return l.temp(x)
	}
	kept := *x
	kept.Args = nil
	for _, arg := range x.Args {
		kept.Args = append(kept.Args, l.inOrder(e, arg))
	}
	return &kept
}
