package randprog

import (
	"fmt"
	"strings"
)

// loop writes a loop inside the row loop.
func (g *generator) loop(depth int) {
	if !g.sealed && !g.ordered && g.inner == 0 && g.returns == "" && g.chance(15) {
		g.neighbours()
		return
	}
	j, label := g.name(), "l"+g.name()
	text := g.capture(func() {
		g.scoped(func() {
			g.header(j, label)
			g.inner, g.labels = g.inner+1, append(g.labels, label)
			lookups := g.lookups
			g.lookups = pick(g, lookups, 20)
			g.block(depth)
			g.lookups = lookups
		})
	})
	g.line("%s}", withoutUnused(label, text))
}

// withoutUnused removes a label that nothing jumps to, which Go would refuse.
func withoutUnused(label, text string) string {
	if strings.Contains(text, " "+label+"\n") {
		return text
	}
	return strings.Replace(text, label+":\n", "", 1)
}

// header starts a loop with the counter j.
func (g *generator) header(j, label string) {
	few := g.name()
	g.line("%s := int(%s & 7)\n_ = %[1]s", few, g.expr(g.integerType(), 1))
	lo, hi := g.bounds()
	from := pick(g, "0", "0", "1", g.few(), "int("+lo+")", "int("+lo+")", "i", few)
	to := pick(g, "5", "20", g.few(), "int("+hi+")", "int("+hi+")", few)
	if from == "i" {
		to = pick(g, "i+3", "i+"+few)
	}
	counter := variable{j, idx, false}
	var head string
	switch g.IntN(14) {
	case 0:
		head = fmt.Sprintf("for %s := range %s {", j, to)
	case 1:
		head = fmt.Sprintf("for %s := %s; %[1]s >= %[3]s; %[1]s -= %[4]d {", j, to, from, 1+g.IntN(2))
	case 2:
		head = fmt.Sprintf("for %s := %s; %[1]s <= %[3]s; %[1]s += %[4]d {", j, from, to, 1+g.IntN(3))
	case 3:
		counter.typ = pick(g, i32, "uint8", "int64", u32)
		head = fmt.Sprintf("for %s := %s(%s); %[1]s < %[2]s(%[4]s); %[1]s++ {", j, counter.typ, lo, hi)
	case 4:
		t := pick(g, g.numbers...)
		element := variable{g.name(), t, true}
		head = fmt.Sprintf("for %s, %s := range &table_%s {\n_ = %[2]s", j, element.name, t)
		g.scope = append(g.scope, element)
	case 5:
		head = fmt.Sprintf("for %s := 0; %[1]s < 6 && %s; %[1]s++ {", j, g.expr(bln, 2))
	case 6:
		g.line("%s := 0", j)
		head = fmt.Sprintf("for {\nif %s++; %[1]s > %s {\nbreak\n}", j, few)
	case 7:
		g.line("%s := %s", j, few)
		head = fmt.Sprintf("for %s != 0 {\n%[1]s /= 2", j)
	case 8:
		head = fmt.Sprintf("for %s := 1; %[1]s < %s; %[1]s += %s {", j, to, pick(g, j, few+"+1"))
	default:
		head = fmt.Sprintf("for %s := %s; %[1]s < %[3]s; %[1]s++ {", j, from, to)
	}
	g.line("%s:\n%s\n_ = %s", label, head, j)
	g.scope, g.counters = append(g.scope, counter), append(g.counters, j)
}

// neighbours writes a loop over a sub-slice, whose sum goes to partial results.
func (g *generator) neighbours() {
	t, total, pass, j := g.floatType(), g.name(), g.name(), g.name()
	lo, hi := g.bounds()
	g.line("%s := %s", total, g.leaf(t))
	g.line("%s", either("", fmt.Sprintf("var %sParts sum[%s]", total, t)))
	g.line("for %s, %s := range %s[%s/8:max(%s, 4)] {\n_, _ = %[1]s, %[2]s", pass, j, g.param("near", "[]int32"), lo, hi)
	g.scoped(func() {
		g.seal()
		g.counters, g.labels, g.inner = append(g.counters, j), nil, 2
		g.define(t, g.table(t)+"["+j+"]")
		g.stmts(g.IntN(3), 0)
		if g.dependent {
			g.line("%s[%s] -= %s", g.output(t), j, g.expr(t, 1))
		}
		if g.chance(30) {
			g.line("if %s {\ncontinue\n}", g.expr(bln, 1))
		}
		g.line("%s += %s\n}", either(total, fmt.Sprintf("*%sParts.at(%s)", total, pass)), g.expr(t, 2))
	})
	g.line("%s", either("", fmt.Sprintf("%s += %[1]sParts.total()", total)))
	g.scope = append(g.scope, variable{total, t, false})
}

// scatterLoop writes a loop whose passes write where those of other rows do.
func (g *generator) scatterLoop() {
	label := "l" + g.name()
	text := g.capture(func() {
		g.scoped(func() {
			g.header(g.name(), label)
			g.scatter()
		})
	})
	g.line("%s}", withoutUnused(label, text))
}

// chain writes one long run of dependent operations, perhaps in an inner loop: the
// shape that the compiler pipelines.
func (g *generator) chain() {
	t := pick(g, f32, f32, f64)
	total, looped := g.column(t), !g.dependent && g.chance(50)
	last := total
	g.scoped(func() {
		if looped {
			lo, hi := g.bounds()
			g.line("for j := %s; j < %s; j++ {", pick(g, "0", g.few(), "int("+lo+")"), pick(g, g.few(), "37", "int("+hi+")"))
			last = fmt.Sprintf("(%s[j] - %s(i))", g.table(t), t)
		}
		g.scope = []variable{{g.param("one_"+t, t), t, false}}
		steps := []string{"(%s + %s)", "(%s - %s)", rounded(t, "%s", "*", "%s"), "max(%s, %s)"}
		if g.chance(60) {
			steps = append(steps, rounded(t, "%s", "/", "%s"), t+"(math.Sqrt(math.Abs(float64(%s - %s))))")
		}
		for range 6 + g.IntN(30) {
			name := g.name()
			g.line("%s := "+pick(g, steps...), name, last, pick(g, pick(g, g.scope...).name, "1.25", t+"("+g.few()+")"))
			if last = name; g.chance(25) {
				g.scope = append(g.scope, variable{name, t, false})
			}
		}
		g.line("%s += %s", total, last)
		if !g.ordered && !g.rowForm && g.chance(30) {
			g.sum(t, looped, last)
		}
		if looped {
			g.line("}")
		}
	})
}
