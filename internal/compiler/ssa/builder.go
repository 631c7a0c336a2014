package ssa

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Builder appends values to a function. It simplifies each, and returns an
// earlier value instead where one in scope is the same.
type Builder struct {
	f      *Func
	list   *[]*Value
	known  map[key]*Value
	scoped []key
	expand Rule // if not nil, it is offered every value before that is appended
}

type key struct {
	op         Op
	typ        ir.Type
	imm, scale int64
	words      string
	args       [4]*Value
}

// NewBuilder returns a builder that appends to the body of f.
func NewBuilder(f *Func) *Builder { return &Builder{f: f, list: &f.Body, known: map[key]*Value{}} }

// Func returns the function that is being built.
func (b *Builder) Func() *Func { return b.f }

// number returns a copy of v with an ID of its own.
func (b *Builder) number(v Value) *Value {
	b.f.values++
	v.ID = b.f.values
	return &v
}

// Op appends an operation with no immediate.
func (b *Builder) Op(op Op, t ir.Type, args ...*Value) *Value { return b.Imm(op, t, 0, args...) }

// Do appends an operation that needs no type, such as one on bits, masks or scalars.
func (b *Builder) Do(op Op, args ...*Value) *Value { return b.Imm(op, ir.None, 0, args...) }

// Imm appends any operation but a load or a store. It returns nil for a check that cannot fail.
func (b *Builder) Imm(op Op, t ir.Type, imm int64, args ...*Value) *Value {
	return b.add(Value{Op: op, Type: t, Imm: imm, Args: slices.Clone(args)})
}

// like appends the operation of v with other operands, and keeps their slice.
func (b *Builder) like(v *Value, args []*Value) *Value {
	if v.Op.Accesses() {
		at := Address{Pointer: args[0], Index: args[1], Scale: v.Scale, Offset: v.Imm, Memory: v.Memory}
		return b.Access(v.Op, v.Type, at, args[2:]...)
	}
	return b.add(Value{Op: v.Op, Type: v.Type, Imm: v.Imm, Words: v.Words, Args: args})
}

func (b *Builder) add(v Value) *Value {
	if v.Op.Commutes() && !ordered(v.Args[0], v.Args[1]) {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	v.Type = canonicalType(&v)
	if cannotFail(&v) {
		return nil
	}
	if simpler := b.simplify(v.Op, v.Type, v.Imm, v.Args); simpler != nil {
		return simpler
	}
	k := key{op: v.Op, typ: v.Type, imm: v.Imm, scale: v.Scale}
	copy(k.args[:], v.Args)
	if v.Op == Table {
		k.words = fmt.Sprint(v.Words)
	}
	shared := v.Memory == 0 && !v.Op.Stores()
	if same := b.known[k]; shared && same != nil {
		return same
	}
	made := b.number(v)
	repeats := period(made)
	made.Uniform, made.sameWords = repeats > 0, repeats == 4
	if expanded := b.offer(made); expanded != nil {
		made = expanded
	} else {
		*b.list = append(*b.list, made)
	}
	if shared {
		b.known[k], b.scoped = made, append(b.scoped, k)
	}
	return made
}

func (b *Builder) offer(v *Value) *Value {
	if b.expand == nil {
		return nil
	}
	return b.expand(b, v)
}

// ordered puts constants last, and other operands in the order of their making.
func ordered(a, b *Value) bool {
	if a.isConstant() != b.isConstant() {
		return b.isConstant()
	}
	return a.ID <= b.ID
}

// canonicalType returns one type for all those that give v the same bits, and fills
// in a type that follows from the operands.
func canonicalType(v *Value) ir.Type {
	t := v.Type
	switch v.Op {
	case Frame, SConst, SAddImm, SAdd, SSub, SMul, SAnd, SOr, SXor, SMin, SMax, SEq, SShl, SSelect, SIfAny,
		SLowest, SHighest, Const, And, Or, Xor, AndNot, Not, High, Join, Permute, Check, Bound:
		return ir.None
	case SDiv, SMulHigh, SLess, SShr:
		if t != ir.U64 {
			return ir.I64
		}
	case Add, Sub, Mul, Eq, Shl, ShlBy:
		if t.IsInteger() {
			return t.Signed()
		}
	case Rotate, OnesCount, LeadingZeros:
		return t.Unsigned()
	case Splat, MSplat, MConst, Even, Odd:
		return laneType(t)
	case MAnd, MOr, MXor, MAndNot, MNot, MBits, Select:
		// A mask that has become a vector no longer tells its width.
		if t == ir.None || v.Args[0].Class() == Mask && v.Op != MBits && v.Op != Select {
			t = v.Args[0].Type
		}
		return laneType(t)
	case MLow, MHigh:
		return ir.I64
	case MJoin:
		return ir.I32
	}
	return t
}

// laneType returns I32 or I64 for the width of the lanes that hold a t.
func laneType(t ir.Type) ir.Type {
	if t.Size() == 8 {
		return ir.I64
	}
	return ir.I32
}

func cannotFail(v *Value) bool {
	switch v.Op {
	case Check:
		return v.Args[0].NoneSet()
	case Bound:
		return v.Args[1].Op == SConst && greatest(v.Args[0]) < uint64(v.Args[1].Imm)
	}
	return false
}

// NewPhi returns a variable for a region that is about to be opened. Its second
// operand is itself until the caller sets it.
func (b *Builder) NewPhi(first *Value) *Value {
	v := b.number(Value{Op: Phi, class: first.Class()})
	v.Args = []*Value{first, v}
	if v.class == Mask {
		v.Type = laneType(first.Type)
	}
	return v
}

// Region appends a When or a Loop, with the values that body appends in it, and returns it.
func (b *Builder) Region(op Op, r *Region, body func()) *Value {
	v := b.number(Value{Op: op, Region: r})
	outer, mark := b.list, len(b.scoped)
	b.list = &r.Body
	body()
	for _, k := range b.scoped[mark:] {
		delete(b.known, k)
	}
	b.list, b.scoped = outer, b.scoped[:mark]
	*b.list = append(*b.list, v)
	return v
}
