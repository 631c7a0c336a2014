// Package expand builds the operations that a level has no instruction for out of
// those that it has. Nothing here depends on the level or on the number of lanes.
package expand

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Expander legalises one function. Its Rule is for [ssa.Expand], since what it
// builds may need expanding in turn.
type Expander struct {
	// Has reports whether the level can print v, which is neither an operation on
	// masks in a function that keeps them in vectors, nor a division by a constant.
	Has func(v *ssa.Value) bool
	// Own, which is tried first, is the level's own rewriting.
	Own ssa.Rule

	// LaneByLane gets a short phrase for each kind of operation that runs that way.
	LaneByLane []string

	scratch ssa.Address // of the room for taking vectors apart, once Memory is set
}

// Rule returns what replaces v, or nil if it stays.
func (e *Expander) Rule(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	if replaced := e.Own(b, v); replaced != nil {
		return replaced
	}
	if b.Func().MasksAreVectors {
		if replaced := maskAsVector(b, v); replaced != nil {
			return replaced
		}
	}
	if replaced := divideByConstant(b, v); replaced != nil || e.Has(v) {
		return replaced
	}
	switch {
	case v.Op.Accesses():
		return e.access(b, v)
	case v.Op == ssa.Convert:
		return convert(b, v.Type, ir.Type(v.Imm), v.Args[0])
	case v.Type.IsInteger():
		if replaced := integer(b, v); replaced != nil {
			return replaced
		}
		return e.laneByLane(b, v)
	}
	return nil
}

func (e *Expander) note(phrase string) {
	if !slices.Contains(e.LaneByLane, phrase) {
		e.LaneByLane = append(e.LaneByLane, phrase)
	}
}

// A calculator builds operations on vectors with lanes of one integer type.
type calculator struct {
	*ssa.Builder
	t ir.Type
}

func (c calculator) constant(n int64) *ssa.Value    { return c.Integer(c.t, n) }
func (c calculator) add(x, y *ssa.Value) *ssa.Value { return c.Op(ssa.Add, c.t, x, y) }
func (c calculator) sub(x, y *ssa.Value) *ssa.Value { return c.Op(ssa.Sub, c.t, x, y) }
func (c calculator) xor(x, y *ssa.Value) *ssa.Value { return c.Do(ssa.Xor, x, y) }

func (c calculator) and(x *ssa.Value, n int64) *ssa.Value { return c.Do(ssa.And, x, c.constant(n)) }

func (c calculator) left(x *ssa.Value, n int) *ssa.Value { return c.Imm(ssa.Shl, c.t, int64(n), x) }

// right shifts zeros in.
func (c calculator) right(x *ssa.Value, n int) *ssa.Value {
	return c.Imm(ssa.Shr, c.t.Unsigned(), int64(n), x)
}

func (c calculator) choose(mask, x, y *ssa.Value) *ssa.Value {
	return c.Op(ssa.Select, c.t, mask, x, y)
}

// sign returns -1 in the lanes of x whose top bit is set, and 0 in the others.
func (c calculator) sign(x *ssa.Value) *ssa.Value {
	return c.Imm(ssa.Shr, c.t.Signed(), int64(c.t.Bits()-1), x)
}
