package ssa

import (
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// greatest returns a number that the scalar v, taken as unsigned, never exceeds.
func greatest(v *Value) uint64 {
	switch v.Op {
	case SConst:
		return uint64(v.Imm)
	case SAnd:
		return greatest(v.Args[1])
	case SShr:
		if v.Type == ir.U64 {
			return greatest(v.Args[0]) >> v.Imm
		}
	case SLowest, SHighest:
		return 63
	case Arg, SLoad, SExtend, ToScalar:
		if v.Type == ir.Bool {
			return 1
		}
		if v.Type.IsInteger() && !v.Type.IsSigned() {
			return uint64(v.Type.Wrap(-1))
		}
	}
	return math.MaxUint64
}

// Fits reports whether the scalar v is known to be in the range of the integer type t.
func (v *Value) Fits(t ir.Type) bool {
	switch {
	case t.Size() == 8:
		return true
	case v.Op == SConst:
		return t.Wrap(v.Imm) == v.Imm
	case !t.IsSigned():
		return greatest(v) <= uint64(t.Wrap(-1))
	}
	extended := v.Op == Arg || v.Op == SLoad || v.Op == SExtend || v.Op == ToScalar
	return extended && v.Type.IsSigned() && v.Type.Size() <= t.Size() || greatest(v) < 1<<(t.Bits()-1)
}

var scalarFolds = map[Op]ir.Op{
	SAdd: ir.Add, SSub: ir.Sub, SMul: ir.Mul, SDiv: ir.Div, SAnd: ir.And, SOr: ir.Or, SXor: ir.Xor,
	SMin: ir.Min, SMax: ir.Max, SLess: ir.Lt, SEq: ir.Eq, SShl: ir.Shl, SShr: ir.Shr,
}

// foldScalar returns op of constants, where y is Imm for an operation of one operand.
func foldScalar(op Op, t ir.Type, x, y int64) (n int64, ok bool) {
	switch op {
	case SAddImm:
		return x + y, true
	case SLowest:
		return int64(bits.TrailingZeros64(uint64(x))), true
	case SHighest:
		return int64(bits.Len64(uint64(x)) - 1), true
	case SExtend:
		return t.Wrap(x), true
	}
	if t == ir.None {
		t = ir.I64
	}
	folded, ok := scalarFolds[op]
	if !ok {
		return 0, false
	}
	n, ok = ir.Fold(folded, t, t, x, y)
	if op == SLess || op == SEq {
		n = -n
	}
	return n, ok
}

// simplifyScalar moves constant terms outward, where an address absorbs them.
func (b *Builder) simplifyScalar(op Op, t ir.Type, imm int64, args []*Value) *Value {
	x, y := args[0], args[len(args)-1]
	if x.Op == SConst && y.Op == SConst {
		second := y.Imm
		if len(args) == 1 {
			second = imm
		}
		if n, ok := foldScalar(op, t, x.Imm, second); ok {
			return b.Int(n)
		}
	}
	plus := func(v *Value, n int64) *Value { return b.Imm(SAddImm, ir.None, n, v) }
	switch op {
	case SAddImm:
		if imm == 0 {
			return x
		} else if x.Op == SAddImm {
			return plus(x.Args[0], x.Imm+imm)
		}
	case SAdd, SSub:
		sign := int64(1)
		if op == SSub {
			sign = -1
		}
		switch {
		case y.Op == SConst:
			return plus(x, sign*y.Imm)
		case op == SSub && x == y:
			return b.Int(0)
		case x.Op == SAddImm:
			return plus(b.Do(op, x.Args[0], y), x.Imm)
		case y.Op == SAddImm:
			return plus(b.Do(op, x, y.Args[0]), sign*y.Imm)
		case op == SSub && x.Op == SAdd && x.Args[0] == y:
			return x.Args[1]
		case op == SSub && x.Op == SAdd && x.Args[1] == y:
			return x.Args[0]
		case op == SSub && x.IsInt(0) && y.Op == SSub && y.Args[0] == x:
			return y.Args[1]
		}
	case SMul:
		switch {
		case y.Op != SConst:
		case y.Imm == 0:
			return y
		case bits.OnesCount64(uint64(y.Imm)) == 1:
			return b.Imm(SShl, t, int64(bits.TrailingZeros64(uint64(y.Imm))), x)
		case x.Op == SAddImm:
			return plus(b.Do(SMul, x.Args[0], y), x.Imm*y.Imm)
		}
	case SShl, SShr:
		if imm == 0 {
			return x
		} else if op == SShl && x.Op == SAddImm {
			return plus(b.Imm(SShl, t, imm, x.Args[0]), x.Imm<<imm)
		}
	case SDiv:
		if y.IsInt(1) {
			return x
		}
	case SAnd, SOr, SMin, SMax:
		switch {
		case x == y, op == SAnd && y.IsInt(-1), op == SOr && y.IsInt(0), op == SMin && y.IsInt(math.MaxInt64):
			return x
		case op == SAnd && y.IsInt(0), op == SOr && y.IsInt(-1):
			return y
		}
	case SXor:
		switch {
		case x == y:
			return b.Int(0)
		case y.IsInt(0):
			return x
		case x.Op == SXor && x.Args[1] == y:
			return x.Args[0]
		}
	case SLess, SEq:
		if x == y {
			return b.Int(truth(op == SEq))
		}
	case SExtend:
		if x.Fits(t) {
			return x
		}
	case SSelect, SIfAny:
		switch {
		case args[1] == y, x.IsInt(0), x.NoneSet():
			return y
		case x.Op == SConst, x.AllSet():
			return args[1]
		case x.Op == MSplat:
			return b.Do(SSelect, x.Args[0], args[1], y)
		}
	case ToScalar:
		if x.Op == Const {
			return b.Int(t.Wrap(x.Imm))
		} else if x.Op == Splat && t.Size() <= x.Type.Size() {
			return b.Op(SExtend, t, x.Args[0])
		}
	case MBits:
		if x.NoneSet() {
			return b.Int(0)
		}
	}
	return nil
}
