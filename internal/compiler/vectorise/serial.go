package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// maxUnrolled is the longest list that is repeated for each lane, and not put in a loop.
const maxUnrolled = 12

// laneByLane runs the nodes for one lane at a time, in the order of the rows.
func (v *vectoriser) laneByLane(nodes []*flow.Node) {
	if len(nodes) == 0 {
		return
	}
	var operands, masks []*flow.Node
	var vectors []*value
	lanes := v.constant(ir.Bool, 0)
	for _, n := range nodes {
		for _, a := range n.Args {
			if !v.fixed[a] && !slices.Contains(nodes, a) && !slices.Contains(operands, a) {
				operands, vectors = append(operands, a), append(vectors, v.values[a])
			}
		}
		if n.Op != flow.Store {
			continue
		}
		v.noteIndexed(n.Place, &v.Scatters)
		if mask := n.Args[0]; slices.Contains(nodes, mask) {
			lanes = v.constant(ir.Bool, 1)
		} else {
			lanes = v.or(lanes, v.values[mask])
		}
		if !slices.Contains(masks, n.Args[0]) {
			masks = append(masks, n.Args[0])
		}
	}
	// If all stores have one mask, only its lanes get here.
	only := slices.Index(operands, masks[0])
	if len(masks) > 1 {
		only = -1
	}
	alike := slices.Clone(vectors)
	if only >= 0 {
		alike[only] = v.constant(ir.Bool, 1)
	}
	lanes, v.single = v.inRows(lanes), true
	v.eachLane(lanes, len(nodes) <= maxUnrolled, alike, func(lane []*value) {
		for i, a := range operands {
			v.values[a] = lane[i]
		}
		for _, n := range nodes {
			delete(v.values, n)
		}
		v.list(nodes)
	})
	v.single, v.committed = false, true
	for i, a := range operands {
		v.values[a] = vectors[i]
	}
}

// eachLane calls body with each lane of some values in turn, if the mask has it.
func (v *vectoriser) eachLane(mask *value, unroll bool, values []*value, body func(lane []*value)) {
	v.when(mask, func() {
		var readers []func(lane *ssa.Value) *value
		for _, x := range values {
			readers = append(readers, v.spill(x))
		}
		run := func(lane *ssa.Value) {
			var own []*value
			for _, read := range readers {
				own = append(own, read(lane))
			}
			body(own)
		}
		if mask.scalar != nil && unroll {
			for lane := range v.lanes {
				run(v.Int(int64(lane)))
			}
			return
		}
		left := v.NewPhi(v.Do(ssa.MBits, v.masks(mask, 1)[0]))
		v.Region(ssa.Loop, &ssa.Region{Brief: true, Phis: []*ssa.Value{left}, Cond: []*ssa.Value{v.Int(0), left}}, func() {
			run(v.Do(ssa.SLowest, left))
			left.Args[1] = v.Do(ssa.SAnd, left, v.plus(left, -1))
		})
	})
}

// spill puts x where its lanes can be read one by one, and returns what reads one.
func (v *vectoriser) spill(x *value) func(lane *ssa.Value) *value {
	switch {
	case x.isShared():
		return func(*ssa.Value) *value { return x }
	case x.scalar != nil:
		return func(lane *ssa.Value) *value {
			return scalar(x.typ, v.Do(ssa.SAdd, x.scalar, v.Do(ssa.SMul, lane, v.Int(x.stride))))
		}
	case x.typ == ir.Bool:
		read := v.spill(v.choose(x, v.constant(ir.I32, -1), v.constant(ir.I32, 0), need{}))
		return func(lane *ssa.Value) *value { return scalar(ir.Bool, read(lane).scalar) }
	}
	t := laneType(x.typ)
	if x.isNarrow() {
		t = ir.I32
	}
	size := int64(t.Size())
	at := ssa.Address{Pointer: v.Do(ssa.Frame), Index: v.Int(0), Scale: size, Offset: v.Scratch(size * int64(v.lanes)), Memory: v.NewMemory()}
	v.consecutive(t, at, nil, x.parts)
	return func(lane *ssa.Value) *value {
		at.Index = lane
		return v.loadOne(t, at).as(x.typ)
	}
}
