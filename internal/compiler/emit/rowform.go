package emit

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/fields"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// rowForm writes a kernel in row form: the wrapper, which takes a span apart, and the
// function over its columns.
func (g *generator) rowForm(c *code, k *kernel, f *strict.Func) {
	plan := k.rowPlan()
	source := effects.OfFunc(g.Program, k.Scope.Package, k.Decl)
	g.findColumns(k, plan, source)
	signature := f.Signature() // the parameters get their own names first
	for i := range k.columns {
		k.columns[i].local = f.Local(k.columns[i].name() + "s")
	}
	if plan == nil {
		plan = unplannedRows(k)
	}
	l := g.newLoop(k, f, plan)
	for _, t := range k.results {
		if isBool(t) {
			l.flags = strict.Value{Text: f.Local("flags"), Type: types.NewSlice(types.Typ[types.Bool])}
		} else {
			l.totals = append(l.totals, strict.Value{Text: f.Local("total"), Type: t, Addressable: true})
		}
	}
	if k.masked != nil {
		l.startMasks()
	}
	switch {
	case k.metered:
	case k.masked != nil:
		l.maskedWrapper(c)
	default:
		l.spanWrapper(c, source.Writes)
	}
	l.columnsFunction(c, signature)
}

func isBool(t types.Type) bool { return types.Identical(t.Underlying(), types.Typ[types.Bool]) }

// unplannedRows returns a plan with no vector code, so that results are summed in the same order as with it.
func unplannedRows(k *kernel) *ir.Plan {
	plan := &ir.Plan{Rows: &ir.Rows{}}
	for i, t := range k.results {
		for _, field := range fields.Leaves(t) {
			o := &ir.Origin{Type: t, Hidden: ir.Total, Field: i}
			for _, index := range field.Indices {
				o = &ir.Origin{Type: o.Type.Underlying().(*types.Struct).Field(index).Type(), Of: o, Field: index}
			}
			for _, as := range []ir.Type{ir.F32, ir.F64} {
				if isIR(field.Type.Underlying(), as) {
					plan.Sums = append(plan.Sums, ir.Sum{Var: &ir.Var{Type: as, Origin: o}, Op: ir.Add})
				}
			}
		}
	}
	return plan
}

// shared returns the parameters that are the same for all rows.
func (k *kernel) shared() []*ir.Param {
	return slices.DeleteFunc(slices.Clone(k.Params), func(p *ir.Param) bool { return p.Component != nil || p.Entity })
}

// access writes the term that a query needs.
func (l *loop) access(c *code) {
	k := l.kernel
	var terms []string
	for _, p := range k.Params {
		if p.Component == nil {
			continue
		}
		t, writable := fields.Held(p)
		term := "Read"
		if len(fields.Leaves(t)) == 0 {
			term = "With"
		} else if writable {
			term = "Write"
		}
		terms = append(terms, fmt.Sprintf("%s(%s)", l.core(term), l.Object(p.Component)))
	}
	c.line("\n// %sAccess is what a query needs for its spans to be given to [%[1]s].", k.Name)
	c.line("var %sAccess = %s(%s)", k.Name, l.core("And"), list(terms))
}

func (l *loop) spanWrapper(c *code, writes []effects.Place) {
	k, span := l.kernel, l.f.Local("s")
	l.access(c)
	for _, column := range k.columns {
		if !column.param.Entity {
			field := l.Global("stoa" + k.Name + "_" + column.name())
			k.fields[column.name()] = field
			c.line("var %s = %s[%s](%s, %q)", field, l.core("FieldOf"), l.Type(column.elem), l.Object(column.param.Component), column.Path)
		}
	}
	params, args := l.sharedParams(k.signature().Variadic())
	params, args = slices.Insert(params, 0, span+" "+l.core("Span")), append(l.flagsArg(), args...)
	c.line("\n// %s runs %s on each row of %s, at the active level.", k.Name, k.Decl.Name.Name, span)
	switch {
	case l.flags.Text != "":
		l.flagsWrapper(c, span, params)
		c.line("%s = %s(%[1]s, %[3]s.Len())", l.flags.Text, l.Runtime("Flags"), span)
	case len(l.totals) > 0:
		c.line("// It returns the sum of the results.")
		fallthrough
	default:
		c.line("func %s(%s) (%s) {", k.Name, list(params), list(l.resultTypes()))
	}
	l.claimWrites(c, span, writes)
	all := l.chooseLoop(c, span, args)
	views := l.views(all, true)
	if len(views) == 0 {
		c.line("_ = %s", all)
	}
	call := l.returning(k.slices + "(" + list(append(views, args...)) + ")")
	c.line("%s\n}", strings.TrimSuffix(call, "\nreturn"))
}

// views returns the columns of a span. With marking, one column of each written component marks it in all rows.
func (l *loop) views(span string, marking bool) (views []string) {
	for i, column := range l.kernel.columns {
		switch field := l.kernel.fields[column.name()]; {
		case column.param.Entity:
			views = append(views, span+".Entities()")
		case marking && l.kernel.firstWritten(column.param) == &l.kernel.columns[i]:
			views = append(views, fmt.Sprintf("%s.Mut(%s)", field, span))
		case column.written:
			views = append(views, fmt.Sprintf("%s.Unmarked(%s)", field, span))
		default:
			views = append(views, fmt.Sprintf("%s.Read(%s)", field, span))
		}
	}
	if len(views) == 0 && l.flags.Text == "" {
		views = append(views, span+".Entities()")
	}
	return views
}

func (l *loop) flagsArg() []string {
	if l.flags.Text == "" {
		return nil
	}
	return []string{l.flags.Text}
}

// sharedParams declares and names the parameters that are the same for all rows.
func (l *loop) sharedParams(variadic bool) (params, names []string) {
	k := l.kernel
	for _, p := range k.shared() {
		name, t := l.f.Var(p.Var).Text, l.Type(p.Type)
		if variadic && p == k.Params[len(k.Params)-1] {
			t = "..." + l.Type(p.Type.(*types.Slice).Elem())
		}
		params, names = append(params, name+" "+t), append(names, name)
	}
	return params, names
}

func (l *loop) resultTypes() (results []string) {
	for _, total := range l.totals {
		results = append(results, l.Type(total.Type))
	}
	return results
}

// returning returns what makes a call that runs the rows, and then ends the wrapper.
func (l *loop) returning(call string) string {
	if len(l.totals) > 0 {
		return "return " + call
	}
	return strings.TrimSpace(call + "\nreturn " + l.flags.Text)
}

// flagsWrapper writes a wrapper that Go inlines, so that the room for its result is on the
// caller's stack unless the result escapes. It then opens the function that does the work.
func (l *loop) flagsWrapper(c *code, span string, params []string) {
	k := l.kernel
	inner, args := l.Global("stoa"+k.Name), []string{fmt.Sprintf("(&[%s]bool{})[:]", l.Runtime("FlagRoom")), span}
	for _, p := range k.shared() {
		args = append(args, l.f.Var(p.Var).Text)
	}
	if k.signature().Variadic() {
		args[len(args)-1] += "..."
	}
	c.line("// It returns the result for each row.")
	c.line("func %s(%s) []bool {\nreturn %s(%s)\n}", k.Name, list(params), inner, list(args))
	c.line("\n//go:noinline\nfunc %s(%s []bool, %s) []bool {", inner, l.flags.Text, list(params))
}

func (l *loop) columnsFunction(c *code, signature string) {
	k := l.kernel
	var params, byRow, results []string
	checks := k.sliceParams(l.f)
	for i, column := range k.columns {
		params, byRow = append(params, column.local+" []"+l.Type(column.elem)), append(byRow, column.local)
		checks = append(checks, checked{column.param, &k.columns[i], column.name(), column.local, column.written})
	}
	if l.flags.Text != "" {
		params, byRow = append(params, l.flags.Text+" []bool"), append(byRow, l.flags.Text)
	}
	if len(byRow) == 0 {
		byRow = []string{l.f.Local("entities")}
		params = []string{byRow[0] + " []" + l.core("Entity")}
	}
	for _, mask := range l.masks() {
		params = append(params, mask+" "+l.Runtime("Mask"))
	}
	shared, _ := l.sharedParams(false)
	params = append(params, shared...)
	for _, total := range l.totals {
		results = append(results, total.Text+" "+l.Type(total.Type))
	}
	c.line("\n// %s is [%s] on the columns themselves.", k.slices, cmp.Or(k.spanName, k.Name))
	c.line("func %s(%s) (%s) {", k.slices, list(params), list(results))
	l.entryChecks(c, k, checks)
	l.startGuards(c)
	l.count = l.f.Local("rows")
	l.ranged = strict.Value{Text: l.count, Type: types.Typ[types.Int], Addressable: true}
	c.line("%s := len(%s)", l.count, byRow[0])
	for _, name := range byRow[1:] {
		c.line("%s = %[1]s[:%s]", name, l.count)
	}
	for _, mask := range l.masks() {
		c.line("_ = %s[%s(%s)-1]", mask, l.Runtime("MaskWords"), l.count)
	}
	ended := fmt.Sprintf("uint(%s) >= uint(%s)", l.row, l.count)
	l.write(c, header{ended: ended}, func(string) string { return l.scalarRow(signature) })
	if len(results) > 0 {
		c.line("return")
	}
	c.line("}")
}

// scalarRow builds the components in local variables, and runs the copy on them. The
// copy is a function literal, because Go inlines those at ten times the size.
func (l *loop) scalarRow(signature string) string {
	k := l.kernel
	var c, after code
	var args []string
	if k.masked != nil {
		c.line("if !%s.Has(%s) {\ncontinue\n}", l.active, l.row)
	}
	for _, p := range k.Params {
		if p.Component == nil && !p.Entity {
			args = append(args, l.f.Var(p.Var).Text)
			continue
		}
		t, writable := fields.Held(p)
		own := strict.Value{Text: l.f.Local(p.Var.Name() + "Row"), Type: t, Addressable: true}
		c.line("var %s %s", own.Text, l.Type(t))
		l.watchRow(&c, &after, p, own)
		if args = append(args, own.Text); writable {
			args[len(args)-1] = "&" + own.Text
		}
		for _, column := range k.columns {
			if column.param != p {
				continue
			}
			field, cell := l.follow(own, column.Leaf).Text, column.local+"["+l.row+"]"
			c.line("%s = %s", field, l.retype(column.elem, column.Type, cell))
			if column.written {
				after.line("%s = %s", cell, l.retype(column.Type, column.elem, field))
			}
		}
	}
	if k.signature().Variadic() {
		args[len(args)-1] += "..."
	}
	var results []string
	for _, total := range l.totals {
		result := strict.Value{Text: l.f.Local("result"), Type: total.Type, Addressable: true}
		results = append(results, result.Text)
		for _, field := range fields.Leaves(total.Type) {
			after.line("%s += %s", l.follow(total, field).Text, l.follow(result, field).Text)
		}
		if len(fields.Leaves(total.Type)) == 0 {
			after.line("_ = %s", result.Text)
		}
	}
	call := fmt.Sprintf("func%s {\n%s\n}(%s)", signature, l.f.Body(), list(args))
	switch {
	case l.flags.Text != "":
		call = fmt.Sprintf("%s[%s] = %s", l.flags.Text, l.row, toIR(k.results[0], ir.Bool, call))
	case len(results) > 0:
		call = list(results) + " := " + call
	}
	return strings.TrimSpace(c.String() + call + "\n" + after.String())
}

func (g *generator) follow(v strict.Value, field fields.Leaf) strict.Value {
	for _, i := range field.Indices {
		v = g.Field(v, i)
	}
	return v
}

func (g *generator) retype(from, to types.Type, text string) string {
	if types.Identical(from, to) {
		return text
	}
	return g.Convert(to, text)
}
