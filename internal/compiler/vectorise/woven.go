package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file computes values in the order that memory has them. Where rows do the same to each
// field of a struct, as in p.X += v.X*dt; p.Y += v.Y*dt, nothing then has to be shuffled.

// A strand is one field of elements that have been loaded whole.
type strand struct {
	woven []*ssa.Value // all the fields, as memory has them
	field int
}

// weaveDepth is how many operations deep the fields are compared.
const weaveDepth = 6

// weave returns the registers that hold the fields of each row side by side.
func (v *vectoriser) weave(fields []*flow.Node) []*ssa.Value {
	if loads, shuffles := v.weaveCost(fields, weaveDepth); loads > 0 && shuffles <= 1 {
		return v.woven(fields, weaveDepth)
	}
	return v.woven(fields, 0)
}

// weaveCost counts the operands that memory has woven, and those that every group would have to shuffle.
func (v *vectoriser) weaveCost(fields []*flow.Node, depth int) (loads, shuffles int) {
	switch {
	case v.loadedWhole(fields) != nil:
		return 1, 0
	case v.allFixed(fields):
		return 0, 0
	case depth == 0 || !v.alike(fields):
		return 0, 1
	}
	for i := range fields[0].Args {
		l, s := v.weaveCost(argsOf(fields, i), depth-1)
		loads, shuffles = loads+l, shuffles+s
	}
	if loads == 0 {
		return 0, 1
	}
	return loads, shuffles
}

func (v *vectoriser) woven(fields []*flow.Node, depth int) (woven []*ssa.Value) {
	if whole := v.loadedWhole(fields); whole != nil {
		return whole
	}
	first := fields[0]
	if loads, _ := v.weaveCost(fields, depth); loads == 0 {
		if v.allFixed(fields) && first.Type.IsFloat() && len(slices.Compact(slices.Clone(fields))) == 1 {
			return slices.Repeat(v.values[first].parts, len(fields))
		}
		return v.interleave(fields, len(fields), func(field int) int { return field })
	}
	var all [][]*ssa.Value
	for i := range first.Args {
		all = append(all, v.woven(argsOf(fields, i), depth-1))
	}
	registers := first.Type.Size() / 4
	for at := 0; at < len(all[0]); at += registers {
		var args []*value
		for _, operand := range all {
			args = append(args, vector(first.Type, operand[at:at+registers]...))
		}
		woven = append(woven, v.compute(first, args).parts...)
	}
	return woven
}

// interleave shuffles values of one size into elements of so many places. Source says which of
// them each place has, or gives -1. A register that has none is nil.
func (v *vectoriser) interleave(values []*flow.Node, places int, source func(place int) int) (registers []*ssa.Value) {
	words := values[0].Type.Size() / 4
	for part := range words {
		var sources []*ssa.Value
		for _, n := range values {
			sources = append(sources, v.registers(v.values[n])[part])
		}
		registers = append(registers, v.pick(sources, words, places, func(lane int) int {
			if i := source(lane % places); i >= 0 {
				return i*v.lanes/words + lane/places
			}
			return -1
		})...)
	}
	return registers
}

// loadedWhole returns the registers from which the fields were picked, if they are all that those hold, and in order.
func (v *vectoriser) loadedWhole(fields []*flow.Node) []*ssa.Value {
	woven := v.strands[fields[0]].woven
	for i, n := range fields {
		if s := v.strands[n]; s.field != i || len(s.woven) != len(fields)*n.Type.Size()/4 || !slices.Equal(s.woven, woven) {
			return nil
		}
	}
	return woven
}

func (v *vectoriser) allFixed(fields []*flow.Node) bool {
	return !slices.ContainsFunc(fields, func(n *flow.Node) bool { return !v.fixed[n] })
}

// alike reports whether the fields come from one operation on floats of their own type.
func (v *vectoriser) alike(fields []*flow.Node) bool {
	first := fields[0]
	differs := func(n *flow.Node) bool { return n.Op != first.Op || n.Type != first.Type || n.Scope != v.graph.Rows }
	arithmetic := []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Neg, ir.Abs, ir.Sqrt, ir.FMA, ir.Min, ir.Max}
	return first.Type.IsFloat() && slices.Contains(arithmetic, first.Op) && !slices.ContainsFunc(fields, differs)
}

// argsOf returns operand number i of each node.
func argsOf(nodes []*flow.Node, i int) (all []*flow.Node) {
	for _, n := range nodes {
		all = append(all, n.Args[i])
	}
	return all
}
