package front

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A reference is a local slice, pointer or function that may be assigned again. It
// always refers into the same thing, or is nil. Where in it is kept in variables.
type reference struct {
	name  string
	key   string    // names it in every attempt
	shape object    // the first value other than nil that was stored
	parts []*ir.Var // for the expressions in shape
	isSet *ir.Var
	nils  []*ir.Block // where it becomes nil; they clear the parts once there are any
	depth int

	readEarly bool // it was read in an inner loop before it had a shape
}

func (l *lowerer) newReference(name string) *reference {
	r := &reference{name: name, key: fmt.Sprint(name, l.node.Pos()), isSet: l.newVar(name, ir.Bool), depth: l.depth}
	for f := l.frame; f.caller != nil; f = f.caller {
		r.key += fmt.Sprint(" ", f.call.Lparen)
	}
	l.clearReference(r)
	if shape := l.shapes[r.key]; shape != nil {
		l.shapeReference(r, shape)
	}
	return r
}

func (l *lowerer) shapeReference(r *reference, shape object) {
	r.shape = shape
	for _, x := range partsOf(shape) {
		r.parts = append(r.parts, l.newVar(r.name, x.Type))
	}
	for _, block := range r.nils {
		r.clearIn(block)
	}
}

func (l *lowerer) clearReference(r *reference) {
	l.assign(r.isSet, ir.Truth(false))
	block := &ir.Block{}
	r.clearIn(block)
	r.nils = append(r.nils, block)
	l.emit(block)
}

func (r *reference) clearIn(block *ir.Block) {
	for _, v := range r.parts {
		block.Body = append(block.Body, &ir.Assign{Var: v, X: &ir.Expr{Type: v.Type}})
	}
}

// readReference returns the slice, pointer or function that o has now. Nil is zero.
func (l *lowerer) readReference(o object, t types.Type) object {
	switch o := o.(type) {
	case slice, pointer, *function, zero:
		return o
	case *outside:
		if is[*types.Slice](t) {
			return l.sliceOutside(o)
		} else if is[*types.Pointer](t) {
			return pointer{o.field(pointedTo), ir.Truth(true)}
		}
	case *reference:
		if _, isFunction := o.shape.(*function); isFunction {
			l.leaveIf(not(l.current(o.isSet)))
		} else if o.shape == nil { // only a later statement in an inner loop can have set it
			l.leaveIf(l.current(o.isSet))
			o.readEarly = o.readEarly || l.depth > o.depth
			return zero{}
		}
		next := 0
		return rewrite(o.shape, func(*ir.Expr) *ir.Expr {
			next++
			return l.current(o.parts[next-1])
		})
	}
	return opaque{}
}

func (l *lowerer) storeReference(r *reference, t types.Type, value object) {
	if _, isNil := value.(zero); isNil {
		l.clearReference(r)
		return
	}
	if f, ok := value.(*function); ok && (f.literal != nil || f.selector != nil || len(f.typeArgs) > 0) {
		value = opaque{}
	}
	switch {
	case r.shape == nil && (l.depth == r.depth || outlastsPass(value)):
		l.shapeReference(r, value)
		if _, tried := l.shapes[r.key]; r.readEarly && !tried && outlastsPass(value) {
			l.shapes[r.key], l.again = value, true
		}
	case l.shapes[r.key] != nil && !sameTarget(r.shape, value): // each pass of an unrolled loop has its own
		l.shapes[r.key], l.again = nil, true
		return
	case r.shape == nil || !sameTarget(r.shape, value):
		remedy := "use each in its own branch, or copy the values and not the pointer"
		if is[*types.Slice](t) {
			remedy = "index each slice in its own branch"
		} else if is[*types.Signature](t) {
			remedy = "call each function in its own branch"
		}
		l.refuse(l.node, remedy, "what %s refers to may differ from row to row", r.name)
	}
	l.assign(r.isSet, ir.Truth(true))
	for i, x := range partsOf(value) {
		l.assign(r.parts[i], x)
	}
}

// rewrite returns a slice, a pointer or a place with each expression in it replaced.
func rewrite(o object, replace func(*ir.Expr) *ir.Expr) object {
	inner := func(o object) object { return rewrite(o, replace) }
	switch o := o.(type) {
	case slice:
		return slice{inner(o.over), replace(o.offset), replace(o.length)}
	case pointer:
		return pointer{inner(o.to), replace(o.valid)}
	case group:
		return o.each(inner)
	case choice:
		return choice{replace(o.index), o.options.each(inner)}
	case spread:
		o.index = replace(o.index)
		return o
	case memory:
		o.indices = slices.Clone(o.indices)
		for i := range o.indices {
			o.indices[i].X = replace(o.indices[i].X)
		}
		return o
	}
	return o
}

func partsOf(o object) (parts []*ir.Expr) {
	rewrite(o, func(x *ir.Expr) *ir.Expr {
		parts = append(parts, x)
		return x
	})
	return parts
}

// sameTarget reports whether a and b differ only in their expressions.
func sameTarget(a, b object) bool {
	switch a := a.(type) {
	case slice:
		b, ok := b.(slice)
		return ok && sameTarget(a.over, b.over)
	case pointer:
		b, ok := b.(pointer)
		return ok && sameTarget(a.to, b.to)
	case group:
		b, ok := b.(group)
		return ok && slices.EqualFunc(a, b, sameTarget)
	case choice:
		b, ok := b.(choice)
		return ok && sameTarget(a.options, b.options)
	case spread:
		b, ok := b.(spread)
		return ok && a.layout == b.layout
	case memory:
		b, ok := b.(memory)
		sameScale := func(x, y ir.Index) bool { return x.Scale == y.Scale }
		return ok && a.owner == b.owner && a.offset == b.offset && slices.EqualFunc(a.indices, b.indices, sameScale)
	case *function:
		b, ok := b.(*function)
		return ok && a.fn == b.fn
	}
	return a == b
}

// outlastsPass reports whether o refers to no local variable, of which an inner loop
// makes a new one in each pass.
func outlastsPass(o object) bool {
	switch o := o.(type) {
	case slice:
		return outlastsPass(o.over)
	case pointer:
		return outlastsPass(o.to)
	case group:
		return !slices.ContainsFunc(o, func(part object) bool { return !outlastsPass(part) })
	case cell, spread, choice, *reference:
		return false
	}
	return true
}

// deref returns the place that a pointer refers to, and leaves if it is nil.
func (l *lowerer) deref(p object, t types.Type) object {
	switch p := p.(type) {
	case pointer:
		l.leaveIf(not(p.valid))
		if o, ok := p.to.(*outside); ok && o.pointer != nil {
			l.require(o)
			l.reach(o.pointer)
		}
		return p.to
	case zero:
		l.emit(&ir.Leave{})
		return p
	}
	l.refuseType(l.node, t)
	return nil
}

// asSlice returns the value of a slice, which may be nil.
func asSlice(o object) slice {
	if s, ok := o.(slice); ok {
		return s
	}
	return slice{zero{}, integer(0), integer(0)}
}

// samePointer returns whether two pointers are equal.
func (l *lowerer) samePointer(a, b object) *ir.Expr {
	valid := func(o object) *ir.Expr {
		if _, isNil := o.(zero); isNil {
			return ir.Truth(false)
		}
		p, ok := o.(pointer)
		if from, isOutside := p.to.(*outside); ok && !(isOutside && from.pointer != nil) {
			return p.valid
		}
		l.refuse(l.node, "compare before the loop, or compare indices", "vector code cannot compare these pointers")
		return nil
	}
	x, y := valid(a), valid(b)
	p, isP := a.(pointer)
	q, isQ := b.(pointer)
	if !isP || !isQ {
		return compare(ir.Eq, x, y)
	}
	if _, inMemory := p.to.(memory); !inMemory || !sameTarget(p, q) {
		l.refuse(l.node, "compare indices", "vector code can compare only pointers into one slice")
	}
	equal, others := ir.Truth(true), partsOf(q) // the parts of nil are all 0
	for i, part := range partsOf(p) {
		equal = apply(ir.And, equal, compare(ir.Eq, part, others[i]))
	}
	return equal
}
