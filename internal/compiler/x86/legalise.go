package x86

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Legalise does the rewriting that all levels want, or returns nil.
func Legalise(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	switch {
	case (v.Op == ssa.Min || v.Op == ssa.Max) && v.Type.IsFloat():
		return minMax(b, v.Op, v.Type, v.Args[0], v.Args[1])
	case v.Op == ssa.Select && v.Args[0].Op == ssa.Lt && v.Args[0].Type.Size() == v.Type.Size():
		return lesserOrGreater(b, v.Args[0], v.Args[1], v.Args[2])
	}
	return nil
}

// lesserOrGreater returns the one instruction that chooses between the very values that less compares, or nil.
func lesserOrGreater(b *ssa.Builder, less, x, y *ssa.Value) *ssa.Value {
	t, lesser, greater := less.Type, ssa.Lesser, ssa.Greater
	if t.IsInteger() {
		lesser, greater = ssa.Min, ssa.Max
	}
	switch {
	case t.IsInteger() && t.Size() == 8 && b.Func().MasksAreVectors: // AVX2 builds those from a Select
	case less.Args[0] == x && less.Args[1] == y:
		return b.Op(lesser, t, x, y)
	case less.Args[0] == y && less.Args[1] == x:
		return b.Op(greater, t, x, y)
	}
	return nil
}

// Chosen returns a bit for each lane in which a Select of 32-bit lanes takes its first vector, if that is constant.
func Chosen(v *ssa.Value) (lanes int64, ok bool) {
	if v.Op != ssa.Select {
		return 0, false
	}
	mask := v.Args[0]
	if mask.Op != ssa.Lt || mask.Type != ir.I32 || mask.Args[0].Op != ssa.Table || !mask.Args[1].Is(0) {
		return 0, false
	}
	for k, word := range mask.Args[0].Words {
		if word < 0 {
			lanes |= 1 << k
		}
	}
	return lanes, true
}

// minMax builds Go's min or max. The instructions give their second operand if
// either is NaN or both are zero.
func minMax(b *ssa.Builder, op ssa.Op, t ir.Type, x, y *ssa.Value) *ssa.Value {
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
