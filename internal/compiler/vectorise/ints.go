package vectorise

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// An int that differs between lanes is kept in 32 bits, and the group bails out
// where that would change its value.

var scalarOps = map[ir.Op]ssa.Op{
	ir.Add: ssa.SAdd, ir.Sub: ssa.SSub, ir.Mul: ssa.SMul, ir.Min: ssa.SMin, ir.Max: ssa.SMax,
	ir.And: ssa.SAnd, ir.Or: ssa.SOr, ir.Xor: ssa.SXor, ir.Eq: ssa.SEq, ir.Lt: ssa.SLess,
	ir.Shl: ssa.SShl, ir.Shr: ssa.SShr,
}

// words returns x as one register of 32-bit lanes.
func (v *vectoriser) words(x *value) *ssa.Value {
	switch {
	case x.typ == ir.Bool:
		return v.masks(x, 1)[0]
	case x.extent != nil:
		for _, end := range x.extent {
			v.Do(ssa.Fits, end)
		}
	case x.scalar != nil:
		if v.Do(ssa.Fits, x.scalar); x.ramp {
			v.Do(ssa.Fits, v.Imm(ssa.SAddImm, ir.Opaque, v.lanes-1, x.scalar))
		}
	}
	return v.lowWords(x)
}

// lowWords returns the low 32 bits of each lane of an int.
func (v *vectoriser) lowWords(x *value) *ssa.Value {
	switch {
	case x.scalar == nil:
		return x.parts[0]
	case x.ramp:
		return v.Op(ssa.Add, ir.I32, v.Do(ssa.Splat, x.scalar), v.Do(ssa.Iota))
	}
	return v.Do(ssa.Splat, x.scalar)
}

// shared returns an int as a scalar, if its lanes are known to be equal.
func (v *vectoriser) shared(x *value) *value {
	if x.scalar == nil && x.parts[0].Uniform {
		return &value{typ: ir.Int, scalar: v.Do(ssa.ToScalar, x.parts[0])}
	}
	return x
}

func (v *vectoriser) toInt(x *value) *value {
	switch t := x.typ; {
	case x.wide != nil:
		return x.wide
	case t == ir.U32:
		v.bailIfNegative(x.parts[0])
	case t.IsFloat():
		small := v.binary(ir.Lt, v.unary(&ir.Expr{Op: ir.Abs}, x), v.repeat(t, v.Float(t, 1<<31)))
		v.bailIf(v.words(v.not(small)))
		x = v.resize(ssa.Chop, x, ir.I32)
	}
	return v.shared(vector(ir.Int, x.parts...))
}

func (v *vectoriser) bailIfNegative(x *ssa.Value) { v.bailIf(v.Op(ssa.Lt, ir.I32, x, v.Bits(0))) }

func (v *vectoriser) unaryInt(e *ir.Expr, x *value) *value {
	switch {
	case e.Op == ir.Not:
		return v.binaryInt(ir.Xor, x, v.constant(ir.Integer(ir.Int, -1)))
	case x.scalar != nil && !x.ramp:
		return &value{typ: ir.Int, scalar: v.Imm(scalarOps[e.Op], ir.Opaque, e.Int, x.scalar)}
	case e.Op == ir.Shl:
		return v.binaryInt(ir.Mul, x, v.constant(ir.Integer(ir.Int, 1<<e.Int)))
	}
	return vector(ir.Int, v.Imm(ssa.Shr, ir.I32, min(e.Int, 31), v.words(x)))
}

func (v *vectoriser) binaryInt(op ir.Op, a, b *value) *value {
	if op == ir.AndNot {
		op, b = ir.And, v.unaryInt(&ir.Expr{Op: ir.Not}, b)
	}
	// A ramp stays one when a scalar is added to it, and two differ by a scalar.
	stays := !a.ramp && !b.ramp || op == ir.Add && a.ramp != b.ramp || op == ir.Sub && a.ramp
	if a.scalar != nil && b.scalar != nil && stays {
		s := v.Do(scalarOps[op], a.scalar, b.scalar)
		if op == ir.Eq || op == ir.Lt {
			return vector(ir.Bool, v.Do(ssa.Splat, s))
		}
		return &value{typ: ir.Int, scalar: s, ramp: a.ramp != b.ramp}
	}
	x, y := v.words(a), v.words(b)
	result := v.binary(op, vector(ir.I32, x), vector(ir.I32, y))
	if result.typ == ir.Bool {
		return result
	}
	switch z := result.parts[0]; {
	case op == ir.Add && y.Op == ssa.Const && y.Imm > 0:
		v.bailIf(v.Op(ssa.Lt, ir.I32, v.Word(math.MaxInt32-int64(int32(y.Imm))), x))
	case op == ir.Add:
		v.bailIfNegative(v.Do(ssa.And, v.Do(ssa.Xor, x, z), v.Do(ssa.Xor, y, z)))
	case op == ir.Sub:
		v.bailIfNegative(v.Do(ssa.And, v.Do(ssa.Xor, x, y), v.Do(ssa.Xor, x, z)))
	case op == ir.Mul:
		// In float32 the product is off by less than one part in a million.
		near := v.binary(ir.Mul, v.convert(vector(ir.I32, x), ir.F32), v.convert(vector(ir.I32, y), ir.F32))
		v.bailIf(v.Op(ssa.Lt, ir.F32, v.Float(ir.F32, 1<<31-1<<12), v.unary(&ir.Expr{Op: ir.Abs}, near).parts[0]))
	}
	return vector(ir.Int, result.parts...)
}
