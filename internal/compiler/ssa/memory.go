package ssa

import "github.com/stoa-ecs/stoa/internal/compiler/ir"

// Address is Pointer + Index*Scale + Offset. Index may be nil, and is a vector for
// a gather, whose Scale must be 1, 2, 4 or 8. Memory is as in [Value].
type Address struct {
	Pointer, Index *Value
	Scale, Offset  int64
	Memory         int
}

// Address returns the address of a load or a store.
func (v *Value) Address() Address {
	return Address{Pointer: v.Args[0], Index: v.Args[1], Scale: v.Scale, Offset: v.Imm, Memory: v.Memory}
}

// Access appends a load or a store of elements of type t. More are the operands after
// the address. It returns nil for a store to no lanes.
func (b *Builder) Access(op Op, t ir.Type, at Address, more ...*Value) *Value {
	if t == ir.Bool {
		t = ir.U8
	}
	if op != Gather && op != Fetch {
		at = b.foldAddress(at)
	}
	if n := len(more) - 1; n >= 0 {
		switch guard := more[n]; {
		case op == MaskedStore && guard.NoneSet():
			return nil
		case op == MaskedStore && guard.AllSet():
			op, more = Store, more[:n]
		case op == MaskedLoad && guard.AllSet():
			op, more = Load, nil
		case (op == MaskedLoad || op == Gather) && guard.NoneSet(), op == Broadcast && guard.IsInt(0):
			return b.Bits(0)
		case op == SLoad && guard.IsInt(0):
			return guard
		case (op == SLoad || op == Broadcast) && guard.Op == SConst:
			more = nil
		}
	}
	args := append([]*Value{at.Pointer, at.Index}, more...)
	return b.add(Value{Op: op, Type: t, Imm: at.Offset, Scale: at.Scale, Memory: at.Memory, Args: args})
}

// foldAddress moves what is constant in the index to the offset and the scale, and
// what is too much in the scale to the index. No index is the constant 0.
func (b *Builder) foldAddress(at Address) Address {
	if at.Index == nil || at.Scale == 0 {
		at.Index, at.Scale = b.Int(0), 1
	}
	if unit := min(at.Scale&-at.Scale, 8); unit != at.Scale {
		at.Index, at.Scale = b.Do(SMul, at.Index, b.Int(at.Scale/unit)), unit
	}
	for {
		switch x := at.Index; {
		case x.Op == SConst:
			at.Index, at.Scale, at.Offset = b.Int(0), 1, at.Offset+x.Imm*at.Scale
			return at
		case x.Op == SAddImm:
			at.Index, at.Offset = x.Args[0], at.Offset+x.Imm*at.Scale
		case x.Op == SShl && x.Imm <= 3 && at.Scale<<x.Imm <= 8:
			at.Index, at.Scale = x.Args[0], at.Scale<<x.Imm
		default:
			return at
		}
	}
}

// scratchAlignment is the size of the largest vector of any level.
const scratchAlignment = 64

// Scratch reserves bytes at Frame, and returns their offset, which is aligned to a vector.
func (b *Builder) Scratch(bytes int64) (offset int64) {
	offset = b.f.Scratch
	b.f.Scratch += (bytes + scratchAlignment - 1) &^ (scratchAlignment - 1)
	return offset
}

// NewMemory returns a number for [Value.Memory] that the function has not used.
func (b *Builder) NewMemory() int {
	b.f.memories++
	return b.f.memories
}

// LanesOf returns how many elements of type t a vector holds.
func (f *Func) LanesOf(t ir.Type) int { return f.Lanes * 4 / laneType(t).Size() }

// extent returns the bytes from its address on that v may touch, or 0 for a gather.
func (f *Func) extent(v *Value) int64 {
	switch v.Op {
	case Gather, Fetch:
		return 0
	case SLoad, Broadcast, StoreLane, SStore:
		return int64(v.Type.Size())
	}
	return int64(f.LanesOf(v.Type) * v.Type.Size())
}

// comparable reports whether the addresses of two accesses differ only by their offsets.
func (f *Func) comparable(v, w *Value) bool {
	return v.Args[0] == w.Args[0] && v.Args[1] == w.Args[1] && v.Scale == w.Scale && f.extent(v) > 0 && f.extent(w) > 0
}

// conflict reports whether v and w must keep their order because one may write what
// the other reads or writes.
func (f *Func) conflict(v, w *Value) bool {
	if v.Memory == 0 || v.Memory != w.Memory || !v.Op.Stores() && !w.Op.Stores() {
		return false
	}
	return !f.comparable(v, w) || v.Imm < w.Imm+f.extent(w) && w.Imm < v.Imm+f.extent(v)
}
