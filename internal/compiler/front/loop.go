package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A loop is a for statement that is being lowered.
type loop struct {
	isRows  bool
	body    *ir.Block // what continue leaves
	stop    *ir.Var
	escapes []escape
}

// An escape is a return from inside a loop. It sets a flag and stops the loop,
// and is taken up again after the loop.
type escape struct {
	flag  *ir.Var
	block *ir.Block
	depth int
}

// exit leaves block, which has depth loops around it.
func (l *lowerer) exit(block *ir.Block, depth int) {
	if len(l.loops) == depth {
		l.emit(&ir.Exit{Block: block})
		return
	}
	lp := l.loops[len(l.loops)-1]
	i := slices.IndexFunc(lp.escapes, func(e escape) bool { return e.block == block })
	if i < 0 {
		i, lp.escapes = len(lp.escapes), append(lp.escapes, escape{l.newVar("returned", ir.Bool), block, depth})
	}
	l.emit(&ir.Assign{Var: lp.escapes[i].flag, X: ir.Truth(true)})
	l.stopLoop(lp)
}

func (l *lowerer) stopLoop(lp *loop) {
	if lp.stop == nil {
		lp.stop = l.newVar("stop", ir.Bool)
	}
	l.emit(&ir.Assign{Var: lp.stop, X: ir.Truth(true)}, &ir.Exit{Block: lp.body})
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	if s.Label != nil || s.Tok == token.FALLTHROUGH || len(l.loops) == l.depth {
		l.refuse(s, "use if, or return from a helper", "a kernel cannot jump to a label")
	}
	switch lp := l.loops[len(l.loops)-1]; {
	case s.Tok == token.CONTINUE:
		l.emit(&ir.Exit{Block: lp.body})
	case lp.isRows:
		l.refuse(s, "use continue to end one row", "a break from the row loop would make later rows depend on earlier ones")
	default:
		l.stopLoop(lp)
	}
}

// counted emits a loop. Its index runs upward, and body is given that index.
func (l *lowerer) counted(s ast.Stmt, from, to *ir.Expr, step int64, body func(index *ir.Expr)) []ir.Stmt {
	lp := &loop{isRows: s == l.rowLoop, body: &ir.Block{}}
	index := l.newVar("j", ir.Int)
	l.fixed[index] = true
	if lp.isRows {
		index.Name = "i"
		l.rows = &ir.Rows{Index: index, From: from, To: to, Body: []ir.Stmt{lp.body}}
	} else if l.rowLoop != nil && l.rows == nil {
		l.refuse(s, "make one loop over the rows, directly in the function's body, and write a kernel for each pass",
			"this loop is outside the kernel's row loop")
	}
	if l.loops = append(l.loops, lp); len(l.loops) > maxDepth+1 {
		l.refuse(s, "merge some of them", "loops are nested more than %d deep", maxDepth)
	}
	if l.loopCount++; l.loopCount > maxLoops {
		l.refuse(s, "split it into several kernels", "with its calls inlined, the kernel has more than %d loops", maxLoops)
	}
	lp.body.Body = l.capture(func() { body(ir.Read(index)) })
	l.loops = l.loops[:len(l.loops)-1]
	if lp.isRows {
		l.endRows()
		return lp.body.Body
	}
	for _, e := range lp.escapes {
		l.emit(&ir.Assign{Var: e.flag, X: ir.Truth(false)})
	}
	if lp.stop != nil {
		l.emit(&ir.Assign{Var: lp.stop, X: ir.Truth(false)})
	}
	l.emit(&ir.Loop{Index: index, From: from, To: to, Step: step, Stop: lp.stop, Body: []ir.Stmt{lp.body}})
	for _, e := range lp.escapes {
		l.emit(&ir.If{Cond: ir.Read(e.flag), Then: l.capture(func() { l.exit(e.block, e.depth) })})
	}
	return lp.body.Body
}

// endRows checks that no row depends on another, and emits the row loop.
func (l *lowerer) endRows() {
	_, stored := ir.Writes(l.rows.Body)
	for _, s := range l.kernel.Slices {
		if stored[s] && l.lookups[s] != nil {
			panic(l.lookups[s])
		}
	}
	for _, v := range l.rows.Inputs() {
		if r := l.accumulations[v]; r != nil {
			panic(r)
		}
	}
	l.emit(l.rows)
	l.kernel.Rows, l.rows = l.rows, nil
}

// counter binds the name of a loop's counter to x.
func (l *lowerer) counter(id *ast.Ident, x *ir.Expr) {
	obj := l.pkg.Info.Defs[id]
	if obj == nil || id.Name == "_" {
		return
	}
	if l.mutated[obj] {
		l.refuse(id, "copy it to another variable", "the loop's body changes its counter %s", id.Name)
	}
	typ := l.number(id, obj.Type())
	if l.loops[len(l.loops)-1].isRows && typ != ir.Int {
		l.refuse(id, "count the rows with an int", "the row's index is of type %v", typ)
	}
	l.names[obj] = location{value: &value{fields: []*ir.Expr{l.convert(x, typ)}}}
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt) {
	if s.Tok == token.ASSIGN {
		l.refuse(s, "declare them with :=", "the loop assigns to variables from outside it")
	}
	var to *ir.Expr
	var slice *ir.Slice
	switch t := l.typeOf(s.X); {
	case is[*types.Slice](t):
		slice = l.expr(s.X).slice
		to = &ir.Expr{Op: ir.Len, Type: ir.Int, Slice: slice}
	case l.basic(t).IsInteger():
		to = l.snapshot(scalar(l.index(s.X))).fields[0]
	default:
		l.refuse(s.X, "range over a slice or an integer", "a kernel cannot range over a value of type %s", l.describe(t))
	}
	l.counted(s, ir.Integer(ir.Int, 0), to, 1, func(index *ir.Expr) {
		if id, ok := s.Key.(*ast.Ident); ok {
			l.counter(id, index)
		}
		if id, ok := s.Value.(*ast.Ident); ok && id.Name != "_" {
			l.declare(id, l.element(s.X, slice, index).read())
		}
		l.stmt(s.Body)
	})
}

func (l *lowerer) forStmt(s *ast.ForStmt) {
	id, first, cond, step := l.header(s)
	start := l.index(first)
	from := l.snapshot(scalar(start)).fields[0]
	outer := l.kernel.Vars
	var to *ir.Expr
	bound := l.capture(func() { to = l.index(cond.Y) })
	l.emit(bound...)
	bound = append(bound, &ir.If{Cond: to})

	// A loop that counts down is one that counts up through the negated values.
	orient := func(x *ir.Expr) *ir.Expr {
		if step < 0 {
			return l.apply(ir.Neg, ir.Int, x)
		}
		return x
	}
	// Negating an end of the range, or adding one to it, must not wrap around.
	next := func(x *ir.Expr, extreme bool) *ir.Expr {
		y := l.apply(ir.Add, ir.Int, x, ir.Integer(ir.Int, 1))
		if extreme {
			return l.apply(ir.Max, ir.Int, x, y)
		}
		return y
	}
	orientEnd := func(x *ir.Expr, extreme bool) *ir.Expr {
		if step < 0 && extreme {
			return next(l.apply(ir.Not, ir.Int, x), true)
		}
		return orient(x)
	}
	extreme := l.mayBeExtreme(to)
	if from, to = orientEnd(from, l.mayBeExtreme(start)), orientEnd(to, extreme); cond.Op == token.LEQ || cond.Op == token.GEQ {
		to = next(to, extreme)
	}
	if s == l.rowLoop && step != 1 {
		l.refuse(s.Post, "count up by one, and skip rows with continue", "the row loop does not visit each row in turn")
	}
	body := l.counted(s, from, to, max(step, -step), func(index *ir.Expr) {
		l.counter(id, orient(index))
		l.stmt(s.Body)
	})

	// Go evaluates the bound before every pass, and a kernel only once.
	assigned, stored := ir.Writes(body)
	effects, stores := ir.Writes(bound)
	changes := len(stores) > 0 || slices.ContainsFunc(ir.Sorted(effects), func(v *ir.Var) bool { return v.ID < outer })
	ir.WalkExprs(bound, func(e *ir.Expr) {
		changes = changes || e.Op == ir.Ref && assigned[e.Var] || e.Op == ir.Row && stored[e.Slice]
	})
	ir.Walk(bound, func(s ir.Stmt) {
		lookup, ok := s.(*ir.Lookup)
		changes = changes || ok && stored[lookup.Slice]
	})
	if changes {
		l.refuse(cond.Y, "copy it to a variable before the loop, and leave early with break", "the loop's bound changes while the loop runs")
	}
}

// mayBeExtreme reports whether the Int e could be at or next to math.MaxInt or MinInt,
// which often stand for no bound. Lengths, counters and 32-bit integers are far from both.
func (l *lowerer) mayBeExtreme(e *ir.Expr) bool {
	switch e.Op {
	case ir.Const:
		return e.Int >= math.MaxInt32 || e.Int <= math.MinInt32
	case ir.Ref:
		return !l.fixed[e.Var]
	case ir.Len:
		return false
	case ir.Convert:
		return e.Args[0].Type.IsFloat()
	case ir.Add, ir.Sub, ir.Neg, ir.Min, ir.Max:
		return slices.ContainsFunc(e.Args, l.mayBeExtreme)
	}
	return true
}

// header takes apart `for id := first; id < bound; id += step`. It turns bound > id around.
func (l *lowerer) header(s *ast.ForStmt) (id *ast.Ident, first ast.Expr, cond *ast.BinaryExpr, step int64) {
	const remedy = "write for j := a; j < b; j++ with an integer j and a constant step, and leave early with break"
	init, ok := s.Init.(*ast.AssignStmt)
	if !ok || init.Tok != token.DEFINE || len(init.Lhs) != 1 || !l.basic(l.typeOf(init.Lhs[0])).IsInteger() {
		l.refuse(s, remedy, "the loop does not declare one integer counter")
	}
	id = init.Lhs[0].(*ast.Ident)
	isCounter := func(e ast.Expr) bool {
		use, ok := ast.Unparen(e).(*ast.Ident)
		return ok && l.pkg.Info.Uses[use] == l.pkg.Info.Defs[id]
	}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		if isCounter(post.X) {
			step = map[token.Token]int64{token.INC: 1, token.DEC: -1}[post.Tok]
		}
	case *ast.AssignStmt:
		sign := map[token.Token]int64{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[post.Tok]
		if sign != 0 && isCounter(post.Lhs[0]) && len(l.capture(func() { step, ok = l.count(post.Rhs[0]) })) == 0 && ok {
			step *= sign
		} else {
			step = 0
		}
	}
	if step == 0 || step > 1<<20 || step < -1<<20 {
		l.refuse(s, remedy, "the loop does not step its counter by a constant of at most 1<<20")
	}
	if cond, ok = ast.Unparen(s.Cond).(*ast.BinaryExpr); ok && !isCounter(cond.X) {
		mirrored := map[token.Token]token.Token{token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ}
		cond = &ast.BinaryExpr{X: cond.Y, Op: mirrored[cond.Op], Y: cond.X}
	}
	up := ok && (cond.Op == token.LSS || cond.Op == token.LEQ)
	down := ok && (cond.Op == token.GTR || cond.Op == token.GEQ)
	if !(up && step > 0 || down && step < 0) || !isCounter(cond.X) {
		l.refuse(s, remedy, "the loop does not compare its counter with a bound that it moves toward")
	}
	return id, init.Rhs[0], cond, step
}
