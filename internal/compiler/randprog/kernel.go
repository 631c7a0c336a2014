package randprog

import (
	"fmt"
	"strings"
)

// finishMark stands where the reference completes its sums, which are known only at the end.
const finishMark = "§"

// program returns the helpers and the kernel.
func (g *generator) program() string {
	for range g.calls / 3 {
		if !g.dependent {
			g.helper()
		}
	}
	if g.rowForm {
		g.rowKernel()
	} else {
		g.sliceKernel()
	}
	return strings.ReplaceAll(g.text.String(), finishMark, either("", g.finish))
}

// row writes the statements of one row.
func (g *generator) row() {
	outer := len(g.scope)
	switch {
	case g.dependent:
		for range 1 + g.IntN(2) {
			g.stmts(g.IntN(2), 1)
			pick(g, g.tangle, g.tangle, g.tangle, g.recurrence, g.recurrence, g.neighbours, g.scatterLoop)()
		}
	case g.chance(8):
		g.chain()
	case g.chance(40):
		g.stmts(1+g.IntN(2), 2)
	default:
		for range pick(g, 0, 0, 2, 2, 2, 5, 5, 36) { // sometimes more than there are registers
			g.declare(g.number(), 1)
		}
		g.stmts(2+g.IntN(5), 3)
	}
	g.observe(outer)
	t := g.number()
	g.mix(g.column(t), variable{name: g.expr(t, 1), typ: t})
}

func declared(list []variable) (text, names string) {
	for _, v := range list {
		text, names = text+v.name+" "+v.typ+", ", names+v.name+", "
	}
	return text, names
}

// signature writes the directive, and starts the function.
func (g *generator) signature(bindings, own string) {
	if g.instance != "" {
		bindings += " F=" + strings.Trim(g.instance, "[]")
	}
	params, _ := declared(g.params)
	results, _ := declared(g.results)
	g.line("%s", either(fmt.Sprintf("//stoa:kernel Kernel%d%s", g.seed, bindings), ""))
	g.line("func %s%d%s(%s%s) (%s) {", either("src", "ref"), g.seed, g.typeParams(), own, params, results)
}

func (g *generator) typeParams() string {
	if g.instance == "" {
		return ""
	}
	return "[F float32 | float64]"
}

func (g *generator) sliceKernel() {
	rows := "len(" + g.param("usually", "[]int32") + ")"
	around := g.capture(g.scalars)
	header, end := "", "}"
	g.ascending = true
	switch g.IntN(12) {
	case 0:
		header = "for i := 0; i < " + rows + "; i++ {"
	case 1:
		header = "for i := " + g.few() + "; i < " + rows + "-1; i++ {"
	case 2:
		header, g.ascending = "for i := "+rows+" - 1; i >= 0; i-- {", false
	case 3:
		header = "for i := 1; i < " + rows + "; i += " + pick(g, "2", "3", "1+"+g.few()) + " {"
	case 4:
		header = "for counter := range int32(" + rows + ") {\ni := int(counter)"
	case 5:
		g.ordered, g.depth = true, 2
		around += "width := 17 + " + g.few() + "\nfor y := range " + rows + " / width {\n"
		header, end = "for x := "+pick(g, "0", "1")+"; x < width; x++ {\ni := y*width + x", "}\n}"
	default:
		header = "for i := range usually {"
	}
	loop := g.capture(func() {
		g.line("rows:\n%s\n%s", header, either("", "row++"))
		g.row()
	})
	g.signature("", "")
	if g.chance(10) { // the loop is in a helper
		params, args := declared(g.params)
		results, _ := declared(g.results)
		name := fmt.Sprint(either("src", "ref"), g.seed, "Loop")
		call := name + strings.NewReplacer(f32, generic, f64, generic).Replace(g.instance) + "(" + args + ")"
		if results != "" {
			call = "return " + call
		}
		g.line("%s\n}\n\nfunc %s%s(%s) (%s) {", call, name, g.typeParams(), params, results)
	}
	g.line("%s%s\n%s%s%s", &g.before, either("", "row := -1\n_ = row"), around, withoutUnused("rows", loop), end)
	g.line("%s%sreturn\n}", finishMark, &g.after)
}

// scalars writes code before the loop, whose values the rows read, and code after it.
func (g *generator) scalars() {
	for range g.IntN(3) {
		t, name := g.floatType(), g.name()
		x := g.param("one_"+t, t)
		switch g.IntN(4) {
		case 0:
			g.line("%s := %s + 1", name, rounded(t, x, "*", "0.3"))
		case 1:
			g.line("%s := %s(%s.Exp(float64(%s) / 8))", name, t, either("math", "math64"), x)
		case 2:
			g.line("%s := %s\nfor range 3 {\n%[1]s = %[3]s + 1\n}", name, x, rounded(t, name, "*", x))
		default:
			g.line("%s := map[bool]%s{true: %s}[%[3]s > 0]", name, t, x)
		}
		g.line("_ = %s", name)
		g.scope = append(g.scope, variable{name, t, false})
		if g.chance(40) {
			fmt.Fprintf(&g.after, "%s = %s(%s + %s)\n", g.result("int16", "0"), either("int16", "saturate[int16]"), rounded(t, name, "*", x), x)
		}
	}
}

// rowKernel writes a kernel in row form, and a function that runs it on a slice of components.
func (g *generator) rowKernel() {
	flags := g.chance(30)
	body := g.capture(func() {
		g.line("i := r.Index\n_ = i")
		if g.instance != "" {
			g.line("ownA_, ownB_ := F(r.A_float32), F(r.B_float64)")
		}
		g.row()
		if g.instance != "" {
			g.line("r.A_float32, r.B_float64 = float32(ownA_), float64(ownB_)")
		}
		g.line("r.B_uint32 += e.Slot() ^ e.Generation()")
		if flags {
			g.line("%s = %s", g.result(bln, "true"), g.expr(bln, 2))
			return
		}
		for range g.IntN(3) {
			t := g.number()
			g.line("%s = %s", g.result(t, "2"), g.expr(t, 2))
		}
	})
	g.signature(" r=Body", "r *body, e core.Entity, ")
	g.line("%s%sreturn\n}", &g.before, body)

	params, args := declared(g.params)
	results, names := declared(g.results)
	var start, add, finish, own string
	for _, r := range g.results {
		own += r.name + "Row, "
		switch {
		case flags:
			results, add = r.name+" []bool", fmt.Sprintf("%s = append(%[1]s, %[1]sRow)\n", r.name)
		case isFloat(r.typ):
			start += fmt.Sprintf("var %sParts sum[%s]\n", r.name, r.typ)
			add += fmt.Sprintf("*%sParts.at(row) += %[1]sRow\n", r.name)
			finish += fmt.Sprintf("%s = %[1]sParts.total()\n", r.name)
		default:
			add += fmt.Sprintf("%s += %[1]sRow\n", r.name)
		}
	}
	if len(g.results) > 0 {
		names, own = strings.TrimSuffix(names, ", ")+" = ", strings.TrimSuffix(own, ", ")+" := "
	}
	call := fmt.Sprintf("Kernel%d(s, %s)", g.seed, args)
	if flags {
		call = "append([]bool(nil), " + call + "...)"
	}
	params, results = g.instantiate(params), g.instantiate(results)
	kernel := fmt.Sprintf("onSpan(rows, Kernel%dAccess, func(s core.Span) { %s%s })\n", g.seed, names, call)
	reference := fmt.Sprintf("%sfor row, e := range entities(len(rows)) {\nr := rows[row]\n%sref%d%s(&r, e, %s)\nrows[row] = r\n%s}\n%s",
		g.instantiate(start), own, g.seed, g.instance, args, add, finish)
	g.line("\nfunc %sRows%d(rows []body, %s) (%s) {\n%sreturn\n}", either("src", "ref"), g.seed, params, results, either(kernel, reference))
}

// instantiate puts the type argument into declarations.
func (g *generator) instantiate(text string) string {
	t := strings.Trim(g.instance, "[]")
	return strings.NewReplacer(" F,", " "+t+",", "]F,", "]"+t+",", "[F]", "["+t+"]").Replace(text)
}
