package ssa

import "github.com/stoa-ecs/stoa/internal/compiler/ir"

// UniformAs reports whether all lanes of the vector or mask v are known to be equal,
// when they are taken to be as wide as a t.
func (v *Value) UniformAs(t ir.Type) bool { return v.Uniform && (v.sameWords || t.Size() == 8) }

// narrows reports whether v fills only the low half of its register.
func (v *Value) narrows() bool {
	return (v.Op == Convert || v.Op == Chop) && ir.Type(v.Imm).Size() > v.Type.Size()
}

// period returns after how many bytes v is known to repeat itself: 4, 8, or 0 for neither.
// A mask counts as a vector with all bits of a lane alike.
func period(v *Value) int {
	if v.Class() == Scalar || !v.HasResult() || v.narrows() {
		return 0
	}
	own := laneType(v.Type).Size()
	if v.Class() == Mask || v.Op == Select {
		own = 4
	}
	switch v.Op {
	case Const:
		if _, ok := IntegerOf(ir.I32, v); !ok {
			return 8
		}
		return 4
	case SplatArg, Splat, Broadcast, MConst, MSplat:
		return own
	case Table, Load, MaskedLoad, Gather, Fetch, Blend, Permute, Permute2, Shuffle:
		return 0
	}
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	widens := v.Op == MLow || v.Op == MHigh || v.Op == Convert && ir.Type(v.Imm).Size() < own
	switch {
	case widens && !x.UniformAs(ir.I32), x != y && (v.Op == Join || v.Op == Even || v.Op == Odd || v.Op == MJoin):
		return 0
	case v.Op == Join && x.narrows() && x.Args[0].UniformAs(ir.I64):
		return 4
	}
	longest := own
	for _, a := range v.Args {
		if !a.Uniform {
			return 0
		}
		if !a.sameWords {
			longest = 8
		}
	}
	if v.Op == Even || v.Op == Odd || v.Class() == Mask && v.Type.Size() == 8 || v.Op == MJoin {
		return own
	}
	return longest
}
