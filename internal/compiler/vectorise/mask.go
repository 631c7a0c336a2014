package vectorise

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// masks returns a bool as one mask of 32-bit lanes, or two of 64-bit lanes.
func (v *vectoriser) masks(x *value, registers int) []*ssa.Value {
	switch {
	case x.scalar != nil && registers == 1:
		return []*ssa.Value{v.Op(ssa.MSplat, ir.I32, x.scalar)}
	case x.scalar != nil:
		return repeat(ir.I64, v.Op(ssa.MSplat, ir.I64, x.scalar)).parts
	case len(x.parts) == registers:
		return x.parts
	case registers == 2:
		return []*ssa.Value{v.Do(ssa.MLow, x.parts[0]), v.Do(ssa.MHigh, x.parts[0])}
	}
	return []*ssa.Value{v.Do(ssa.MJoin, x.parts...)}
}

// anyOf returns a mask that has a lane set if the bool has.
func (v *vectoriser) anyOf(x *value) *ssa.Value {
	if len(x.parts) == 2 {
		return v.Do(ssa.MOr, x.parts...)
	}
	return v.masks(x, 1)[0]
}

// ifAny returns the scalar a if the bool holds in any lane, and otherwise b.
func (v *vectoriser) ifAny(x *value, a, b *ssa.Value) *ssa.Value {
	if s := x.anyScalar(); s != nil {
		return v.Do(ssa.SSelect, s, a, b)
	}
	return v.Do(ssa.SIfAny, v.anyOf(x), a, b)
}

// condition returns the Cond of a region that runs if the bool holds in any lane.
func (v *vectoriser) condition(x *value) []*ssa.Value {
	if s := x.anyScalar(); s != nil {
		return []*ssa.Value{s, v.Int(0)}
	}
	return []*ssa.Value{v.anyOf(x)}
}

func (v *vectoriser) not(x *value) *value {
	if x.scalar != nil {
		return scalar(ir.Bool, v.Do(ssa.SXor, x.scalar, v.Int(-1)))
	}
	y := vector(ir.Bool)
	for _, part := range x.parts {
		y.parts = append(y.parts, v.Do(ssa.MNot, part))
	}
	return y
}

func (v *vectoriser) and(a, b *value) *value { return v.logic(ir.And, a, b) }

func (v *vectoriser) or(a, b *value) *value { return v.logic(ir.Or, a, b) }

var maskOps = map[ir.Op]ssa.Op{ir.And: ssa.MAnd, ir.Or: ssa.MOr, ir.Xor: ssa.MXor}

// logic combines two bools, in 64-bit lanes if that needs no conversion.
func (v *vectoriser) logic(op ir.Op, a, b *value) *value {
	if a.scalar != nil && b.scalar != nil {
		return scalar(ir.Bool, v.Do(scalarOps[op], a.scalar, b.scalar))
	}
	if a.scalar != nil {
		a, b = b, a
	}
	if n, ok := b.constant(); ok && op != ir.Xor {
		if (n != 0) == (op == ir.Or) {
			return b
		}
		return a
	}
	anyWidth := func(x *value) bool { return x.scalar != nil || x.parts[0].Uniform }
	registers := 1
	if len(a.parts) == 2 && (len(b.parts) == 2 || anyWidth(b)) || len(b.parts) == 2 && anyWidth(a) {
		registers = 2
	}
	y, others := vector(ir.Bool), v.masks(b, registers)
	for i, part := range v.masks(a, registers) {
		y.parts = append(y.parts, v.Do(maskOps[op], part, others[i]))
	}
	if op == ir.And && a.rows != nil && b.anyScalar() != nil {
		y.rows = v.Do(ssa.SAnd, a.rows, b.anyScalar())
	}
	return y
}

// choose returns a where cond holds, and otherwise b.
func (v *vectoriser) choose(cond, a, b *value, n need) *value {
	if cond.isTrue() {
		return a
	}
	if a.typ == ir.Bool {
		return v.or(v.and(cond, a), v.and(v.not(cond), b))
	}
	shared := cond.scalar != nil || cond.parts[0].Uniform && cond.parts[0] == cond.parts[len(cond.parts)-1]
	if shared && a.scalar != nil && b.scalar != nil && a.stride == b.stride {
		y := scalar(a.typ, v.ifAny(cond, a.scalar, b.scalar))
		y.stride, y.span = a.stride, a.union(b.span)
		return y
	}
	var as, bs []*ssa.Value
	switch eager := n.width == small; {
	case a.isLong() && n.width == low:
		return vector(a.typ, v.Do(ssa.Select, v.masks(cond, 1)[0], v.low(a), v.low(b)))
	case a.isLong() && v.canNarrow(a, eager) && v.canNarrow(b, eager):
		as, bs = []*ssa.Value{v.narrow(a)}, []*ssa.Value{v.narrow(b)}
	default:
		as, bs = v.registers(a), v.registers(b)
	}
	var parts []*ssa.Value
	for i, mask := range v.masks(cond, len(as)) {
		parts = append(parts, v.Do(ssa.Select, mask, as[i], bs[i]))
	}
	both := a.union(b.span)
	return vector(a.typ, parts...).within(both.lo, both.hi)
}

// toBytes returns a bool as the 0 or 1 that memory holds.
func (v *vectoriser) toBytes(x *value) *value {
	return v.choose(x, v.constant(ir.U8, 1), v.constant(ir.U8, 0), need{})
}

func (v *vectoriser) fromBytes(x *value) *value {
	// A bool in memory is 0 or 1, but a load that may read nothing can give anything.
	if s := x.scalar; x.isShared() && s.Op == ssa.SLoad && len(s.Args) == 2 {
		return scalar(ir.Bool, v.Do(ssa.SMul, s, v.Int(-1)))
	}
	return v.binary(ir.Lt, v.constant(ir.U8, 0), x, need{})
}
