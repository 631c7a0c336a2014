package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A local array is in the frame, with the lanes of each element side by side. So an index
// that all rows share loads and stores whole vectors.

// local returns the address of a local array's first element, and the element that an index names.
func (v *vectoriser) local(p *flow.Place, index *value) (at ssa.Address, element *value) {
	b, size := p.Buffer, int64(laneType(inMemory(p.Type)).Size())
	if _, ok := v.locals[b]; !ok {
		v.locals[b] = v.Scratch(b.Count * size * int64(v.lanes))
	}
	at = ssa.Address{Pointer: v.Do(ssa.Frame), Scale: size, Offset: v.locals[b], Memory: v.memory(p)}
	stored, half := int64(p.Type.Size()), need{width: low}
	element = v.binary(ir.Mul, index, v.constant(ir.I64, p.Unit/stored), half)
	return at, v.binary(ir.Add, element, v.constant(ir.I64, p.Offset/stored), half)
}

// localVector returns the address of an element that all lanes share. An index that no
// lane has checked may be anything, and is then taken for 0.
func (v *vectoriser) localVector(p *flow.Place, at ssa.Address, mask, element *value) ssa.Address {
	index := element.scalar
	if !mask.isEveryRow() {
		index = v.Do(ssa.SAnd, index, v.Op(ssa.SLess, ir.U64, index, v.Int(p.Buffer.Count)))
	}
	at.Index = v.Do(ssa.SMul, index, v.Int(int64(v.lanes)))
	return at
}

// localLanes returns where each lane's own element is.
func (v *vectoriser) localLanes(element *value) *ssa.Value {
	return v.Op(ssa.Add, ir.I32, v.Op(ssa.Mul, ir.I32, v.low(element), v.Word(int64(v.lanes))), v.ramp(1))
}

func (v *vectoriser) loadLocal(p *flow.Place, mask, index *value) *value {
	t := inMemory(p.Type)
	at, element := v.local(p, index)
	if element.isShared() {
		return vector(t, v.consecutive(laneType(t), v.localVector(p, at, mask, element), nil, nil)...)
	}
	v.noteIndexed(p, &v.Gathers)
	at.Index = v.localLanes(element)
	return vector(t, v.gather(laneType(t), at, mask).parts...)
}

func (v *vectoriser) storeLocal(p *flow.Place, mask, index, x *value) {
	t := laneType(x.typ)
	at, element := v.local(p, index)
	if element.isShared() {
		at = v.localVector(p, at, mask, element)
		if !mask.isEveryRow() {
			x = v.choose(mask, x, vector(x.typ, v.consecutive(t, at, nil, nil)...), need{})
		}
		v.consecutive(t, at, nil, v.registers(x))
		return
	}
	v.noteIndexed(p, &v.Scatters)
	v.eachLane(mask, false, []*value{vector(ir.I32, v.localLanes(element)), x}, func(lane []*value) {
		at.Index = lane[0].scalar
		v.storeOne(t, at, lane[1])
	})
}
