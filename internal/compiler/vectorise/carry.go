package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A shape is the form that a loop's variable has in every pass. Each starts in the
// cheapest form that holds its first value. If a later value does not fit, the attempt
// is stale, and the next one starts from a form that holds both.
type shape uint8

const (
	asScalar shape = iota
	asNarrow
	asRegisters
)

// A variable is a value that changes from one pass of a loop to the next.
type variable struct {
	*value
	of    *flow.Node // stands for it from one attempt to the next
	shape shape
}

// inShape returns the registers of x in a shape, or nil if it does not fit.
func (v *vectoriser) inShape(x *value, s shape, width flow.Width) []*ssa.Value {
	switch {
	case s == asRegisters:
		return v.registers(x)
	case s == asScalar && x.scalar != nil:
		return []*ssa.Value{x.scalar}
	case s == asScalar || !x.isLong():
		return nil
	case width == low:
		return []*ssa.Value{v.low(x)}
	case v.canNarrow(x, width == small):
		return []*ssa.Value{v.narrow(x)}
	}
	return nil
}

// carry adds a variable to a region that is about to be opened, and makes it the value of a node.
func (v *vectoriser) carry(r *ssa.Region, n *flow.Node, first *value) variable {
	s := v.shapes[n]
	for v.inShape(first, s, n.Width) == nil {
		s++
	}
	var phis []*ssa.Value
	for _, part := range v.inShape(first, s, n.Width) {
		phis = append(phis, v.NewPhi(part))
	}
	r.Phis = append(r.Phis, phis...)
	x := vector(first.typ, phis...)
	if s == asScalar {
		x = scalar(first.typ, phis[0])
		x.stride = first.stride
	}
	v.values[n] = x
	return variable{x, n, s}
}

// feed sets what a variable is in the next pass.
func (v *vectoriser) feed(x variable, next *value) {
	parts := v.inShape(next, x.shape, x.of.Width)
	if parts == nil || x.shape == asScalar && next.stride != x.stride {
		v.shapes[x.of], v.stale = x.shape+1, true
		return
	}
	phis := x.parts
	if x.scalar != nil {
		phis = []*ssa.Value{x.scalar}
	}
	for i, phi := range phis {
		phi.Args[1] = parts[i]
	}
}
