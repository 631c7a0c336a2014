package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// order starts a statement with the given operands. Go's compiler makes a statement's calls
// first, from left to right, and then reads its variables. That shows only if a call assigns.
func (l *lowerer) order(operands ...ast.Expr) {
	l.early = nil
	if slices.ContainsFunc(operands, func(e ast.Expr) bool { return e != nil && l.effectsOf(l.Scope, e).writes }) {
		l.early = map[ast.Expr][]object{}
		l.callsFirst(operands...)
	}
}

// callsFirst evaluates the parts of operands that go before any variable is read.
func (l *lowerer) callsFirst(operands ...ast.Expr) {
	if l.early == nil {
		return
	}
	visit := func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		if _, done := l.early[e]; done || l.info().Types[e].Value != nil {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if l.info().Types[n.Fun].IsType() {
				return true
			} else if is[*types.Tuple](l.typeOf(n)) {
				l.early[e] = l.call(n)
				return false
			}
		case *ast.BinaryExpr:
			if n.Op != token.LAND && n.Op != token.LOR {
				return true
			}
			l.callsFirst(n.X)
		case *ast.SliceExpr:
			l.callsFirst(n.X, n.Low, n.High, n.Max)
		default:
			return true
		}
		l.early[e] = []object{l.expr(e)}
		return false
	}
	for _, e := range operands {
		if e != nil {
			ast.Inspect(e, visit)
		}
	}
}
