package strict

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An exitFinder looks for the ways out of one loop.
type exitFinder struct {
	info    *types.Info
	loop    ast.Stmt
	targets map[*ast.BranchStmt]ast.Node // the statement that each goes to, continues or breaks
	found   []ast.Stmt
}

// exits returns the first statements from which the loop is certain to end. Every way
// out of its body, but for a run-time panic, passes exactly one.
func (f *Func) exits(loop ast.Stmt) []ast.Stmt {
	x := &exitFinder{info: f.Package.Info, loop: loop, targets: branchTargets(f.Package.Info, f.decl.Body)}
	x.search(bodyOf(loop).List)
	return x.found
}

func branchTargets(info *types.Info, body *ast.BlockStmt) map[*ast.BranchStmt]ast.Node {
	labelled := map[types.Object]ast.Node{}
	for n := range ast.Preorder(body) {
		if s, ok := n.(*ast.LabeledStmt); ok {
			labelled[info.Defs[s.Label]] = s
		}
	}
	targets := map[*ast.BranchStmt]ast.Node{}
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		b, ok := n.(*ast.BranchStmt)
		switch {
		case !ok:
		case b.Tok == token.GOTO:
			targets[b] = labelled[info.Uses[b.Label]]
		case b.Label != nil:
			targets[b] = labelled[info.Uses[b.Label]].(*ast.LabeledStmt).Stmt
		default:
			for _, around := range stack { // the innermost comes last
				switch around.(type) {
				case *ast.ForStmt, *ast.RangeStmt:
					targets[b] = around
				case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
					if b.Tok != token.CONTINUE {
						targets[b] = around
					}
				}
			}
		}
		return true
	})
	return targets
}

func encloses(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// search finds the exits in a list and below it.
func (x *exitFinder) search(list []ast.Stmt) {
	first := x.certainFrom(list)
	if first < len(list) {
		x.found = append(x.found, list[first])
	}
	for _, s := range list[:first] {
		switch s := s.(type) {
		case *ast.BlockStmt:
			x.search(s.List)
		case *ast.LabeledStmt:
			x.search([]ast.Stmt{s.Stmt})
		case *ast.IfStmt:
			if x.search(s.Body.List); s.Else != nil {
				x.search([]ast.Stmt{s.Else})
			}
		case *ast.ForStmt, *ast.RangeStmt:
			x.search(bodyOf(s).List)
		case *ast.SwitchStmt:
			x.search(s.Body.List)
		case *ast.TypeSwitchStmt:
			x.search(s.Body.List)
		case *ast.SelectStmt:
			x.search(s.Body.List)
		case *ast.CaseClause:
			x.search(s.Body)
		case *ast.CommClause:
			x.search(s.Body)
		}
	}
}

// certainFrom returns the first place in list from which the loop is certain to end, or its length.
func (x *exitFinder) certainFrom(list []ast.Stmt) int {
	if len(list) == 0 || !x.ends(list[len(list)-1]) {
		return len(list)
	}
	first := len(list) - 1
	for first > 0 && !x.mayStay(list[first-1]) {
		first--
	}
	return first
}

// ends reports whether s always ends the loop.
func (x *exitFinder) ends(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return x.leaves(s)
	case *ast.BlockStmt:
		return len(s.List) > 0 && x.certainFrom(s.List) == 0
	case *ast.IfStmt:
		return x.ends(s.Body) && x.ends(s.Else)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			id, _ := ast.Unparen(call.Fun).(*ast.Ident)
			return x.info.Uses[id] == types.Universe.Lookup("panic")
		}
	}
	return false
}

func (x *exitFinder) leaves(b *ast.BranchStmt) bool {
	if x.targets[b] == x.loop {
		return b.Tok == token.BREAK
	}
	return !encloses(x.loop, x.targets[b])
}

// mayStay reports whether s can jump to elsewhere in the loop, or be jumped to.
func (x *exitFinder) mayStay(s ast.Stmt) bool {
	_, isLabelled := s.(*ast.LabeledStmt)
	return isLabelled || slices.ContainsFunc(slices.Collect(ast.Preorder(s)), func(n ast.Node) bool {
		b, ok := n.(*ast.BranchStmt)
		return ok && !x.leaves(b) && !encloses(s, x.targets[b])
	})
}
