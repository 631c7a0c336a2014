package ssa

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Halve rewrites f for registers of half its lanes, with two of them for each vector
// and mask. That gives the processor two chains of instructions to work on at once.
// It reports false, and leaves f alone, if f has an operation that only legalising makes.
func Halve(f *Func) (ok bool) {
	ok = true
	Walk(f.Body, func(v *Value) {
		ok = ok && (v.Region != nil || v.Op == Phi || v.Op < Const || staysInLane(v.Op) || slices.Contains(crossing, v.Op))
	})
	if !ok {
		return false
	}
	old := f.Body
	f.Body, f.Lanes = nil, f.Lanes/2
	h := halver{NewBuilder(f), make([]pair, f.values+1)}
	h.list(old)
	return true
}

// staysInLane reports whether each lane of the result needs only the same lane of the operands.
func staysInLane(op Op) bool {
	switch op {
	case Const, SplatArg, Splat, Add, Sub, Mul, Div, MulHigh, MulWide, FMA, Min, Max, And, Or, Xor, AndNot, Not,
		Shl, Shr, ShlBy, ShrBy, Rotate, OnesCount, LeadingZeros, Sqrt, Floor, Ceil, Trunc, RoundEven, Select,
		MConst, MSplat, Eq, Lt, Le, MAnd, MOr, MXor, MAndNot, MNot:
		return true
	}
	return false
}

// crossing holds the other operations on vectors that a halver knows.
var crossing = []Op{
	Table, Load, MaskedLoad, Broadcast, Gather, Convert, Chop, High, Join, Even, Odd, Permute, Swap, MLow, MHigh, MJoin,
	Store, MaskedStore, StoreLane, SStore, Check, Bound, Result,
}

// A pair is the low half of a register and the high half. A scalar is both.
type pair [2]*Value

type halver struct {
	*Builder
	now []pair // by the ID of an old value
}

func both(v *Value) pair { return pair{v, v} }

// half returns one half of each operand.
func (h halver) half(values []*Value, i int) (out []*Value) {
	for _, v := range values {
		out = append(out, h.now[v.ID][i])
	}
	return out
}

func (h halver) list(values []*Value) {
	for _, v := range values {
		if v.Region != nil {
			h.region(v.Op, v.Region)
		} else {
			h.now[v.ID] = h.value(v)
		}
	}
}

func (h halver) value(v *Value) (out pair) {
	lo, hi := h.half(v.Args, 0), h.half(v.Args, 1)
	of := func(args ...*Value) *Value { return h.like(v, args) }
	lanes := h.f.LanesOf(v.Type)
	switch v.Op {
	case Table:
		return pair{h.Table(v.Words[:h.f.Lanes]), h.Table(v.Words[h.f.Lanes:])}
	case Load, MaskedLoad, Store, MaskedStore:
		out[0] = of(lo...)
		v.Imm += int64(lanes * v.Type.Size())
		return pair{out[0], of(hi...)}
	case Gather:
		if v.Type.Size() == 8 {
			hi[1] = h.Do(High, lo[1])
		}
		return pair{of(lo...), of(hi...)}
	case Convert, Chop:
		switch {
		case v.narrows():
			return both(h.Do(Join, of(lo...), of(hi...)))
		case ir.Type(v.Imm).Size() < v.Type.Size():
			return pair{of(lo...), of(h.Do(High, lo[0]))}
		}
		return pair{of(lo...), of(hi...)}
	case High:
		return both(hi[0])
	case Join:
		return pair{lo[0], lo[1]}
	case Even, Odd, MJoin:
		return pair{of(lo[0], hi[0]), of(lo[1], hi[1])}
	case MLow:
		return pair{h.Do(MLow, lo[0]), h.Do(MHigh, lo[0])}
	case MHigh:
		return pair{h.Do(MLow, hi[0]), h.Do(MHigh, hi[0])}
	case Permute:
		return pair{h.permute(lo[0], hi[0], lo[1]), h.permute(lo[0], hi[0], hi[1])}
	case Swap:
		if v.Imm == int64(h.f.Lanes) {
			return pair{hi[0], lo[0]}
		}
		return pair{of(lo...), of(hi...)}
	case MBits:
		return both(h.Do(SOr, of(lo...), h.Imm(SShl, ir.None, int64(lanes), of(hi...))))
	case Check, SIfAny:
		lo[0] = h.Do(MOr, lo[0], hi[0])
	}
	if staysInLane(v.Op) {
		return pair{of(lo...), of(hi...)}
	}
	return both(of(lo...))
}

// permute returns the lanes that order names, of lo and hi laid end to end.
func (h halver) permute(lo, hi, order *Value) *Value {
	lanes := int32(h.f.Lanes)
	from := func(x *Value) *Value { return h.Do(Permute, x, h.Do(And, order, h.Word(int64(lanes-1)))) }
	if order.Op == Table {
		within, moves := make([]int32, lanes), false
		for k, lane := range order.Words {
			within[k], moves = lane%lanes, moves || lane%lanes != int32(k)
		}
		from = func(x *Value) *Value {
			if !moves {
				return x
			}
			return h.Do(Permute, x, h.Table(within))
		}
		switch {
		case slices.Max(order.Words) < lanes:
			return from(lo)
		case slices.Min(order.Words) >= lanes:
			return from(hi)
		}
	}
	return h.Do(Select, h.Op(Lt, ir.I32, order, h.Word(int64(lanes))), from(lo), from(hi))
}

func (h halver) region(op Op, old *Region) {
	r := &Region{Rows: old.Rows, Brief: old.Brief}
	halves := func(phi *Value) int { return min(int(phi.Class()), 1) + 1 }
	// A mask that is tested is one more variable, with the lanes of both halves.
	mask := old.Cond[0]
	changes := mask.Class() == Mask && slices.Contains(old.Phis, mask)
	either := func(v *Value) *Value { return h.Do(MOr, h.now[v.ID][0], h.now[v.ID][1]) }
	for _, phi := range old.Phis {
		for i := range halves(phi) {
			own := h.NewPhi(h.now[phi.Args[0].ID][i])
			h.now[phi.ID][i], h.now[phi.ID][1], r.Phis = own, own, append(r.Phis, own)
		}
	}
	switch {
	case changes:
		r.Cond = []*Value{h.NewPhi(either(mask.Args[0]))}
		r.Phis = append(r.Phis, r.Cond[0])
	case mask.Class() == Mask:
		r.Cond = []*Value{either(mask)}
	default:
		r.Cond = h.half(old.Cond, 0)
	}
	h.Region(op, r, func() {
		if h.list(old.Body); changes {
			r.Cond[0].Args[1] = either(mask.Args[1])
		}
	})
	for _, phi := range old.Phis {
		for i := range halves(phi) {
			h.now[phi.ID][i].Args[1] = h.now[phi.Args[1].ID][i]
		}
	}
}
