package randprog

import (
	"slices"
)

func (g *generator) stmts(n, depth int) {
	for range n {
		switch {
		case depth > 0 && g.chance(g.branches):
			g.branch(depth)
		case depth > 0 && g.inner < 2 && g.chance(g.loops):
			g.loop(depth)
		case g.inHelper == "" && g.chance(g.reduces):
			g.reduce()
		case g.chance(35):
			g.declare(pick(g, g.number(), g.number(), pick(g, all...)), 3)
		default:
			g.assign()
		}
	}
}

// block writes statements in a scope of their own.
func (g *generator) block(depth int) {
	outer := len(g.scope)
	g.stmts(1+g.IntN(3), depth-1)
	g.observe(outer)
	g.scope = g.scope[:outer]
}

func (g *generator) target(t string) string {
	names := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return !v.writable || v.typ != t })
	if len(names) == 0 {
		return "_"
	}
	return pick(g, names...).name
}

func (g *generator) assign() {
	t := pick(g, g.number(), g.number(), g.number(), pick(g, all...))
	to, other := g.target(t), g.target(t)
	switch {
	case to == "_":
	case g.chance(15) && to != other:
		g.line("%s, %s = %[2]s, %s", to, other, pick(g, to, g.expr(t, 1)))
	case t != bln && g.chance(30):
		g.line("%s %s %s", to, pick(g, "+=", "-="), g.right(t, 2))
	case t != bln && g.chance(10):
		g.line("%s++", to)
	case t == f32 && g.chance(10):
		g.line("lower(&%s, %s)", to, g.expr(t, 2))
	default:
		g.line("%s = %s", to, g.expr(t, 3))
	}
}

func (g *generator) branch(depth int) {
	side := func() {
		if g.block(depth); !g.chance(30) {
			return
		}
		var exits []string
		if g.inner > 0 {
			exits = append(exits, "break", "continue")
		}
		if g.inHelper != "" {
			exits = append(exits, "return "+g.expr(g.inHelper, 1))
		} else {
			exits = append(exits, "continue")
		}
		g.line("%s", pick(g, exits...))
	}
	g.line("if %s {", g.expr(bln, 2))
	for side(); g.chance(20); side() {
		g.line("} else if %s {", g.expr(bln, 2))
	}
	if g.chance(40) {
		g.line("} else {")
		side()
	}
	g.line("}")
}

func (g *generator) loop(depth int) {
	// A bound must not change in the loop, so it gets a variable that nothing assigns.
	j, few := g.name(), g.name()
	g.line("%s := int(%s & 7)\n_ = %[1]s", few, g.expr(i32, 1))
	from := pick(g, "0", "0", "1", "m", "int(lo[i])", "int(lo[i])", "i", few)
	to := pick(g, "5", "m", "int(n&7)", "len(tf)-len(lo)", "int(hi[i])", "int(hi[i])", few)
	if from == "i" {
		to = pick(g, "i+3", "i+"+few)
	}
	outer, counters := len(g.scope), len(g.counters)
	g.scope, g.counters = append(g.scope, variable{j, idx, false}), append(g.counters, j)
	switch g.IntN(10) {
	case 0:
		g.line("for %s := range %s {", j, to)
	case 1:
		g.line("for %s := %s; %[1]s >= %[3]s; %[1]s -= %[4]d {", j, to, from, 1+g.IntN(2))
	case 2:
		g.line("for %s := %s; %[1]s <= %[3]s; %[1]s += %[4]d {", j, from, to, 1+g.IntN(3))
	case 3:
		g.line("for %s := lo[i]; %[1]s < hi[i]; %[1]s++ {", j)
		g.scope[outer].typ = i32
	case 4:
		element := g.name()
		g.line("for %s, %s := range tf {\n_ = %[2]s", j, element)
		g.scope = append(g.scope, variable{element, f32, true})
	default:
		g.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", j, from, to)
	}
	g.line("_ = %s", j)
	lookups := g.lookups
	g.inner, g.lookups = g.inner+1, pick(g, lookups, 20)
	g.block(depth)
	g.inner, g.lookups = g.inner-1, lookups
	g.scope, g.counters = g.scope[:outer], g.counters[:counters]
	g.line("}")
}

func (g *generator) reduce() {
	r := pick(g, []struct{ typ, text string }{
		{f32, "$sum32 += %s"}, {f32, "$sum32 -= %s"}, {f64, "$sum64 += %s"},
		{bln, "if %s {\ncount++\n}"}, {idx, "count += %s"}, {idx, "first = min(first, %s)"},
		{f32, "least = min(least, %s)"}, {f64, "most = max(%s, most)"}, {u32, "wraps += %s"}, {i32, "top = max(top, %s)"},
	}...)
	g.line(r.text, g.expr(r.typ, 2))
}

// chain writes one long run of dependent operations, perhaps in an inner loop: the
// shape that the compiler pipelines.
func (g *generator) chain() {
	t := pick(g, f32, f32, f64)
	g.mixing, g.lookups, g.calls, g.roots = min(g.mixing, 10), 0, 0, 0
	outer, looped := len(g.scope), g.chance(50)
	last := map[string]string{f32: "a[i]", f64: "c[i]"}[t]
	total := last
	if looped {
		g.line("for j := %s; j < %s; j++ {", pick(g, "0", "m", "int(lo[i])"), pick(g, "m", "len(tf)", "int(hi[i])"))
		last = "(" + tables[t] + "[j] - " + t + "(b[i]))"
		g.scope = slices.DeleteFunc(g.scope, func(v variable) bool { return v.name == total })
		outer--
	}
	steps := []string{"(%s + %s)", "(%s - %s)", "$round" + t + "(%s * %s)", "max(%s, %s)"}
	if g.chance(60) {
		steps = append(steps, "$round"+t+"(%s / %s)", t+"(math.Sqrt(math.Abs(float64(%s - %s))))")
	}
	for range 6 + g.IntN(30) {
		name := g.name()
		g.line("%s := "+pick(g, steps...), name, last, pick(g, g.leaf(t), "1.25", t+"(p)", t+"(m)"))
		if last = name; g.chance(25) {
			g.scope = append(g.scope, variable{name, t, false})
		}
	}
	if g.line("%s += %s", total, last); g.chance(30) {
		g.line("$sum%s += %s", t[len(t)-2:], last)
	}
	if g.scope = g.scope[:outer]; looped {
		g.line("}")
		g.scope = append(g.scope, variable{total, t, true})
	}
}
