package table

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// plan is an edge's work, grouped by element width so that the common widths are single loads and stores.
//
// It holds the columns' addresses themselves, and is made anew when either table gets another slab. On a CPU that
// does not let loads pass earlier stores, as in many virtual machines, each load on the way to a store's address
// delays all that follows.
type plan struct {
	moves8, moves4, movesN    []move  // columns that a row takes with it
	drops                     holes   // columns of Src that it leaves behind, or that the call overwrites
	stores8, stores4, storesN []store // fields that the call writes
	defaults                  []Touch // required components that have fields
	slowChecks                []Touch // components whose checks are more than the stores' limits
}

type move struct {
	src, dst unsafe.Pointer
	size     uintptr
}

func (m move) columns() (src, dst Column) {
	return Column{Base: m.src, Size: m.size}, Column{Base: m.dst, Size: m.size}
}

// copy copies n rows from one row of the source on to one of the destination.
func (m move) copy(to, from, n int) {
	bytes := uintptr(n) * m.size
	copy(unsafe.Slice((*byte)(unsafe.Add(m.dst, uintptr(to)*m.size)), bytes), unsafe.Slice((*byte)(unsafe.Add(m.src, uintptr(from)*m.size)), bytes))
}

// place is an offset in one of a call's values.
type place struct{ value, offset uint32 }

// in has no bounds check, since values that have the edge's key are as many as it names.
func (p place) in(values []schema.Value) unsafe.Pointer {
	v := (*schema.Value)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(values)), uintptr(p.value)*unsafe.Sizeof(values[0])))
	return unsafe.Add(v.Data, p.offset)
}

type store struct {
	place
	limit  uint64 // on the bits without the sign, above which a float is NaN
	dst    Column
	packed uintptr // its offset among packed values
}

// limitOf returns the greatest Magnitude of a field with a quick check: for a float, that of infinity.
func limitOf(check schema.Check, size uintptr) uint64 {
	switch {
	case check != schema.CheckFloat:
		return math.MaxUint64
	case size == 4:
		return 0xff << 24
	}
	return 0x7ff << 53
}

// A field of 8 or 4 bytes may be aligned to only 1 in its Go value.
func (p place) load8(values []schema.Value) uint64 {
	return binary.NativeEndian.Uint64((*[8]byte)(p.in(values))[:])
}

func (p place) load4(values []schema.Value) uint32 {
	return binary.NativeEndian.Uint32((*[4]byte)(p.in(values))[:])
}

func appendByWidth[T any](size uintptr, op T, wide, narrow, other *[]T) {
	switch size {
	case 0:
	case 8:
		*wide = append(*wide, op)
	case 4:
		*narrow = append(*narrow, op)
	default:
		*other = append(*other, op)
	}
}

// replan works the plan out for the tables' present slabs.
func (e *Edge) replan() {
	e.plan = plan{
		e.moves8[:0], e.moves4[:0], e.movesN[:0], e.drops.emptied(), e.stores8[:0], e.stores4[:0], e.storesN[:0],
		e.defaults[:0], e.slowChecks[:0],
	}
	e.planMoves()
	e.planStores()
}

func (e *Edge) planMoves() {
	if e.Src == e.Dst {
		return
	}
	for _, c := range e.Src.Components {
		from, to := e.Src.Member(c.ID), e.Dst.Member(c.ID)
		for i := range from.Columns {
			src := from.Columns[i]
			if to == nil || e.touches(c) && !c.CellsOrLink() {
				e.drops.add(src)
			} else {
				appendByWidth(src.Size, move{src.Base, to.Columns[i].Base, src.Size}, &e.moves8, &e.moves4, &e.movesN)
			}
		}
	}
}

func (e *Edge) planStores() {
	for _, touch := range e.Touches {
		if len(touch.Fields) == 0 || touch.Sparse {
			continue
		}
		if touch.Value < 0 {
			e.defaults = append(e.defaults, touch)
			continue
		}
		slowChecks, packed := false, 8*uintptr(PackedWords(e.key[:touch.Value]))
		for i, f := range touch.Fields {
			check := touch.CheckOf(i)
			s := store{place{uint32(touch.Value), uint32(f.Offset)}, limitOf(check, f.Size), touch.Member.Columns[i], packed + f.Offset}
			slowChecks = slowChecks || check == schema.CheckSlowly
			if f.Kind == schema.Plain {
				appendByWidth(f.Size, s, &e.stores8, &e.stores4, &e.storesN)
			}
		}
		if slowChecks {
			e.slowChecks = append(e.slowChecks, touch)
		}
	}
}

// Valid reports whether the values, which have the edge's key, are valid.
func (e *Edge) Valid(values []schema.Value) bool {
	for i := range e.stores8 {
		if s := &e.stores8[i]; s.load8(values)<<1 > s.limit {
			return false
		}
	}
	for i := range e.stores4 {
		if s := &e.stores4[i]; uint64(s.load4(values)<<1) > s.limit {
			return false
		}
	}
	return len(e.slowChecks) == 0 || e.validSlowly(values)
}

func (e *Edge) validSlowly(values []schema.Value) bool {
	return !slices.ContainsFunc(e.slowChecks, func(touch Touch) bool { return !touch.Valid(values[touch.Value].Data) })
}

// Store writes the values, and the defaults of what they require, to a row of Dst, and reports what Valid
// would. For a row that is not in use yet, that is the check and the write in one pass.
func (e *Edge) Store(row int, values []schema.Value) bool {
	stores8, stores4 := e.stores8, e.stores4 // or each store would have them loaded again
	for i := range stores8 {
		s := &stores8[i]
		to, bits := (*uint64)(unsafe.Add(s.dst.Base, row*8)), s.load8(values)
		if bits<<1 > s.limit {
			return false
		}
		*to = bits
	}
	for i := range stores4 {
		s := &stores4[i]
		to, bits := (*uint32)(unsafe.Add(s.dst.Base, row*4)), s.load4(values)
		if uint64(bits<<1) > s.limit {
			return false
		}
		*to = bits
	}
	return len(e.storesN)+len(e.defaults)+len(e.slowChecks) == 0 || e.storeRest(row, values)
}

func (e *Edge) storeRest(row int, values []schema.Value) bool {
	for _, s := range e.storesN {
		s.dst.Store(row, s.in(values))
	}
	e.storeDefaults(row)
	return e.validSlowly(values)
}

func (e *Edge) storeDefaults(row int) {
	for _, touch := range e.defaults {
		touch.Member.Fill(touch.Component, row, row+1, touch.Default)
	}
}

// PackedWords returns the 8-byte words that the values of a key's ids take when they are packed, which is also where
// the next value starts. Each starts on a word, and neither a zero id nor a removal has one.
func PackedWords(ids []uint32) (words int) {
	for _, id := range ids {
		if id != 0 && id&Removed == 0 {
			words += schema.ByID(id &^ Held).Words()
		}
	}
	return words
}

// StorePacked is Store for values that are known to be valid, and are packed: see PackedWords.
func (e *Edge) StorePacked(row int, words []uint64) {
	values := unsafe.Pointer(unsafe.SliceData(words))
	for i := range e.stores8 {
		s := &e.stores8[i]
		*(*[8]byte)(unsafe.Add(s.dst.Base, row*8)) = *(*[8]byte)(unsafe.Add(values, s.packed))
	}
	for i := range e.stores4 {
		s := &e.stores4[i]
		*(*[4]byte)(unsafe.Add(s.dst.Base, row*4)) = *(*[4]byte)(unsafe.Add(values, s.packed))
	}
	for i := range e.storesN {
		s := &e.storesN[i]
		s.dst.Store(row, unsafe.Add(values, s.packed))
	}
	if len(e.defaults) > 0 {
		e.storeDefaults(row)
	}
}

// Move takes the entity with the record from Src to the end of Dst, which must have room, and returns its new
// row. The last row of Src fills the hole.
func (e *Edge) Move(record *slots.Record) int {
	src, dst := e.Src, e.Dst
	row, last, to := int(record.Index), src.Len-1, dst.Len
	filler, hole, end := src.Entities[last], &src.Entities[row], &dst.Entities[to]
	fillerRecord, owner := &src.graph.Entities.Records[slots.Slot(filler)], dst.ID
	src.Len, dst.Len = last, to+1
	*end, *hole = *hole, filler
	fillerRecord.Index = uint32(row)
	record.Owner, record.Index = owner, uint32(to)
	moves := e.moves8
	for i := 1; i < len(moves); i += 2 { // two at a time, since the speed of a shorter loop depends on where it lies in memory
		moveCell[uint64](&moves[i-1], row, last, to)
		moveCell[uint64](&moves[i], row, last, to)
	}
	if len(moves)%2 != 0 {
		moveCell[uint64](&moves[len(moves)-1], row, last, to)
	}
	for i := range e.moves4 {
		moveCell[uint32](&e.moves4[i], row, last, to)
	}
	fillHoles[uint64](e.drops.wide, row, last)
	fillHoles[uint32](e.drops.narrow, row, last)
	if len(e.movesN)+len(e.drops.odd) > 0 || src.hasSideData() || Debug {
		e.moveRest(row, last, to)
	}
	return to
}

// moveCell takes one column's part of a row to its destination, and fills the hole from row last.
func moveCell[T uint32 | uint64](m *move, row, last, to int) {
	size := int(unsafe.Sizeof(T(0)))
	hole := (*T)(unsafe.Add(m.src, row*size))
	*(*T)(unsafe.Add(m.dst, to*size)), *hole = *hole, *(*T)(unsafe.Add(m.src, last*size))
}

func (e *Edge) moveRest(row, last, to int) {
	for _, m := range e.movesN {
		src, dst := m.columns()
		dst.Store(to, src.At(row))
		src.Store(row, src.At(last))
	}
	e.drops.fillOdd(row, last)
	if e.Src.hasSideData() {
		e.Src.carry(row, e.Dst, to)
		e.Src.closeUp(row, last)
	}
	e.Src.scribble(last, last+1)
}

// holes is a set of columns in which the last row fills the place of one that goes.
type holes struct {
	wide, narrow []unsafe.Pointer // of 8 and 4 bytes
	odd          []Column
}

func (h *holes) emptied() holes { return holes{h.wide[:0], h.narrow[:0], h.odd[:0]} }

func (h *holes) add(c Column) {
	switch c.Size {
	case 8:
		h.wide = append(h.wide, c.Base)
	case 4:
		h.narrow = append(h.narrow, c.Base)
	default:
		h.odd = append(h.odd, c)
	}
}

// fillHoles copies row last into row in each column.
func fillHoles[T uint32 | uint64](bases []unsafe.Pointer, row, last int) {
	size := int(unsafe.Sizeof(T(0)))
	for _, base := range bases {
		*(*T)(unsafe.Add(base, row*size)) = *(*T)(unsafe.Add(base, last*size))
	}
}

func (h *holes) fillOdd(row, last int) {
	for i := range h.odd {
		h.odd[i].Store(row, h.odd[i].At(last))
	}
}

// fewRows is the most rows for which single stores fill a column faster than calls of copy and clear.
const fewRows = 64

// Repeat copies the fields of row lo into the later rows up to hi, which need not be in use yet.
func (t *Table) Repeat(lo, hi int) {
	others := t.Columns
	if hi-lo <= fewRows {
		repeat[uint64](t.holes.wide, lo, hi)
		repeat[uint32](t.holes.narrow, lo, hi)
		others = t.holes.odd
	}
	for i := range others {
		if c := &others[i]; c.Size > 0 {
			c.Fill(lo, hi, c.At(lo))
		}
	}
}

func repeat[T uint32 | uint64](bases []unsafe.Pointer, lo, hi int) {
	for _, base := range bases {
		fillFew(base, lo, hi, *(*T)(unsafe.Add(base, lo*int(unsafe.Sizeof(T(0))))))
	}
}

func fillFew[T uint32 | uint64](base unsafe.Pointer, row, hi int, x T) {
	size := int(unsafe.Sizeof(x))
	for ; row+8 <= hi; row += 8 {
		to := (*[8]T)(unsafe.Add(base, row*size))
		to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = x, x, x, x, x, x, x, x
	}
	for ; row < hi; row++ {
		*(*T)(unsafe.Add(base, row*size)) = x
	}
}

// Remove deletes a row, and fills the hole with the last. The caller then releases the entity's slot.
func (t *Table) Remove(row int) {
	last := t.Len - 1
	filler, hole := t.Entities[last], &t.Entities[row]
	fillerRecord := &t.graph.Entities.Records[slots.Slot(filler)]
	t.Len, *hole, fillerRecord.Index = last, filler, uint32(row)
	fillHoles[uint64](t.holes.wide, row, last)
	fillHoles[uint32](t.holes.narrow, row, last)
	if len(t.holes.odd) > 0 || t.hasSideData() || Debug {
		t.removeRest(row, last)
	}
}

func (t *Table) removeRest(row, last int) {
	t.holes.fillOdd(row, last)
	t.closeUp(row, last)
	t.scribble(last, last+1)
}
