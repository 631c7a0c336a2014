package vectorise

import (
	"cmp"
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A value is one number or bool for each lane. It is immutable.
type value struct {
	typ ir.Type

	// One register, or two if the lanes have 64 bits. A smaller integer is extended to 32
	// bits. A 64-bit integer with one register is narrow: it is those lanes, extended by
	// their sign. A bool has the width of what was compared.
	parts []*ssa.Value

	// Instead of parts, an integer or a bool may be a scalar. Lane k is then the scalar plus
	// k strides. Only a 64-bit integer has a stride, and true is -1.
	scalar *ssa.Value
	stride int64

	// If not nil, the bool holds in each lane that has a row if this scalar is true, and otherwise in none.
	rows *ssa.Value

	span            // of an integer
	node *flow.Node // if it is the value of one
}

// A span holds all that an integer can be. A uint64 counts as the int64 with its bits.
type span struct{ lo, hi int64 }

var int32s = spanOf(ir.I32)

func spanOf(t ir.Type) span {
	switch {
	case t.Size() == 8 || !t.IsInteger():
		return span{math.MinInt64, math.MaxInt64}
	case t.IsSigned():
		return span{-1 << (t.Bits() - 1), 1<<(t.Bits()-1) - 1}
	}
	return span{0, 1<<t.Bits() - 1}
}

func (s span) inside(t span) bool { return t.lo <= s.lo && s.hi <= t.hi }

func (s span) union(t span) span { return span{min(s.lo, t.lo), max(s.hi, t.hi)} }

func vector(t ir.Type, parts ...*ssa.Value) *value {
	x := &value{typ: t, parts: parts, span: spanOf(t)}
	if x.isNarrow() {
		x.span = int32s
	}
	return x
}

func scalar(t ir.Type, s *ssa.Value) *value {
	x := &value{typ: t, scalar: s, span: spanOf(t)}
	if s.Op == ssa.SConst {
		x.span = span{s.Imm, s.Imm}
	}
	return x
}

// repeat returns the value that has x in each of its registers.
func repeat(t ir.Type, x *ssa.Value) *value {
	if t.Size() == 8 {
		return vector(t, x, x)
	}
	return vector(t, x)
}

func (v *vectoriser) constant(t ir.Type, n int64) *value {
	if t == ir.Bool {
		return scalar(t, v.Int(-n))
	}
	return scalar(t, v.Int(t.Wrap(n)))
}

// within returns x, which is known to be from lo to hi.
func (x *value) within(lo, hi int64) *value {
	y := *x
	y.span = span{max(lo, x.lo), min(hi, x.hi)}
	return &y
}

// as returns the 64-bit integer x with the other signedness.
func (x *value) as(t ir.Type) *value {
	y := *x
	y.typ = t
	return &y
}

func (x *value) isLong() bool { return x.typ.IsInteger() && x.typ.Size() == 8 }

func (x *value) isNarrow() bool { return x.isLong() && len(x.parts) == 1 }

// isShared reports whether x is one scalar for all lanes.
func (x *value) isShared() bool { return x.scalar != nil && x.stride == 0 }

// isGentle reports whether the stride is too small to wrap around within one call.
func (x *value) isGentle() bool { return -1<<24 < x.stride && x.stride < 1<<24 }

func (x *value) constant() (n int64, ok bool) {
	if x.isShared() && x.scalar.Op == ssa.SConst {
		return x.scalar.Imm, true
	}
	return 0, false
}

func (x *value) isTrue() bool {
	n, ok := x.constant()
	return ok && n != 0
}

// isEveryRow reports whether a bool holds in all the lanes that have a row.
func (x *value) isEveryRow() bool { return x.isTrue() || x.rows != nil && x.rows.IsInt(-1) }

// anyScalar returns a scalar that says whether a bool holds in any lane, if one is at hand.
func (x *value) anyScalar() *ssa.Value { return cmp.Or(x.scalar, x.rows) }

// laneType returns the type of the lanes that hold a t.
func laneType(t ir.Type) ir.Type {
	if t.Size() < 4 {
		return ir.I32
	}
	return t
}

// registers returns x in the form that its type alone decides.
func (v *vectoriser) registers(x *value) []*ssa.Value {
	switch {
	case x.typ == ir.Bool:
		return v.masks(x, 1)
	case x.typ.IsFloat():
		return x.parts
	case x.isLong():
		return v.wide(x)
	}
	return []*ssa.Value{v.low(x)}
}

// ramp returns the 32-bit lanes 0, stride, 2*stride and so on.
func (v *vectoriser) ramp(stride int64) *ssa.Value {
	words := make([]int32, v.lanes)
	for k := range words {
		words[k] = int32(int64(k) * stride)
	}
	return v.Table(words)
}

// splat returns a scalar in each lane of type t, straight from memory if it came from there.
func (v *vectoriser) splat(t ir.Type, s *ssa.Value) *ssa.Value {
	if s.Op == ssa.SLoad && s.Memory == 0 && s.Type.Size() == t.Size() && v.depth > 0 && len(s.Args) == 2 {
		return v.Access(ssa.Broadcast, t, ssa.Address{Pointer: s.Args[0], Index: s.Args[1], Scale: s.Scale, Offset: s.Imm})
	}
	return v.Op(ssa.Splat, t, s)
}

// low returns the low 32 bits of each lane of an integer.
func (v *vectoriser) low(x *value) *ssa.Value {
	switch {
	case len(x.parts) == 1:
		return x.parts[0]
	case len(x.parts) == 2:
		return v.Op(ssa.Even, ir.I32, x.parts...)
	case x.stride == 0:
		return v.splat(ir.I32, x.scalar)
	case x.stride == 1 && v.followsRow(x.node):
		return v.Op(ssa.Add, ir.I32, v.rowLanes, v.Op(ssa.Splat, ir.I32, v.inRow(x.node, v.Int(0))))
	}
	return v.Op(ssa.Add, ir.I32, v.Op(ssa.Splat, ir.I32, x.scalar), v.ramp(x.stride))
}

// wide returns an integer in two registers of 64-bit lanes.
func (v *vectoriser) wide(x *value) []*ssa.Value {
	switch {
	case len(x.parts) == 2:
		return x.parts
	case x.scalar == nil && x.typ == ir.U32:
		return v.resize(ssa.Convert, ir.U32, ir.U64, x.parts)
	case x.scalar == nil:
		return v.resize(ssa.Convert, ir.I32, ir.I64, x.parts)
	}
	same := v.splat(ir.I64, x.scalar)
	parts := []*ssa.Value{same, same}
	for i := 0; i < 2 && x.stride != 0; i++ {
		var words []int32
		for k := range v.lanes / 2 {
			n := int64(i*v.lanes/2+k) * x.stride
			words = append(words, int32(n), int32(n>>32))
		}
		parts[i] = v.Op(ssa.Add, ir.I64, same, v.Table(words))
	}
	return parts
}

// resize applies a conversion that may change the width of the lanes.
func (v *vectoriser) resize(op ssa.Op, from, to ir.Type, parts []*ssa.Value) []*ssa.Value {
	apply := func(p *ssa.Value) *ssa.Value { return v.Imm(op, to, int64(from), p) }
	switch first := apply(parts[0]); {
	case from.Size() == 8 && to.Size() == 8:
		return []*ssa.Value{first, apply(parts[1])}
	case from.Size() == 8:
		return []*ssa.Value{v.Do(ssa.Join, first, apply(parts[1]))}
	case to.Size() == 8:
		return []*ssa.Value{first, apply(v.Do(ssa.High, parts[0]))}
	default:
		return []*ssa.Value{first}
	}
}

// firstLane returns lane 0 of an integer or a bool as a scalar. A float stays as it is.
func (v *vectoriser) firstLane(x *value) *value {
	switch {
	case x.typ.IsFloat() || x.isShared():
		return x
	case x.scalar != nil:
		return scalar(x.typ, x.scalar)
	case x.typ == ir.Bool:
		return scalar(x.typ, v.bit(v.Do(ssa.MBits, x.parts[0]), 0))
	case len(x.parts) == 2:
		return scalar(x.typ, v.Op(ssa.ToScalar, ir.I64, x.parts[0]))
	case x.typ == ir.U32:
		return scalar(x.typ, v.Op(ssa.ToScalar, ir.U32, x.parts[0]))
	}
	return scalar(x.typ, v.Op(ssa.ToScalar, ir.I32, x.parts[0])).within(x.lo, x.hi)
}

// bit returns bit k of a scalar as a bool.
func (v *vectoriser) bit(s *ssa.Value, k int64) *ssa.Value {
	return v.Imm(ssa.SShr, ir.I64, 63, v.Imm(ssa.SShl, ir.None, 63-k, s))
}
