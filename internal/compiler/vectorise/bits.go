package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file reads and writes masks in memory, which have a bit for each row. A call starts at a
// row that is a multiple of 8, and a mask has four bytes to spare at its end.

// bitsAt returns the address of the byte that has the first bit of the group.
func (v *vectoriser) bitsAt(p *flow.Place, row *ssa.Value) ssa.Address {
	if v.lanes > 32 {
		panic("vectorise: the bits of a group must fit a lane")
	}
	return v.address(p, v.Imm(ssa.SShr, ir.U64, 3, row))
}

func (v *vectoriser) loadBits(p *flow.Place, row *ssa.Value) *value {
	bits := v.Access(ssa.Broadcast, ir.I32, v.bitsAt(p, row))
	if v.lanes < 8 {
		bits = v.Op(ssa.ShrBy, ir.U32, bits, v.Op(ssa.Splat, ir.I32, v.Do(ssa.SAnd, row, v.Int(7))))
	}
	words := make([]int32, v.lanes)
	for lane := range words {
		words[lane] = 1 << lane
	}
	own := v.Table(words)
	return vector(ir.Bool, v.Op(ssa.Eq, ir.I32, v.Do(ssa.And, bits, own), own))
}

// storeBits writes the bits of a group, in a mask that has none set from there on.
func (v *vectoriser) storeBits(p *flow.Place, row *ssa.Value, x *value) {
	at, bits := v.bitsAt(p, row), v.Do(ssa.MBits, v.masks(x, 1)[0])
	if v.lanes < 8 { // two groups share a byte
		second := v.Do(ssa.SOr, v.Access(ssa.SLoad, ir.U8, at), v.Imm(ssa.SShl, ir.None, 4, bits))
		bits = v.Do(ssa.SSelect, v.Do(ssa.SAnd, row, v.Int(4)), second, bits)
	}
	v.Access(ssa.SStore, [...]ir.Type{0: ir.U8, 1: ir.U8, 2: ir.U16, 4: ir.U32}[v.lanes/8], at, bits)
	v.committed = true
}

// light is the cost of a row below which its stores take much of its time.
const light = 40

// body runs a group's nodes. A light loop that notes the rows which write would be slowed by the stores of
// those bits, so it skips them, and the stores to their components, in a group that writes none.
func (v *vectoriser) body(nodes []*flow.Node) {
	end := len(nodes)
	for end > 0 && nodes[end-1].Op == flow.Store && v.cost < light {
		end--
	}
	v.list(nodes[:end])
	wrote, watched := v.constant(ir.Bool, 0), map[*ir.Param]bool{}
	for _, n := range nodes[end:] {
		if component := n.Place.Buffer.Watched; component != nil {
			wrote, watched[component] = v.or(wrote, v.unmasked(n.Args[2], maskDepth)), true
		}
	}
	var always, skipped []*flow.Node
	for _, n := range nodes[end:] {
		if b := n.Place.Buffer; b.Watched != nil || b.Origin != nil && watched[b.Origin.Param] {
			skipped = append(skipped, n)
		} else {
			always = append(always, n)
		}
	}
	v.list(always)
	if len(skipped) > 0 {
		v.when(wrote, func() { v.list(skipped) })
	}
}

// maskDepth is how deep in a condition the span's mask is looked for. Each level may double the work.
const maskDepth = 4

// unmasked returns a condition that holds wherever n does, and takes the span's mask to have every row. A group
// that this rules out need not read the mask.
func (v *vectoriser) unmasked(n *flow.Node, depth int) *value {
	switch {
	case n.Op == flow.Load && n.Place.Buffer.IsMask():
		return v.constant(ir.Bool, 1)
	case n.Op == ir.And && depth > 0:
		return v.and(v.unmasked(n.Args[0], depth-1), v.unmasked(n.Args[1], depth-1))
	case n.Op == ir.Or && depth > 0:
		return v.or(v.unmasked(n.Args[0], depth-1), v.unmasked(n.Args[1], depth-1))
	}
	return v.values[n]
}
