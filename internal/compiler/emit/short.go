package emit

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// This file keeps the fixed cost of a loop low, where it can tell how many rows are left. The
// first call of the assembly then comes before the [loop], with none of that one's state:
//
//	if many rows are left {
//		row = assembly(...)
//		if none is left {
//			// Done.
//		} else if many are {
//			// The loop that goes on calling the assembly, and done.
//		}
//	}
//	// The loop as the source has it.
//
// So Go saves its registers only on the way to a call.

// lightLeast is the break-even number of rows from which rows are so light that counting them would show.
const lightLeast = 4

// least returns the fewest rows for which the loop calls the assembly. The test's copy has to get there on small inputs.
func (l *loop) least() int {
	if l.kernel.metered {
		return min(l.Vector.Least, group)
	}
	return l.Vector.Least
}

// countRows sets few for a loop whose count is known.
func (l *loop) countRows() {
	l.few = func(rows int) string { return fmt.Sprintf("%s-%s < %d", l.count, l.row, rows) }
}

// estimateRows sets few for a loop whose condition compares a counter with a bound. A bound that
// moves makes the estimate wrong, which costs only time.
func (l *loop) estimateRows(s *ast.ForStmt, ended string) {
	info := l.f.Package.Info
	test, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	counter, step := stepOf(info, s.Post)
	if test == nil || counter == nil || l.kernel.metered {
		return
	}
	low, high := test.X, test.Y
	switch test.Op {
	case token.LSS, token.LEQ:
	case token.GTR, token.GEQ:
		low, high = high, low
	default:
		return
	}
	isCounter := func(e ast.Expr) bool {
		id, ok := ast.Unparen(e).(*ast.Ident)
		return ok && info.Uses[id] == info.Uses[counter]
	}
	basic, _ := l.f.TypeOf(counter).Underlying().(*types.Basic)
	// The bound is evaluated only where the condition is next. If it panics there, sums would be left unfinished.
	conditions, pure := safety(l.f, test)
	if basic == nil || basic.Info()&types.IsInteger == 0 || isCounter(low) == isCounter(high) || !pure || len(conditions) > 0 && len(l.Sums) > 0 {
		return
	}
	l.few = func(rows int) string {
		distance := int64(rows-1) * step
		if test.Op == token.LSS || test.Op == token.GTR {
			distance++
		}
		return fmt.Sprintf("%s || uint64((%s)-(%s)) < %d", ended, l.f.Expr(high), l.f.Expr(low), distance)
	}
}

// stepOf returns the variable that a post statement moves, or nil, and how far. A step that is no small constant counts as 1.
func stepOf(info *types.Info, post ast.Stmt) (counter *ast.Ident, step int64) {
	switch post := post.(type) {
	case *ast.IncDecStmt:
		counter, _ = post.X.(*ast.Ident)
	case *ast.AssignStmt:
		if post.Tok != token.ADD_ASSIGN && post.Tok != token.SUB_ASSIGN {
			break
		}
		counter, _ = post.Lhs[0].(*ast.Ident)
		if value := info.Types[post.Rhs[0]].Value; value != nil {
			if n, exact := constant.Int64Val(constant.ToInt(value)); exact && n == int64(int32(n)) {
				step = max(n, -n)
			}
		}
	}
	return counter, max(step, 1)
}

// callsFirst reports whether the first call of the assembly comes before the loop.
func (l *loop) callsFirst() bool { return l.Vector != nil && l.few != nil && !l.kernel.metered }

// hasPlainCopy reports whether a few rows run in a second copy of the loop, which does not count them.
func (l *loop) hasPlainCopy(h header) bool {
	return len(l.sums) == 0 && l.least() >= lightLeast && !l.hasLabels(h)
}

// callFirst writes a loop whose first call comes before it.
func (l *loop) callFirst(c *code, h header, body func(finish string) string) {
	whole, most := l.f.Local("whole"), fmt.Sprint(l.Vector.Chunk)
	if l.runEnd != "" {
		most = fmt.Sprintf("%s(%s, %s)", l.Runtime("Min"), l.runEnd, most)
	}
	c.line("%s:\nswitch {\ndefault:\nswitch {\ndefault:", whole)
	l.call(c, most, func(c *code, folds map[*sum]string) {
		if len(l.sums) == 0 {
			c.line("if %s {", h.ended)
		} else { // the rows are of one run, so the folds are their totals
			c.line("if %s > 0 && %s {", l.row, h.ended)
			l.setTotals(c, func(s *sum) string { return folds[s] })
		}
		c.line("break %s\n}", whole)
	})
	if !l.hasPlainCopy(h) {
		c.line("}")
		if start := l.startProducts(); start != "" {
			c.line("if %s == 0 {\n%s}", l.row, start)
		}
		l.goOn(c, h, body)
		c.line("}")
		return
	}
	c.line("if %s {\nbreak\n}", l.few(l.least()+group)) // Go would run up to a group before the next call
	l.goOn(c, h, body)
	c.line("break %s\n}", whole)
	post := h.post
	if l.count != "" {
		post = l.row + "++"
	}
	c.line("for %s; !(%s); %s {\n%s%s\n}\n}", h.init, h.ended, post, h.start, body(""))
}

// goOn writes the loop for the rows that the first call has left.
func (l *loop) goOn(c *code, h header, body func(finish string) string) {
	c.line("%s, %s := (%s(%s, 1)+%d)&^%[5]d, 0", l.next, l.wait, l.Runtime("Max"), l.row, l.step()-1)
	c.line("%s--", l.row)
	l.takeOut(c)
	l.countedRows(c, h, body)
}

// hasLabels reports whether a second copy of the loop would declare a label twice.
func (l *loop) hasLabels(h header) bool {
	isLabel := func(n ast.Node) bool { _, ok := n.(*ast.LabeledStmt); return ok }
	return h.label != "" || l.Site.Stmt != nil && slices.ContainsFunc(slices.Collect(ast.Preorder(l.Site.Stmt)), isLabel)
}
