package emit

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

func (g *generator) wrappers() string {
	var c code
	var sources []string
	for _, k := range g.kernels {
		g.wrapper(&c, k)
		for _, variant := range k.variants {
			g.wrapper(&c, variant)
		}
		sources = append(sources, g.sourceName(k))
	}
	c.line("\nvar %s = []any{%s}", g.sources, list(sources))
	c.line("\n// %s lets the runtime stop the goroutine, which it cannot do in assembly. The", g.yield)
	c.line("// check is in the prologue of a function that calls another.")
	c.line("//\n//go:noinline\nfunc %s() { %s() }\n\n//go:noinline\nfunc %[2]s() {}", g.yield, g.pause)
	return c.String()
}

// wrapper writes one kernel, and the helpers that are new with it.
func (g *generator) wrapper(c *code, k *kernel) {
	f := g.Copier.Kernel(k.Kernel.Kernel, g.plannedLoops(k))
	for v := range k.signature().Results().Variables() {
		k.results = append(k.results, f.Resolve(v.Type()))
	}
	if k.RowForm {
		g.rowForm(c, k, f)
	} else {
		c.line("\n// %s runs %s at the active level.", k.slices, k.Decl.Name.Name)
		c.line("func %s%s {", k.slices, f.Signature())
		g.entryChecks(c, k, k.sliceParams(f))
		c.line("%s\n}", f.Body())
	}
	c.line("\n%s", g.Take())
}

func (k *kernel) signature() *types.Signature {
	return k.Scope.Package.Info.Defs[k.Decl.Name].(*types.Func).Signature()
}

// sourceName returns the marked function as a value.
func (g *generator) sourceName(k *kernel) string {
	var args []string
	for p := range k.signature().TypeParams().TypeParams() {
		args = append(args, g.Type(k.Scope.TypeArgs[p]))
	}
	if len(args) == 0 {
		return k.Decl.Name.Name
	}
	return k.Decl.Name.Name + "[" + list(args) + "]"
}

func (g *generator) plannedLoops(k *kernel) (loops []strict.Loop) {
	for _, l := range k.ownLoops() {
		if l.Site.Stmt != nil && (l.Vector != nil || len(l.Sums) > 0) {
			write := func(f *strict.Func, label string) string { return g.newLoop(k, f, l.Plan).statement(label) }
			loops = append(loops, strict.Loop{Calls: l.Site.Calls, Stmt: l.Site.Stmt, Captured: l.Rows.Captured, Write: write})
		}
	}
	return loops
}

// A checked slice is a parameter of the function over slices.
type checked struct {
	param   *ir.Param
	column  *column // in row form, of the param
	name    string  // in messages
	text    string
	written bool
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

func (k *kernel) sliceParams(f *strict.Func) (all []checked) {
	for _, p := range k.Params {
		if p.Component == nil && isSlice(p.Type) && p.Var.Name() != "" && p.Var.Name() != "_" {
			written := slices.ContainsFunc(k.Loops, func(l Loop) bool { return hasParam(l.Writes, p) })
			all = append(all, checked{param: p, name: p.Var.Name(), text: f.Var(p.Var).Text, written: written})
		}
	}
	return all
}

func hasParam(buffers []*ir.Buffer, p *ir.Param) bool {
	return slices.ContainsFunc(buffers, func(b *ir.Buffer) bool { return b.Param == p })
}

// is reports whether b is the whole of s.
func (s checked) is(b *ir.Buffer) bool {
	if s.column != nil {
		return b.Origin != nil && b.Origin.Param == s.param && b.Origin.Path == s.column.Path
	}
	return b.Param == s.param
}

// mayShare reports whether two columns can be one, which they are if the directive
// names one component by two variables.
func (s checked) mayShare(other checked) bool {
	a, b := s.param.Component, other.param.Component
	return a != nil && b != nil && s.column.Path == other.column.Path && types.Identical(a.Type(), b.Type())
}

// isOfBlock reports whether a parameter of a pair function's kernel is a space's own copy of something, which
// overlaps nothing. Those come before the parameters that the user passes.
func (k *kernel) isOfBlock(p *ir.Param) bool {
	if k.Pair == nil {
		return false
	}
	fromUser := slices.DeleteFunc(slices.Clone(k.Pair.Params), func(p *ir.Param) bool { return p.Component != nil || p.Entity || p == k.Pair.Offset })
	return slices.Index(k.Params, p) < len(k.Params)-len(fromUser)
}

// entryChecks writes what panics before any write. A span's own columns are equally long.
func (g *generator) entryChecks(c *code, k *kernel, all []checked) {
	slices.SortStableFunc(all, func(a, b checked) int {
		return cmp.Compare(slices.Index(k.Params, a.param), slices.Index(k.Params, b.param))
	})
	check := func(name string, a, b checked) {
		c.line("%s(%q, %s, %s)", g.Runtime(name), fmt.Sprintf("%s: %s and %s", k.title(), a.name, b.name), a.text, b.text)
	}
	equal := map[[2]int]bool{}
	for _, l := range k.Loops {
		var matched []int
		for i, s := range all {
			if !slices.ContainsFunc(l.Matched, s.is) {
				continue
			}
			if len(matched) > 0 && !equal[[2]int{matched[0], i}] && (s.column == nil || all[matched[0]].column == nil) {
				check("SameLen", all[matched[0]], s)
			}
			for _, j := range matched {
				equal[[2]int{j, i}] = true
			}
			matched = append(matched, i)
		}
	}
	for i, a := range all {
		for j, b := range all {
			switch {
			case j <= i, !a.written && !b.written, a.column != nil && b.column != nil && !a.mayShare(b):
			case k.isOfBlock(a.param) || k.isOfBlock(b.param):
			case k.InPlace && equal[[2]int{i, j}] && types.Identical(a.param.Type.Underlying(), b.param.Type.Underlying()):
				check("SameOrDisjoint", a, b)
			default:
				check("Disjoint", a, b)
			}
		}
	}
}

// title names the kernel in panics. Users know a stock kernel without its width.
func (k *kernel) title() string {
	if k.InPlace && len(k.Scope.TypeArgs) > 0 {
		return strings.TrimSuffix(strings.TrimSuffix(k.Name, "32"), "64")
	}
	return k.Name
}
