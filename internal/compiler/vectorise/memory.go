package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// inMemory returns the type as which memory holds a t.
func inMemory(t ir.Type) ir.Type {
	if t == ir.Bool {
		return ir.U8
	}
	return t
}

func (v *vectoriser) memory(p *flow.Place) int {
	b := p.Buffer
	if v.inPlace && b.Origin != nil {
		b = nil
	} else if !p.Written {
		return 0
	}
	if v.memories[b] == 0 {
		v.memories[b] = v.NewMemory()
	}
	return v.memories[b]
}

func (v *vectoriser) address(p *flow.Place, index *ssa.Value) ssa.Address {
	pointer := v.Imm(ssa.Arg, ir.None, v.param(ir.Arg{Buffer: p.Buffer}))
	return ssa.Address{Pointer: pointer, Index: index, Scale: p.Unit, Offset: p.Offset, Memory: v.memory(p)}
}

// consecutive loads a vector's worth of elements, or stores them if parts is not nil. Mask may be nil.
func (v *vectoriser) consecutive(t ir.Type, at ssa.Address, mask *value, parts []*ssa.Value) (loaded []*ssa.Value) {
	registers := max(t.Size()/4, 1)
	for i := range registers {
		op, masked, args := ssa.Load, ssa.MaskedLoad, []*ssa.Value{}
		if parts != nil {
			op, masked, args = ssa.Store, ssa.MaskedStore, append(args, parts[i])
		}
		if mask != nil && !mask.isTrue() {
			op, args = masked, append(args, v.masks(mask, registers)[i])
		}
		loaded = append(loaded, v.Access(op, t, at, args...))
		at.Offset += 4 * int64(v.lanes)
	}
	return loaded
}

// elementStride returns the stride of an index in elements of the place's type, or 0 if it has none.
func elementStride(p *flow.Place, index *value) int64 {
	size := int64(p.Type.Size())
	if !index.isGentle() || index.stride*p.Unit%size != 0 {
		return 0
	}
	return index.stride * p.Unit / size
}

func (v *vectoriser) load(n *flow.Node, mask, index *value) *value {
	p, t := n.Place, inMemory(n.Type)
	if p.Buffer.IsMask() {
		return v.loadBits(p, index.scalar)
	}
	var x *value
	switch stride := elementStride(p, index); {
	case p.Buffer.Origin == nil:
		x = v.loadLocal(p, mask, index)
	case index.isShared():
		var ok []*ssa.Value
		if before := v.row == nil; before || !v.isSure(n.Args[0]) {
			ok = append(ok, v.Op(ssa.SLess, ir.U64, index.scalar, v.indices(p)))
		}
		x = v.loadOne(t, v.address(p, index.scalar), ok...)
	case stride == 1:
		x = vector(t, v.consecutive(t, v.address(p, index.scalar), mask, nil)...)
	case v.target.Masks && isByTable(p.Buffer.Origin):
		x = v.loadByTable(p, mask, v.low(index))
	default:
		if x = v.loadStrided(n); x == nil {
			v.noteIndexed(p, &v.Gathers)
			if n.Width == low {
				t = ir.I32 // the low half comes first
			}
			x = v.gather(t, v.address(p, v.orFirst(p, mask, v.low(index))), v.constant(ir.Bool, 1)).as(inMemory(n.Type))
		}
	}
	if n.Type == ir.Bool {
		return v.fromBytes(x)
	}
	return x
}

func (v *vectoriser) loadOne(t ir.Type, at ssa.Address, ok ...*ssa.Value) *value {
	if t.IsFloat() {
		return repeat(t, v.Access(ssa.Broadcast, t, at, ok...))
	}
	return scalar(t, v.Access(ssa.SLoad, t, at, ok...))
}

// indices returns how many indices of a place are inside its buffer.
func (v *vectoriser) indices(p *flow.Place) *ssa.Value {
	each, spare := p.Indices()
	all := v.Do(ssa.SMul, v.length(p.Buffer), v.Int(each))
	if spare == 0 {
		return all
	}
	return v.Do(ssa.SMax, v.plus(all, -spare), v.Int(0))
}

// orFirst returns indices that are 0 where the mask is not set, so that all lanes can read.
func (v *vectoriser) orFirst(p *flow.Place, mask *value, indices *ssa.Value) *ssa.Value {
	if mask.isTrue() {
		return indices
	}
	if !slices.Contains(v.filled, p) {
		v.filled, v.stale = append(v.filled, p), true
	}
	return v.Do(ssa.Select, v.masks(mask, 1)[0], indices, v.Bits(0))
}

func (v *vectoriser) gather(t ir.Type, at ssa.Address, mask *value) *value {
	if t.Size() < 8 {
		return vector(t, v.Access(ssa.Gather, t, at, v.masks(mask, 1)...))
	}
	masks, high := v.masks(mask, 2), at
	high.Index = v.Do(ssa.High, at.Index)
	return vector(t, v.Access(ssa.Gather, t, at, masks[0]), v.Access(ssa.Gather, t, high, masks[1]))
}

// noteIndexed notes an access whose lanes each have an index of their own, of 32 bits.
func (v *vectoriser) noteIndexed(p *flow.Place, list *[]*flow.Place) {
	*list = append(*list, p)
	same := func(q *flow.Place) bool { return q.Buffer == p.Buffer && q.Unit == p.Unit }
	if p.Buffer.Origin != nil && !slices.ContainsFunc(v.indexed, same) {
		v.indexed, v.stale = append(v.indexed, p), true
	}
}

func (v *vectoriser) store(n *flow.Node, mask, index, x *value) {
	p, t := n.Place, inMemory(n.Place.Type)
	if p.Buffer.IsMask() {
		v.storeBits(p, index.scalar, v.and(mask, x))
		return
	}
	if x.typ == ir.Bool {
		x = v.toBytes(x)
	}
	if p.Buffer.Origin == nil {
		v.storeLocal(p, mask, index, x)
		return
	}
	switch stride := elementStride(p, index); {
	case v.single:
		v.when(mask, func() { v.storeOne(t, v.address(p, index.scalar), x) })
	case stride == 1:
		v.consecutive(t, v.address(p, index.scalar), mask, v.registers(x))
	case stride == -1:
		reverse := func(x *value) *value { return v.shuffle(func(lane int) int { return v.lanes - 1 - lane }, x) }
		at := v.address(p, index.scalar)
		at.Offset -= int64((v.lanes - 1) * t.Size())
		v.consecutive(t, at, reverse(mask), v.registers(reverse(x)))
	default:
		v.laneByLane([]*flow.Node{n})
	}
	v.committed = true
	clear(v.chunks)
}

func (v *vectoriser) storeOne(t ir.Type, at ssa.Address, x *value) {
	if t.IsFloat() {
		v.Access(ssa.StoreLane, t, at, x.parts[0])
	} else {
		v.Access(ssa.SStore, t, at, x.scalar)
	}
}

// when runs body if the bool holds in any lane.
func (v *vectoriser) when(x *value, body func()) {
	if x.isTrue() {
		body()
	} else {
		v.Region(ssa.When, &ssa.Region{Cond: v.condition(x)}, body)
	}
}
