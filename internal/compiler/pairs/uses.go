package pairs

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/fields"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// A writer writes the Go around one pair function.
type writer struct {
	*strict.File
	*strict.Locals // one set serves all the functions
	*ir.Pair
	prog     *load.Program
	kernel   string // the compiled function for one group
	refusals []*diag.Refusal

	variables          map[*ir.Param]string
	results            []string
	shared             []*ir.Param // the same for all pairs
	own, other, totals []column
}

// A column is a field that the function uses, or a number that it returns.
type column struct {
	fields.Leaf
	param   *ir.Param // nil for a result
	of      string    // the variable that it is part of
	slice   string    // the parameter that has one for each entity
	written bool
}

func (c column) variable() string { return fields.Dotted(c.of, c.Path) }

// newWriter finds what a function uses, and returns what of that no pair kernel can have.
func newWriter(prog *load.Program, file *strict.File, p *ir.Pair) (*writer, []*diag.Refusal) {
	w := &writer{File: file, Locals: file.NewLocals(), Pair: p, prog: prog, variables: map[*ir.Param]string{}}
	w.kernel = file.Global("stoa" + p.Name + "Group")
	used := effects.OfFunc(prog, p.Scope.Package, p.Decl)
	for _, param := range p.Params {
		w.variables[param] = w.Local(param.Var.Name())
		if param.Component != nil || param.Entity {
			w.findColumns(param, used)
		} else if param != p.Offset {
			w.shared = append(w.shared, param)
		}
	}
	for result := range p.Signature.Results().Variables() {
		name := w.Local("total")
		w.results = append(w.results, name)
		for _, leaf := range fields.Leaves(result.Type()) {
			w.totals = append(w.totals, w.newColumn(result.Pos(), result.Type(), column{Leaf: leaf, of: name, written: true}))
		}
	}
	for _, place := range used.Writes {
		w.checkWrite(place.Root)
	}
	return w, w.refusals
}

func (w *writer) refuse(at token.Pos, remedy, format string, args ...any) {
	w.refusals = append(w.refusals, &diag.Refusal{Pos: w.prog.Fset.Position(at), Reason: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (w *writer) findColumns(p *ir.Param, used effects.Effects) {
	t, writable := fields.Held(p)
	if len(fields.Leaves(t)) == 0 {
		w.refuse(p.Var.Pos(), "name it in the space's query, or in that of its neighbours", "%s is a tag, and a binding does not choose who meets whom", p.Component.Name())
	}
	for _, leaf := range fields.Leaves(t) {
		covers := func(place effects.Place) bool { return place.Covers(p.Var, leaf.Path) }
		written := writable && slices.ContainsFunc(used.Writes, covers)
		if !written && !slices.ContainsFunc(used.Reads, covers) {
			continue
		}
		c := w.newColumn(p.Var.Pos(), t, column{Leaf: leaf, param: p, of: w.variables[p], written: written})
		if written && fields.IsTarget(p, leaf) {
			w.refuse(p.Var.Pos(), "keep the handle in an ordinary component, and set the relation after the pass",
				"the pair function may write %s, the target of a relation, whose index would not follow", c.variable())
		}
		if w.Other[p] {
			w.other = append(w.other, c)
		} else {
			w.own = append(w.own, c)
		}
	}
}

func (w *writer) newColumn(at token.Pos, whole types.Type, c column) column {
	c.slice = w.Local(c.variable() + "s")
	visible := w.Nameable(c.Type)
	for _, i := range c.Indices {
		field := whole.Underlying().(*types.Struct).Field(i)
		visible, whole = visible && (field.Exported() || field.Pkg().Path() == w.prog.Root.Types.Path()), field.Type()
	}
	if !visible {
		w.refuse(at, "export it and its type", "generated code in this package cannot name %s", c.variable())
	} else if !isPlain(c.Type) {
		w.refuse(at, "select the fields that it needs one by one",
			"the pair function may use %s, and only numbers, bools, handles and arrays of them are copied for it", c.variable())
	}
	return c
}

// isPlain reports whether a value of t is all in its own bytes.
func isPlain(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsNumeric|types.IsBoolean) != 0
	case *types.Array:
		return isPlain(u.Elem())
	case *types.Struct:
		return !fields.IsRef(t) && !slices.ContainsFunc(fields.Leaves(t), func(l fields.Leaf) bool { return !isPlain(l.Type) })
	}
	return false
}

// checkWrite refuses a write that pairs would share, and so would make in the order of the blocks.
func (w *writer) checkWrite(v *types.Var) {
	const remedy = "return what it adds, or keep it in a component of the entity"
	if v.Parent() == v.Pkg().Scope() && !w.prog.Settled(v.Pkg().Path()) {
		w.refuse(w.Decl.Name.Pos(), remedy, "the pair function may write the package variable %s, and runs on many threads at once", v.Name())
	}
	for _, p := range w.shared {
		isLookup := declare.IsCore(p.Type, "Lookup") || declare.IsCore(p.Type, "FieldLookup")
		if p.Var == v && !isLookup && !isPlain(p.Type) {
			w.refuse(v.Pos(), remedy, "the pair function may write through %s, and runs on many threads at once", v.Name())
		}
	}
}
