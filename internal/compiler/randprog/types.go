package randprog

import (
	"slices"
	"strings"
)

const (
	f32     = "float32"
	f64     = "float64"
	i32     = "int32"
	u32     = "uint32"
	u64     = "uint64"
	bln     = "bool"
	idx     = "int"
	generic = "F" // the type parameter of a generic kernel, which is a float
)

var (
	// The driver declares metres as a float32, and level as an int16.
	numbers = []string{f32, f64, "metres", "int8", "int16", i32, "int64", idx, "uint8", "uint16", u32, u64, "uint", "uintptr", "level"}
	all     = append([]string{bln}, numbers...)
)

func isFloat(t string) bool { return t == f32 || t == f64 || t == "metres" || t == generic }

func isUnsigned(t string) bool { return strings.HasPrefix(t, "uint") }

// width returns the bits of an integer type.
func width(t string) int {
	switch strings.TrimPrefix(t, "u") {
	case "int8":
		return 8
	case "int16", "level":
		return 16
	case i32:
		return 32
	}
	return 64
}

// number returns a numeric type that this program uses.
func (g *generator) number() string {
	if g.chance(g.mixing) || g.main == generic && g.inHelper {
		return pick(g, g.numbers...)
	}
	return g.main
}

func (g *generator) anyType() string {
	return pick(g, g.number(), g.number(), g.number(), g.number(), bln)
}

func (g *generator) integerType() string {
	if t := g.number(); !isFloat(t) {
		return t
	}
	return pick(g, i32, idx, u32)
}

func (g *generator) floatType() string {
	if t := g.number(); isFloat(t) {
		return t
	}
	return pick(g, f32, f64)
}

// param returns the name of a parameter, which the kernel gets if it lacks it.
func (g *generator) param(name, t string) string {
	if p := (variable{name: name, typ: t}); !slices.Contains(g.params, p) {
		g.params = append(g.params, p)
	}
	return name
}

// column returns the row's own element of one of two columns of type t.
func (g *generator) column(t string) string {
	which := pick(g, "A_", "B_")
	if g.rowForm && t != generic {
		return "r." + which + t
	} else if g.rowForm {
		return "own" + which
	}
	return g.param("row_"+which+t, "[]"+t) + "[i]"
}

// table returns a slice that is never written, with 40 elements more than there are rows.
func (g *generator) table(t string) string { return g.param("long_"+t, "[]"+t) }

// output returns a slice that nothing else uses, with four elements for each row and 64 more.
func (g *generator) output(t string) string { return g.param("out_"+g.name(), "[]"+t) }

// few returns an int from 0 to 5 that is the same for all rows.
func (g *generator) few() string {
	if g.inHelper {
		return "few"
	}
	return g.param("few_"+pick(g, "m", "n"), idx)
}

// usually returns an int32 from 1 to 30, which in some inputs is 0, negative or large in a row or two.
func (g *generator) usually() string { return g.param("usually", "[]int32") + "[i]" }

// bounds returns two int32 from 0 to 38 that differ by row. The second is usually the greater.
func (g *generator) bounds() (lo, hi string) {
	if g.inHelper {
		return "int32(few)", "int32(i&15)"
	}
	return g.param("lo", "[]int32") + "[i]", g.param("hi", "[]int32") + "[i]"
}

// hazard reports whether to write something that may panic. A statement gets at most
// one, since Go leaves open which of two comes first.
func (g *generator) hazard() bool {
	if g.sealed || g.hazardous || !g.chance(g.hazards) {
		return false
	}
	g.hazardous = true
	return true
}
