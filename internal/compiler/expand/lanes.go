package expand

import (
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// room returns the address of the first or the second vector of scratch memory. All
// expansions share them, so each is done with them before it returns.
func (e *Expander) room(b *ssa.Builder, n int) ssa.Address {
	vector := 4 * int64(b.Func().Lanes)
	if e.scratch.Memory == 0 {
		e.scratch = ssa.Address{Offset: b.Scratch(2 * vector), Memory: b.NewMemory()}
	}
	return ssa.Address{Pointer: b.Do(ssa.Frame), Offset: e.scratch.Offset + int64(n)*vector, Memory: e.scratch.Memory}
}

// element returns the address of element k, counted from at, of type t.
func element(b *ssa.Builder, at ssa.Address, t ir.Type, k *ssa.Value) ssa.Address {
	size := int64(t.Size())
	if at.Index == nil || at.Index.IsInt(0) {
		at.Index, at.Scale = k, size
		return at
	}
	unit := min(at.Scale, size)
	at.Index = b.Do(ssa.SAdd, b.Do(ssa.SMul, at.Index, b.Int(at.Scale/unit)), b.Do(ssa.SMul, k, b.Int(size/unit)))
	at.Scale = unit
	return at
}

// asInteger returns the integer type that a scalar loads and stores a t as.
func asInteger(t ir.Type) ir.Type {
	if t.IsFloat() {
		return t.Signed()
	}
	return t
}

// laneOf returns the integer type of the lanes that hold a t.
func laneOf(t ir.Type) ir.Type {
	if t.Size() == 8 {
		return ir.I64
	}
	return ir.I32
}

// scalars holds the operations on integers that a scalar instruction does for one lane.
var scalars = map[ssa.Op]struct {
	op   ssa.Op
	name string
}{
	ssa.Add: {ssa.SAdd, "addition"}, ssa.Sub: {ssa.SSub, "subtraction"},
	ssa.Mul: {ssa.SMul, "multiplication"}, ssa.Div: {ssa.SDiv, "division"},
}

// laneByLane does an operation on integer lanes with scalars, or returns nil.
func (e *Expander) laneByLane(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	scalar, ok := scalars[v.Op]
	if !ok {
		return nil
	}
	t, x, y := v.Type, e.room(b, 0), e.room(b, 1)
	e.note(t.String() + " " + scalar.name)
	b.Access(ssa.Store, t, x, v.Args[0])
	b.Access(ssa.Store, t, y, v.Args[1])
	for k := range int64(b.Func().LanesOf(t)) {
		first, second := element(b, x, t, b.Int(k)), element(b, y, t, b.Int(k))
		b.Access(ssa.SStore, t, first, b.Op(scalar.op, t, b.Access(ssa.SLoad, t, first), b.Access(ssa.SLoad, t, second)))
	}
	return b.Access(ssa.Load, t, x)
}

// access builds a load or a store from those of single elements, or returns nil.
func (e *Expander) access(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	t, at := v.Type, v.Address()
	switch v.Op {
	case ssa.Broadcast:
		return b.Op(ssa.Splat, t, b.Access(ssa.SLoad, asInteger(t), at, v.Args[2:]...))
	case ssa.MaskedLoad:
		e.note("masked load of " + t.String())
		set, all := b.Op(ssa.MBits, t, v.Args[2]), allLanes(b, t)
		some := when(b, []*ssa.Value{set, b.Int(all)}, b.Bits(0), func() *ssa.Value {
			return e.collect(b, t, set, func(k *ssa.Value) ssa.Address { return element(b, at, t, k) })
		})
		return when(b, []*ssa.Value{b.Int(all - 1), set}, some, func() *ssa.Value { return b.Access(ssa.Load, t, at) })
	case ssa.MaskedStore:
		e.note("masked store of " + t.String())
		return e.maskedStore(b, t, at, v.Args[2], v.Args[3])
	case ssa.Gather:
		return e.gather(b, t, at, v.Args[2])
	case ssa.Fetch:
		indices, lanes := e.room(b, 0), e.room(b, 1)
		b.Access(ssa.Store, ir.U32, indices, at.Index)
		for k := range int64(b.Func().LanesOf(t)) {
			at.Index = b.Access(ssa.SLoad, ir.U32, element(b, indices, ir.U32, b.Int(k)))
			b.Access(ssa.SStore, laneOf(t), element(b, lanes, laneOf(t), b.Int(k)), b.Access(ssa.SLoad, asInteger(t), at))
		}
		return b.Access(ssa.Load, laneOf(t), lanes)
	}
	return nil
}

// allLanes returns the MBits of a mask that has all lanes for a t set.
func allLanes(b *ssa.Builder, t ir.Type) int64 { return 1<<b.Func().LanesOf(t) - 1 }

// when returns what body gives if cond holds, and else otherwise.
func when(b *ssa.Builder, cond []*ssa.Value, otherwise *ssa.Value, body func() *ssa.Value) *ssa.Value {
	result := b.NewPhi(otherwise)
	b.Region(ssa.When, &ssa.Region{Phis: []*ssa.Value{result}, Cond: cond}, func() { result.Args[1] = body() })
	return result
}

// eachLane appends a loop that runs body with the number of each bit in set.
func eachLane(b *ssa.Builder, set *ssa.Value, body func(k *ssa.Value)) {
	left := b.NewPhi(set)
	b.Region(ssa.Loop, &ssa.Region{Phis: []*ssa.Value{left}, Cond: []*ssa.Value{b.Int(0), left}, Brief: true}, func() {
		body(b.Do(ssa.SLowest, left))
		left.Args[1] = b.Do(ssa.SAnd, left, b.Do(ssa.SSub, left, b.Int(1)))
	})
}

// collect loads each lane in set from its own address. It uses the second vector of scratch.
func (e *Expander) collect(b *ssa.Builder, t ir.Type, set *ssa.Value, address func(k *ssa.Value) ssa.Address) *ssa.Value {
	lanes := e.room(b, 1)
	eachLane(b, set, func(k *ssa.Value) {
		b.Access(ssa.SStore, laneOf(t), element(b, lanes, laneOf(t), k), b.Access(ssa.SLoad, asInteger(t), address(k)))
	})
	return b.Access(ssa.Load, laneOf(t), lanes)
}

func (e *Expander) maskedStore(b *ssa.Builder, t ir.Type, at ssa.Address, x, mask *ssa.Value) *ssa.Value {
	set, all := b.Op(ssa.MBits, t, mask), allLanes(b, t)
	b.Region(ssa.When, &ssa.Region{Cond: []*ssa.Value{set, b.Int(all)}}, func() {
		lanes := e.room(b, 0)
		b.Access(ssa.Store, laneOf(t), lanes, x)
		eachLane(b, set, func(k *ssa.Value) {
			b.Access(ssa.SStore, asInteger(t), element(b, at, t, k), b.Access(ssa.SLoad, laneOf(t), element(b, lanes, laneOf(t), k)))
		})
	})
	return b.Region(ssa.When, &ssa.Region{Cond: []*ssa.Value{b.Int(all - 1), set}}, func() { b.Access(ssa.Store, t, at, x) })
}

// gather loads every lane without a branch for each. Once the offset is part of the
// indices, a lane that is not set can read at index 0: that lies between the pointer
// and what a set lane reads.
func (e *Expander) gather(b *ssa.Builder, t ir.Type, at ssa.Address, mask *ssa.Value) *ssa.Value {
	whole := at.Offset >> bits.TrailingZeros64(uint64(at.Scale))
	if whole < math.MinInt32 || whole > math.MaxInt32 {
		indices := e.room(b, 0)
		b.Access(ssa.Store, ir.I32, indices, at.Index)
		return e.collect(b, t, b.Op(ssa.MBits, t, mask), func(k *ssa.Value) ssa.Address {
			at.Index = b.Access(ssa.SLoad, ir.I32, element(b, indices, ir.I32, k))
			return at
		})
	}
	at.Index, at.Offset = b.Op(ssa.Add, ir.I32, at.Index, b.Word(whole)), at.Offset-whole*at.Scale
	if mask.AllSet() {
		return b.Access(ssa.Fetch, t, at)
	}
	return when(b, []*ssa.Value{mask}, b.Bits(0), func() *ssa.Value {
		narrow := mask
		if t.Size() == 8 {
			narrow = b.Do(ssa.MJoin, mask, mask)
		}
		at.Index = b.Op(ssa.Select, ir.I32, narrow, at.Index, b.Bits(0))
		return b.Access(ssa.Fetch, t, at)
	})
}
