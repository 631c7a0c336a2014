package emit

import (
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/fields"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A column is a field of a component that a kernel in row form touches, or the span's entities.
type column struct {
	fields.Leaf
	param   *ir.Param
	elem    types.Type // the field's type, or what underlies it if that cannot be named
	written bool
	local   string // the parameter of the function over slices
}

func (c *column) name() string { return fields.Dotted(c.param.Var.Name(), c.Path) }

func (k *kernel) column(p *ir.Param, path string) *column {
	for i, c := range k.columns {
		if c.param == p && c.Path == path {
			return &k.columns[i]
		}
	}
	return nil
}

// findColumns lists the columns that the plan of the rows touches, or without one, that the source could.
func (g *generator) findColumns(k *kernel, plan *ir.Plan, source effects.Effects) {
	for _, p := range k.Params {
		if p.Component == nil && !p.Entity {
			continue
		}
		t, writable := fields.Held(p)
		for _, field := range fields.Leaves(t) {
			covers := func(place effects.Place) bool { return place.Covers(p.Var, field.Path) }
			read, written := slices.ContainsFunc(source.Reads, covers), slices.ContainsFunc(source.Writes, covers)
			if plan != nil {
				is := func(b *ir.Buffer) bool { return b.Origin != nil && b.Origin.Param == p && b.Origin.Path == field.Path }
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

func (g *generator) newColumn(p *ir.Param, field fields.Leaf, written bool) column {
	c := column{Leaf: field, param: p, elem: field.Type, written: written}
	if !g.Nameable(c.elem) {
		c.elem = c.elem.Underlying()
	}
	basic, _ := c.elem.Underlying().(*types.Basic)
	switch {
	case isSlice(c.elem) || basic != nil && basic.Kind() == types.String || written && fields.IsRef(c.elem):
		g.Refuse(p.Var.Pos(), "select the fields that the kernel needs one by one, and use the component's At and SetAt for this one",
			"the kernel may use %s, and a span has no such view of a field of type %s", c.name(), types.TypeString(field.Type, (*types.Package).Name))
	case written && fields.IsTarget(p, field):
		g.Refuse(p.Var.Pos(), "assign the other fields one by one, and set the relation after the pass",
			"the kernel may write %s, the target of a relation, whose index would not follow", c.name())
	case !g.Nameable(c.elem):
		g.Refuse(p.Var.Pos(), "export the type of its elements", "generated code cannot name the type of the column %s", c.name())
	}
	return c
}
