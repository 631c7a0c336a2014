package x86

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// MinMax builds Go's min or max. The instructions give their second operand if
// either is NaN or both are zero.
func MinMax(b *ssa.Builder, op ssa.Op, t ir.Type, x, y *ssa.Value) *ssa.Value {
	raw := ssa.Lesser
	if op == ssa.Max {
		raw = ssa.Greater
	}
	if c, ok := ssa.FloatOf(t, y); ok && c == c {
		switch {
		case c != 0, math.Signbit(c) == (op == ssa.Max):
			return b.Op(raw, t, y, x)
		case op == ssa.Max:
			return b.Op(ssa.Add, t, b.Op(raw, t, y, x), y) // -0 + 0 is +0
		}
	}
	one, other := b.Op(raw, t, x, y), b.Op(raw, t, y, x)
	if op == ssa.Min {
		return b.Do(ssa.Or, one, other) // keeps a NaN's bits and a zero's sign
	}
	return b.Op(ssa.Select, t, b.Op(ssa.Unordered, t, x, y), b.Bits(-1), b.Do(ssa.And, one, other))
}
