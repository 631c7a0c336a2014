package front

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// invariant returns an input for e, an expression of f with the type t, if Go can evaluate
// it before the loop with the same result. Otherwise it returns nil. Expressions that are
// written alike and have the same operands give the same input.
func (l *lowerer) invariant(f *frame, e ast.Expr, t types.Type) *outside {
	if v := f.variable(e); v != nil && !isGlobal(v) {
		if o := l.invariantVar(f, v); o == nil || types.Identical(o.origin.Type, t) {
			return o
		}
	}
	origin := ir.Origin{Type: t, Expr: e, Scope: f.Scope, Bound: map[*types.Var]*ir.Origin{}}
	var key strings.Builder
	var reads typeSet
	ok := true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			ok = false
		case *ast.UnaryExpr:
			_, allocates := ast.Unparen(n.X).(*ast.CompositeLit)
			ok = ok && !allocates
		case *ast.CompositeLit:
			ok = ok && !l.contents(f.typeOf(n)).references // each row would have its own
			fmt.Fprint(&key, n.Pos(), ";")
		case *ast.CallExpr:
			ok = ok && !l.contents(f.typeOf(n)).references
		case *ast.Ident:
			obj := f.info().Uses[n]
			v, _ := obj.(*types.Var)
			if v == nil || v.IsField() || isGlobal(v) {
				fmt.Fprintf(&key, "%p %v;", obj, f.typeOf(n))
			} else if o := l.invariantVar(f, v); o != nil {
				origin.Bound[v] = o.origin
				fmt.Fprintf(&key, "%p;", o)
				if o.exposed {
					reads |= l.contents(o.origin.Type).types
				}
			} else {
				ok = false
			}
		}
		return ok
	})
	if !ok {
		return nil
	}
	does := l.effectsOf(f.Scope, e)
	if reads |= does.reads; does.writes || does.endless || reads&l.stored != 0 {
		return nil
	}
	l.trusted |= reads
	return l.root(key.String()+text(e)+t.String(), text(e), origin)
}

// invariantVar returns what stands for a local variable of f before the loop, or nil.
func (l *lowerer) invariantVar(f *frame, v *types.Var) *outside {
	b, holder := l.find(f, v)
	t := substitute(f.Scope, v.Type())
	switch {
	case is[*types.Signature](t):
		return nil
	case b != nil && b.input == nil && !b.asked:
		b.asked = true
		if n, ok := b.value.(number); ok && n.x.Op == ir.Const && n.x.Type.IsInteger() && n.x.Int >= 0 {
			digits := strconv.FormatInt(n.x.Int, 10)
			origin := ir.Origin{Type: t, Expr: &ast.BasicLit{Kind: token.INT, Value: digits}, Scope: f.Scope}
			b.input = l.root(t.String()+digits, digits, origin)
		} else if b.source != nil {
			b.input = l.invariant(b.frame, b.source, t)
		}
		return b.input
	case b != nil:
		return b.input
	case holder == nil:
		return nil
	}
	// The loop cannot assign a slice, so only its elements may have changed.
	o := l.outerVar(holder, v)
	if !is[*types.Slice](t) && !o.unchanged() || o.exposed && l.contents(t).types&l.stored != 0 {
		return nil
	}
	if o.exposed {
		l.trusted |= l.contents(t).types
	}
	return o
}

// worthHoisting reports whether e is better evaluated once, by Go, if it is the same in all rows.
func (l *lowerer) worthHoisting(e ast.Expr, t types.Type) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		return !l.inLibrary() && l.effectsOfCall(l.Scope, e).costly
	case *ast.CompositeLit:
		array, ok := t.Underlying().(*types.Array)
		return ok && !l.isSmall(array) && len(e.Elts) > 0
	}
	return false
}

// inLibrary reports whether the current function is one of maths or of the standard library.
func (l *lowerer) inLibrary() bool {
	path := l.Package.Types.Path()
	return isMaths(path) || l.prog.Standard(path)
}
