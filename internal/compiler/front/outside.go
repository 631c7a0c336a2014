package front

import (
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// An outside is a variable from outside the loop, or a part of one. There is one for each path.
type outside struct {
	name    string
	origin  *ir.Origin
	param   *ir.Param // that it is
	whole   *outside  // the struct that it is a field of
	pointer *outside  // that points to it
	parts   map[int]*outside
	lineage lineage

	exposed bool // it can be reached by other paths too
	changed bool // the loop writes it, a part of it, or an element of it
	trusted bool // an attempt has assumed that it does not
}

// pointedTo is the field number of what a pointer points to.
const pointedTo = -1

func (o *outside) field(i int) *outside {
	if part := o.parts[i]; part != nil {
		return part
	}
	part := &outside{name: o.name, exposed: o.exposed, origin: &ir.Origin{Of: o.nearest(), Field: i}}
	if i == pointedTo {
		part.origin.Of, part.origin.Type, part.pointer, part.exposed = o.origin, elemOf(o.origin.Type), o, true
		part.lineage.family = o.lineage.family
	} else {
		f := fieldOf(o.origin.Type, i)
		part.origin.Type, part.whole, part.name = f.Type(), o, o.name+"."+f.Name()
		part.lineage = o.lineage.field(f.Name())
	}
	if o.parts == nil {
		o.parts = map[int]*outside{}
	}
	o.parts[i] = part
	return part
}

// nearest returns the origin through which Go selects from or indexes o.
func (o *outside) nearest() *ir.Origin {
	if o.pointer != nil && isAggregate(o.origin.Type) {
		return o.pointer.origin
	}
	return o.origin
}

// unchanged reports whether the loop leaves o as it is, as far as is known yet.
func (o *outside) unchanged() bool {
	o.trusted = true
	return !o.changed
}

// change notes that the loop writes a number of type t to o, or to an element of it.
func (l *lowerer) change(o *outside, t ir.Type) {
	isSlice := is[*types.Slice](o.origin.Type)
	if bit := typeSet(1) << t; (o.exposed || isSlice) && l.stored&bit == 0 {
		l.stored |= bit
		l.again = l.again || l.trusted&bit != 0
	}
	for ; o != nil && !o.changed; o = o.whole {
		o.changed = true
		if l.again = l.again || o.trusted; isSlice {
			break // the elements are no part of the struct that holds the slice
		}
	}
}

// root returns the outside that key stands for.
func (l *lowerer) root(key any, name string, origin ir.Origin) *outside {
	if l.roots[key] == nil {
		l.roots[key] = &outside{name: name, origin: &origin}
	}
	return l.roots[key]
}

func (l *lowerer) hidden(which ir.Hidden, name string, t types.Type) *outside {
	return l.root(which, name, ir.Origin{Type: t, Hidden: which})
}

// global returns a package variable. It has two objects if its package was both imported and read from source.
func (l *lowerer) global(v *types.Var) *outside {
	o := l.root([2]string{v.Pkg().Path(), v.Name()}, v.Name(), ir.Origin{Type: v.Type(), Var: v})
	o.exposed, o.lineage.root = true, v
	return o
}

// outerVar returns a variable of f, which is the function that holds the loop or one that leads there.
func (l *lowerer) outerVar(f *frame, v *types.Var) *outside {
	if o := l.roots[v]; o != nil {
		return o
	}
	t := substitute(f.Scope, v.Type())
	key := v
	if is[*types.Slice](t) {
		key = firstName(f, v)
	}
	if l.roots[key] == nil {
		o := l.root(key, v.Name(), ir.Origin{Type: t, Var: v})
		o.lineage = f.lineageOfVar(v)
		if f != l.home {
			l.captured = append(l.captured, v)
		}
		if o.exposed = f.shared[v]; is[*types.Slice](t) {
			o.param = l.paramOf(f, v)
		}
	}
	l.roots[v] = l.roots[key]
	return l.roots[v]
}

// firstName returns the earliest variable that always holds the same as v. Two names for
// one slice must give one buffer, or else Go would run the loop, since they overlap.
func firstName(f *frame, v *types.Var) *types.Var {
	from, value := f.definition(v)
	if from == nil {
		return v
	}
	earlier := from.variable(value)
	if earlier == nil || isGlobal(earlier) || len(from.assigned[earlier]) > 0 || !types.Identical(from.typeOf(value), substitute(f.Scope, v.Type())) {
		return v
	}
	return firstName(from, earlier)
}

// paramOf returns the kernel's parameter that the variable v of f is, or nil. A slice that
// is cut on the way counts as none, since the source then expects it to have its own length.
func (l *lowerer) paramOf(f *frame, v *types.Var) *ir.Param {
	if v == nil || len(f.assigned[v]) > 0 || f.sliced[v] {
		return nil
	}
	if i := slices.IndexFunc(l.kernel.Params, func(p *ir.Param) bool { return p.Var == v }); i >= 0 {
		return l.kernel.Params[i]
	}
	if from, value := f.definition(v); from != nil {
		return l.paramOf(from, from.variable(value))
	}
	return nil
}

// require notes that Go may panic on its way to o.
func (l *lowerer) require(o *outside) *outside {
	if !slices.Contains(l.required, o.origin) {
		l.required = append(l.required, o.origin)
	}
	return o
}

func (l *lowerer) input(o *outside) *ir.Var {
	if l.inputs[o] == nil {
		l.inputs[o] = l.newVar(o.name, basic(o.origin.Type))
		l.inputs[o].Origin = o.origin
	}
	return l.inputs[o]
}

func (l *lowerer) buffer(o *outside) *ir.Buffer {
	if l.buffers[o] == nil {
		l.buffers[o] = &ir.Buffer{Name: o.name, Size: sizes.Sizeof(elemOf(o.origin.Type)), Origin: o.nearest(), Param: o.param}
	}
	return l.buffers[o]
}
