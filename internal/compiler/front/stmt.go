package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (l *lowerer) stmts(list []ast.Stmt) {
	for _, s := range list {
		l.stmt(s)
	}
}

func (l *lowerer) stmt(s ast.Stmt) {
	if s == nil {
		return
	}
	l.enter(s)
	defer l.leave()
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		l.stmts(s.List)
	case *ast.ExprStmt:
		l.values([]ast.Expr{s.X}, nil)
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		l.assign(s)
	case *ast.IncDecStmt:
		op := map[token.Token]ir.Op{token.INC: ir.Add, token.DEC: ir.Sub}[s.Tok]
		l.update(s.X, func(x *ir.Expr) *ir.Expr { return l.apply(op, x.Type, x, &ir.Expr{Type: x.Type, Int: 1, Float: 1}) })
	case *ast.IfStmt:
		l.ifStmt(s)
	case *ast.ForStmt:
		l.forStmt(s)
	case *ast.RangeStmt:
		l.rangeStmt(s)
	case *ast.BranchStmt:
		l.branch(s)
	case *ast.ReturnStmt:
		l.returnStmt(s)
	case *ast.SwitchStmt, *ast.TypeSwitchStmt:
		l.refuse(s, "use if and else", "a kernel cannot use switch")
	case *ast.LabeledStmt:
		l.refuse(s, "move the loop into a helper and return from it", "a kernel cannot use labels")
	case *ast.DeferStmt:
		l.refuse(s, "make the call at the end", "a kernel cannot use defer")
	case *ast.GoStmt:
		l.refuse(s, "call the kernel from a parallel pass", "a kernel cannot start a goroutine")
	default:
		l.refuse(s, "write the values to a slice, and send them afterwards", "a kernel cannot use a channel")
	}
}

func (l *lowerer) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return // the type checker has dealt with constants and types
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		if spec.Type != nil && !isReference(l.typeOf(spec.Type)) {
			l.allocate(spec.Type, "", l.typeOf(spec.Type)) // only to refuse a bad type
		}
		values := l.values(spec.Values, nil)
		for i, id := range spec.Names {
			if len(values) == 0 {
				l.declare(id, l.zero(id, l.typeOf(spec.Type)))
			} else {
				l.declare(id, values[i])
			}
		}
	}
}

// values evaluates a list of expressions, or one call with several results. Each
// value is safe from assignments of the others, except where lazy says it need not be.
func (l *lowerer) values(list []ast.Expr, lazy func(i int) bool) (values []value) {
	if len(list) == 1 {
		if _, ok := l.pkg.Info.TypeOf(list[0]).(*types.Tuple); ok {
			call, ok := ast.Unparen(list[0]).(*ast.CallExpr)
			if !ok {
				l.refuse(list[0], "use slices and concrete types", "a kernel cannot use maps, channels or interfaces")
			}
			return l.call(call)
		}
		return []value{l.expr(list[0])}
	}
	// As in gc, variables are read after all the calls of the list.
	for _, e := range list {
		values = append(values, l.expr(e))
	}
	for i := range values {
		if lazy == nil || !lazy(i) {
			values[i] = l.snapshot(values[i])
		}
	}
	return values
}

func (l *lowerer) assign(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		op := s.Tok - token.ADD_ASSIGN + token.ADD
		l.update(s.Lhs[0], func(x *ir.Expr) *ir.Expr { return l.operate(s, op, x, s.Rhs[0]) })
		return
	}
	targets := make([][]place, len(s.Lhs))
	for i, e := range s.Lhs {
		if id, ok := ast.Unparen(e).(*ast.Ident); !ok || id.Name != "_" && l.pkg.Info.Defs[id] == nil {
			targets[i] = l.locate(e).address(l, e)
		}
	}
	// A reduction must see its own variable in the expression, so it goes first.
	reduces := func(i int) bool { return slices.ContainsFunc(targets[i], l.outlivesRow) }
	values := l.reducing(s, slices.Concat(targets...), func() []value { return l.values(s.Rhs, reduces) })
	for _, first := range []bool{true, false} {
		for i, e := range s.Lhs {
			if reduces(i) != first {
				continue
			}
			if id, ok := e.(*ast.Ident); ok && l.pkg.Info.Defs[id] != nil {
				l.declare(id, values[i])
			} else if targets[i] == nil {
				l.snapshot(values[i]) // _ = y[i] still reads y
			} else {
				l.store(e, targets[i], values[i])
			}
		}
	}
}

// update lowers e = change(e).
func (l *lowerer) update(e ast.Expr, change func(*ir.Expr) *ir.Expr) {
	l.number(e, l.typeOf(e))
	loc := l.locate(e)
	places := loc.address(l, e)
	l.store(e, places, scalar(change(loc.read().fields[0])))
}

func (l *lowerer) ifStmt(s *ast.IfStmt) {
	if l.branches++; l.branches > maxBranches {
		l.refuse(s, "split it into several kernels", "with its calls inlined, the kernel has more than %d if statements", maxBranches)
	}
	l.stmt(s.Init)
	cond := l.operand(s.Cond)
	then := l.capture(func() { l.stmt(s.Body) })
	otherwise := l.capture(func() { l.stmt(s.Else) })
	switch {
	case cond.Op != ir.Const:
		l.emit(&ir.If{Cond: cond, Then: then, Else: otherwise})
	case cond.Int != 0:
		l.emit(then...)
	default:
		l.emit(otherwise...)
	}
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	for i, v := range l.values(s.Results, nil) {
		l.store(s, l.results[i], v)
	}
	if len(l.loops) > l.depth && l.loops[l.depth].isRows {
		l.refuse(s, "use continue to end one row", "a return from the row loop would make later rows depend on earlier ones")
	}
	l.exit(l.body, l.depth)
}

// mutatedIn returns the variables that body may assign after their declaration.
// The step of a for loop does not count.
func mutatedIn(body *ast.BlockStmt, info *types.Info) map[types.Object]bool {
	mutated := map[types.Object]bool{}
	mark := func(list ...ast.Expr) {
		for _, e := range list {
			if id, ok := ast.Unparen(e).(*ast.Ident); ok {
				mutated[info.Uses[id]] = true
			}
		}
	}
	steps := map[ast.Node]bool{}
	ast.Inspect(body, func(n ast.Node) bool {
		if steps[n] {
			return false
		}
		switch n := n.(type) {
		case *ast.ForStmt:
			steps[n.Post] = n.Post != nil
		case *ast.AssignStmt:
			mark(n.Lhs...)
		case *ast.IncDecStmt:
			mark(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				mark(n.X)
			}
		case *ast.SelectorExpr:
			if sel := info.Selections[n]; sel != nil && sel.Kind() == types.MethodVal {
				if recv := sel.Obj().(*types.Func).Signature().Recv(); recv != nil && is[*types.Pointer](recv.Type()) {
					mark(n.X)
				}
			}
		}
		return true
	})
	return mutated
}
