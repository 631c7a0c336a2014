// Package randprog writes random kernels for the compiler's main test.
//
// It shares no code with the compiler. Each program is written twice: as a kernel,
// and as a reference that spells out the kernel language's floating-point rules in
// ordinary Go, for the Go compiler to evaluate.
package randprog

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed testdata/driver.go
var driver string

// The words that start with $ are what a kernel and its reference differ in.
var (
	asKernel = strings.NewReplacer("$name", "src", "$roundfloat32", "", "$roundfloat64", "", "$toint32", "int32", "$touint32", "uint32", "$toint", "int",
		"$copysign", "math.Copysign", "$bits", "math.Float32bits", "$sum32", "s32", "$sum64", "s64", "$start", "", "$finish", "")
	asReference = strings.NewReplacer("$name", "ref", "$round", "", "$to", "to_", "$copysign", "copysign", "$bits", "canonicalBits",
		"$sum32", "p32[i%16]", "$sum64", "p64[i%16]", "$start", "var p32 [16]float32; var p64 [16]float64",
		"$finish", "s32 += fold(p32[:]); s64 += fold(p64[:])")
)

const (
	tableParams = "tf []float32, td []float64, ti []int32, tu []uint32, tb []bool, lo, hi []int32, n int32, w uint32, m int"
	tableArgs   = "tf, td, ti, tu, tb, lo, hi, n, w, m"
	params      = "a, b []float32, c []float64, k []int32, u []uint32, f []bool, p float32, q float64, on bool, " + tableParams
	results     = "(s32 float32, s64 float64, count int, least float32, most float64, wraps uint32, top int32, first int)"
)

// Files returns a main package, by file name, that runs count programs from the
// seed first on, at every level, and fails if one differs from its reference.
func Files(first, count int) map[string]string {
	var kernels, references, list strings.Builder
	for seed := first; seed < first+count; seed++ {
		helpers, kernel := program(seed)
		kernels.WriteString(asKernel.Replace(fmt.Sprintf("%s\n//stoa:kernel Kernel%d\n%s", helpers, seed, kernel)))
		references.WriteString(asReference.Replace(helpers + kernel))
		fmt.Fprintf(&list, "\t{%d, Kernel%[1]d, ref%[1]d},\n", seed)
	}
	const head = "package main\n\nimport \"math\"\n\nvar _ = math.Pi\n"
	return map[string]string{
		"main.go":       driver,
		"kernels.go":    head + kernels.String(),
		"references.go": head + references.String() + "\nvar programs = []program{\n" + list.String() + "}\n",
	}
}

type variable struct {
	name, typ string
	writable  bool
}

type generator struct {
	*rand.Rand
	strings.Builder
	scope    []variable
	counters []string
	helpers  map[string][]string
	names    int
	inHelper string // its result type
	inner    int    // loops around here

	// Each program has its own mix, so that some are all of one kind.
	main                                                    string
	mixing, lookups, calls, branches, loops, reduces, roots int
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func program(seed int) (helpers, kernel string) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), helpers: map[string][]string{}}
	g.main, g.mixing, g.lookups, g.roots = pick(g, numbers...), pick(g, 0, 30, 80), pick(g, 0, 0, 4, 15), pick(g, 0, 10)
	g.calls, g.branches, g.loops, g.reduces = pick(g, 0, 4), pick(g, 0, 15, 30), pick(g, 0, 0, 10, 20), pick(g, 0, 15)
	shared := []variable{{"n", i32, false}, {"w", u32, false}, {"m", idx, false}, {"i", idx, false}}
	for h := range g.calls / 2 {
		t, name := pick(g, g.number(), g.number(), bln), fmt.Sprintf("$name%d_%d", seed, h)
		g.line("\nfunc %s(v pair, x int32, y uint32, z bool, i int, %s) %s {", name, tableParams, t)
		g.scope = append(shared[:4:4], variable{"v.x", f32, true}, variable{"v.y", f64, true}, variable{"x", i32, true}, variable{"y", u32, true}, variable{"z", bln, true})
		g.inHelper = t
		g.stmts(1+g.IntN(3), 2)
		g.line("return %s\n}", g.expr(t, 2))
		g.helpers[t] = append(g.helpers[t], name)
	}
	helpers, g.inHelper = g.String(), ""
	g.Reset()

	g.line("func $name%d(%s) %s {\n$start", seed, params, results)
	g.line("s32, least, top, first = 1.5, 3, -5, 1000\nscale := $roundfloat32(p * 3)\n_ = scale")
	g.line(pick(g, "for i := range a {", "for i := range a {", "for i := 0; i < len(a); i++ {", "for i := m; i < len(a)-1; i++ {"))
	g.scope = append(shared, variable{"p", f32, false}, variable{"scale", f32, false}, variable{"q", f64, false}, variable{"on", bln, false})
	columns := []variable{{"a[i]", f32, true}, {"b[i]", f32, true}, {"c[i]", f64, true}, {"k[i]", i32, true}, {"u[i]", u32, true}, {"f[i]", bln, true}}
	g.scope = append(g.scope, columns...)
	g.line("_ = i")
	if g.chance(20) {
		g.chain()
	} else {
		for range pick(g, 0, 2, 2, 5, 5, 36) { // sometimes more than there are registers
			g.declare(g.number(), 1)
		}
		g.stmts(2+g.IntN(6), 3)
	}
	if g.chance(25) { // some rows are left to the portable code, after they were counted
		g.line("wraps += u[i]\ncount++")
		g.line("%s := int(k[i]) %s\n_ = %[1]s", "big", pick(g, "* 200000000", "<< 28", "+ 2147483640", "- 2147483640", "* int(lo[i]) * 9999999"))
		g.scope = append(g.scope, variable{"big", idx, true})
	}
	g.observe(len(shared) + 4 + len(columns))
	g.line("}\n$finish\nreturn\n}")
	return helpers, g.String()
}

// observe makes the variables from this place in the scope on affect a column.
func (g *generator) observe(from int) {
	for _, v := range g.scope[from:] {
		switch {
		case g.inHelper != "":
		case v.typ == f32:
			g.line("%s = keep(%[1]s, %s)", pick(g, "a[i]", "b[i]"), v.name)
		case v.typ == f64:
			g.line("c[i] = keep(c[i], %s)", v.name)
		case v.typ == bln:
			g.line("f[i] = f[i] != %s", v.name)
		case v.typ == idx:
			g.line("u[i] += uint32(%s ^ %[1]s>>32)", v.name)
		default:
			g.line("u[i] += uint32(%s)", v.name)
		}
	}
}

func (g *generator) call(name string, depth int) string {
	depth = min(depth, 1)
	return fmt.Sprintf("%s(pair{%s, %s}, %s, %s, %s, i, %s)", name,
		g.expr(f32, depth), g.leaf(f64), g.expr(i32, depth), g.leaf(u32), g.leaf(bln), tableArgs)
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) declare(t string, depth int) {
	name := g.name()
	g.line("%s := %s\n_ = %[1]s", name, g.expr(t, depth))
	g.scope = append(g.scope, variable{name, t, true})
}
