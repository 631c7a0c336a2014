package emit

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"

	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// tests writes a test of each kernel. That has a copy of the kernel which counts the passes
// of its loops and the rows of its vector code, so the kernel itself pays for neither.
func (g *generator) tests() string {
	var c code
	meter, t := g.Global("stoaMeter"), g.NewLocals().Local("t")
	c.line("var %s %s", meter, g.use(testerPath, "Meter"))
	metered := *g
	metered.Copier = strict.NewCopier(g.File, meter+".Step()")
	for _, k := range g.kernels {
		metered.test(&c, k, meter, t)
		for _, variant := range k.variants {
			metered.test(&c, variant, meter, t)
		}
	}
	return c.String()
}

// test writes the test of one function over slices, and its metered copy.
func (g *generator) test(c *code, k *kernel, meter, t string) {
	name := k.Marked().Name + suffixOf(k.masked)
	twin := &kernel{Kernel: k.Kernel, slices: g.Global("stoa" + name + "Metered"), symbols: map[*ir.Plan]*symbols{}, metered: true, masked: k.masked}
	loops := slices.DeleteFunc(k.ownLoops(), func(l Loop) bool { return l.Vector == nil })
	var names, matched []string
	for i, p := range k.testParams() {
		if names = append(names, strconv.Quote(p.name)); p.matched {
			matched = append(matched, strconv.Itoa(i))
		}
	}
	c.line("\nfunc %s(%s *%s) {", g.Global("TestKernel"+name), t, g.use("testing", "T"))
	c.line("%s(%s, %s, %s{Generated: &%s{", g.use(testerPath, "Check"), t, g.testable(k, k.slices), g.use(testerPath, "Options"), g.use(testerPath, "Generated"))
	c.line("Name: %q, Params: []string{%s}, Matched: []int{%s},", k.Name, list(names), list(matched))
	if variables := g.variables(k); len(variables) > 0 {
		c.line("Variables: map[string]interface{}{%s},", list(variables))
	}
	c.line("Loops: %d, Copy: %s, Meter: &%s,\n}})\n}", len(loops), g.testable(k, twin.slices), meter)
	for i, l := range loops {
		symbol := g.Global(k.symbols[l.Plan].base + "Metered")
		g.meterVector(c, l.Vector, symbol, k.symbols[l.Plan], fmt.Sprintf("%s.Ran(%d, ", meter, i))
		twin.symbols[l.Plan] = &symbols{base: symbol}
	}
	g.wrapper(c, twin)
}

// meterVector writes a function that calls the assembly of the active level, however few the rows, and ends
// the call in report with its count of them.
func (g *generator) meterVector(c *code, sig *ir.Signature, name string, assembly *symbols, report string) {
	signature, params := g.asmSignature(sig)
	var results []string
	for i := range 1 + len(sig.Results) {
		results = append(results, target.ResultName(i))
	}
	c.line("\nfunc %s%s {", name, signature)
	call := func(symbol string) string { return fmt.Sprintf("%s = %s(%s)", list(results), symbol, list(params)) }
	for _, level := range g.widerLevels() {
		fmt.Fprintf(c, "if %s()&%s != 0 {\n%s\n} else ", g.Runtime("Runnable"), g.allows[level], call(assembly.at(level)))
	}
	c.line("{\n%s\n}", call(assembly.base))
	c.line("%s%s)\nreturn\n}", report, results[0])
}

// A testParam is a parameter of the function over slices.
type testParam struct {
	name    string
	matched bool // it must be as long as the others of which that is true
}

func (k *kernel) testParams() (all []testParam) {
	for _, c := range k.columns {
		all = append(all, testParam{c.name(), true})
	}
	if k.RowForm && len(k.results) == 1 && isBool(k.results[0]) {
		all = append(all, testParam{"(flags)", true})
	} else if k.RowForm && len(all) == 0 {
		all = append(all, testParam{"(entities)", true})
	}
	if k.masked != nil {
		all = append(all, testParam{name: "(mask)"})
		for _, watch := range k.watches() {
			all = append(all, testParam{name: "(rows that write " + watch.Param.Var.Name() + ")"})
		}
	}
	for _, p := range k.shared() {
		matched := slices.ContainsFunc(k.Loops, func(l Loop) bool { return hasParam(l.Matched, p) })
		all = append(all, testParam{p.Var.Name(), matched})
	}
	return all
}

// variables returns the entries of a map of the package variables that a kernel uses, as far as a test can name them.
func (g *generator) variables(k *kernel) (entries []string) {
	used, root := effects.OfFunc(g.Program, k.Scope.Package, k.Decl), g.Program.Root.Types
	var seen []*types.Var
	for _, place := range slices.Concat(used.Writes, used.Reads) {
		v := place.Root
		if v.Parent() != v.Pkg().Scope() || slices.Contains(seen, v) || g.Program.Settled(v.Pkg().Path()) {
			continue
		}
		seen = append(seen, v)
		if v.Pkg().Path() == root.Path() || v.Exported() && slices.Contains(root.Imports(), v.Pkg()) {
			entries = append(entries, fmt.Sprintf("%q: &%[1]s", g.Object(v)))
		}
	}
	return entries
}
