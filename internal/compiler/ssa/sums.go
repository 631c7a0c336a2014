package ssa

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// MaskSums turns the choice between sum+x and sum into sum plus a masked x, which
// takes a register less and shortens the chain from one pass of a loop to the next.
// Adding +0 changes only -0, and a sum that starts at +0 never becomes that.
func MaskSums(f *Func) {
	// A sum is -0 only if both its terms are. A Phi is trusted until shown otherwise.
	safe := map[*Value]ir.Type{} // the type of lane in which a value is never -0
	is := func(v *Value, t ir.Type) bool {
		c, isConst := FloatOf(t, v)
		return isConst && (c != 0 || !math.Signbit(c)) || safe[v] == t
	}
	var candidates []*Value
	Walk(f.Body, func(v *Value) {
		switch {
		case v.Op == Add && v.Type.IsFloat():
			safe[v] = v.Type
		case v.Op != Phi && v.Op != Select:
			return
		}
		candidates = append(candidates, v)
	})
	// A Phi or a Select gets the type of the sums that it leads to.
	var lead func(v *Value, t ir.Type)
	lead = func(v *Value, t ir.Type) {
		for _, a := range v.Args[len(v.Args)-2:] {
			if (a.Op == Phi || a.Op == Select && a.Type.Size() == t.Size()) && safe[a] == ir.None {
				safe[a] = t
				lead(a, t)
			}
		}
	}
	for _, v := range candidates {
		if v.Op == Add {
			lead(v, v.Type)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range candidates {
			t, n := safe[v], len(v.Args)
			a, b := is(v.Args[n-2], t), is(v.Args[n-1], t)
			if t != ir.None && !(a && b || v.Op == Add && (a || b)) {
				safe[v], changed = ir.None, true
			}
		}
	}
	masked := map[*Value]bool{}
	for _, v := range candidates {
		if v.Op == Select {
			sum, old := v.Args[1], v.Args[2]
			masked[v] = sum.Op == Add && sum.Type.IsFloat() && slices.Contains(sum.Args, old) && is(old, sum.Type)
		}
	}
	Rewrite(f, func(b *Builder, v *Value) *Value {
		if !masked[v] || v.Type.Size() != v.Args[1].Type.Size() {
			return nil
		}
		sum, old := v.Args[1], v.Args[2]
		i := slices.Index(sum.Args, old)
		if sum.Op != Add || i < 0 {
			return nil
		}
		return b.Op(Add, sum.Type, old, b.Do(Select, v.Args[0], sum.Args[1-i], b.Bits(0)))
	})
}
