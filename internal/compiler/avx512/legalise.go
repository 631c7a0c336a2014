package avx512

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

func legalise(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if chosen, ok := x86.Chosen(v); ok {
		return pick(b, chosen, v.Args[1], v.Args[2])
	}
	switch t, from := v.Type, ir.Type(v.Imm); {
	case v.Op == ssa.Convert && from.IsFloat() && t.IsInteger() && t.Size() <= from.Size():
		return saturate(b, t, from, v.Args[0])
	case v.Op == ssa.Even, v.Op == ssa.Odd:
		words, order := t.Size()/4, make([]int32, lanes)
		for k := range order {
			if order[k] = int32(k + k/words*words); v.Op == ssa.Odd {
				order[k] += int32(words)
			}
		}
		return b.Do(ssa.Permute2, v.Args[0], v.Args[1], b.Table(order))
	}
	return x86.Legalise(b, v)
}

// pick takes the chosen lanes from x and the others from y, and does any Permute that makes either.
func pick(b *ssa.Builder, chosen int64, x, y *ssa.Value) *ssa.Value {
	sources, order := []*ssa.Value{y, x}, make([]int32, lanes)
	for i, source := range sources {
		permuted := source.Op == ssa.Permute && source.Args[1].Op == ssa.Table
		if permuted {
			sources[i] = source.Args[0]
		}
		for k := range order {
			lane := int32(k)
			if permuted {
				lane = source.Args[1].Words[k] & (lanes - 1)
			}
			if chosen>>k&1 == int64(i) {
				order[k] = int32(i*lanes) + lane
			}
		}
	}
	return b.Do(ssa.Permute2, sources[0], sources[1], b.Table(order))
}

// saturate converts floats to integers. For all that does not fit, the signed instructions
// give the least integer, and the unsigned ones the greatest.
func saturate(b *ssa.Builder, to, t ir.Type, x *ssa.Value) *ssa.Value {
	chop := func(x *ssa.Value) *ssa.Value { return b.Imm(ssa.Chop, to, int64(t), x) }
	if !to.IsSigned() {
		return chop(b.Op(ssa.Greater, t, x, b.Bits(0)))
	}
	orZero := func(y *ssa.Value) *ssa.Value { return b.Op(ssa.Select, t, b.Op(ssa.Eq, t, x, x), y, b.Bits(0)) }
	if to.Size() < t.Size() {
		return chop(orZero(b.Op(ssa.Lesser, t, x, b.Float(t, math.MaxInt32))))
	}
	tooLarge := b.Op(ssa.Le, t, b.Float(t, math.Ldexp(1, to.Bits()-1)), x)
	return b.Op(ssa.Select, t, tooLarge, b.Do(ssa.Not, b.Sign(to)), orZero(chop(x)))
}
