package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A counter is an integer that only a for statement's post statement changes, and that its condition tests.
type counter struct {
	name     *ast.Ident
	variable *types.Var
	test     token.Token // with the counter on the left
	bound    ast.Expr
	others   []ast.Expr // the rest of the condition, joined by &&
	step     ast.Expr   // nil for 1
	down     bool       // the step is subtracted
}

var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ, token.NEQ: token.NEQ,
}

// counterOf returns the counter of a loop, or nil.
func counterOf(f *frame, loop *ast.ForStmt) *counter {
	c := &counter{}
	switch post := loop.Post.(type) {
	case *ast.IncDecStmt:
		c.name, _ = post.X.(*ast.Ident)
		c.down = post.Tok == token.DEC
	case *ast.AssignStmt:
		if post.Tok == token.ADD_ASSIGN || post.Tok == token.SUB_ASSIGN {
			c.name, _ = post.Lhs[0].(*ast.Ident)
			c.step, c.down = post.Rhs[0], post.Tok == token.SUB_ASSIGN
		}
	}
	if c.name == nil || loop.Cond == nil {
		return nil
	}
	c.variable = f.variable(c.name)
	if c.variable == nil || isGlobal(c.variable) || f.shared[c.variable] || !basic(f.typeOf(c.name)).IsInteger() {
		return nil
	}
	if slices.ContainsFunc(f.assigned[c.variable], func(pos token.Pos) bool { return within(loop.Body, pos) }) {
		return nil
	}
	terms := conjuncts(loop.Cond)
	for i, term := range terms {
		if test, ok := term.(*ast.BinaryExpr); ok && mirrored[test.Op] != token.ILLEGAL {
			c.others = slices.Concat(terms[:i], terms[i+1:])
			if f.variable(test.X) == c.variable {
				c.test, c.bound = test.Op, test.Y
				return c
			} else if f.variable(test.Y) == c.variable {
				c.test, c.bound = mirrored[test.Op], test.X
				return c
			}
		}
		if !isHarmless(f, term) {
			break // the counter's test cannot go before it
		}
	}
	return nil
}

func conjuncts(e ast.Expr) []ast.Expr {
	if and, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && and.Op == token.LAND {
		return append(conjuncts(and.X), conjuncts(and.Y)...)
	}
	return []ast.Expr{ast.Unparen(e)}
}

// isHarmless reports whether e can neither panic nor assign.
func isHarmless(f *frame, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.BasicLit:
		return true
	case *ast.SelectorExpr:
		sel := f.info().Selections[e]
		return sel == nil || !sel.Indirect() && isHarmless(f, e.X)
	case *ast.UnaryExpr:
		return e.Op != token.ARROW && isHarmless(f, e.X)
	case *ast.BinaryExpr:
		panics := slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, e.Op) && basic(f.typeOf(e)).IsInteger()
		return !panics && isHarmless(f, e.X) && isHarmless(f, e.Y)
	}
	return false
}

// checkEnds refuses a loop that counts an unsigned integer down to zero inclusive.
func (l *lowerer) checkEnds(c *counter) {
	if c == nil || c.test != token.GEQ || basic(l.typeOf(c.name)).IsSigned() {
		return
	}
	if bound, ok := l.known(c.bound); ok && bound == 0 {
		l.report(c.name, "count with a signed integer", "%s is unsigned, so it is never less than 0 and the test cannot end the loop", c.name.Name)
		l.refusals[len(l.refusals)-1].Mistake = true
	}
}

// known returns the value of an integer expression that is a constant once calls are inlined.
func (l *lowerer) known(e ast.Expr) (n int64, ok bool) {
	if l.info().Types[e].Value != nil {
		return l.index(e).Int, true
	}
	if v := l.variable(e); v != nil {
		if b, f := l.find(l.frame, v); f != nil {
			return f.smallConstant(e)
		} else if b != nil {
			value, ok := b.value.(number)
			if ok && value.x.Op == ir.Const {
				return value.x.Int, true
			}
		}
	}
	return 0, false
}

// stepBy returns how far a counter moves toward its bound in each pass, or 0 if that is not known.
func (c *counter) stepBy(known func(ast.Expr) (int64, bool)) int64 {
	step, ok := int64(1), true
	if c.step != nil {
		step, ok = known(c.step)
	}
	if !ok || step < -math.MaxInt32 || step > math.MaxInt32 {
		return 0
	}
	if c.down {
		step = -step
	}
	switch c.test {
	case token.LSS, token.LEQ:
		return max(step, 0)
	case token.GTR, token.GEQ:
		return min(step, 0)
	}
	if step != 1 && step != -1 {
		return 0
	}
	return step
}

// indexType returns the type of the ir.Loop index for a counter of type t.
func indexType(t ir.Type) ir.Type {
	if t == ir.I32 {
		return t
	}
	return ir.I64
}

// limit returns the To of an ir.Loop whose counter starts at from and is tested against bound,
// and the condition under which that loop would not be the source's, as the counter may wrap.
func limit(from, bound *ir.Expr, test token.Token, step int64) (to, wraps *ir.Expr) {
	t := from.Type
	lowest, highest := int64(0), int64(math.MaxInt64)
	if t.IsSigned() {
		lowest = -1 << (t.Bits() - 1)
		highest = ^lowest
	} else if t != ir.U64 {
		highest = 1<<t.Bits() - 1
	}
	from, to = convert(from, indexType(t)), convert(bound, indexType(t))
	constant := func(n int64) *ir.Expr { return ir.Integer(to.Type, n) }
	wraps = ir.Truth(false)
	also := func(cond *ir.Expr) {
		if isInteger(wraps, 0) || isInteger(cond, 1) {
			wraps = cond
		} else if !isInteger(cond, 0) && !isInteger(wraps, 1) {
			wraps = apply(ir.Or, wraps, cond)
		}
	}
	if t == ir.U64 {
		also(compare(ir.Lt, apply(ir.Or, from, to), constant(0)))
	}
	direction := min(max(step, -1), 1)
	past := step // how far beyond the bound the counter may get
	if test != token.LEQ && test != token.GEQ {
		past -= direction
	}
	switch {
	case past > 0:
		also(compare(ir.Lt, constant(highest-past), to))
	case past < 0:
		also(compare(ir.Lt, to, constant(lowest-past)))
	case test == token.NEQ && step > 0:
		also(compare(ir.Lt, to, from))
	case test == token.NEQ:
		also(compare(ir.Lt, from, to))
	}
	if past == step {
		to = add(to, constant(direction))
	}
	return to, wraps
}

// isFixed reports whether the statements that compute a bound, whose own variables start
// at the ID first, give the same result before each pass of the loop's body.
func isFixed(list []ir.Stmt, bound *ir.Expr, first int, loop *ir.Loop) bool {
	vars, buffers := ir.Writes(loop.Body)
	vars[loop.Index] = true
	fixed := true
	own, stored := ir.Writes(list)
	for v := range own {
		fixed = fixed && v.ID >= first && v.Origin == nil
	}
	ir.Walk(list, func(s ir.Stmt) {
		if load, ok := s.(*ir.Load); ok && buffers[load.From.Buffer] {
			fixed = false
		}
	})
	reads := func(e *ir.Expr) { fixed = fixed && !vars[e.Var] }
	ir.WalkExprs(list, reads)
	bound.Walk(reads)
	return fixed && len(stored) == 0
}
