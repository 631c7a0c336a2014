package ssa

import (
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Cheapen replaces blends and products by what takes fewer instructions or registers, if the level has it.
func Cheapen(f *Func, has func(*Value) bool) {
	Rewrite(f, func(b *Builder, v *Value) *Value {
		switch {
		case v.Op == Mul && v.Type.IsFloat():
			if n, ok := FloatOf(v.Type, v.Args[1]); ok && n == 2 {
				return b.Op(Add, v.Type, v.Args[0], v.Args[0])
			}
		case v.Op != Select:
		case v.Args[0].Op == Lt && v.Args[0].Type.IsFloat():
			return b.extreme(v.Args[0], v.Args[1], v.Args[2], has)
		case v.Args[0].Op == Eq && v.Args[0].Type == ir.I32:
			return b.signFromBit(v.Args[0], v.Args[1], v.Args[2])
		}
		return nil
	})
}

// extreme returns the Select of x and y as Lesser or Greater, or nil.
func (b *Builder) extreme(less, x, y *Value, has func(*Value) bool) *Value {
	op := Lesser
	if less.Args[0] != x || less.Args[1] != y {
		if op = Greater; less.Args[0] != y || less.Args[1] != x {
			return nil
		}
	}
	if !has(&Value{Op: op, Type: less.Type, Args: []*Value{x, y}}) {
		return nil
	}
	return b.Op(op, less.Type, x, y)
}

// signFromBit returns the Select of x and y with no mask, if y is -x and one bit of a word decides. Otherwise it returns nil.
func (b *Builder) signFromBit(equal, x, y *Value) *Value {
	word, sign := equal.Args[0], b.Sign(ir.F32)
	if !equal.Args[1].Is(0) || word.Op != And || y.Op != Xor || y.Args[0] != x || !y.Args[1].Is(sign.Imm) {
		return nil
	}
	bit, ok := IntegerOf(ir.U32, word.Args[1])
	if !ok || bits.OnesCount32(uint32(bit)) != 1 {
		return nil
	}
	moved := word.Args[0]
	if bit != 1 { // which shifting alone leaves by itself
		moved = word
	}
	return b.Do(Xor, x, b.Imm(Shl, ir.I32, int64(bits.LeadingZeros32(uint32(bit))), moved))
}
