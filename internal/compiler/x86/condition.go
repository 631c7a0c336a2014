package x86

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// What a Check or a SIfAny looks for, as its Scale. A second mask is its last operand.
const (
	anySet    = iota
	anyClear  // in lanes of its Type
	anyInBoth // masks
	anyInOnly // the first
)

// The relation that a Bound requires, as its Scale. Flipping the low bit gives the opposite,
// and so does a Scale of 1 for a SLess or a SEq.
const (
	below = 2 * iota
	less
	equal
)

// conditions holds the name of each relation, and of its opposite.
var conditions = []string{below: "CS", "CC", less: "LT", "GE", equal: "EQ", "NE"}

// mirrored holds each condition for operands that have changed places.
var mirrored = map[string]string{"EQ": "EQ", "NE": "NE", "LT": "GT", "GE": "LE", "CS": "HI", "CC": "LS"}

func relation(op ssa.Op, t ir.Type) int64 {
	switch {
	case op == ssa.SEq:
		return equal
	case t.IsSigned():
		return less
	}
	return below
}

// comparison returns the operands and the relation that make a scalar true, if it is a comparison made nearby.
func (u *Fuser) comparison(v *ssa.Value) (operands []*ssa.Value, holds int64) {
	if !u.here[v] || v.Op != ssa.SLess && v.Op != ssa.SEq {
		return nil, 0
	}
	return slices.Clone(v.Args), relation(v.Op, v.Type) ^ v.Scale
}

// condition has v test the operands of its condition, and not their result.
func (u *Fuser) condition(v *ssa.Value) {
	switch v.Op {
	case ssa.Check, ssa.SIfAny:
		u.maskTest(v)
	case ssa.SXor:
		if operands, _ := u.comparison(v.Args[0]); operands != nil && v.Args[1].IsInt(-1) {
			x := v.Args[0]
			v.Op, v.Type, v.Scale, v.Args = x.Op, x.Type, x.Scale^1, operands
		}
	case ssa.Bound:
		if operands, holds := u.comparison(v.Args[1]); operands != nil && v.Args[0].IsInt(0) {
			v.Args, v.Scale = operands, holds
		} else if operands, holds := u.comparison(v.Args[0]); operands != nil && v.Args[1].IsInt(1) {
			v.Args, v.Scale = operands, holds^1
		}
	case ssa.SLoad, ssa.Broadcast:
		if operands, holds := u.comparison(v.Args[len(v.Args)-1]); len(v.Args) == 3 && operands != nil && holds == below {
			v.Args = slices.Concat(v.Args[:2], operands)
		}
	case ssa.When:
		cond := v.Region.Cond
		if operands, holds := u.comparison(cond[0]); operands != nil && holds == less && cond[len(cond)-1].IsInt(0) {
			v.Region.Cond = operands
		}
	}
}

func (u *Fuser) maskTest(v *ssa.Value) {
	mask := v.Args[0]
	if !u.Private(mask) {
		return
	}
	switch mask.Op {
	case ssa.Not, ssa.MNot:
		v.Scale, v.Type = anyClear, mask.Type
	case ssa.And, ssa.MAnd:
		v.Scale = anyInBoth
	case ssa.AndNot, ssa.MAndNot:
		v.Scale = anyInOnly
	default:
		return
	}
	v.Args = slices.Concat(mask.Args[:1], v.Args[1:], mask.Args[1:])
}

// test sets the flags from masks, and returns the conditions that mean that a lane was found, and that none was.
func (p *Printer) test(in *regalloc.Instr) (found, none string) {
	first, second := in.Src[0], in.Src[0]
	if in.Scale >= anyInBoth {
		second = in.Src[len(in.Src)-1]
	}
	if in.Scale == anyClear {
		p.TestAll(p, in.Type, first)
	} else {
		p.Line(p.Test, p.At(first), p.At(second))
	}
	if in.Scale == anyClear || in.Scale == anyInOnly {
		return "CC", "CS"
	}
	return "NE", "EQ"
}

// compare sets the flags, and returns the condition that then means that a has the relation to b.
func (p *Printer) compare(a *regalloc.Loc, relation int64, b *regalloc.Loc) string {
	cond := conditions[relation]
	if _, constant := a.Constant(); constant {
		a, cond, b = b, mirrored[cond], a
	}
	p.Line("CMPQ", p.At(a), p.At(b))
	return cond
}
