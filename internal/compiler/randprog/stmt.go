package randprog

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) stmts(n, depth int) {
	for range n {
		switch {
		case depth > 0 && g.chance(g.branches):
			pick(g, g.branch, g.branch, g.choice)(depth)
		case depth > 0 && g.inner < 2 && g.chance(g.loops):
			g.loop(depth)
		case !g.sealed && g.chance(g.idioms):
			g.idiom()
		case g.chance(g.data):
			g.structure()
		case depth > 0 && !g.sealed && g.chance(g.calls):
			g.closure()
		case g.hazard():
			g.line("if %s == 0 {\npanic(\"zero\")\n}", g.usually())
		case len(g.arrays) > 0 && g.chance(20):
			g.assignElement()
		case g.chance(35):
			g.declare(g.anyType(), 3)
		default:
			g.assign()
		}
	}
}

// scoped runs write, and then forgets what that declared.
func (g *generator) scoped(write func()) {
	outer := g.context
	g.scope, g.arrays = slices.Clone(g.scope), slices.Clone(g.arrays)
	write()
	g.context = outer
}

// block writes statements in a scope of their own.
func (g *generator) block(depth int) {
	g.scoped(func() {
		outer := len(g.scope)
		g.stmts(1+g.IntN(3), depth-1)
		g.observe(outer)
	})
}

// seal forbids changes to all that is in scope.
func (g *generator) seal() {
	g.sealed = true
	for i := range g.scope {
		g.scope[i].writable = false
	}
	for i := range g.arrays {
		g.arrays[i].writable = false
	}
}

func (g *generator) declare(t string, depth int) string { return g.define(t, g.expr(t, depth)) }

func (g *generator) define(t, value string) string {
	name := g.name()
	g.line("%s := %s\n_ = %[1]s", name, value)
	g.scope = append(g.scope, variable{name, t, true})
	return name
}

// observe makes the variables from this place in the scope on affect a column.
func (g *generator) observe(from int) {
	for _, v := range g.scope[from:] {
		if !g.sealed {
			g.mix(g.column(v.typ), v)
		}
	}
}

// mix makes v affect a variable of its type.
func (g *generator) mix(into string, v variable) {
	switch {
	case isFloat(v.typ):
		g.line("%s = keep(%[1]s, %s)", into, v.name)
	case v.typ == bln:
		g.line("%s = %[1]s != %s", into, v.name)
	default:
		g.line("%s += %s", into, v.name)
	}
}

func (g *generator) target(t string) string {
	names := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return !v.writable || v.typ != t })
	switch {
	case len(names) > 0 && (g.sealed || g.chance(65)):
		return pick(g, names...).name
	case g.sealed:
		return "_"
	}
	return g.column(t)
}

func (g *generator) assign() {
	t := g.anyType()
	switch to := g.target(t); {
	case to == "_":
	case g.chance(15):
		if other := g.target(t); other != to {
			g.hazardous = true // which of the two is assigned before a panic is open
			g.line("%s, %s = %[2]s, %s", to, other, pick(g, to, g.expr(t, 1)))
		}
	case t != bln && g.chance(30):
		g.line("%s %s %s", to, pick(g, "+=", "-="), g.right(t, 2))
	case t != bln && g.chance(10):
		g.line("%s%s", to, pick(g, "++", "--"))
	case isFloat(t) && g.chance(10):
		g.line("%s %s", to, either("*= ", "= "+t+"("+to+" * ")+"("+g.right(t, 2)+")"+either("", ")"))
	case t != bln && g.chance(10):
		g.line("lower(&%s, %s)", to, g.expr(t, 2))
	default:
		g.line("%s = %s", to, g.expr(t, 3))
	}
}

// arm writes a block that may end in a jump.
func (g *generator) arm(depth int) {
	if g.block(depth); !g.chance(30) {
		return
	}
	var jumps []string
	if g.inner > 0 {
		jumps = append(jumps, "break", "continue")
	}
	for _, label := range g.labels {
		jumps = append(jumps, "break "+label, "continue "+label)
	}
	switch {
	case g.returns != "":
		jumps = append(jumps, "return "+g.expr(g.returns, 1))
	case g.sealed:
		jumps = append(jumps, "continue")
	case g.rowForm:
		jumps = append(jumps, "return")
	default:
		jumps = append(jumps, "continue rows")
	}
	g.line("%s", pick(g, jumps...))
}

func (g *generator) branch(depth int) {
	g.line("if %s {", g.expr(bln, 2))
	for g.arm(depth); g.chance(20); g.arm(depth) {
		g.line("} else if %s {", g.expr(bln, 2))
	}
	if g.chance(40) {
		g.line("} else {")
		g.arm(depth)
	}
	g.line("}")
}

// choice writes a switch.
func (g *generator) choice(depth int) {
	tagged, cases := g.chance(60), 2+g.IntN(3)
	if tagged {
		g.line("switch %s & 7 {", g.expr(g.integerType(), 2))
	} else {
		g.line("switch {")
	}
	fallback, values := g.IntN(cases+1), g.Perm(8)
	for c := range cases {
		switch {
		case c == fallback:
			g.line("default:")
		case !tagged:
			g.line("case %s:", g.expr(bln, 2))
		case g.chance(30):
			g.line("case %d, %d:", values[c], values[c+4])
		default:
			g.line("case %d:", values[c])
		}
		if g.chance(15) {
			g.line("if %s {\nbreak\n}", g.expr(bln, 1))
		}
		if c < cases-1 && g.chance(20) {
			g.block(depth)
			g.line("fallthrough")
		} else {
			g.arm(depth)
		}
	}
	g.line("}")
}

// A function is a helper or a closure with no side effect.
type function struct {
	name, result string
	params       []string
	more         string // the arguments after those
}

func (g *generator) call(f function, depth int) string {
	var args []string
	for _, t := range f.params {
		args = append(args, g.expr(t, min(depth, 1)))
	}
	return fmt.Sprintf("%s(%s%s)", f.name, strings.Join(args, ", "), strings.ReplaceAll(f.more, "few", g.few()))
}

// functionBody writes a function from its parameters on, with more of them at the end.
func (g *generator) functionBody(name, more string) function {
	f := function{name: name, result: g.anyType()}
	g.returns, g.inner, g.labels = f.result, 0, nil
	var params []string
	outer := len(g.scope)
	for range 1 + g.IntN(2) {
		p := variable{g.name(), g.anyType(), true}
		f.params, params, g.scope = append(f.params, p.typ), append(params, p.name+" "+p.typ), append(g.scope, p)
	}
	g.line("(%s%s) %s {", strings.Join(params, ", "), more, f.result)
	g.stmts(1+g.IntN(3), 1)
	result := g.declare(f.result, 2)
	for _, v := range g.scope[outer:] {
		if v.typ == f.result && v.name != result {
			g.mix(result, v)
		}
	}
	g.line("return %s\n}", result)
	return f
}

func (g *generator) helper() {
	var f function
	g.scoped(func() {
		name := either("src", "ref") + fmt.Sprint(g.seed, g.name())
		g.inHelper, g.sealed = true, true
		g.text.WriteString("func " + name)
		f = g.functionBody(name, ", i, few int")
	})
	f.more = ", i, few"
	g.functions = append(g.functions, f)
}

// closure declares one that only reads what it captures, or one that changes it too.
func (g *generator) closure() {
	name, pure := g.name(), g.chance(50)
	var f function
	g.scoped(func() {
		if pure {
			g.seal()
		}
		g.text.WriteString(name + " := func")
		f = g.functionBody(name, "")
	})
	g.hazardous = true
	g.define(f.result, g.call(f, 1))
	if pure {
		g.functions = append(slices.Clip(g.functions), f)
	}
}
