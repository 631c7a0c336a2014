package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (g *generator) tests() *goFile {
	f := g.newFile()
	var names []string
	for _, k := range g.Kernels {
		names = append(names, g.scope.name("TestKernel"+k.Name))
	}
	locals := newScope(g.scope)
	t := locals.name("t")
	for i, k := range g.Kernels {
		f.line("\nfunc %s(%s *%s) {", names[i], t, f.use("testing", "T"))
		f.line("%s(%s, %s, %s{", f.use(testerPath, "Check"), t, k.slices, f.use(testerPath, "Options"))
		f.options(k)
		f.line("})\n}")
	}
	return f
}

// options tells kerneltest how to keep the kernel's loops short and most of its
// indices in range.
func (f *goFile) options(k *Kernel) {
	var steering []*ir.Expr
	var loops, lookups bool
	ir.Walk(k.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Loop:
			loops, steering = true, append(steering, s.From, s.To)
		case *ir.Lookup:
			lookups, steering = true, append(steering, s.Index)
		}
	})
	if loops {
		f.line("MaxRows: 300,")
	}
	if lookups || !whole(k.Kernel) {
		f.line("MayPanic: true,")
	}
	steers, bounds := sources(k.Kernel, steering), sources(k.Kernel, []*ir.Expr{k.Rows.From, k.Rows.To})
	var lengths, values []string
	for i, in := range k.inputs() {
		s := in.slice()
		if s != nil && !s.Matched() {
			lengths = append(lengths, fmt.Sprintf("%d: func(rows int) int { return rows + %d },", i, map[bool]int{true: 8, false: 260}[loops]))
		}
		// The bounds of the row loop may be as large as the number of rows.
		draw := ""
		feeds := func(set map[any]bool) bool {
			return set[s] || s == nil && slices.ContainsFunc(in.Fields, func(f ir.Field) bool { return set[f.Var] })
		}
		switch {
		case feeds(steers) && (s != nil && s.Elem.IsFloat() || s == nil && in.Fields[0].Var.Type.IsFloat()):
			draw = "0.125 + r.Float64()*0.75"
		case feeds(steers):
			draw = "float64(r.IntN(8))"
		case feeds(bounds):
			draw = "float64(r.IntN(rows + 1))"
		default:
			continue
		}
		values = append(values, fmt.Sprintf("%d: func(r *%s, rows int) float64 { return %s },", i, f.use("math/rand/v2", "Rand"), draw))
	}
	if len(lengths) > 0 {
		f.line("Lengths: map[int]func(int) int{\n%s\n},", strings.Join(lengths, "\n"))
	}
	if len(values) > 0 {
		f.line("Values: map[int]func(*%s, int) float64{\n%s\n},", f.use("math/rand/v2", "Rand"), strings.Join(values, "\n"))
	}
}

// sources returns the variables and slices whose values may reach the expressions.
func sources(k *ir.Kernel, work []*ir.Expr) map[any]bool {
	from := map[any][]*ir.Expr{}
	ir.Walk(k.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Assign:
			from[s.Var] = append(from[s.Var], s.X)
		case *ir.Store:
			from[s.Slice] = append(from[s.Slice], s.X)
		case *ir.Lookup:
			from[s.Var] = append(from[s.Var], &ir.Expr{Op: ir.Row, Slice: s.Slice})
		}
	})
	found := map[any]bool{}
	for len(work) > 0 {
		e := work[len(work)-1]
		work = append(work[:len(work)-1], e.Args...)
		var source any = e.Var
		if e.Op == ir.Row {
			source = e.Slice
		}
		if (e.Op == ir.Ref || e.Op == ir.Row) && !found[source] {
			found[source], work = true, append(work, from[source]...)
		}
	}
	return found
}
