package vectorise

import (
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file makes the loop over the rows. Where the level has masked loads and stores, the
// rows after the last whole group are one more group, with some lanes idle.

// heavy is the cost of a row, for each of its loads and stores, from which masks cost next to
// nothing, so that all groups can share one loop.
const heavy = 100

// masksTail reports whether a group can have idle lanes, on a level that has masks.
func (l *Loop) masksTail() bool {
	return !l.Strided && !slices.ContainsFunc(l.graph.States, func(s *flow.State) bool { return s.Kind == flow.Passed })
}

// loops says which of the two row loops a function has.
func (v *vectoriser) loops() (whole, masked bool) {
	masked = v.target.Masks && v.masksTail()
	accesses := 1
	flow.Walk(v.graph.Rows.Body, func(n *flow.Node) {
		if n.Place != nil && n.Place.Buffer.Origin != nil && n.Args[0].IsTrue() {
			accesses++
		}
	})
	return !masked || v.cost < heavy*accesses, masked
}

// stopsAtEnd reports whether the masked loop leaves the row at the end, and not after the idle lanes, which spares a
// call without a tail the correction. A sum's turns go by whole groups, and the passes over a sole loop need a fixed step.
func (v *vectoriser) stopsAtEnd() bool {
	whole, _ := v.loops()
	return whole && !slices.ContainsFunc(v.graph.States, (*flow.State).Ordered)
}

// rows runs the groups that start from one row up to another, and returns the row at which it
// stopped. If masked, the lanes from the end on are idle.
func (v *vectoriser) rows(from, end *ssa.Value, masked bool, s *states) *ssa.Value {
	maps.DeleteFunc(v.values, func(n *flow.Node, _ *value) bool { return !v.fixed[n] })
	clear(v.chunks)
	clear(v.strands)
	v.Gathers, v.Scatters, v.committed = nil, nil, false
	v.row = v.NewPhi(from)
	v.rowLanes = v.NewPhi(v.Op(ssa.Add, ir.I32, v.Op(ssa.Splat, ir.I32, from), v.ramp(1)))
	r := &ssa.Region{Rows: true, Phis: []*ssa.Value{v.row, v.rowLanes}, Cond: []*ssa.Value{v.row, end}}
	s.open(r)
	v.Region(ssa.Loop, r, func() {
		if masked {
			left := v.Op(ssa.Splat, ir.I32, v.Do(ssa.SSub, end, v.row))
			v.active = vector(ir.Bool, v.Op(ssa.Lt, ir.I32, v.ramp(1), left))
			v.active.rows = v.Int(-1)
		}
		v.body(v.graph.Rows.Body)
		v.laneByLane(v.graph.Serial)
		s.advance()
		v.row.Args[1] = v.plus(v.row, int64(v.lanes))
		if masked && v.stopsAtEnd() {
			v.row.Args[1] = v.Do(ssa.SMin, v.row.Args[1], end)
		}
		v.rowLanes.Args[1] = v.Op(ssa.Add, ir.I32, v.rowLanes, v.Word(int64(v.lanes)))
	})
	v.active, v.committed = nil, true
	return v.row
}

// inRows returns the lanes of a mask that hold a row. The masks within an inner loop follow from its own.
func (v *vectoriser) inRows(mask *value) *value {
	if v.active == nil || v.single || v.depth > 0 {
		return mask
	}
	return v.and(mask, v.active)
}
