package front

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
)

// checkTyped abandons a statement or a call that has a type error, or uses a value whose
// type is unknown because of one. The statements inside it are left to their own turn.
func (l *lowerer) checkTyped(node ast.Node) {
	if len(l.kernel.TypeErrors) == 0 {
		return
	}
	own := slices.DeleteFunc(slices.Clone(l.kernel.TypeErrors), func(err types.Error) bool { return err.Pos < node.Pos() || node.End() < err.Pos })
	leaveOut := func(list []ast.Stmt) {
		for _, s := range list {
			own = slices.DeleteFunc(own, func(err types.Error) bool { return within(s, err.Pos) })
		}
	}
	unknown := false
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			if len(n.List) > 0 && isCase(n.List[0]) {
				return true
			}
			leaveOut(n.List)
			return false
		case *ast.CaseClause:
			for _, e := range n.List {
				ast.Inspect(e, visit)
			}
			leaveOut(n.Body)
			return false
		case *ast.Ident:
			v := l.variable(n)
			unknown = unknown || v != nil && strings.Contains(v.Type().String(), types.Typ[types.Invalid].String())
		}
		return true
	}
	if ast.Inspect(node, visit); unknown || len(own) > 0 {
		l.refusals = append(l.refusals, diag.TypeError(l.kernel.TypeErrors[0])) // a repeat, which marks the loop as refused
		l.abandon()
	}
}

func isCase(s ast.Stmt) bool {
	_, ok := s.(*ast.CaseClause)
	return ok
}
