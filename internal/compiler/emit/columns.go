package emit

import (
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A leaf is a field that is no struct, or the whole of a type that is none.
type leaf struct {
	path    string
	indices []int // of the fields that lead to it
	typ     types.Type
}

func isRef(t types.Type) bool {
	return declare.IsCore(t, "UniqueRef") || declare.IsCore(t, "SharedRef")
}

func leaves(t types.Type) (all []leaf) {
	s, ok := t.Underlying().(*types.Struct)
	if !ok || isRef(t) {
		return []leaf{{typ: t}}
	}
	for i := range s.NumFields() {
		if s.Field(i).Name() == "_" {
			continue
		}
		for _, inner := range leaves(s.Field(i).Type()) {
			all = append(all, leaf{dotted(s.Field(i).Name(), inner.path), slices.Insert(inner.indices, 0, i), inner.typ})
		}
	}
	return all
}

func dotted(name, path string) string { return strings.TrimSuffix(name+"."+path, ".") }

// A column is a field of a component that a kernel in row form touches, or the span's entities.
type column struct {
	leaf
	param   *ir.Param
	elem    types.Type // the field's type, or what underlies it if that cannot be named
	written bool
	local   string // the parameter of the function over slices
}

func (c *column) name() string { return dotted(c.param.Var.Name(), c.path) }

func (k *kernel) column(p *ir.Param, path string) *column {
	for i, c := range k.columns {
		if c.param == p && c.path == path {
			return &k.columns[i]
		}
	}
	return nil
}

// held returns the type of a parameter's component, and whether the kernel may write it.
func held(p *ir.Param) (t types.Type, writable bool) {
	if pointer, ok := types.Unalias(p.Type).(*types.Pointer); ok {
		return pointer.Elem(), true
	}
	return p.Type, false
}

// findColumns lists the columns that the plan of the rows touches, or without one, that the source could.
func (g *generator) findColumns(k *kernel, plan *ir.Plan, source effects.Effects) {
	for _, p := range k.Params {
		if p.Component == nil && !p.Entity {
			continue
		}
		t, writable := held(p)
		for _, field := range leaves(t) {
			covers := func(place effects.Place) bool { return place.Covers(p.Var, field.path) }
			read, written := slices.ContainsFunc(source.Reads, covers), slices.ContainsFunc(source.Writes, covers)
			if plan != nil {
				is := func(b *ir.Buffer) bool { return b.Origin != nil && b.Origin.Param == p && b.Origin.Path == field.path }
				read, written = slices.ContainsFunc(plan.Reads, is) || slices.ContainsFunc(k.arguments(), is), slices.ContainsFunc(plan.Writes, is)
			}
			if written = written && writable; read || written {
				k.columns = append(k.columns, g.newColumn(p, field, written))
			}
		}
	}
}

// arguments returns the buffers that the vector code of the loops over the span takes.
func (k *kernel) arguments() (buffers []*ir.Buffer) {
	for _, l := range k.Loops {
		if l.Vector == nil || l.Site.Stmt != nil {
			continue
		}
		for _, arg := range l.Vector.Args {
			if arg.Buffer != nil {
				buffers = append(buffers, arg.Buffer)
			}
		}
	}
	return buffers
}

func (g *generator) newColumn(p *ir.Param, field leaf, written bool) column {
	c := column{leaf: field, param: p, elem: field.typ, written: written}
	if !g.Nameable(c.elem) {
		c.elem = c.elem.Underlying()
	}
	basic, _ := c.elem.Underlying().(*types.Basic)
	switch {
	case isSlice(c.elem) || basic != nil && basic.Kind() == types.String || written && isRef(c.elem):
		g.Refuse(p.Var.Pos(), "select the fields that the kernel needs one by one, and use the component's At and SetAt for this one",
			"the kernel may use %s, and a span has no such view of a field of type %s", c.name(), types.TypeString(field.typ, (*types.Package).Name))
	case !g.Nameable(c.elem):
		g.Refuse(p.Var.Pos(), "export the type of its elements", "generated code cannot name the type of the column %s", c.name())
	}
	return c
}
