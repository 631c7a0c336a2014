package ssa

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Int returns a scalar constant.
func (b *Builder) Int(n int64) *Value { return b.Imm(SConst, ir.None, n) }

// Bits returns a vector with these 64 bits repeated.
func (b *Builder) Bits(bits int64) *Value { return b.Imm(Const, ir.None, bits) }

// Word returns a vector with the low half of n in each 32-bit lane.
func (b *Builder) Word(n int64) *Value { return b.Bits(n<<32 | n&math.MaxUint32) }

// Float returns a vector with f in each lane of type t.
func (b *Builder) Float(t ir.Type, f float64) *Value {
	if f != f { // the host's conversion must not decide which NaN it is
		if t == ir.F32 {
			return b.Word(0x7FC00000)
		}
		return b.Bits(0x7FF8 << 48)
	}
	if t == ir.F32 {
		return b.Word(int64(math.Float32bits(float32(f))))
	}
	return b.Bits(int64(math.Float64bits(f)))
}

// Sign returns a vector with the sign bit of each lane of type t.
func (b *Builder) Sign(t ir.Type) *Value {
	if t.Size() == 8 {
		return b.Bits(math.MinInt64)
	}
	return b.Word(math.MinInt32)
}

// FloatOf returns the value in each lane of v, if v is a constant with equal lanes of type t.
func FloatOf(t ir.Type, v *Value) (f float64, ok bool) {
	_, ok = IntegerOf(laneType(t), v)
	if t == ir.F32 {
		return float64(math.Float32frombits(uint32(v.Imm))), ok
	}
	return math.Float64frombits(uint64(v.Imm)), ok
}

// Integer returns a vector with n in each lane of type t.
func (b *Builder) Integer(t ir.Type, n int64) *Value {
	if t.Size() == 8 {
		return b.Bits(n)
	}
	return b.Word(n)
}

// IntegerOf returns the value in each lane of v, if v is a constant with equal lanes of type t.
func IntegerOf(t ir.Type, v *Value) (n int64, ok bool) {
	return t.Wrap(v.Imm), v.Op == Const && (t.Size() == 8 || int32(v.Imm) == int32(v.Imm>>32))
}

// Table returns a vector with these 32-bit lanes, which must be all that it has.
func (b *Builder) Table(words []int32) *Value { return b.add(Value{Op: Table, Words: words}) }

// Lanes returns a mask for lanes of type t, with all of them set or none.
func (b *Builder) Lanes(t ir.Type, set bool) *Value { return b.Imm(MConst, t, truth(set)) }

// truth returns -1 for true and 0 for false.
func truth(cond bool) int64 {
	if cond {
		return -1
	}
	return 0
}

// IsInt reports whether v is the scalar constant n.
func (v *Value) IsInt(n int64) bool { return v.Op == SConst && v.Imm == n }

// AllSet reports whether v is a constant with every lane set.
func (v *Value) AllSet() bool { return (v.Op == MConst || v.Op == Const) && v.Imm == -1 }

// NoneSet reports whether v is a constant with no lane set.
func (v *Value) NoneSet() bool { return (v.Op == MConst || v.Op == Const) && v.Imm == 0 }

func (v *Value) isConstant() bool { return v.Op == Const || v.Op == SConst || v.Op == MConst }
