package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// An array is a fixed array in scope, with the length of each of its dimensions.
type array struct {
	variable
	lengths []int
}

// element returns an element of a at any index.
func (g *generator) element(a array, depth int) string {
	text := a.name
	for _, n := range a.lengths {
		switch {
		case g.hazard():
			text += fmt.Sprintf("[%s*%d/31]", g.usually(), n)
		case g.chance(30):
			text += fmt.Sprintf("[%d]", g.IntN(n))
		case len(g.counters) > 0 && g.chance(50):
			text += fmt.Sprintf("[%s%%%d]", pick(g, g.counters...), n)
		default:
			text += fmt.Sprintf("[uint32(%s)%%%d]", g.expr(g.integerType(), min(depth, 1)), n)
		}
	}
	return text
}

// lookup returns a read of an array or a table.
func (g *generator) lookup(t string, depth int) string {
	arrays := slices.DeleteFunc(slices.Clone(g.arrays), func(a array) bool { return a.typ != t })
	switch {
	case len(arrays) > 0 && g.chance(70):
		return g.element(pick(g, arrays...), depth)
	case g.inHelper || t != generic && g.chance(15):
		return g.element(array{variable{name: "table_" + t}, []int{32}}, depth)
	case g.chance(10):
		return fmt.Sprintf("at(%s, int(%s))", g.table(t), g.index(depth))
	}
	return g.table(t) + "[" + g.index(depth) + "]"
}

// index returns an index into a table. It is never plain i, which would tie the table's length to the rows.
func (g *generator) index(depth int) string {
	switch {
	case g.hazard():
		return g.usually() + pick(g, "", "-1", "+5")
	case len(g.counters) > 0 && g.chance(60):
		return pick(g, g.counters...) + "+1"
	case g.chance(30):
		return pick(g, "0", "5", g.few(), "i+1", "i+1+"+g.few(), "i+7", "i/2", "max(i-1, 0)", "(i+3)%37")
	}
	return g.expr(g.integerType(), depth) + "&31"
}

// open brings the fields of a record into scope.
func (g *generator) open(name string, writable bool) {
	for _, f := range []variable{{"X", f32, true}, {"Y", f64, true}, {"N", "int16", true}, {"On", bln, true}, {"At.X", f32, true}, {"At.Y", f32, true}, {"V[2]", f32, true}} {
		g.scope = append(g.scope, variable{name + "." + f.name, f.typ, writable})
	}
	g.arrays = append(g.arrays, array{variable{name + ".V", f32, writable}, []int{4}}, array{variable{name + ".Grid", i32, writable}, []int{2, 3}})
}

// structure declares an array, a struct, a pointer or a sub-slice, and uses it.
func (g *generator) structure() {
	name, t := g.name(), g.anyType()
	switch kind := g.IntN(9); {
	case kind < 3 || g.sealed:
		g.localArray(name, t)
	case kind == 3:
		g.line("%s := %s\n_ = %[1]s", name, pick(g, g.table("record")+"["+g.index(1)+"]", "record{X: "+g.leaf(f32)+"}"))
		g.open(name, true)
	case kind == 4:
		g.line("%s := &%s[%s]\n_ = %[1]s", name, g.table("record"), g.index(1))
		g.open(name, false)
	case kind == 5:
		g.line("%s := %s\n_ = %[1]s", name, pick(g, g.param("one_pointer", "*record"), g.param("one_record", "record")))
		g.open(name, false)
	case kind == 6:
		lo, _ := g.bounds()
		if g.hazard() {
			lo = g.usually()
		}
		g.line("%s := %s[%s:]\n_ = %[1]s", name, g.table(t), pick(g, lo, lo, "i+1", "2"))
		g.arrays = append(g.arrays, array{variable{name, t, false}, []int{8}})
	case kind == 7:
		g.line("%s := vec{%s, %s}.plus(vec{Y: %s})\n_ = %[1]s", name, g.expr(f32, 1), g.leaf(f32), g.leaf(f32))
		g.scope = append(g.scope, variable{name + ".X", f32, true}, variable{name + ".Y", f32, true})
	default:
		g.ownData(name)
	}
	if len(g.arrays) > 0 {
		a := g.arrays[len(g.arrays)-1]
		g.assignElement()
		g.define(a.typ, g.element(a, 1))
	}
}

// ownData brings into scope what belongs to the row, in a slice of structs or a struct of slices.
func (g *generator) ownData(name string) {
	switch {
	case g.rowForm:
		g.open("r.Record", true)
	case g.chance(40):
		s := g.param("row_"+name, pick(g, "slices", "*slices"))
		g.scope = append(g.scope, variable{s + ".X[i]", f32, true}, variable{s + ".N[i]", "int64", true}, variable{s + ".Inner.On[i]", bln, true})
		g.line("%s.X[i] += %s", s, g.expr(f32, 1))
	case g.chance(30):
		g.line("%s[i] = record{X: %s, V: [4]float32{1: %s}}", g.param("row_"+name, "[]record"), g.leaf(f32), g.leaf(f32))
		g.open("row_"+name+"[i]", true)
	default:
		g.line("%s := &%s[i]\n_ = %[1]s", name, g.param("row_"+name, "[]record"))
		g.open(name, true)
	}
}

func (g *generator) localArray(name, t string) {
	a := array{variable{name, t, true}, pick(g, []int{3}, []int{4}, []int{2, 3}, []int{20})}
	switch n := a.lengths[0]; {
	case len(a.lengths) == 2:
		g.line("%s := [2][3]%s{{%s}, {1: %s}}", name, t, g.leaf(t), g.leaf(t))
	case g.chance(50):
		g.line("%s := [%d]%s{%s, %s}", name, n, t, g.expr(t, 1), g.constant(t))
	default:
		g.line("var %s [%d]%s\nfor j := range %[1]s {", name, n, t)
		g.scope = append(g.scope, variable{"j", idx, false})
		g.line("%s[j] = %s\n}", name, g.expr(t, 1))
		g.scope = g.scope[:len(g.scope)-1]
	}
	g.arrays = append(g.arrays, a)
	g.scope = append(g.scope, variable{name + strings.Repeat("[1]", len(a.lengths)), t, true})
	if g.chance(20) { // a copy must not follow the original
		a.name = g.name()
		g.line("%s := %s\n_ = %[1]s", a.name, name)
		g.arrays = append(g.arrays, a)
	}
}

func (g *generator) assignElement() {
	if a := pick(g, g.arrays...); a.writable {
		op := "="
		if a.typ != bln && g.chance(40) {
			op = "+="
		}
		g.line("%s %s %s", g.element(a, 1), op, g.expr(a.typ, 2))
	}
}
