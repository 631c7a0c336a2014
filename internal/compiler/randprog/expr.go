package randprog

import (
	"fmt"
	"slices"
)

const (
	f32 = "float32"
	f64 = "float64"
	i32 = "int32"
	u32 = "uint32"
	bln = "bool"
	idx = "int"
)

var (
	numbers = []string{f32, f32, f32, f64, i32, u32}
	all     = append([]string{bln, idx}, numbers...)
	tables  = map[string]string{f32: "tf", f64: "td", i32: "ti", u32: "tu", bln: "tb"}
)

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// number returns a numeric type that this program uses.
func (g *generator) number() string {
	if g.chance(g.mixing) {
		return pick(g, numbers...)
	}
	return g.main
}

// leaf returns a variable of type t, more often a recent one.
func (g *generator) leaf(t string) string {
	names := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return v.typ != t })
	return names[len(names)-1-g.IntN(1+g.IntN(len(names)))].name
}

// right returns a second operand, which alone may be constant: Go evaluates an
// operation on two constants by other rules.
func (g *generator) right(t string, depth int) string {
	if !g.chance(25) {
		return g.expr(t, depth)
	}
	switch t {
	case f32, f64:
		return pick(g, "0.5", "2", "-3", "0.1", "1e-30", "16777216", "-0.25", "7.75", "1")
	case u32:
		return pick(g, "1", "2", "255", "0x80000000", "0xFFFFFFFF", "0x9E3779B9", "0")
	case i32:
		return pick(g, "1", "-1", "8", "0", "-2147483648", "2147483647", "1000003")
	}
	return pick(g, "1", "2", "3", "-1", "0", "16")
}

func (g *generator) expr(t string, depth int) string {
	if depth <= 0 || g.chance(10) {
		return g.leaf(t)
	}
	depth--
	sub := func() string { return g.expr(t, depth) }
	switch {
	case t != idx && g.chance(g.lookups):
		return tables[t] + "[" + g.index(depth) + "]"
	case g.chance(g.calls) && len(g.helpers[t]) > 0:
		return g.call(pick(g, g.helpers[t]...), depth)
	case t == bln:
		return g.condition(depth)
	case g.chance(g.mixing / 3):
		return g.conversion(t, depth)
	case g.chance(10):
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), sub(), pick(g, g.right(t, depth), g.right(t, depth), "0"))
	case g.chance(5):
		return "(-" + sub() + ")"
	case t == f32 || t == f64:
		return g.float(t, depth)
	case g.chance(20):
		return fmt.Sprintf("(%s %s %d)", sub(), pick(g, "<<", ">>"), g.IntN(map[bool]int{true: 6, false: 34}[t == idx]))
	case g.chance(5):
		return "(^" + sub() + ")"
	case t == u32 && g.chance(15):
		return fmt.Sprintf("rotate(%s, %d)", sub(), pick(g, 8, 16, 24, 1+g.IntN(31)))
	}
	return fmt.Sprintf("(%s %s %s)", sub(), pick(g, "+", "+", "-", "-", "*", "&", "|", "^", "&^"), g.right(t, depth))
}

func (g *generator) float(t string, depth int) string {
	x := g.expr(t, depth)
	switch {
	case g.chance(15):
		return fmt.Sprintf("%s(math.%s(float64(%s)))", t, pick(g, "Sqrt", "Abs", "Floor", "Ceil", "Trunc"), x)
	case g.chance(g.roots):
		return fmt.Sprintf("%s(math.Sqrt(math.Abs(float64(%s))))", t, x)
	case g.chance(4):
		return fmt.Sprintf("%s($copysign(float64(%s), float64(%s)))", t, x, g.expr(t, depth))
	case g.chance(50):
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-"), g.right(t, depth))
	}
	return fmt.Sprintf("$round%s(%s %s %s)", t, x, pick(g, "*", "*", "/"), g.right(t, depth))
}

func (g *generator) conversion(t string, depth int) string {
	from := pick(g, append([]string{idx}, numbers...)...)
	x := g.expr(from, depth)
	switch isFloat := from == f32 || from == f64; {
	case from == f32 && t == u32 && g.chance(50):
		return "$bits(" + x + ")"
	case from == u32 && t == f32 && g.chance(30):
		return "math.Float32frombits(" + x + ")"
	case isFloat && t != f32 && t != f64:
		return fmt.Sprintf("$to%s(%s)", t, x)
	case t == idx && g.chance(80): // a huge int would leave the work to the portable code
		return fmt.Sprintf("int(%s & 1023)", x)
	}
	return t + "(" + x + ")"
}

func (g *generator) condition(depth int) string {
	switch {
	case g.chance(30):
		return fmt.Sprintf("(%s %s %s)", g.expr(bln, depth), pick(g, "&&", "&&", "||", "||", "==", "!="), g.expr(bln, depth))
	case g.chance(10):
		return "!" + g.expr(bln, depth)
	case g.chance(g.lookups): // in range only where it is evaluated
		at := g.expr(idx, min(depth, 1)) + "+1"
		return fmt.Sprintf("(%s >= 0 && %[1]s < len(tb) && tb[%[1]s])", at)
	}
	t := g.number()
	if g.chance(g.mixing / 3) {
		t = idx
	}
	return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "<", "<", ">", ">", "<=", ">=", "==", "!="), g.right(t, depth))
}

// index returns an index that is nearly always within a table.
func (g *generator) index(depth int) string {
	switch {
	case len(g.counters) > 0 && g.chance(60):
		return pick(g, g.counters...) + pick(g, "", "", "", "+1")
	case g.chance(20):
		return pick(g, "0", "5", "m", "n&7", "w&31", "i+1", "i+m", "i+7")
	case g.chance(3):
		return pick(g, "i-1", "i*2", "i+41", "int(lo[i])*9")
	}
	return g.expr(pick(g, i32, u32, idx), depth) + "&31"
}
