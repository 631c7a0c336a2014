package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (l *lowerer) stmts(list []ast.Stmt) {
	// Each label that a goto names ends a block, which starts where the list does.
	saved, outer := l.targets, l.out
	blocks := map[ast.Stmt]*ir.Block{}
	for _, s := range list {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
			if label := l.info().Defs[labeled.Label]; l.jumpedTo[label] {
				if blocks[s] == nil {
					blocks[s] = &ir.Block{}
				}
				l.targets = &target{outer: l.targets, label: label, jump: blocks[s]}
			}
		}
	}
	var done []ir.Stmt
	if len(blocks) > 0 {
		l.out = &done
	}
	for _, s := range list {
		if block := blocks[s]; block != nil {
			block.Body, done = done, []ir.Stmt{block}
		}
		l.stmt(s)
	}
	l.targets, l.out = saved, outer
	l.emit(done...)
}

// stmt lowers s, which may be nil. A refusal in it does not stop the statements after it.
func (l *lowerer) stmt(s ast.Stmt) {
	if s == nil {
		return
	}
	l.attempt(func() {
		l.enter(s)
		l.checkTyped(s)
		l.early = nil
		switch s := s.(type) {
		case *ast.BlockStmt:
			l.stmts(s.List)
		case *ast.LabeledStmt:
			l.stmt(s.Stmt)
		case *ast.ExprStmt:
			l.order(s.X)
			l.tuple(ast.Unparen(s.X))
		case *ast.DeclStmt:
			l.declStmt(s.Decl.(*ast.GenDecl))
		case *ast.AssignStmt:
			l.assignStmt(s)
		case *ast.IncDecStmt:
			l.incDec(s)
		case *ast.IfStmt:
			l.stmt(s.Init)
			l.branch(l.condition(s.Cond), func() { l.stmt(s.Body) }, func() { l.stmt(s.Else) })
		case *ast.SwitchStmt:
			l.switchStmt(s)
		case *ast.ForStmt:
			l.forStmt(s)
		case *ast.RangeStmt:
			l.rangeStmt(s)
		case *ast.BranchStmt:
			l.jump(s)
		case *ast.ReturnStmt:
			l.returnStmt(s)
		case *ast.TypeSwitchStmt:
			l.refuse(s, "keep the kind in an integer, and switch on that", "vector code cannot switch on a type")
		case *ast.GoStmt:
			l.refuse(s, "call the function directly, and run the kernel itself on several goroutines", "vector code cannot start a goroutine")
		case *ast.DeferStmt:
			l.refuse(s, "make the call before each return", "vector code cannot defer a call")
		case *ast.SendStmt:
			l.refuseType(s, l.typeOf(s.Chan))
		case *ast.SelectStmt:
			l.refuse(s, "do that before or after the loop", "vector code cannot wait for a channel")
		}
	})
}

// condition returns the value of an expression that is evaluated by itself.
func (l *lowerer) condition(e ast.Expr) (x *ir.Expr) {
	if !l.attempt(func() {
		l.order(e)
		x = l.operand(e)
	}) {
		return ir.Read(l.newVar("refused", ir.Bool))
	}
	return x
}

func (l *lowerer) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		l.order(spec.Values...)
		values := l.values(spec.Values)
		for i, name := range spec.Names {
			first := argument{value: zero{}}
			if len(values) > 0 {
				first = values[i]
			}
			l.declare(l.variable(name), first)
		}
	}
}

func (l *lowerer) assignStmt(s *ast.AssignStmt) {
	l.order(append(s.Lhs[:len(s.Lhs):len(s.Lhs)], s.Rhs...)...)
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		l.update(s.Lhs[0], s.Rhs[0], func(x *ir.Expr) *ir.Expr {
			return l.withSource(l.operate(s.Tok-token.ADD_ASSIGN+token.ADD, x, s.Rhs[0]), s)
		})
		return
	}
	var values []argument
	complete := l.attempt(func() { values = l.values(s.Rhs) })
	places := l.places(s.Lhs)
	if !complete {
		l.abandon()
	}
	l.assignAll(s.Lhs, places, values)
}

// places locates the left side of an assignment. A blank or a new variable has no place.
func (l *lowerer) places(lhs []ast.Expr) []object {
	places := make([]object, len(lhs))
	for i, e := range lhs {
		if id, ok := ast.Unparen(e).(*ast.Ident); !ok || id.Name != "_" && l.info().Defs[id] == nil {
			places[i] = l.locate(e)
		}
	}
	return places
}

func (l *lowerer) assignAll(lhs []ast.Expr, places []object, values []argument) {
	for i, e := range lhs {
		if places[i] != nil {
			l.writing(l.referenceOf(e), func() { l.store(places[i], l.typeOf(e), values[i].value) })
		} else if v := l.variable(e); v != nil {
			l.declare(v, values[i])
		}
	}
}

// update replaces the number in a place with one that is computed from it, and from other if that is not nil.
func (l *lowerer) update(e, other ast.Expr, compute func(*ir.Expr) *ir.Expr) {
	var place object
	t := l.typeOf(e)
	if !l.attempt(func() { place = l.locate(e) }) {
		if other != nil {
			l.expr(other) // for what else is refused
		}
		return
	}
	if basic(t) == ir.None {
		l.refuseType(e, t)
	}
	x := compute(l.load(place, basic(t)))
	l.writing(l.referenceOf(e), func() { l.set(place, x) })
}

func (l *lowerer) incDec(s *ast.IncDecStmt) {
	op := ir.Add
	if s.Tok == token.DEC {
		op = ir.Sub
	}
	l.order(s.X)
	l.update(s.X, nil, func(x *ir.Expr) *ir.Expr {
		if x.Type.IsFloat() {
			return l.withSource(apply(op, x, &ir.Expr{Type: x.Type, Float: 1}), s)
		}
		return apply(op, x, ir.Integer(x.Type, 1))
	})
}

// branch emits an if statement, or one side of it if the condition is a constant.
func (l *lowerer) branch(cond *ir.Expr, then, otherwise func()) {
	switch {
	case isInteger(cond, 1):
		then()
	case isInteger(cond, 0):
		otherwise()
	default:
		if l.branches++; l.branches > maxBranches {
			l.exceed(splitIt+", or look the values up in a table", "with its calls inlined, the loop has more than %d branches", maxBranches)
		}
		// Around a pair function, the one branch is whether the entry of a list is in reach of any lane.
		likely := l.kernel.Pair != nil && l.frame == l.home
		l.emit(&ir.If{Cond: cond, Then: l.capture(then), Else: l.capture(otherwise), Likely: likely})
	}
}

// A target is a statement that break, continue or goto may refer to.
type target struct {
	outer            *target
	label            types.Object
	exit, next, jump *ir.Block // each is nil if that statement does not apply
}

// within emits body in block, with t as the innermost target.
func (l *lowerer) within(block *ir.Block, t target, body func()) {
	t.outer, l.targets = l.targets, &t
	block.Body = l.capture(body)
	l.targets = t.outer
	l.emit(block)
}

func (l *lowerer) jump(s *ast.BranchStmt) {
	if s.Tok == token.FALLTHROUGH {
		return // switchStmt sees to it
	}
	label := l.info().Uses[s.Label]
	for t := l.targets; t != nil; t = t.outer {
		block := t.exit
		if s.Tok == token.CONTINUE {
			block = t.next
		} else if s.Tok == token.GOTO {
			block = t.jump
		}
		if block == nil || label != nil && label != t.label {
			continue
		}
		if s.Tok == token.GOTO && label.Pos() < s.Pos() {
			l.refuse(s, "write it as a for loop", "vector code cannot go back to a label")
		}
		l.emit(&ir.Exit{Block: block})
		return
	}
	l.emit(&ir.Leave{})
}
