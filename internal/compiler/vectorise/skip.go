package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// skip runs a scope only if some lane is set in the mask. What it computes leaves it
// through variables, which no lane uses if it is skipped.
func (v *vectoriser) skip(n *flow.Node, mask *value) {
	if mask.isTrue() {
		v.list(n.Inner.Body)
		return
	}
	r := &ssa.Region{Cond: v.condition(mask)}
	idleScalar, idleVector := v.Int(0), v.Bits(0)
	idleMasks := append(v.masks(scalar(mask.typ, idleScalar), 1), v.masks(scalar(mask.typ, idleScalar), 2)[0])
	outside := v.values[n.Args[0]]
	if mask.scalar != nil {
		v.values[n.Args[0]] = v.constant(mask.typ, 1)
	}
	v.sure = append(v.sure, n.Args[0])
	v.Region(ssa.When, r, func() { v.list(n.Inner.Body) })
	v.sure, v.values[n.Args[0]] = v.sure[:len(v.sure)-1], outside

	inside := map[*ssa.Value]bool{}
	ssa.Walk(r.Body, func(x *ssa.Value) { inside[x] = true })
	phis := map[*ssa.Value]*ssa.Value{}
	export := func(x *ssa.Value, registers int) *ssa.Value {
		if !inside[x] {
			return x
		}
		if phis[x] == nil {
			idle := [ssa.NumClasses]*ssa.Value{ssa.Scalar: idleScalar, ssa.Vector: idleVector, ssa.Mask: idleMasks[registers-1]}
			phis[x] = v.NewPhi(idle[x.Class()])
			phis[x].Args[1] = x
			r.Phis = append(r.Phis, phis[x])
		}
		return phis[x]
	}
	var exportAll func(nodes []*flow.Node)
	exportAll = func(nodes []*flow.Node) {
		for _, n := range nodes {
			if n.Op == flow.Skip {
				exportAll(n.Inner.Body)
			}
			if !n.Exported || v.values[n] == nil {
				continue
			}
			x := *v.values[n]
			x.scalar, x.rows, x.parts = export(x.scalar, 1), export(x.rows, 1), nil
			for _, part := range v.values[n].parts {
				x.parts = append(x.parts, export(part, len(v.values[n].parts)))
			}
			v.values[n] = &x
		}
	}
	exportAll(n.Inner.Body)
}
