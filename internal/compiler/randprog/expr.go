package randprog

import (
	"fmt"
	"slices"
)

// leaf returns a variable of type t, more often a recent one.
func (g *generator) leaf(t string) string {
	names := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool { return v.typ != t })
	switch {
	case len(names) > 0 && g.chance(65):
		return names[len(names)-1-g.IntN(1+g.IntN(len(names)))].name
	case t == idx && g.chance(40):
		return pick(g, "i", g.few())
	case g.inHelper:
		return pick(g, "global_"+t, "table_"+t+"[i&31]")
	case g.chance(75):
		return g.column(t)
	case t != generic && g.chance(25):
		return "global_" + t
	}
	return g.param("one_"+t, t)
}

func (g *generator) constant(t string) string {
	switch n := width(t); {
	case t == bln:
		return pick(g, "true", "false")
	case isFloat(t):
		return pick(g, "0.5", "2", "-3", "0.1", "1e-30", "16777216", "-0.25", "7.75", "1")
	case g.chance(60):
		return pick(g, "1", "2", "3", "7", "8", "10", "100")
	case isUnsigned(t):
		return fmt.Sprint(pick(g, 1<<63, 1<<64-1, 0x9E3779B97F4A7C15, g.Uint64()>>g.IntN(64)) >> (64 - n))
	default:
		return fmt.Sprint(pick(g, -1<<63, 1<<63-1, -1, -7<<(64-n), int64(g.Uint64())>>g.IntN(64)) >> (64 - n))
	}
}

// right returns a second operand, which alone may be constant: Go evaluates an
// operation on two constants by other rules.
func (g *generator) right(t string, depth int) string {
	if g.chance(25) {
		return g.constant(t)
	}
	return g.expr(t, depth)
}

func (g *generator) expr(t string, depth int) string {
	if depth <= 0 || g.chance(10) {
		return g.leaf(t)
	}
	depth--
	functions := slices.DeleteFunc(slices.Clone(g.functions), func(f function) bool { return f.result != t })
	switch {
	case g.chance(g.lookups):
		return g.lookup(t, depth)
	case len(functions) > 0 && g.chance(25):
		return g.call(pick(g, functions...), depth)
	case t == bln:
		return g.condition(depth)
	case g.chance(g.mixing / 3):
		return g.conversion(t, depth)
	case g.chance(10):
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), g.expr(t, depth), pick(g, g.right(t, depth), "0"))
	case g.chance(5):
		return "(-" + g.expr(t, depth) + ")"
	case isFloat(t):
		return g.float(t, depth)
	}
	return g.integer(t, depth)
}

func (g *generator) integer(t string, depth int) string {
	x := g.expr(t, depth)
	switch {
	case g.hazard():
		return fmt.Sprintf("(%s %s %s(%s))", x, pick(g, "/", "%", "<<", ">>"), t, g.usually())
	case g.chance(12):
		return fmt.Sprintf("(%s %s %d)", x, pick(g, "<<", ">>"), g.IntN(pick(g, 6, width(t)+2)))
	case g.chance(8):
		count := g.expr(g.integerType(), depth)
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "<<", ">>"), fmt.Sprintf(pick(g, "(%s&7)", "(%s&127)", "uint64(%s)"), count))
	case g.chance(12):
		divisor := g.constant(t)
		if divisor == "0" || g.chance(35) {
			divisor = "(" + g.expr(t, depth) + "|1)"
		}
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "/", "%"), divisor)
	case g.chance(5):
		return "(^" + x + ")"
	case g.chance(10):
		return t + "(" + g.bits(t, x, depth) + ")"
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "+", "-", "-", "*", "&", "|", "^", "&^"), g.right(t, depth))
}

// bits returns a call of package math/bits on x.
func (g *generator) bits(t, x string, depth int) string {
	size := pick(g, fmt.Sprint(width(t)), "8", "16", "32", "64", "")
	switch name := pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse", "ReverseBytes", "RotateLeft", "Mul", "Add", "Sub"); {
	case name == "RotateLeft":
		return fmt.Sprintf("bits.RotateLeft%s(uint%[1]s(%s), %s)", size, x, pick(g, "8", "16", "-5", "13", g.leaf(idx)))
	case name == "Mul" || name == "Add" || name == "Sub":
		size = pick(g, "32", "64")
		args := fmt.Sprintf("uint%s(%s), %s", size, x, g.right("uint"+size, depth))
		if name != "Mul" {
			args += ", " + g.leaf("uint"+size) + "&1"
		}
		return fmt.Sprintf("mixed(bits.%s%s(%s))", name, size, args)
	case name == "ReverseBytes" && size == "8":
		return x
	default:
		return fmt.Sprintf("bits.%s%s(uint%[2]s(%s))", name, size, x)
	}
}

// rounded returns a product or a quotient that the reference cannot fuse.
func rounded(t, x, op, y string) string { return fmt.Sprintf("%s(%s %s %s)", either("", t), x, op, y) }

func (g *generator) float(t string, depth int) string {
	x := g.expr(t, depth)
	switch {
	case g.chance(g.maths):
		return t + "(" + g.function(t, x, depth) + ")"
	case g.chance(15):
		return fmt.Sprintf("%s(math.%s(float64(%s)))", t, pick(g, "Sqrt", "Abs", "Floor", "Ceil", "Trunc", "RoundToEven", "Round"), x)
	case g.chance(4):
		return fmt.Sprintf("%s(math.Sqrt(math.Abs(float64(%s))))", t, x)
	case g.chance(4):
		return fmt.Sprintf("%s(%s(float64(%s), float64(%s)))", t, pick(g, either("math.Copysign", "copysign"), "math.Min", "math.Max"), x, g.expr(t, depth))
	case g.chance(2):
		return fmt.Sprintf("%s(math.FMA(float64(%s), float64(%s), float64(%s)))", t, x, g.leaf(t), g.leaf(t))
	case g.chance(50):
		return fmt.Sprintf("(%s %s %s)", x, pick(g, "+", "-"), g.right(t, depth))
	}
	return rounded(t, x, pick(g, "*", "*", "/"), g.right(t, depth))
}

// function returns a call of package math or kmath on x. Package math64, as Go compiles it, defines the former.
func (g *generator) function(t, x string, depth int) string {
	pkg, as := "kmath", f32
	if t == f64 || g.chance(20) {
		pkg, as = either("math", "math64"), f64
	}
	switch {
	case g.chance(10):
		return fmt.Sprintf("kmath.%s(%s, 7, uint32(i), 1)", pick(g, "Uniform", "Normal", "Uniform64", "Normal64"), g.leaf(u32))
	case g.chance(5):
		return fmt.Sprintf("difference(%s.Sincos(%s(%s)))", pkg, as, x)
	case g.chance(5):
		return fmt.Sprintf("kmath.FMA(float32(%s), %s, %s)", x, g.leaf(f32), g.leaf(f32))
	case g.chance(30):
		return fmt.Sprintf("%s.%s(%s(%s), %[3]s(%[5]s))", pkg, pick(g, "Pow", "Atan2", "Hypot", "Mod", "Min", "Max"), as, x, g.right(t, depth))
	}
	return fmt.Sprintf("%s.%s(%s(%s))", pkg, pick(g, "Exp", "Log", "Sin", "Cos", "Tan", "Tanh", "Erf", "Erfc", "Cbrt", "Round"), as, x)
}

func (g *generator) conversion(t string, depth int) string {
	from := pick(g, pick(g, g.numbers...), g.number(), idx)
	x := g.expr(from, depth)
	switch {
	case from == f32 && t == u32 && g.chance(50):
		return either("math.Float32bits", "bits32") + "(" + x + ")"
	case from == f64 && t == u64 && g.chance(50):
		return either("math.Float64bits", "bits64") + "(" + x + ")"
	case from == u32 && t == f32 && g.chance(30):
		return "math.Float32frombits(" + x + ")"
	case from == u64 && t == f64 && g.chance(30):
		return "math.Float64frombits(" + x + ")"
	case isFloat(from) && !isFloat(t):
		return either(t, "saturate["+t+"]") + "(" + x + ")"
	}
	return t + "(" + x + ")"
}

func (g *generator) condition(depth int) string {
	switch {
	case g.chance(30):
		return fmt.Sprintf("(%s %s %s)", g.expr(bln, depth), pick(g, "&&", "&&", "||", "||", "==", "!="), g.expr(bln, depth))
	case g.chance(10):
		return "!" + g.expr(bln, depth)
	case g.chance(3):
		return fmt.Sprintf(pick(g, "math.IsNaN(float64(%s))", "math.IsInf(float64(%s), 0)", "kmath.IsInf(float32(%s), -1)"), g.expr(g.floatType(), depth))
	case !g.inHelper && g.chance(g.lookups): // in range only where it is evaluated
		return fmt.Sprintf("(%s >= 0 && %[1]s < len(%[2]s) && %[2]s[%[1]s])", g.leaf(idx)+"+1", g.table(bln))
	}
	t := g.number()
	return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "<", "<", ">", ">", "<=", ">=", "==", "!="), g.right(t, depth))
}
