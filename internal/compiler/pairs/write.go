package pairs

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/fields"
	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

func (w *writer) space(member string) string {
	return w.Import(declare.SpacePath, "space") + "." + member
}

func (w *writer) runtime(member string) string { return w.Import(runtimePath, "pairrt") + "." + member }

func (w *writer) write() string {
	var c code
	description, arguments := w.Global("stoa"+w.Name), w.Global("stoa"+w.Name+"Args")
	w.wrapper(&c, description, arguments)
	w.describe(&c, description, arguments)
	w.group(&c)
	return c.String()
}

// sharedParams declares and names the parameters that are the same for all pairs.
func (w *writer) sharedParams() (params, names []string) {
	for _, p := range w.shared {
		params, names = append(params, w.variables[p]+" "+w.Type(p.Type)), append(names, w.variables[p])
	}
	return params, names
}

func (w *writer) wrapper(c *code, description, arguments string) {
	s, sums, err := w.Local("s"), w.Local("sums"), w.Local("err")
	params, names := w.sharedParams()
	c.line("\ntype %s struct {\n%s\n}", arguments, strings.Join(params, "\n"))
	if last := len(params) - 1; w.Signature.Variadic() {
		params[last] = strings.Replace(params[last], " []", " ...", 1)
	}
	params = slices.Insert(params, 0, fmt.Sprintf("%s *%s[%s]", s, w.space("Space"), w.Type(w.Float)))
	var results []string
	for i, name := range w.results {
		results = append(results, name+" "+w.Type(w.Signature.Results().At(i).Type()))
	}
	c.line("\n// %s runs %s for each entity of %s and each of its neighbours.", w.Name, w.Decl.Name.Name, s)
	if len(results) > 0 {
		c.line("// It returns the sum of the results, in which a pair counts once from each side.")
	}
	c.line("func %s(%s) (%s) {", w.Name, list(params), list(append(results, err+" error")))
	call := fmt.Sprintf("%s(%s, &%s, %s{%s})", w.space("ForKernel"), s, description, arguments, list(names))
	if len(w.totals) == 0 {
		c.line("_, %s = %s\nreturn\n}", err, call)
		return
	}
	c.line("%s, %s := %s\nif %[2]s == nil {", sums, err, call)
	for i, total := range w.totals {
		part := "Integer"
		switch total.Type.Underlying().(*types.Basic).Kind() {
		case types.Float32:
			part = "Float.Float32()"
		case types.Float64:
			part = "Float.Float64()"
		}
		c.line("%s = %s(%s[%d].%s)", total.variable(), w.Type(total.Type), sums, i, part)
	}
	c.line("}\nreturn\n}")
}

func isFloat(t types.Type) bool { return t.Underlying().(*types.Basic).Info()&types.IsFloat != 0 }

// describe writes the variable that tells a space how to run the kernel.
func (w *writer) describe(c *code, description, arguments string) {
	float := w.Type(w.Float)
	c.line("\nvar %s = %s[%s, %s]{", description, w.runtime("Kernel"), float, arguments)
	c.line("Layout: %s{\nName: %q, Axes: %d,", w.runtime("Layout"), w.Name, w.Axes)
	b, args, g, lo, hi, near := w.Local("b"), w.Local("args"), w.Local("g"), w.Local("lo"), w.Local("hi"), w.Local("list")
	group := "[" + lo + ":" + hi + "]"
	var call []string
	for _, axis := range append(w.axisNames(), "Tags") {
		call = append(call, b+"."+axis+group)
	}
	call = append(call, near, b+".Points", b+".Reach")
	var views code
	for _, side := range []struct {
		field, elem string
		columns     []column
		rows        string
	}{{"Own", "Column", w.own, group}, {"Other", "Column", w.other, ""}, {"Totals", "Total", w.totals, group}} {
		if len(side.columns) == 0 {
			continue
		}
		c.line("%s: []%s{", side.field, w.runtime(side.elem))
		for i, column := range side.columns {
			c.line("%s,", w.column(column))
			views.line("%s := %s[%s](&%s.%s[%d])", column.slice, w.runtime("View"), w.Type(column.Type), b, side.field, i)
			call = append(call, column.slice+side.rows)
		}
		c.line("},")
	}
	for _, p := range w.shared {
		call = append(call, args+"."+w.variables[p])
	}
	c.line("},\nRun: func(%s *%s[%s], %s *%s) {", b, w.runtime("Block"), float, args, arguments)
	c.line("%sfor %s := range %s.Groups() {", &views, g, b)
	c.line("%s, %s, %s := %s.Group(%s)\n%s(%s)\n}\n},\n}", lo, hi, near, b, g, w.kernel, list(call))
}

func (w *writer) axisNames() []string { return []string{"X", "Y", "Z"}[:w.Axes:w.Axes] }

// column returns the description of one.
func (w *writer) column(c column) string {
	t := w.Type(c.Type)
	switch {
	case c.param == nil && isFloat(c.Type):
		return fmt.Sprintf("%s[%s]()", w.runtime("FloatTotal"), t)
	case c.param == nil:
		return fmt.Sprintf("%s[%s]()", w.runtime("IntegerTotal"), t)
	case c.param.Entity:
		return w.runtime("Handles") + "()"
	}
	access := "Read"
	if c.written {
		access = "Write"
	}
	return fmt.Sprintf("%s(%s.FieldOf[%s](%s, %q))", w.runtime(access), w.Import(declare.CorePath, "core"), t, w.Object(c.param.Component), c.Path)
}

// group writes the kernel for the entities that share a list. What they write stays in variables until the list has ended.
func (w *writer) group(c *code) {
	float := w.Type(w.Float)
	tags, near, points, reach := w.Local("tags"), w.Local("near"), w.Local("points"), w.Local("reach")
	i, j, point, tag, within := w.Local("i"), w.Local("j"), w.Local("point"), w.Local("tag"), w.Local("within")
	var coordinates, own, offset []string
	for _, axis := range w.axisNames() {
		name := w.Local(strings.ToLower(axis))
		own, coordinates = append(own, name), append(coordinates, w.Local(name+"s"))
		offset = append(offset, fmt.Sprintf("%s: %s.%[1]s - %[3]s", axis, point, name))
	}
	own, coordinates = append(own, tag), append(coordinates, tags)
	params := []string{list(coordinates) + " []" + float, near + " []uint32", fmt.Sprintf("%s []%s[%s]", points, w.runtime("Point"), float), reach + " " + float}
	for _, column := range slices.Concat(w.own, w.other, w.totals) {
		params = append(params, column.slice+" []"+w.Type(column.Type))
	}
	shared, _ := w.sharedParams()
	c.line("\n%s %s\nfunc %s(%s) {", fingerprint.Directive, w.kernel, w.Global(w.kernel+"Source"), list(append(params, shared...)))
	c.line("for %s := range %s {", i, coordinates[0])
	c.line("%s := %s[%s]", list(own), strings.Join(coordinates, "["+i+"], "), i)
	w.load(c, false, w.own, i)
	for k, name := range w.results {
		c.line("var %s %s", name, w.Type(w.Signature.Results().At(k).Type()))
	}
	c.line("for _, %s := range %s {\n%s := &%s[%[1]s]", j, near, point, points)
	w.load(c, true, w.other, j)
	d := w.variables[w.Offset]
	c.line("%s := %s{%s}", d, w.Type(w.Offset.Type), list(offset))
	another := w.Local("another")
	c.line("%s, %s := %s.Len2() < %s, %s.Tag != %s", within, another, d, reach, point, tag)
	c.line("if %s && %s {", within, another)
	w.call(c)
	c.line("}\n}")
	for _, column := range slices.Concat(w.own, w.totals) {
		if column.written {
			c.line("%s[%s] = %s", column.slice, i, column.variable())
		}
	}
	for _, name := range w.results {
		c.line("_ = %s", name)
	}
	c.line("}\n}")
}

// load declares the variables of one side, and fills in the fields that are used.
func (w *writer) load(c *code, other bool, columns []column, index string) {
	for _, p := range w.Params {
		if t, _ := fields.Held(p); (p.Component != nil || p.Entity) && w.Other[p] == other {
			c.line("var %s %s", w.variables[p], w.Type(t))
		}
	}
	for _, column := range columns {
		c.line("%s = %s[%s]", column.variable(), column.slice, index)
	}
}

// call calls the pair function, and adds its results to the totals.
func (w *writer) call(c *code) {
	var args, typeArgs []string
	for _, p := range w.Params {
		arg := w.variables[p]
		if _, writable := fields.Held(p); writable && p.Component != nil {
			arg = "&" + arg
		}
		args = append(args, arg)
	}
	if w.Signature.Variadic() {
		args[len(args)-1] += "..."
	}
	name := w.Decl.Name.Name
	for p := range w.Scope.Package.Info.Defs[w.Decl.Name].(*types.Func).Signature().TypeParams().TypeParams() {
		typeArgs = append(typeArgs, w.Type(w.Scope.TypeArgs[p]))
	}
	if len(typeArgs) > 0 {
		name += "[" + list(typeArgs) + "]"
	}
	if len(w.totals) == 0 {
		c.line("%s(%s)", name, list(args))
		return
	}
	var results []string
	var sums code
	for _, total := range w.results {
		result := "_"
		for _, column := range w.totals {
			if column.of != total {
				continue
			}
			if result == "_" {
				result = w.Local("result")
			}
			sums.line("%s += %s", column.variable(), fields.Dotted(result, column.Path))
		}
		results = append(results, result)
	}
	c.line("%s := %s(%s)", list(results), name, list(args))
	c.WriteString(sums.String())
}
