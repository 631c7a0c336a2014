package front

import (
	"go/ast"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (l *lowerer) conversion(arg ast.Expr, t types.Type) object {
	from := l.typeOf(arg)
	if c := l.info().Types[arg].Value; c != nil && basic(t) != ir.None {
		return l.constant(arg, c, t)
	}
	switch array, toArray := pointee(t).Underlying().(*types.Array); {
	case basic(t) != ir.None:
		return number{convert(l.operand(arg), basic(t))}
	case toArray && is[*types.Slice](from):
		s := asSlice(l.expr(arg))
		l.leaveIf(compare(ir.Lt, s.length, integer(array.Len())))
		if is[*types.Pointer](t) {
			return pointer{s, ir.Truth(true)}
		}
		return l.read(s, t)
	case isReference(t) && is[*types.Basic](from) && !l.info().Types[arg].IsNil():
		l.refuseType(arg, from)
	}
	return l.read(l.expr(arg), t)
}

// builtin returns the result of a built-in function, if it has one.
func (l *lowerer) builtin(e *ast.CallExpr, name string) object {
	switch name {
	case "len", "cap":
		if t := l.typeOf(e.Args[0]); name == "cap" && is[*types.Slice](t) {
			l.refuse(e, "use its length", "vector code does not know the capacity of a slice")
		} else if array, ok := pointee(t).Underlying().(*types.Array); ok {
			l.container(e.Args[0])
			return number{integer(array.Len())}
		}
		_, length := l.elements(e.Args[0])
		return number{length}
	case "min":
		return l.extreme(e, ir.Min)
	case "max":
		return l.extreme(e, ir.Max)
	case "panic":
		if l.site.Stmt == nil {
			l.keepColumns(e.Args[0])
		}
		l.emit(&ir.Leave{})
		return nil
	case "new":
		var first object = zero{}
		if !l.info().Types[e.Args[0]].IsType() {
			first = l.expr(e.Args[0])
		}
		return pointer{l.local("t", elemOf(l.typeOf(e)), first), ir.Truth(true)}
	case "clear":
		s, length := l.elements(e.Args[0])
		elem := elemOf(l.typeOf(e.Args[0]))
		l.writing(e.Args[0], func() {
			l.repeat(length, isShort(length), func(i *ir.Expr) { l.store(l.element(s, elem, i), elem, zero{}) })
		})
		return nil
	case "copy":
		if len(e.Args) == 2 {
			return l.copy(e)
		}
	case "append":
		l.refuse(e, "give the slice its full length before the loop, write out[n] = v and n++ in it, and cut it to n afterwards",
			"vector code cannot append, which may allocate")
	case "make":
		l.refuse(e, "declare an array of a fixed length in the loop, or one slice before it, of which each row takes its own part", "vector code cannot allocate")
	case "delete", "close", "real", "imag":
		l.refuseType(e.Args[0], l.typeOf(e.Args[0]))
	case "complex":
		l.refuseType(e, l.typeOf(e))
	}
	l.refuse(e, "do that before or after the loop", "vector code cannot call %s", name)
	return nil
}

func (l *lowerer) extreme(e *ast.CallExpr, op ir.Op) object {
	x := l.operand(e.Args[0])
	for _, arg := range e.Args[1:] {
		x = apply(op, x, l.operand(arg))
	}
	return number{x}
}

func isShort(count *ir.Expr) bool { return count.Op == ir.Const && count.Int <= maxUnrolled }

func (l *lowerer) copy(e *ast.CallExpr) object {
	to, room := l.elements(e.Args[0])
	from, length := l.elements(e.Args[1])
	count, elem := l.atom(apply(ir.Min, room, length)), elemOf(l.typeOf(e.Args[0]))
	switch {
	case isShort(count):
		from = l.settle("t", l.read(from, types.NewArray(elem, max(count.Int, 0))))
	case sameTarget(to, from):
		l.refuse(e, "write it as a for loop", "the slices given to copy may overlap")
	}
	var reference ast.Expr
	if length.Op == ir.Const { // or else it may copy nothing to a slice that has room
		reference = e.Args[0]
	}
	l.writing(reference, func() {
		l.repeat(count, isShort(count), func(i *ir.Expr) { l.store(l.element(to, elem, i), elem, l.element(from, elem, i)) })
	})
	return number{count}
}
