package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

func (v *vectoriser) pointer(param int64) *ssa.Value { return v.Imm(ssa.Arg, ir.Opaque, param) }

func (v *vectoriser) base(s *ir.Slice) *ssa.Value {
	return v.pointer(int64(slices.IndexFunc(v.params, func(p ssa.Param) bool { return p.Slice == s })))
}

// length returns one value for all the slices that the wrapper found equally long.
func (v *vectoriser) length(s *ir.Slice) *ssa.Value {
	i := slices.IndexFunc(v.params, func(p ssa.Param) bool {
		return p.Whole && (p.Slice == s || p.Slice.Matched() && s.Matched())
	})
	return v.Imm(ssa.Length, ir.Opaque, int64(i))
}

// load emits a Load or a Broadcast of elements of type t.
func (v *vectoriser) load(op ssa.Op, t ir.Type, args ...*ssa.Value) *value {
	x := v.Op(op, t, args...)
	if t.Size() == 8 && op == ssa.Load {
		return vector(t, x, v.Imm(op, t, 4*v.lanes, args...))
	}
	return v.loaded(t, x)
}

func (v *vectoriser) loaded(t ir.Type, x *ssa.Value) *value {
	if t == ir.Bool {
		x = v.Op(ssa.Lt, ir.I32, v.Bits(0), x)
	}
	return v.repeat(t, x)
}

func (v *vectoriser) store(pointer, index *ssa.Value, x *value) {
	t := x.typ
	if t == ir.Int {
		t = ir.I32
	}
	for i, part := range v.registers(x) {
		if t == ir.Bool {
			part = v.Imm(ssa.Shr, ir.U32, 31, part)
		}
		v.Imm(ssa.Store, t, int64(i)*4*v.lanes, pointer, index, part)
	}
}

// entity returns half of each row's handle: the slot is the low one.
func (v *vectoriser) entity(e *ir.Expr) *value {
	handles := v.load(ssa.Load, ir.F64, v.base(e.Slice), v.row)
	return vector(ir.U32, v.Do(map[ir.Op]ssa.Op{ir.Slot: ssa.Even, ir.Generation: ssa.Odd}[e.Op], handles.parts...))
}

func (v *vectoriser) lookup(s *ir.Slice, at *ir.Expr) *value {
	var index *value
	if at.Op == ir.Convert && at.Args[0].Type == ir.U32 {
		index = vector(ir.Int, v.expr(at.Args[0]).parts...) // too large a one is out of range anyway
	} else {
		index = v.expr(at)
	}
	index, limit := v.shared(index), v.length(s)
	if index.scalar == nil {
		return v.gather(s, index.parts[0], limit)
	}
	op, args := ssa.Broadcast, []*ssa.Value{v.base(s), index.scalar}
	if index.ramp {
		op, limit = ssa.Load, v.Do(ssa.SMax, v.Imm(ssa.SAddImm, ir.Opaque, 1-v.lanes, limit), v.Int(0))
	}
	if index.below != limit {
		if args = append(args, limit); len(v.path) > v.sure {
			args = append(args, v.active())
		}
	}
	return v.load(op, s.Elem, args...)
}

func (v *vectoriser) gather(s *ir.Slice, indices, length *ssa.Value) *value {
	limit := v.Do(ssa.Splat, v.Do(ssa.SMin, length, v.Int(math.MaxInt32)))
	v.bailIf(v.Do(ssa.Not, v.Op(ssa.Lt, ir.U32, indices, limit)))
	if s.Elem != ir.F64 {
		return v.loaded(s.Elem, v.Op(ssa.Gather, s.Elem, v.base(s), indices, v.active()))
	}
	masks := v.masks(v.all(v.path), 2)
	return vector(ir.F64,
		v.Op(ssa.Gather, ir.F64, v.base(s), indices, masks[0]),
		v.Op(ssa.Gather, ir.F64, v.base(s), v.Do(ssa.High, indices), masks[1]))
}
