package front

import (
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// read returns the value that o has now.
func (l *lowerer) read(o object, t types.Type) object {
	switch {
	case basic(t) != ir.None:
		return number{l.load(o, basic(t))}
	case isReference(t):
		return l.readReference(o, t)
	case !isAggregate(t):
		return opaque{}
	case l.isValue(o):
		return o
	}
	var parts group
	switch u := t.Underlying().(type) {
	case *types.Struct:
		l.grow(1 + u.NumFields()/4)
		for i := range u.NumFields() {
			if u.Field(i).Name() == "_" {
				parts = append(parts, zero{})
			} else {
				parts = append(parts, l.read(l.field(o, t, i), u.Field(i).Type()))
			}
		}
	case *types.Array:
		if !l.isSmall(u) {
			return frozen(l.local("t", t, o))
		}
		l.grow(1 + int(u.Len())/4)
		for i := range u.Len() {
			parts = append(parts, l.read(l.element(o, u.Elem(), integer(i)), u.Elem()))
		}
	}
	return parts
}

// frozen returns the value of a large local array that nothing else refers to.
func frozen(o object) object {
	if s, ok := o.(spread); ok {
		s.fixed = true
		return s
	}
	return o
}

// isValue reports whether the struct or array o is known to stay as it is.
func (l *lowerer) isValue(o object) bool {
	switch o := o.(type) {
	case zero, opaque:
		return true
	case *outside:
		return o.unchanged()
	case memory:
		return o.owner.unchanged()
	case spread:
		return o.fixed
	}
	return false
}

// load returns the number or bool that o has now.
func (l *lowerer) load(o object, t ir.Type) *ir.Expr {
	switch o := o.(type) {
	case number:
		return o.x
	case zero:
		return &ir.Expr{Type: t}
	case cell:
		return l.current(o.v)
	case *outside:
		return l.current(l.input(o))
	case memory, spread:
		from := l.access(o, t)
		v := l.newVar(from.Buffer.Name, t)
		l.emit(&ir.Load{Var: v, From: from})
		return ir.Read(v)
	case choice:
		l.grow(len(o.options))
		x := l.load(o.options[0], t)
		for i, option := range o.options[1:] {
			x = pick(compare(ir.Eq, o.index, integer(int64(i+1))), l.load(option, t), x)
		}
		return x
	}
	l.refuse(l.node, "copy the number into a field of its own", "vector code cannot reach %s", text(l.node))
	return nil
}

func (l *lowerer) access(o object, t ir.Type) *ir.Access {
	a := &ir.Access{Pos: l.position(l.node), Type: t}
	switch o := o.(type) {
	case memory:
		l.reach(o.owner)
		a.Buffer, a.Indices, a.Offset = l.buffer(o.owner), append(a.Indices, o.indices...), o.offset
		if a.Text = a.Buffer.Name; o.source != nil {
			a.Pos, a.Text = l.position(o.source), text(o.source)
		}
	case spread:
		a.Buffer, a.Text, a.Indices = o.buffer, o.buffer.Name, []ir.Index{{X: o.index, Scale: o.buffer.Size}}
	}
	return a
}

// store copies from, which does not overlap it, to a place.
func (l *lowerer) store(place object, t types.Type, from object) {
	l.grow(1)
	if _, ignores := place.(zero); ignores {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if _, hidden := place.(opaque); hidden {
			l.refuseStore(t)
		}
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				l.store(l.field(place, t, i), u.Field(i).Type(), l.field(from, t, i))
			}
		}
	case *types.Array:
		l.repeat(integer(u.Len()), l.isSmall(u), func(i *ir.Expr) {
			l.store(l.element(place, u.Elem(), i), u.Elem(), l.element(from, u.Elem(), i))
		})
	default:
		if typ := basic(t); typ != ir.None {
			l.set(place, l.load(from, typ))
		} else {
			l.storeOther(place, t, from)
		}
	}
}

// set stores a number or a bool.
func (l *lowerer) set(place object, x *ir.Expr) {
	switch o := place.(type) {
	case cell:
		l.assign(o.v, x)
	case *outside:
		l.change(o, x.Type)
		l.assign(l.input(o), x)
	case memory:
		l.change(o.owner, x.Type)
		l.emit(&ir.Store{To: l.access(o, x.Type), X: x})
	case spread:
		l.emit(&ir.Store{To: l.access(o, x.Type), X: x})
	case choice:
		l.grow(len(o.options))
		x = l.atom(x)
		for i, option := range o.options {
			l.set(option, pick(compare(ir.Eq, o.index, integer(int64(i))), x, l.load(option, x.Type)))
		}
	}
}

// storeOther stores a value that is no number, struct or array.
func (l *lowerer) storeOther(place object, t types.Type, from object) {
	switch o := place.(type) {
	case *reference:
		l.storeReference(o, t, l.readReference(from, t))
	case choice:
		for _, option := range o.options {
			l.storeOther(option, t, opaque{})
		}
	case zero, spread: // what is read from these is opaque
	default:
		if o, ok := place.(*outside); ok && (is[*types.Slice](t) || is[*types.Pointer](t)) {
			l.refuse(l.node, "keep an index in an int, and use that", "the loop assigns %s, a %s from outside it", o.name, l.describe(t))
		}
		l.refuseStore(t)
	}
}

func (l *lowerer) refuseStore(t types.Type) {
	l.refuse(l.node, "store only numbers and bools, field by field, and set the rest outside the kernel",
		"vector code cannot store a value of type %s", l.describe(t))
}

// repeat emits body for each index below count, which is a constant if it is to be unrolled.
func (l *lowerer) repeat(count *ir.Expr, unroll bool, body func(index *ir.Expr)) {
	if unroll {
		for i := range count.Int {
			body(integer(i))
		}
		return
	}
	loop := &ir.Loop{Index: l.newVar("i", ir.I64), From: integer(0), To: count, Step: 1}
	loop.Body = l.loopBody(func() { body(ir.Read(loop.Index)) })
	l.emit(loop)
}
