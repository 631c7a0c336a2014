package randprog

import "fmt"

// This file has the writes that are not to the row's own element.

func (g *generator) update(place, t string) {
	switch {
	case t == bln || g.chance(40):
		g.line("%s = %s", place, g.expr(t, 2))
	case g.chance(25):
		g.line("%s++", place)
	case g.chance(15):
		g.line("%s = max(%[1]s, %s)", place, g.leaf(t))
	default:
		g.line("%s %s %s", place, pick(g, "+=", "-="), g.expr(t, 2))
	}
}

// scatter writes at an index that rows may share, once or twice.
func (g *generator) scatter() {
	t := g.anyType()
	out := g.output(t)
	for range pick(g, 1, 1, 2) {
		at := g.name()
		if g.hazard() {
			g.line("%s := %s", at, g.usually())
		} else {
			g.line("%s := %s & %d", at, g.expr(g.integerType(), 1), pick(g, 3, 31, 63))
		}
		g.hazardous = true
		g.update(out+"["+at+"]", t)
	}
}

// affine writes at an offset, at a stride or in reverse.
func (g *generator) affine() {
	t := g.anyType()
	out := g.output(t)
	for _, at := range pick(g, [][]string{
		{"i+3"}, {"i+1+" + g.few()}, {"2*i+1"}, {"2*i+2", "2*i+3"}, {"3*i+1", "3*i+3", "3*i+2"}, {"4*i+" + g.few()},
		{"len(" + out + ")-1-i"}, {"len(" + out + ")-2*i-2"}, {"i*(" + g.few() + "&3)+1"}, {"i+1", "i+2"}, {"i/2"}, {"5"},
	}...) {
		g.update(out+"["+at+"]", t)
	}
}

// induction writes at a variable that the rows step.
func (g *generator) induction() {
	t, counter := g.anyType(), pick(g, idx, idx, i32, u32)
	out := g.output(t)
	at, step := g.result(counter, "2"), pick(g, "++", " += 2", " += 3", " += "+counter+"("+g.few()+"&3)")
	if g.chance(25) {
		at, step = g.result(counter, counter+"(len("+out+")-1)"), "--"
	}
	g.update(out+"["+at+"]", t)
	g.line("%s%s", at, step)
}

// compact keeps the values that meet a condition, in another slice or in place.
func (g *generator) compact() {
	t, n := g.anyType(), g.result(pick(g, idx, idx, i32), "0")
	var out, value string
	if g.ascending && g.chance(40) {
		out = g.param("row_"+g.name(), "[]"+t)
		value = g.define(t, out+"[i]")
	} else {
		out, value = g.output(t), g.declare(t, 1)
	}
	g.line("if %s {\n%s[%s] = %s", g.expr(bln, 2), out, n, value)
	if g.chance(30) {
		g.line("%s[%s] = i", g.output(idx), n)
	}
	g.line("%s++\n}", n)
}

// distant reads a slice that it writes, in an order that forms no cycle.
func (g *generator) distant() {
	t := g.anyType()
	out := g.output(t)
	written, ahead, behind := out+"[i+20]", pick(g, "1", "2", "7", "8", "17", g.few()), pick(g, "1", "3", "8", "16", g.few())
	if !g.ascending {
		ahead, behind = "-"+ahead, "-"+behind
	}
	if g.chance(50) {
		g.define(t, fmt.Sprintf("%s[i+20+ %s]", out, ahead))
		g.line("%s = %s", written, g.expr(t, 2))
	} else {
		g.line("%s = %s", written, g.expr(t, 2))
		g.define(t, fmt.Sprintf("%s[i+20- %s]", out, behind))
	}
}

// tangle reads and writes one slice at any places, so that rows may well depend on each other.
func (g *generator) tangle() {
	t := g.anyType()
	out := g.output(t)
	stride := pick(g, "i", "i", "i", "2*i", "len("+out+")-40-i")
	for n := range 2 + g.IntN(3) {
		at := fmt.Sprintf("%s+%d", stride, 1+g.IntN(pick(g, 3, 10, 30)))
		if g.chance(35) {
			at = pick(g, stride+"+1+"+g.few(), stride+"+1+5*"+g.few(), "2*i+1", "9", g.few(), "i/2", g.leaf(g.integerType())+"&63")
		}
		guarded := g.chance(20)
		switch {
		case n != 1 && g.chance(60):
			g.define(t, out+"["+at+"]")
		case guarded:
			g.line("if %s {", g.expr(bln, 1))
			g.line("%s[%s] = %s\n}", out, at, g.expr(t, 1))
		default:
			g.update(out+"["+at+"]", t)
		}
	}
}
