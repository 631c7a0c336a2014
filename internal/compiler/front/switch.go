package front

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (l *lowerer) switchStmt(s *ast.SwitchStmt) {
	l.stmt(s.Init)
	var clauses []*ast.CaseClause
	for _, clause := range s.Body.List {
		clauses = append(clauses, clause.(*ast.CaseClause))
	}
	matches := l.matcher(s.Tag)
	end := &ir.Block{}
	l.within(end, target{label: l.labels[s], exit: end}, func() {
		if !slices.ContainsFunc(clauses, fallsThrough) {
			l.choose(clauses, 0, matches, func(i int) { l.stmts(clauses[i].Body) })
			return
		}
		// Each body is lowered once, and runs if the variable has its number.
		which := l.newVar("case", ir.I32)
		set := func(i int) { l.assign(which, ir.Integer(ir.I32, int64(i))) }
		set(-1)
		l.choose(clauses, 0, matches, set)
		for i, clause := range clauses {
			l.branch(compare(ir.Eq, ir.Read(which), ir.Integer(ir.I32, int64(i))), func() {
				if l.stmts(clause.Body); fallsThrough(clause) {
					set(i + 1)
				}
			}, func() {})
		}
	})
}

func fallsThrough(clause *ast.CaseClause) bool {
	for _, last := range slices.Backward(clause.Body) {
		for labeled, ok := last.(*ast.LabeledStmt); ok; labeled, ok = last.(*ast.LabeledStmt) {
			last = labeled.Stmt
		}
		if _, empty := last.(*ast.EmptyStmt); !empty {
			branch, ok := last.(*ast.BranchStmt)
			return ok && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}

// matcher evaluates a switch's tag, which may be nil, and returns the test of a case.
func (l *lowerer) matcher(tag ast.Expr) func(ast.Expr) *ir.Expr {
	if tag == nil {
		return l.condition
	}
	var value object
	t := l.typeOf(tag)
	known := l.attempt(func() {
		l.order(tag)
		value = l.settle("tag", l.expr(tag))
	})
	return func(e ast.Expr) (match *ir.Expr) {
		if _, unusable := value.(opaque); unusable {
			if o := l.invariant(l.frame, &ast.BinaryExpr{X: tag, OpPos: e.Pos(), Op: token.EQL, Y: e}, boolType); o != nil {
				return l.load(o, ir.Bool)
			}
		}
		if !known || !l.attempt(func() {
			l.node = tag
			l.order(e)
			match = l.equalTo(value, t, e)
		}) {
			return ir.Read(l.newVar("refused", ir.Bool))
		}
		return match
	}
}

// choose tests the clauses from number i on, and calls take for the first that matches, or else the default.
func (l *lowerer) choose(clauses []*ast.CaseClause, i int, matches func(ast.Expr) *ir.Expr, take func(int)) {
	isDefault := func(c *ast.CaseClause) bool { return c.List == nil }
	switch {
	case i == len(clauses):
		if i = slices.IndexFunc(clauses, isDefault); i >= 0 {
			take(i)
		}
	case isDefault(clauses[i]):
		l.choose(clauses, i+1, matches, take)
	default:
		cond := ir.Truth(false)
		for _, e := range clauses[i].List {
			cond = l.logic(ir.Or, cond, func() *ir.Expr { return matches(e) })
		}
		l.branch(cond, func() { take(i) }, func() { l.choose(clauses, i+1, matches, take) })
	}
}
