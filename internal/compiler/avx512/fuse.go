package avx512

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

// predicates holds the immediates of the comparisons. Flipping the bit negated gives the opposite.
var predicates = map[ssa.Op]int64{ssa.Eq: 0, ssa.Lt: 1, ssa.Le: 2, ssa.Unordered: 3}

const (
	negated  = 4
	disjoint = 8 // stands for the test that two integers have no bit in common
)

// The truth tables of the three operands of a Ternary.
var operandTables = [3]int64{0xF0, 0xCC, 0xAA}

type fuser struct{ *x86.Fuser }

func fuse(u *x86.Fuser, v *ssa.Value) { fuser{u}.value(v) }

// comparison reports whether v is a private comparison of all lanes.
func (u fuser) comparison(v *ssa.Value) bool {
	return v.Op == ssa.Compare && len(v.Args) == 2 && u.Private(v)
}

func (u fuser) value(v *ssa.Value) {
	compare := func(c *ssa.Value, flip int64, mask ...*ssa.Value) {
		v.Op, v.Type, v.Imm, v.Args = ssa.Compare, c.Type, c.Imm^flip, slices.Concat(c.Args, mask)
	}
	switch v.Op {
	case ssa.Eq, ssa.Lt, ssa.Le, ssa.Unordered:
		if x := v.Args[0]; v.Op == ssa.Eq && v.Type.IsInteger() && v.Args[1].Is(0) && x.Op == ssa.And && u.Private(x) {
			v.Op, v.Imm, v.Args = ssa.Compare, disjoint, x.Args
		} else {
			v.Op, v.Imm = ssa.Compare, predicates[v.Op]
		}
	case ssa.MNot:
		if u.comparison(v.Args[0]) {
			compare(v.Args[0], negated)
		}
	case ssa.MAndNot:
		if u.comparison(v.Args[1]) {
			compare(v.Args[1], negated, v.Args[0])
		}
	case ssa.MAnd:
		if x, y := v.Args[0], v.Args[1]; u.comparison(y) {
			compare(y, 0, x)
		} else if u.comparison(x) {
			compare(x, 0, y)
		}
	case ssa.And, ssa.Or, ssa.Xor, ssa.AndNot, ssa.Not:
		u.logic(v)
	case ssa.Select:
		u.choice(v)
	}
}

// maskable reports whether v is one instruction that can take a mask for lanes of type t. A
// division does not take one, so that it can start before the mask is known.
func (u fuser) maskable(v *ssa.Value, t ir.Type) bool {
	switch {
	case !u.Private(v), v.Op == ssa.Div, v.Op == ssa.Sqrt:
		return false
	case v.Op == ssa.Convert, v.Op == ssa.Chop:
		return v.Type.Size() == t.Size() && ir.Type(v.Imm).Size() == t.Size()
	case v.Op == ssa.Permute:
		return t.Size() == 4
	}
	return x86.IsLogic(v.Op) || set.Table[v.Op][v.Type] != "" && v.Type.Size() == t.Size()
}

func (u fuser) choice(v *ssa.Value) {
	mask, x, y := v.Args[0], v.Args[1], v.Args[2]
	if u.comparison(mask) && !u.maskable(x, v.Type) && (u.maskable(y, v.Type) || x.Is(0)) {
		mask.Imm ^= negated
		x, y = y, x
		v.Args = []*ssa.Value{mask, x, y}
	}
	op, operands := int64(ssa.Move), []*ssa.Value{x}
	if u.maskable(x, v.Type) {
		if op, operands = int64(x.Op)|x.Imm<<8, x.Args; x.Type != ir.None {
			v.Type = x.Type
		}
	} else if !y.Is(0) {
		return
	}
	if v.Imm = op; y.Is(0) {
		v.Op, v.Args = ssa.Zeroed, append([]*ssa.Value{mask}, operands...)
	} else {
		v.Op, v.Args = ssa.Merged, append([]*ssa.Value{y, mask}, operands...)
	}
}

// logic joins a bitwise operation with one that gives it an operand, if they read at most three vectors.
func (u fuser) logic(v *ssa.Value) {
	for i, inner := range v.Args {
		if !u.Private(inner) || !x86.IsLogic(inner.Op) && inner.Op != ssa.Not && inner.Op != ssa.Ternary {
			continue
		}
		var leaves []*ssa.Value
		for _, a := range slices.Concat(inner.Args, v.Args[:i], v.Args[i+1:]) {
			if !slices.Contains(leaves, a) {
				leaves = append(leaves, a)
			}
		}
		if len(leaves) > 3 {
			continue
		}
		for len(leaves) < 3 {
			leaves = slices.Insert(leaves, 0, leaves[0])
		}
		// Only the last operand can be in memory.
		if k := slices.IndexFunc(leaves, func(a *ssa.Value) bool { return a.Op == ssa.Const }); k >= 0 {
			leaves[k], leaves[2] = leaves[2], leaves[k]
		}
		v.Op, v.Imm, v.Args = ssa.Ternary, truthTable(v, leaves), leaves
		return
	}
}

// truthTable returns the Imm of the Ternary that computes v from leaves.
func truthTable(v *ssa.Value, leaves []*ssa.Value) int64 {
	if i := slices.Index(leaves, v); i >= 0 {
		return operandTables[i]
	}
	var of [3]int64
	for i, a := range v.Args {
		of[i] = truthTable(a, leaves)
	}
	switch v.Op {
	case ssa.And:
		return of[0] & of[1]
	case ssa.Or:
		return of[0] | of[1]
	case ssa.Xor:
		return of[0] ^ of[1]
	case ssa.AndNot:
		return of[0] &^ of[1]
	case ssa.Not:
		return of[0] ^ 0xFF
	}
	return ternary(v.Imm, of)
}

// ternary applies a truth table to the low bytes of three operands.
func ternary(table int64, of [3]int64) (result int64) {
	for k := range 8 {
		result |= table >> (of[0]>>k&1<<2 | of[1]>>k&1<<1 | of[2]>>k&1) & 1 << k
	}
	return result
}
