package emit

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

func (g *generator) architectures() (all []string) {
	for _, level := range g.Levels {
		if !slices.Contains(all, level.Arch) {
			all = append(all, level.Arch)
		}
	}
	return all
}

// vectorLoops calls visit for each loop that has vector code, with the function that runs it.
func (g *generator) vectorLoops(visit func(l Loop, symbol string)) {
	for _, k := range g.kernels {
		for _, l := range k.Loops {
			if l.Vector != nil {
				visit(l, k.symbols[l.Plan])
			}
		}
	}
}

// asmSignature returns the parameters and results of a loop's function, and the parameters' names.
func (g *generator) asmSignature(sig *ir.Signature) (text string, names []string) {
	paramTypes := []string{"int"}
	for _, arg := range sig.Args {
		switch {
		case arg.Var != nil:
			paramTypes = append(paramTypes, arg.Var.Type.String())
		case arg.Buffer != nil:
			paramTypes = append(paramTypes, g.use("unsafe", "Pointer"), "int")
		default:
			paramTypes = append(paramTypes, fmt.Sprintf("*[%d]%v", ir.Partials, arg.Sum.Type))
		}
	}
	var params []string
	for i, t := range paramTypes {
		names, params = append(names, target.ParamName(i)), append(params, target.ParamName(i)+" "+t)
	}
	results := []string{target.ResultName(0) + " int"}
	for i, v := range sig.Results {
		results = append(results, target.ResultName(i+1)+" "+v.Type.String())
	}
	return "(" + list(params) + ") (" + list(results) + ")", names
}

// architecture returns the declarations and the assembly of all levels of one GOARCH.
// Where it has several, each includes the next. Go calls the first, which passes a call on
// if it may not run, or cannot start: the next has smaller groups, and so needs less
// distance between rows that depend on each other.
func (g *generator) architecture(arch string) (declarations, assembly string) {
	var levels []int
	for i, level := range g.Levels {
		if level.Arch == arch {
			levels = append(levels, i)
		}
	}
	last := len(levels) - 1
	var c code
	c.line("// %s reports whether assembly may run now.", g.vector)
	c.line("func %s() bool { return !%s && %s(%s) }", g.vector, g.Runtime("Race"), g.Runtime("Has"), g.Runtime(g.Levels[levels[last]].Name))
	var switches []string
	for _, i := range levels[:last] {
		name := g.Levels[i].Name
		switches = append(switches, g.Global("stoaHas"+name))
		c.line("\nvar %s = %s(%s)", switches[len(switches)-1], g.Runtime("SwitchFor"), g.Runtime(name))
	}
	c.line("\n// Each function runs at most p0 rows, and returns first how many it ran.")
	funcs := make([][]target.Func, len(levels))
	g.vectorLoops(func(l Loop, symbol string) {
		signature, _ := g.asmSignature(l.Vector)
		own := symbol
		for n, i := range levels {
			var next *target.Fallback
			if n < last {
				next = &target.Fallback{Symbol: g.Global(symbol + "_" + g.Levels[levels[n+1]].Name), Switch: switches[n]}
			}
			funcs[n] = append(funcs[n], target.Func{Symbol: own, Program: l.Programs[i], Fallback: next})
			c.line("\n//go:noescape\nfunc %s%s", own, signature)
			if next != nil {
				own = next.Symbol
			}
		}
	})
	for n, i := range levels {
		assembly += g.Levels[i].Print(funcs[n], g.yield)
	}
	return c.String(), assembly
}

// standIns declares the same functions for builds that have no assembly.
func (g *generator) standIns() string {
	var c code
	c.line("// %s reports whether assembly may run now, so the functions below are never called.", g.vector)
	c.line("func %s() bool { return false }", g.vector)
	g.vectorLoops(func(l Loop, symbol string) {
		signature, _ := g.asmSignature(l.Vector)
		c.line("\nfunc %s%s { return }", symbol, signature)
	})
	return c.String()
}
