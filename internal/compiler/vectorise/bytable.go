package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file reads what a lookup has for each table. Most worlds have few, and a permute takes far less than a load for
// each lane.

// isByTable reports whether a buffer of a lookup has a word for each table.
func isByTable(o *ir.Origin) bool {
	if o.Of == nil {
		return false
	}
	return o.Of.Hidden == ir.Window && o.Field == ir.WindowStarts || o.Of.Hidden == ir.View && o.Field == ir.ViewLevelStarts
}

// loadByTable permutes one register of a buffer's words, and gathers instead if there are more tables than lanes. The
// level must have masks.
func (v *vectoriser) loadByTable(p *flow.Place, mask *value, tables *ssa.Value) *value {
	count, lanes := v.length(p.Buffer), v.Int(int64(v.lanes))
	inside := v.Op(ssa.Lt, ir.I32, v.ramp(1), v.Op(ssa.Splat, ir.I32, v.Do(ssa.SMin, count, lanes)))
	words := v.Access(ssa.MaskedLoad, ir.I32, v.address(p, v.Int(0)), inside)
	x := v.NewPhi(v.Do(ssa.Permute, words, v.Do(ssa.And, tables, v.Word(int64(v.lanes-1)))))
	many := &ssa.Region{Cond: []*ssa.Value{v.Op(ssa.SLess, ir.I64, lanes, count), v.Int(0)}, Phis: []*ssa.Value{x}}
	v.noteIndexed(p, &v.Gathers)
	v.Region(ssa.When, many, func() {
		x.Args[1] = v.gather(p.Type, v.address(p, v.orFirst(p, mask, tables)), v.constant(ir.Bool, 1)).parts[0]
	})
	return vector(p.Type, x)
}
