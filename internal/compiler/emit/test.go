package emit

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (g *generator) tests() string {
	var c code
	t := g.NewLocals().Local("t")
	for _, k := range g.kernels {
		params := k.testParams()
		if slices.ContainsFunc(params, func(p testParam) bool { return !drawable(p.typ, true) }) ||
			slices.ContainsFunc(k.results, func(t types.Type) bool { return !drawable(t, false) }) {
			continue
		}
		c.line("\nfunc %s(%s *%s) {", g.Global("TestKernel"+k.Name), t, g.use("testing", "T"))
		c.line("%s(%s, %s, %s{", g.use(testerPath, "Check"), t, k.slices, g.use(testerPath, "Options"))
		g.options(&c, k, params)
		c.line("})\n}")
	}
	return c.String()
}

// A testParam is a parameter of the function over slices.
type testParam struct {
	typ   types.Type
	byRow bool // it is a slice with one element for each row
}

func (k *kernel) testParams() (all []testParam) {
	for _, c := range k.columns {
		all = append(all, testParam{types.NewSlice(c.elem), true})
	}
	if k.RowForm && len(k.results) == 1 && isBool(k.results[0]) {
		all = append(all, testParam{types.NewSlice(types.Typ[types.Bool]), true})
	} else if k.RowForm && len(all) == 0 {
		all = append(all, testParam{types.NewSlice(types.Typ[types.Uint64]), true})
	}
	for _, p := range k.shared() {
		matched := slices.ContainsFunc(k.Loops, func(l Loop) bool { return hasParam(l.Matched, p) })
		all = append(all, testParam{p.Type, matched})
	}
	return all
}

// drawable reports whether kerneltest can make and compare values of t.
func drawable(t types.Type, orSlice bool) bool {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return orSlice && drawable(t.Elem(), false)
	case *types.Array:
		return drawable(t.Elem(), false)
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !drawable(f.Type(), false) })
	case *types.Basic:
		return t.Info()&(types.IsInteger|types.IsFloat|types.IsBoolean) != 0
	}
	return false
}

// options tells kerneltest how to keep the kernel's loops short and most of its indices in range.
func (g *generator) options(c *code, k *kernel, params []testParam) {
	nested, computed, fromFloats := k.shape()
	if nested {
		c.line("MaxRows: 300,")
	}
	if !nested && !computed {
		return
	}
	c.line("MayPanic: true,")
	spare := 8
	if !nested {
		spare = 260
	}
	anyByRow := slices.ContainsFunc(params, func(p testParam) bool { return p.byRow })
	var lengths, values code
	for i, p := range params {
		if isSlice(p.typ) && !p.byRow && anyByRow {
			lengths.line("%d: func(rows int) int { return rows + %d },", i, spare)
		}
		draw := ""
		switch t := p.typ; {
		case holds(t, types.IsInteger):
			draw = "float64(r.IntN(8))"
		case fromFloats && holds(t, types.IsFloat):
			draw = "0.125 + r.Float64()*0.75"
		default:
			continue
		}
		values.line("%d: func(r *%s, rows int) float64 { return %s },", i, g.use("math/rand/v2", "Rand"), draw)
	}
	if lengths.Len() > 0 {
		c.line("Lengths: map[int]func(int) int{\n%s},", &lengths)
	}
	if values.Len() > 0 {
		c.line("Values: map[int]func(*%s, int) float64{\n%s},", g.use("math/rand/v2", "Rand"), &values)
	}
}

// shape reports whether the kernel has loops inside loops, whether it can panic or end early
// at a row, and whether floats may decide that.
func (k *kernel) shape() (nested, computed, fromFloats bool) {
	if len(k.Loops) != 1 || k.RowForm && k.Loops[0].Site.Stmt != nil {
		return true, true, true
	}
	l := k.Loops[0]
	_, isFor := l.Site.Stmt.(*ast.ForStmt)
	leaves := 0
	ir.Walk(l.Rows.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Loop:
			nested, fromFloats = true, fromFloats || s.Index == nil
		case *ir.Leave:
			leaves++
		}
	})
	ir.WalkExprs(l.Rows.Body, func(e *ir.Expr) {
		fromFloats = fromFloats || e.Op == ir.Convert && e.Type.IsInteger() && e.Args[0].Type.IsFloat()
	})
	unmatched := func(b *ir.Buffer) bool { return !slices.Contains(l.Matched, b) && b.Origin.Param == nil }
	computed = isFor || leaves > 1 || slices.ContainsFunc(slices.Concat(l.Reads, l.Writes), unmatched)
	return nested, computed, fromFloats
}

// holds reports whether t has a number of some kind in it.
func holds(t types.Type, info types.BasicInfo) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&info != 0
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return holds(f.Type(), info) })
	case interface{ Elem() types.Type }:
		return holds(t.Elem(), info)
	}
	return false
}
