package randprog

import "fmt"

// idiom writes one of the ways in which rows work together. Only reductions
// keep the rows independent from inside an inner loop.
func (g *generator) idiom() {
	switch {
	case g.rowForm && g.inner > 0:
		g.assign()
	case g.rowForm:
		g.scatter()
	case g.inner > 0 || g.returns != "":
		g.reduce()
	default:
		pick(g, g.reduce, g.reduce, g.reduce, g.best, g.best, g.previous, g.last, g.scan, g.exit,
			g.scatter, g.scatter, g.affine, g.affine, g.induction, g.compact, g.distant)()
	}
}

// result adds a named result, which starts with a value.
func (g *generator) result(t, start string) string {
	name := g.name()
	g.results = append(g.results, variable{name: name, typ: t})
	fmt.Fprintf(&g.before, "%s = %s\n", name, start)
	return name
}

// carried returns a new variable that outlasts the loop: a result, what a parameter
// points to, a field of that, or a package variable.
func (g *generator) carried(t string) string {
	switch {
	case g.chance(15):
		return "(*" + g.param("one_"+g.name(), "*"+t) + ")"
	case t == f32 && g.chance(15):
		return g.param("one_"+g.name(), "*record") + ".At.Y"
	case t != generic && !g.taken[t] && g.chance(15):
		g.taken[t] = true
		return "state_" + t
	}
	return g.result(t, pick(g, g.constant(t), g.param("one_"+t, t)))
}

// sum adds or subtracts terms in a new float variable. Looped says that a row may get here more than once.
func (g *generator) sum(t string, looped bool, terms ...string) {
	name, place := g.partial(t, "sum", "+")
	for _, x := range terms {
		sign := pick(g, "+", "+", "-")
		if looped || len(terms) > 1 {
			x = either("", name+"Parts.guard(row, "+sign+"1, ") + x + either("", ")")
		}
		g.line("%s %s= %s", place, sign, x)
	}
}

// partial returns a new result that is gathered in partial results, and the row's place in it.
func (g *generator) partial(t, kind, op string) (name, place string) {
	name = g.result(t, "1.5")
	fmt.Fprintf(&g.before, "%s\n", either("", fmt.Sprintf("%sParts := new(%s[%s])", name, kind, t)))
	g.finish += fmt.Sprintf("%s = %s(%[1]s %[3]s %[1]sParts.total())\n", name, t, op)
	return name, either(name, "*"+name+"Parts.at(row)")
}

func (g *generator) reduce() {
	t := g.anyType()
	switch x := g.expr(t, 2); {
	case t == bln:
		g.line(pick(g, "%s = %s || %[1]s", "%s = %[2]s && %[1]s", "if %[2]s {\n%[1]s = true\n}"), g.carried(t), x)
	case g.chance(25):
		g.line(pick(g, "%s = min(%[1]s, %s)", "%s = max(%[2]s, %[1]s)"), g.carried(t), x)
	case !isFloat(t):
		g.line("%s %s %s", g.carried(t), pick(g, "+=", "+=", "-=", "*=", "&=", "|=", "^="), x)
	case g.ordered:
	case g.chance(20):
		_, place := g.partial(t, "product", "*")
		g.line("%s *= 1 + min(max(%s, -0.25), 0.25)", place, x)
	case g.chance(15):
		g.sum(t, g.inner > 0, x, g.leaf(t))
	default:
		g.sum(t, g.inner > 0, x)
	}
}

// best writes a minimum or a maximum by if, perhaps with where it is.
func (g *generator) best() {
	t := g.number()
	x, best := g.declare(t, 2), g.carried(t)
	test := fmt.Sprintf(pick(g, "%s %s %s", "%[3]s %[2]s %[1]s"), x, pick(g, "<", ">", "<=", ">="), best)
	if g.chance(25) {
		test = g.expr(bln, 1) + " && " + test
	}
	g.line("if %s {\n%s = %s", test, best, x)
	if g.chance(60) {
		g.line("%s = i", g.carried(idx))
	}
	if t := g.anyType(); g.chance(25) {
		g.line("%s = %s", g.carried(t), g.expr(t, 1))
	}
	g.line("}")
}

// previous carries a value from each row to the next, and perhaps on to the one after.
func (g *generator) previous() {
	t := g.anyType()
	x, v := g.declare(t, 2), g.carried(t)
	if g.define(t, v); g.chance(30) {
		older := g.carried(t)
		g.define(t, older)
		g.line("%s = %s", older, v)
	}
	g.line("%s = %s", v, x)
}

// last keeps the value of the latest row that meets a condition.
func (g *generator) last() {
	t := g.anyType()
	v := g.carried(t)
	g.line("if %s {", g.expr(bln, 2))
	if g.line("%s = %s\n}", v, g.expr(t, 2)); g.chance(50) {
		g.define(t, v)
	}
}

// scan writes a running total of integers.
func (g *generator) scan() {
	t := g.integerType()
	v := g.carried(t)
	g.line("%s %s %s", v, pick(g, "+=", "-="), g.right(t, 1))
	g.define(t, v)
}

// exit leaves the row loop, in a few rows.
func (g *generator) exit() {
	rare := pick(g, g.usually()+" <= 0", "i == 30+9*"+g.few(), "i > 50 && "+g.expr(bln, 1))
	g.line("if %s {\n%s = i\n%s\n}", rare, g.carried(idx), pick(g, "break rows", finishMark+"return"))
}

// recurrence writes a variable that each row may compute from what the row before left.
func (g *generator) recurrence() {
	t := g.anyType()
	v := g.carried(t)
	old := g.define(t, v)
	g.observe(len(g.scope) - 1)
	if g.chance(50) {
		g.line("if %s {", g.expr(bln, 2))
		defer g.line("}")
	}
	g.line("%s = %s", v, pick(g, g.expr(t, 1), g.expr(t, 2), old))
}
