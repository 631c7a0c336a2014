package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// An inner loop with a constant count is unrolled if the copies of its body are this small
// in all, or for a larger size if that gives arrays constant indices.
const (
	maxUnrolled   = 16 // passes
	cheapUnrolled = 200
	maxUnrollSize = 4000
)

// loopCost is what one pass of an inner loop was found to take.
type loopCost struct {
	size    int
	indexes bool // it indexes a local array, or something that only a constant can index
}

func (c loopCost) worthUnrolling(passes int64) bool {
	size := int(passes) * c.size
	return passes <= 1 || size <= cheapUnrolled || c.indexes && size <= maxUnrollSize
}

// loopBody returns the statements that lower emits as the body of an inner loop.
func (l *lowerer) loopBody(lower func()) []ir.Stmt {
	if l.loops++; l.loops > maxLoops {
		l.exceed(splitIt, "with its calls inlined, the loop has more than %d inner loops", maxLoops)
	}
	if l.depth++; l.depth > maxDepth {
		l.exceed("count through several dimensions in one loop", "inner loops are nested more than %d deep", maxDepth)
	}
	body := l.capture(lower)
	l.depth--
	return body
}

// pass emits a loop's body, in which break leaves end. A nil end hands the row to Go.
func (l *lowerer) pass(loop ast.Stmt, body *ast.BlockStmt, end *ir.Block) {
	next := &ir.Block{}
	l.within(next, target{label: l.labels[loop], exit: end, next: next}, func() { l.stmt(body) })
}

// passes returns how often a loop runs, or more than maxUnrolled if that is not known.
func passes(loop *ir.Loop) int64 {
	if loop.From.Op != ir.Const || loop.To.Op != ir.Const {
		return maxUnrolled + 1
	}
	var n int64
	for i := loop.From.Int; n <= maxUnrolled && (loop.Step > 0 && i < loop.To.Int || loop.Step < 0 && i > loop.To.Int); i += loop.Step {
		n++
	}
	return n
}

// fill gives a counted loop its body, and returns it. If it is better unrolled, fill returns the passes instead.
func (l *lowerer) fill(s ast.Stmt, loop *ir.Loop, body func(index *ir.Expr)) []ir.Stmt {
	n := passes(loop)
	cost, measured := l.costs[s]
	eligible := n <= maxUnrolled && !l.keepLoops
	if eligible && measured && cost.worthUnrolling(n) {
		l.unrolled = true
		return l.capture(func() {
			for i := range n {
				body(ir.Integer(loop.Index.Type, loop.From.Int+i*loop.Step))
			}
		})
	}
	size, irregular := l.size, l.choices+len(l.refusals)
	loop.Body = l.loopBody(func() { body(ir.Read(loop.Index)) })
	if eligible && !measured {
		cost = loopCost{l.size - size, l.choices+len(l.refusals) > irregular}
		if l.costs[s] = cost; cost.worthUnrolling(n) {
			l.again, l.unrolled = true, true
			l.size += int(max(n-1, 0)) * cost.size // for the loops around it to weigh
		}
	}
	return []ir.Stmt{loop}
}

func (l *lowerer) forStmt(s *ast.ForStmt) {
	end := &ir.Block{}
	c := counterOf(l.frame, s)
	l.checkEnds(c)
	end.Body = l.capture(func() {
		if c != nil && c.stepBy(l.known) != 0 {
			l.countedLoop(s, c, end)
			return
		}
		l.stmt(s.Init)
		l.emit(&ir.Loop{Body: l.loopBody(func() {
			if s.Cond != nil {
				l.when(not(l.condition(s.Cond)), &ir.Exit{Block: end})
			}
			l.pass(s, s.Body, end)
			l.stmt(s.Post)
		})})
	})
	l.emit(end)
}

// countedLoop lowers a loop whose counter has a constant step. It gets an index if its bound proves fixed.
func (l *lowerer) countedLoop(s *ast.ForStmt, c *counter, end *ir.Block) {
	t, step := basic(l.typeOf(c.name)), c.stepBy(l.known)
	var from *ir.Expr
	var place object = zero{} // the counter, if anything reads it after the loop
	if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE && len(init.Lhs) == 1 && l.variable(init.Lhs[0]) == c.variable {
		l.order(init.Rhs[0])
		from = l.atom(l.operand(init.Rhs[0]))
	} else {
		l.stmt(s.Init)
		place = l.locate(c.name)
		from = l.load(place, t)
	}
	names, before := l.names, l.names[c.variable]
	defer func() { names[c.variable] = before }()
	bind := func(index *ir.Expr) {
		names[c.variable] = &binding{argument: argument{value: number{convert(index, t)}}}
	}
	next := func(index *ir.Expr) *ir.Expr { return add(convert(index, t), ir.Integer(t, step)) }

	loop := &ir.Loop{Index: l.newVar(c.name.Name, indexType(t)), From: convert(from, indexType(t)), Step: step}
	bind(ir.Read(loop.Index))
	first := l.vars
	var bound *ir.Expr
	bounding := l.capture(func() { bound = l.atom(l.condition(c.bound)) })
	bound = convert(bound, t) // in case it was refused
	to, wraps := limit(from, bound, c.test, step)
	if loop.To = to; len(bounding) > 0 || !isInteger(wraps, 0) {
		loop.To = ir.Read(loop.Index) // no constant, so that it is not unrolled
	}
	list := l.fill(s, loop, func(index *ir.Expr) {
		bind(index)
		for _, other := range c.others {
			l.when(not(l.condition(other)), &ir.Exit{Block: end})
		}
		l.pass(s, s.Body, end)
		l.set(place, next(index))
	})
	if loop.To = to; !isInteger(wraps, 1) && isFixed(bounding, bound, first, loop) {
		l.emit(bounding...)
		l.leaveIf(wraps)
		l.emit(list...)
		return
	}
	index := ir.Read(loop.Index)
	l.assign(loop.Index, loop.From)
	l.emit(&ir.Loop{Body: l.capture(func() {
		l.emit(bounding...)
		l.when(not(combine(c.test, convert(index, t), bound)), &ir.Exit{Block: end})
		l.emit(loop.Body...)
		l.assign(loop.Index, convert(next(index), index.Type))
	})})
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt) {
	var elements object
	var count *ir.Expr
	end := &ir.Block{}
	if !l.attempt(func() { elements, count = l.rangeOperand(s) }) {
		l.pass(s, s.Body, end) // for what else is refused
		return
	}
	t := count.Type
	if t == ir.U64 {
		l.leaveIf(compare(ir.Lt, convert(count, ir.I64), integer(0)))
	}
	index := l.newVar("i", indexType(t))
	if v := l.variable(s.Key); v != nil {
		index.Name = v.Name()
	}
	loop := &ir.Loop{Index: index, From: ir.Integer(index.Type, 0), To: convert(count, index.Type), Step: 1}
	end.Body = l.fill(s, loop, func(index *ir.Expr) {
		l.rangeVariables(s, elements, convert(index, t))
		l.pass(s, s.Body, end)
	})
	l.emit(end)
}

// rangeOperand returns what an inner loop takes its values from, and the number of its passes.
func (l *lowerer) rangeOperand(s *ast.RangeStmt) (object, *ir.Expr) {
	l.order(s.X)
	t := l.typeOf(s.X)
	if basic(t).IsInteger() {
		return nil, l.atom(l.operand(s.X))
	}
	l.checkRange(s, t)
	array, isArray := pointee(t).Underlying().(*types.Array)
	if isArray && !takesValues(s) {
		l.container(s.X)
		return nil, integer(array.Len())
	}
	elements, count := l.elements(s.X)
	if is[*types.Array](t) {
		elements = l.settle("t", l.read(elements, t))
	}
	return elements, count
}

func (l *lowerer) checkRange(s *ast.RangeStmt, t types.Type) {
	if is[*types.Signature](t) {
		l.refuse(s.X, "range over a slice or an integer", "vector code cannot range over a function")
	} else if !is[*types.Slice](t) && !is[*types.Array](pointee(t)) {
		l.refuseType(s.X, t)
	}
}

func takesValues(s *ast.RangeStmt) bool {
	id, _ := s.Value.(*ast.Ident)
	return s.Value != nil && (id == nil || id.Name != "_")
}

// rangeVariables sets the key and the value for one pass.
func (l *lowerer) rangeVariables(s *ast.RangeStmt, elements object, index *ir.Expr) {
	lhs := assignees(s)
	values := []argument{{value: number{index}}, {value: zero{}}}
	if takesValues(s) {
		elem := elemOf(pointee(l.typeOf(s.X)))
		element := l.element(elements, elem, index)
		if m, ok := element.(memory); ok {
			m.source = &ast.IndexExpr{X: s.X, Index: s.Key}
			element = m
		}
		values[1].value = l.read(element, elem)
	}
	l.order(lhs...)
	l.assignAll(lhs, l.places(lhs), values)
}
