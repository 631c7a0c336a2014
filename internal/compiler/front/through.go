package front

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// writing runs store, which writes memory through the pointer or slice that reference
// denotes, and notes that on the stores to components. Reference may be nil.
func (l *lowerer) writing(reference ast.Expr, store func()) {
	before := len(*l.out)
	store()
	if l.site.Stmt != nil || reference == nil {
		return
	}
	source := &ir.Source{Node: reference}
	f := l.frame
	for ; f.env != nil || f.caller != nil; f = f.caller {
		for f.env != nil { // a function literal is copied where it is written
			f = f.env
		}
		if f.caller == nil {
			break
		}
		if f.call == nil || !callsByName(f.caller, f.call) {
			return
		}
		source.Calls = slices.Insert(source.Calls, 0, f.call)
	}
	if f.body != l.kernel.Decl.Body {
		return
	}
	ir.Walk((*l.out)[before:], func(s ir.Stmt) {
		if s, ok := s.(*ir.Store); ok {
			s.Through = source
		}
	})
}

// referenceOf returns the last pointer or slice on the way to the place that e denotes. It
// returns nil if there is none, or if that is an embedded field which e does not name.
func (l *lowerer) referenceOf(e ast.Expr) ast.Expr {
	var whole ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return e.X
	case *ast.IndexExpr:
		whole = e.X
	case *ast.SelectorExpr:
		selection := l.info().Selections[e]
		if selection == nil || embedsPointer(pointee(l.typeOf(e.X)), selection.Index()) {
			return nil
		}
		whole = e.X
	default:
		return nil
	}
	if t := l.typeOf(whole); is[*types.Pointer](t) || is[*types.Slice](t) {
		return whole
	}
	return l.referenceOf(whole)
}

func embedsPointer(t types.Type, path []int) bool {
	for _, i := range path[:len(path)-1] {
		if t = t.Underlying().(*types.Struct).Field(i).Type(); is[*types.Pointer](t) {
			return true
		}
	}
	return false
}
