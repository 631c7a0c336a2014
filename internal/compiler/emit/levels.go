package emit

import (
	"cmp"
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

// narrower returns the level that comes after another of its architecture, which includes it, or nil.
func (g *generator) narrower(level *target.Level) *target.Level {
	if i := slices.Index(g.Levels, level) + 1; i < len(g.Levels) && g.Levels[i].Arch == level.Arch {
		return g.Levels[i]
	}
	return nil
}

// widerLevels returns those that have a narrower one.
func (g *generator) widerLevels() []*target.Level {
	return slices.DeleteFunc(slices.Clone(g.Levels), func(level *target.Level) bool { return g.narrower(level) == nil })
}

func (s *symbols) at(level *target.Level) string { return cmp.Or(s.wider[level], s.base) }

// vectorLoops calls visit for each loop that has vector code, with the functions that run it.
func (g *generator) vectorLoops(visit func(l Loop, s *symbols)) {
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
			paramTypes = append(paramTypes, g.use("unsafe", "Pointer"))
			if sig.HasLength(arg.Buffer) {
				paramTypes = append(paramTypes, "int")
			}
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

// declarations returns the Go side of one GOARCH's assembly, or with none, that of builds which have no
// assembly. All declare the same names, so a level that a build lacks has functions that are never called.
func (g *generator) declarations(arch string) string {
	var c code
	bit := func(name, what string, level *target.Level) {
		value := "0"
		if level != nil && level.Arch == arch {
			value = "1 << " + g.Runtime(level.Name)
		}
		c.line("// %s is the bit of kernelrt.Runnable that lets %s run.\nconst %[1]s = %[3]s\n", name, what, value)
	}
	var base *target.Level
	for _, level := range g.Levels {
		if level.Arch == arch {
			base = level
		}
	}
	bit(g.vector, "assembly", base)
	for _, level := range g.widerLevels() {
		bit(g.allows[level], "code for "+level.Name, level)
	}
	c.line("// Each function runs at most p0 rows, and returns first how many it ran.")
	g.vectorLoops(func(l Loop, s *symbols) {
		signature, _ := g.asmSignature(l.Vector)
		for _, level := range append(g.widerLevels(), base) {
			if level != nil && level.Arch == arch {
				c.line("\n//go:noescape\nfunc %s%s", s.at(level), signature)
			} else {
				c.line("\nfunc %s%s { return }", s.at(level), signature)
			}
		}
	})
	return c.String()
}

// assembly returns that of all levels of one GOARCH. A function that cannot start passes its call on to the
// narrower level, which has smaller groups, and so needs less distance between rows that depend on each other.
func (g *generator) assembly(arch string) (text string) {
	for i, level := range g.Levels {
		if level.Arch != arch {
			continue
		}
		var funcs []target.Func
		g.vectorLoops(func(l Loop, s *symbols) {
			f := target.Func{Symbol: s.at(level), Program: l.Programs[i]}
			if next := g.narrower(level); next != nil {
				f.Fallback = s.at(next)
			}
			funcs = append(funcs, f)
		})
		text += level.Print(funcs, g.yield)
	}
	return text
}
