package front

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// An object is a value, or a place that holds one. Its Go type is passed beside it.
//
// A value never changes: its expressions read only variables that are assigned once. A
// struct or an array in memory that the loop does not write serves as its own value.
type object interface{ object() }

type (
	// number is the value of a number or a bool.
	number struct{ x *ir.Expr }
	// group has the fields of a struct, or the elements of a small array.
	group []object
	// zero is the zero value of any type. As a place, it ignores what is stored.
	zero struct{}
	// opaque is a value that can be passed along but not used, such as a string.
	opaque struct{}

	// slice is a range of the elements of an array or a buffer. It also serves as the array that it converts to.
	slice struct {
		over           object
		offset, length *ir.Expr
	}
	// pointer is nil unless valid holds.
	pointer struct {
		to    object
		valid *ir.Expr
	}
	// function is a declared function, or a literal and the frame that it was made in.
	function struct {
		callee
		receiver *argument  // of a method value
		operand  types.Type // of a method expression, the type of the first argument
		literal  *ast.FuncLit
		env      *frame
	}

	// cell is a local number or bool.
	cell struct{ v *ir.Var }
	// memory is in a buffer from outside the loop. Without indices, it is all of it.
	memory struct {
		owner   *outside
		indices []ir.Index
		offset  int64
		source  ast.Expr // nil for a column
	}
	// spread is in a large local array, which has a buffer for each field.
	spread struct {
		*layout
		index *ir.Expr
		fixed bool // nothing writes it any more
	}
	// choice is the element of a small local array at an index that is no constant.
	choice struct {
		index   *ir.Expr
		options group
	}
)

func (number) object()     {}
func (group) object()      {}
func (zero) object()       {}
func (opaque) object()     {}
func (slice) object()      {}
func (pointer) object()    {}
func (*function) object()  {}
func (cell) object()       {}
func (memory) object()     {}
func (spread) object()     {}
func (choice) object()     {}
func (*outside) object()   {}
func (*reference) object() {}

// A layout is that of a number, a struct or an array inside a large local array.
type layout struct {
	buffer *ir.Buffer
	fields []*layout
	elem   *layout
	length int64
}

func (g group) each(f func(object) object) group {
	mapped := make(group, len(g))
	for i, o := range g {
		mapped[i] = f(o)
	}
	return mapped
}

// field returns field i of o, which is a struct of type t.
func (l *lowerer) field(o object, t types.Type, i int) object {
	switch o := o.(type) {
	case group:
		return o[i]
	case *outside:
		return o.field(i)
	case memory:
		o.offset += sizes.Offsetsof(slices.Collect(t.Underlying().(*types.Struct).Fields())[:i+1])[i]
		return o
	case spread:
		o.layout = o.fields[i]
		return o
	case choice:
		return choice{o.index, o.options.each(func(o object) object { return l.field(o, t, i) })}
	}
	return o
}

// element returns an element of the array or slice o. The index has been checked.
func (l *lowerer) element(o object, elem types.Type, index *ir.Expr) object {
	switch o := o.(type) {
	case group:
		switch {
		case index.Op != ir.Const && len(o) > 0:
			l.choices++
			return choice{index, o}
		case index.Int < 0 || index.Int >= int64(len(o)):
			return zero{}
		}
		return o[index.Int]
	case slice:
		return l.element(o.over, elem, l.atom(add(o.offset, index)))
	case *outside:
		return l.element(memory{owner: o}, elem, index)
	case memory:
		o.indices = append(slices.Clip(o.indices), ir.Index{X: index, Scale: sizes.Sizeof(elem)})
		return o
	case spread:
		o.index = l.atom(add(apply(ir.Mul, o.index, integer(o.length)), index))
		o.layout = o.elem
		return o
	case choice:
		return choice{o.index, o.options.each(func(o object) object { return l.element(o, elem, index) })}
	}
	return o
}

// allocate returns a new local place of type t, with nothing in it yet.
func (l *lowerer) allocate(name string, t types.Type) object {
	l.grow(1)
	var parts group
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			parts = append(parts, l.allocate(name+"."+f.Name(), f.Type()))
		}
		return parts
	case *types.Array:
		if l.contents(u).leaves == 0 {
			return zero{}
		}
		if !l.isSmall(u) {
			if l.contents(u).leaves > maxLocal {
				l.refuse(l.node, "use a smaller array, point to one that the rows only read, or give each row its own part of one slice",
					"a local array of type %s has more than %d numbers", l.describe(t), maxLocal)
			}
			return spread{layout: l.layOut(name, t, 1), index: integer(0)}
		}
		for range u.Len() {
			parts = append(parts, l.allocate(name, u.Elem()))
		}
		return parts
	}
	switch {
	case basic(t) != ir.None:
		return cell{l.newVar(name, basic(t))}
	case isReference(t):
		return l.newReference(name)
	}
	return zero{}
}

// layOut makes the buffers for count values of type t.
func (l *lowerer) layOut(name string, t types.Type, count int64) *layout {
	l.grow(1)
	lay := &layout{}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			lay.fields = append(lay.fields, l.layOut(name+"."+f.Name(), f.Type(), count))
		}
	case *types.Array:
		lay.elem, lay.length = l.layOut(name, u.Elem(), count*u.Len()), u.Len()
	default:
		if typ := basic(t); typ != ir.None {
			lay.buffer = &ir.Buffer{Name: name, Size: int64(typ.Size()), Elem: typ, Count: count}
		}
	}
	return lay
}

// local returns a new place that holds value.
func (l *lowerer) local(name string, t types.Type, value object) object {
	place := l.allocate(name, t)
	l.store(place, t, value)
	return place
}

// settle returns a value in a form that may be used many times and is computed once.
func (l *lowerer) settle(name string, value object) object {
	switch o := value.(type) {
	case number:
		return number{l.named(name, o.x)}
	case group:
		return o.each(func(part object) object { return l.settle(name, part) })
	}
	return value
}
