package target_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A register holds a scalar in its first bytes, a vector, or a mask with all bits of a lane alike.
type register [64]byte

func read(memory []byte, t ir.Type) int64 {
	var word [8]byte
	copy(word[:], memory[:t.Size()])
	return t.Wrap(int64(binary.LittleEndian.Uint64(word[:])))
}

func write(memory []byte, t ir.Type, n int64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(n))
	copy(memory[:t.Size()], word[:])
}

func width(t ir.Type) int { return max(t.Size(), 4) }

func (r *register) lane(t ir.Type, k int) int64 { return read(r[k*width(t):], t) }

func (r *register) set(t ir.Type, k int, n int64) {
	if t.Size() < 4 {
		t = ir.I32
	}
	write(r[k*width(t):], t, n)
}

func (r *register) scalar() int64 { return r.lane(ir.I64, 0) }

func toFloat(t ir.Type, n int64) float64 {
	if t == ir.F32 {
		return float64(math.Float32frombits(uint32(n)))
	}
	return math.Float64frombits(uint64(n))
}

func fromFloat(t ir.Type, f float64) int64 {
	if t == ir.F32 {
		return int64(math.Float32bits(float32(f)))
	}
	return int64(math.Float64bits(f))
}

func truth(cond bool) int64 {
	if cond {
		return -1
	}
	return 0
}

// exact returns the integer n of type t.
func exact(t ir.Type, n int64) *big.Int {
	if t == ir.U64 {
		return new(big.Int).SetUint64(uint64(n))
	}
	return big.NewInt(n)
}

func floatLane(op ssa.Op, t ir.Type, a, b, c int64) int64 {
	x, y, z := toFloat(t, a), toFloat(t, b), toFloat(t, c)
	switch op {
	case ssa.Eq:
		return truth(x == y)
	case ssa.Lt:
		return truth(x < y)
	case ssa.Le:
		return truth(x <= y)
	case ssa.Add:
		x += y
	case ssa.Sub:
		x -= y
	case ssa.Mul:
		x *= y
	case ssa.Div:
		x /= y
	case ssa.Min:
		x = min(x, y)
	case ssa.Max:
		x = max(x, y)
	case ssa.FMA:
		sum := math.FMA(x, y, z)
		if t == ir.F32 && sum != 0 && sum-sum == 0 { // rounding to float64 first would round twice
			f, _ := new(big.Float).SetPrec(600).Add(big.NewFloat(x*y), big.NewFloat(z)).Float32()
			sum = float64(f)
		}
		x = sum
	default:
		x = roundings[op](x)
	}
	return fromFloat(t, x)
}

var roundings = map[ssa.Op]func(float64) float64{
	ssa.Sqrt: math.Sqrt, ssa.Floor: math.Floor, ssa.Ceil: math.Ceil, ssa.Trunc: math.Trunc, ssa.RoundEven: math.RoundToEven,
}

// integerLane returns op of two integers of type t. A shift by Imm has that as y.
func integerLane(op ssa.Op, t ir.Type, x, y int64) int64 {
	unsigned := func(n int64) uint64 { return uint64(t.Unsigned().Wrap(n)) }
	less := x < y
	if t == ir.U64 {
		less = uint64(x) < uint64(y)
	}
	switch op {
	case ssa.Add, ssa.SAdd, ssa.SAddImm:
		return x + y
	case ssa.Sub, ssa.SSub:
		return x - y
	case ssa.Mul, ssa.SMul:
		return x * y
	case ssa.Div, ssa.SDiv:
		if y == 0 {
			return 0
		} else if t == ir.U64 {
			return int64(uint64(x) / uint64(y))
		}
		return x / y
	case ssa.MulHigh, ssa.SMulHigh:
		high := new(big.Int).Rsh(new(big.Int).Mul(exact(t, x), exact(t, y)), uint(t.Bits()))
		return int64(high.And(high, exact(ir.U64, -1)).Uint64())
	case ssa.MulWide:
		if t == ir.I64 {
			return int64(int32(x)) * int64(int32(y))
		}
		return int64(uint32(x)) * int64(uint32(y))
	case ssa.Min, ssa.SMin:
		return x&truth(less) | y&^truth(less)
	case ssa.Max, ssa.SMax:
		return y&truth(less) | x&^truth(less)
	case ssa.And, ssa.SAnd, ssa.MAnd:
		return x & y
	case ssa.Or, ssa.SOr, ssa.MOr:
		return x | y
	case ssa.Xor, ssa.SXor, ssa.MXor:
		return x ^ y
	case ssa.AndNot, ssa.MAndNot:
		return x &^ y
	case ssa.Not, ssa.MNot:
		return ^x
	case ssa.Shl, ssa.ShlBy, ssa.SShl:
		return x << unsigned(y)
	case ssa.Shr, ssa.ShrBy, ssa.SShr:
		if t.IsSigned() {
			return x >> unsigned(y)
		}
		return int64(unsigned(x) >> unsigned(y))
	case ssa.Rotate:
		return x<<y | int64(unsigned(x)>>(int64(t.Bits())-y))
	case ssa.OnesCount:
		return int64(bits.OnesCount64(unsigned(x)))
	case ssa.LeadingZeros:
		return int64(t.Bits() - bits.Len64(unsigned(x)))
	case ssa.SLowest:
		return int64(bits.TrailingZeros64(uint64(x)))
	case ssa.SHighest:
		return int64(bits.Len64(uint64(x)) - 1)
	case ssa.Eq, ssa.SEq:
		return truth(x == y)
	case ssa.Lt, ssa.SLess:
		return truth(less)
	case ssa.Le:
		return truth(less || x == y)
	}
	panic("no model of " + op.String())
}

func convertLane(to, from ir.Type, n int64) int64 {
	switch f := toFloat(from, n); {
	case from.IsInteger() && to.IsInteger():
		return n
	case from.IsInteger() && to == ir.F32:
		rounded, _ := new(big.Float).SetInt(exact(from, n)).Float32()
		return fromFloat(to, float64(rounded))
	case from.IsInteger():
		rounded, _ := new(big.Float).SetInt(exact(from, n)).Float64()
		return fromFloat(to, rounded)
	case to.IsFloat():
		return fromFloat(to, f)
	case f != f:
		return 0
	case to.IsSigned() && f >= math.Ldexp(1, to.Bits()-1):
		return 1<<(to.Bits()-1) - 1
	case to.IsSigned():
		return int64(max(f, -math.Ldexp(1, to.Bits()-1)))
	case f >= math.Ldexp(1, to.Bits()):
		return -1
	default:
		return int64(uint64(max(f, 0)))
	}
}
