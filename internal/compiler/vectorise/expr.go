package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var vectorOps = map[ir.Op]ssa.Op{
	ir.Add: ssa.Add, ir.Sub: ssa.Sub, ir.Mul: ssa.Mul, ir.Div: ssa.Div, ir.Min: ssa.Min, ir.Max: ssa.Max,
	ir.And: ssa.And, ir.Or: ssa.Or, ir.Xor: ssa.Xor, ir.AndNot: ssa.AndNot,
	ir.Eq: ssa.Eq, ir.Lt: ssa.Lt, ir.Le: ssa.Le, ir.Shl: ssa.Shl, ir.Shr: ssa.Shr,
	ir.Sqrt: ssa.Sqrt, ir.Floor: ssa.Floor, ir.Ceil: ssa.Ceil, ir.Trunc: ssa.Trunc,
}

func (v *vectoriser) expr(e *ir.Expr) *value {
	switch e.Op {
	case ir.Const:
		return v.constant(e)
	case ir.Ref:
		return v.slots[e.Var.ID]
	case ir.Len:
		return &value{typ: ir.Int, scalar: v.length(e.Slice)}
	case ir.Row:
		return v.slots[v.slot(e.Slice)]
	case ir.Slot, ir.Generation:
		return v.entity(e)
	}
	x := v.expr(e.Args[0])
	if len(e.Args) == 1 {
		return v.unary(e, x)
	}
	if e.Type == ir.Bool && (e.Op == ir.And || e.Op == ir.Or) {
		// The second operand may check an int, which matters only where Go evaluates it.
		v.path = append(v.path, map[ir.Op]*value{ir.And: x, ir.Or: v.not(x)}[e.Op])
		y := v.expr(e.Args[1])
		v.path = v.path[:len(v.path)-1]
		return v.logic(vectorOps[e.Op], x, y)
	}
	return v.binary(e.Op, x, v.expr(e.Args[1]))
}

func (v *vectoriser) constant(e *ir.Expr) *value {
	switch t := e.Type; {
	case t == ir.Int:
		return &value{typ: t, scalar: v.Int(e.Int)}
	case t == ir.Bool:
		return vector(t, v.Bits(-e.Int))
	case t.IsFloat():
		return v.repeat(t, v.Float(t, e.Float))
	}
	return vector(e.Type, v.Word(e.Int))
}

func (v *vectoriser) each(x *value, f func(*ssa.Value) *ssa.Value) *value {
	y := vector(x.typ)
	for _, part := range x.parts {
		y.parts = append(y.parts, f(part))
	}
	return y
}

// zip applies op, on lanes of type t, to each pair of registers.
func (v *vectoriser) zip(op ssa.Op, t ir.Type, a, b *value) *value {
	y := vector(a.typ)
	for i := range a.parts {
		y.parts = append(y.parts, v.Op(op, t, a.parts[i], b.parts[i]))
	}
	return y
}

func (v *vectoriser) unary(e *ir.Expr, x *value) *value {
	t := x.typ
	switch e.Op {
	case ir.Convert:
		return v.convert(x, e.Type)
	case ir.FromBits:
		return vector(e.Type, x.parts...)
	case ir.ToBits:
		p := x.parts[0]
		return vector(e.Type, v.Do(ssa.Select, v.Op(ssa.Eq, t, p, p), p, v.Float(t, math.NaN())))
	case ir.Neg:
		if !t.IsFloat() {
			return v.binary(ir.Sub, v.constant(ir.Integer(t, 0)), x)
		}
	}
	if t == ir.Int {
		return v.unaryInt(e, x)
	}
	return v.each(x, func(p *ssa.Value) *ssa.Value {
		switch e.Op {
		case ir.Neg:
			return v.Do(ssa.Xor, p, v.Sign(t))
		case ir.Abs:
			return v.Do(ssa.AndNot, p, v.Sign(t))
		case ir.Not:
			return v.Do(ssa.Not, p)
		}
		return v.Imm(vectorOps[e.Op], t, e.Int, p)
	})
}

func (v *vectoriser) binary(op ir.Op, a, b *value) *value {
	t := a.typ
	switch {
	case op == ir.Ne:
		return v.not(v.binary(ir.Eq, a, b))
	case op == ir.Le && !t.IsFloat():
		return v.not(v.binary(ir.Lt, b, a))
	case t == ir.Bool:
		return v.not(v.logic(ssa.Xor, a, b))
	case t == ir.Int:
		return v.binaryInt(op, a, b)
	case op == ir.Copysign:
		signs := v.each(b, func(p *ssa.Value) *ssa.Value { // no NaN has one
			return v.Do(ssa.And, v.Do(ssa.And, p, v.Sign(t)), v.Op(ssa.Eq, t, p, p))
		})
		return v.zip(ssa.Or, ir.Opaque, v.unary(&ir.Expr{Op: ir.Abs}, a), signs)
	case op >= ir.And && op <= ir.AndNot:
		t = ir.Opaque
	case t == ir.U32 && op != ir.Min && op != ir.Max && op != ir.Lt:
		t = ir.I32 // the same instruction
	}
	y := v.zip(vectorOps[op], t, a, b)
	if op == ir.Eq || op == ir.Lt || op == ir.Le {
		y.typ = ir.Bool
	}
	return y
}

func (v *vectoriser) convert(x *value, to ir.Type) *value {
	from := x.typ
	switch {
	case to == ir.Int:
		return v.toInt(x)
	case from == ir.Int && to == ir.I32 && x.extent != nil && !slices.ContainsFunc(x.extent, (*ssa.Value).MayOutgrowInt32):
		return &value{typ: to, parts: []*ssa.Value{v.lowWords(x)}, wide: x} // an int32 loop counter
	case from == ir.Int && to.IsInteger():
		return vector(to, v.lowWords(x))
	case from == ir.Int:
		return v.convert(vector(ir.I32, v.words(x)), to)
	case from.IsInteger() && to.IsInteger():
		return vector(to, x.parts...)
	}
	return v.resize(ssa.Convert, x, to)
}

// resize applies a conversion that may change the width of the lanes.
func (v *vectoriser) resize(op ssa.Op, x *value, to ir.Type) *value {
	apply := func(p *ssa.Value) *ssa.Value { return v.Imm(op, to, int64(x.typ), p) }
	switch p := x.parts[0]; {
	case x.typ == ir.F64:
		return vector(to, v.Do(ssa.Join, apply(p), apply(x.parts[1])))
	case to == ir.F64:
		return vector(to, apply(p), apply(v.Do(ssa.High, p)))
	default:
		return vector(to, apply(p))
	}
}
