package front

import (
	"go/ast"
	"go/types"
	"math"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// primitives are the functions of package math that are one operation.
var primitives = map[string]ir.Op{
	"Sqrt": ir.Sqrt, "Abs": ir.Abs, "Floor": ir.Floor, "Ceil": ir.Ceil, "Trunc": ir.Trunc,
	"RoundToEven": ir.RoundEven, "Copysign": ir.Copysign, "FMA": ir.FMA, "Min": ir.MathMin, "Max": ir.MathMax,
	"Float32bits": ir.ToBits, "Float64bits": ir.ToBits, "Float32frombits": ir.FromBits, "Float64frombits": ir.FromBits,
}

// cheapMaths are the functions of the maths packages that take a few instructions.
var cheapMaths = map[string]bool{
	"Sqrt": true, "Abs": true, "Floor": true, "Ceil": true, "Trunc": true, "Round": true, "RoundToEven": true,
	"Copysign": true, "Signbit": true, "FMA": true, "Min": true, "Max": true, "Inf": true, "NaN": true, "IsInf": true, "IsNaN": true,
	"Float32bits": true, "Float64bits": true, "Float32frombits": true, "Float64frombits": true,
}

func isEntityMethod(c callee) bool {
	recv := c.fn.Signature().Recv()
	return recv != nil && isCore(recv.Type(), "Entity") && (c.fn.Name() == "Slot" || c.fn.Name() == "Generation")
}

// intrinsic returns the results of a function that the compiler knows by name, or nil.
func (l *lowerer) intrinsic(c callee, args []argument) []object {
	var operands []*ir.Expr
	for _, arg := range args {
		n, ok := arg.value.(number)
		if !ok {
			return nil
		}
		operands = append(operands, n.x)
	}
	var x *ir.Expr
	name := c.fn.Name()
	switch op, isPrimitive := primitives[name]; {
	case isEntityMethod(c):
		if x = operands[0]; name == "Generation" {
			x = shift(ir.Shr, x, 32)
		}
		x = convert(x, ir.U32)
	case c.path() == "math/bits":
		return l.bits(strings.TrimRight(name, "0123456789"), operands)
	case (c.path() == load.Kmath || c.path() == load.Math64) && (op == ir.FMA || op == ir.MathMin || op == ir.MathMax):
		x = apply(op, operands...)
	case c.path() != "math":
		return nil
	case isPrimitive:
		// Package kmath gives the same results whatever a NaN's bits are.
		if op == ir.ToBits && strings.HasPrefix(l.Package.Types.Path()+"/", load.Kmath+"/") {
			op = ir.RawBits
		}
		x = ir.Apply(op, basic(c.fn.Signature().Results().At(0).Type()), operands...)
	case name == "NaN":
		x = &ir.Expr{Type: ir.F64, Float: math.NaN()}
	case name == "Inf":
		negative := compare(ir.Lt, operands[0], integer(0))
		x = pick(negative, &ir.Expr{Type: ir.F64, Float: math.Inf(-1)}, &ir.Expr{Type: ir.F64, Float: math.Inf(1)})
	default:
		return nil
	}
	return []object{number{x}}
}

// implementation returns the function whose source is inlined for c.
func (l *lowerer) implementation(e *ast.CallExpr, c callee) callee {
	name := c.fn.Name()
	switch c.path() {
	case "math":
		pkg, err := l.prog.Source(load.Math64)
		if err != nil {
			l.refuse(e, "run go mod tidy", "the source of math.%s for kernels cannot be read: %v", name, err)
		}
		fn, ok := pkg.Types.Scope().Lookup(name).(*types.Func)
		if !ok {
			l.refuse(e, "write it with the functions that package kmath/math64 lists, or fill a table before calling the kernel",
				"kernels have no math.%s", name)
		}
		return callee{fn: fn}
	case "math/bits": // the source of Div and Rem depends on the host
		if fn, ok := c.fn.Pkg().Scope().Lookup(name + "64").(*types.Func); ok {
			return callee{fn: fn}
		}
	}
	return c
}

func shift(op ir.Op, x *ir.Expr, n int) *ir.Expr { return apply(op, x, ir.Integer(ir.U64, int64(n))) }

// bits returns the results of a function of math/bits, named without its width, or nil if it is to be inlined.
func (l *lowerer) bits(name string, args []*ir.Expr) []object {
	x := l.atom(args[0])
	t := x.Type
	wide := max(t, ir.U32)
	count := func(op ir.Op, x *ir.Expr) *ir.Expr { return convert(apply(op, convert(x, wide)), ir.I64) }
	switch name {
	case "OnesCount":
		x = count(ir.OnesCount, x)
	case "LeadingZeros":
		x = apply(ir.Sub, count(ir.LeadingZeros, x), integer(int64(wide.Bits()-t.Bits())))
	case "Len":
		x = apply(ir.Sub, integer(int64(wide.Bits())), count(ir.LeadingZeros, x))
	case "TrailingZeros":
		x = count(ir.OnesCount, apply(ir.AndNot, apply(ir.Sub, x, ir.Integer(t, 1)), x))
	case "RotateLeft":
		width := ir.Integer(t, int64(t.Bits()))
		left := l.atom(apply(ir.And, convert(args[1], t), ir.Integer(t, width.Int-1)))
		x = apply(ir.Or, apply(ir.Shl, x, left), apply(ir.Shr, x, apply(ir.Sub, width, left)))
	case "Reverse":
		x = l.reverse(x, 1)
	case "ReverseBytes":
		x = l.reverse(x, 8)
	case "Mul":
		y := l.atom(args[1])
		return []object{number{apply(ir.MulHigh, x, y)}, number{apply(ir.Mul, x, y)}}
	default:
		return nil
	}
	return []object{number{x}}
}

// reverse reverses the order of the groups of so many bits in x, by swapping ever larger neighbours.
func (l *lowerer) reverse(x *ir.Expr, group int) *ir.Expr {
	for n := group; n < x.Type.Bits(); n *= 2 {
		even := ir.Integer(x.Type, int64(math.MaxUint64/(uint64(1)<<n+1)))
		x = l.atom(apply(ir.Or, apply(ir.And, shift(ir.Shr, x, n), even), shift(ir.Shl, apply(ir.And, x, even), n)))
	}
	return x
}
