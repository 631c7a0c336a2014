package table

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// plan is an edge's work, grouped by element width so that the common widths are plain loads and stores.
//
// It holds the columns' addresses themselves, and is made anew when either table gets another slab. On a CPU that
// does not let loads pass earlier stores, as in many virtual machines, each load on the way to a store's address
// delays all that follows.
type plan struct {
	moves8, moves4, movesN    []move   // columns that a row takes with it
	drops                     []Column // columns of Src that it leaves behind
	stores8, stores4, storesN []store  // fields that the call writes
	defaults                  []Touch  // required components that have fields
	floats64, floats32        []place  // floats that may not be NaN
	intricate                 []Touch  // components whose gate is more than that
}

type move struct {
	src, dst unsafe.Pointer
	size     uintptr
}

func (m move) columns() (src, dst Column) {
	return Column{Base: m.src, Size: m.size}, Column{Base: m.dst, Size: m.size}
}

// place is an offset in one of a call's values.
type place struct{ value, offset uint32 }

func (p place) in(values []schema.Value) unsafe.Pointer {
	return unsafe.Add(values[p.value].Data, p.offset)
}

type store struct {
	place
	dst Column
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
		e.moves8[:0], e.moves4[:0], e.movesN[:0], e.drops[:0], e.stores8[:0], e.stores4[:0], e.storesN[:0],
		e.defaults[:0], e.floats64[:0], e.floats32[:0], e.intricate[:0],
	}
	e.planMoves()
	if !e.Removes() {
		e.planStores()
	}
}

func (e *Edge) planMoves() {
	if e.Src == e.Dst {
		return
	}
	for _, c := range e.Src.Components {
		from, to := e.Src.Member(c.ID), e.Dst.Member(c.ID)
		for i := range from.Columns {
			if src := from.Columns[i]; to == nil {
				e.drops = append(e.drops, src)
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
		at := func(offset uintptr) place { return place{uint32(touch.Value), uint32(offset)} }
		for i, f := range touch.Fields {
			if f.Kind == schema.Plain {
				appendByWidth(f.Size, store{at(f.Offset), touch.Member.Columns[i]}, &e.stores8, &e.stores4, &e.storesN)
			}
		}
		if touch.Intricate {
			e.intricate = append(e.intricate, touch)
			continue
		}
		for _, offset := range touch.Floats64 {
			e.floats64 = append(e.floats64, at(offset))
		}
		for _, offset := range touch.Floats32 {
			e.floats32 = append(e.floats32, at(offset))
		}
	}
}

// Admits reports whether the values, which have the edge's key, pass their gates.
func (e *Edge) Admits(values []schema.Value) bool {
	for _, p := range e.floats64 {
		if x := *(*float64)(p.in(values)); x != x {
			return false
		}
	}
	for _, p := range e.floats32 {
		if x := *(*float32)(p.in(values)); x != x {
			return false
		}
	}
	return len(e.intricate) == 0 || e.admitsIntricate(values)
}

func (e *Edge) admitsIntricate(values []schema.Value) bool {
	for _, touch := range e.intricate {
		if !touch.Admits(values[touch.Value].Data) {
			return false
		}
	}
	return true
}

// Store writes the values, and the defaults of what they require, to a row of Dst.
func (e *Edge) Store(row int, values []schema.Value) {
	for i := range e.stores8 {
		s := &e.stores8[i]
		*(*[8]byte)(unsafe.Add(s.dst.Base, row*8)) = *(*[8]byte)(s.in(values))
	}
	for i := range e.stores4 {
		s := &e.stores4[i]
		*(*[4]byte)(unsafe.Add(s.dst.Base, row*4)) = *(*[4]byte)(s.in(values))
	}
	if len(e.storesN)+len(e.defaults) > 0 {
		e.storeRest(row, values)
	}
}

func (e *Edge) storeRest(row int, values []schema.Value) {
	for _, s := range e.storesN {
		s.dst.Store(row, s.in(values))
	}
	for _, touch := range e.defaults {
		touch.Member.Fill(touch.Component, row, row+1, touch.Default)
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
	for _, m := range e.moves8 {
		hole := (*uint64)(unsafe.Add(m.src, row*8))
		*(*uint64)(unsafe.Add(m.dst, to*8)), *hole = *hole, *(*uint64)(unsafe.Add(m.src, last*8))
	}
	for _, m := range e.moves4 {
		hole := (*uint32)(unsafe.Add(m.src, row*4))
		*(*uint32)(unsafe.Add(m.dst, to*4)), *hole = *hole, *(*uint32)(unsafe.Add(m.src, last*4))
	}
	if len(e.drops) > 0 {
		fillHoles(e.drops, row, last)
	}
	if len(e.movesN) > 0 || src.hasSideData() || debug {
		e.moveRest(row, last, to)
	}
	return to
}

func (e *Edge) moveRest(row, last, to int) {
	for _, m := range e.movesN {
		src, dst := m.columns()
		dst.Store(to, src.At(row))
		src.Store(row, src.At(last))
	}
	if e.Src.hasSideData() {
		e.Src.carry(row, e.Dst, to)
		e.Src.closeUp(row, last)
	}
	e.Src.scribble(last, last+1)
}

// fillHoles copies row last into row in each column.
func fillHoles(columns []Column, row, last int) {
	for i := range columns {
		switch c := &columns[i]; c.Size {
		case 8:
			*(*uint64)(unsafe.Add(c.Base, row*8)) = *(*uint64)(unsafe.Add(c.Base, last*8))
		case 4:
			*(*uint32)(unsafe.Add(c.Base, row*4)) = *(*uint32)(unsafe.Add(c.Base, last*4))
		default:
			fillOddHoles(columns[i:], row, last) // apart, because a call in this loop would spill its registers
			return
		}
	}
}

func fillOddHoles(columns []Column, row, last int) {
	for i := range columns {
		columns[i].Store(row, columns[i].At(last))
	}
}

// Remove deletes a row, and fills the hole with the last. The caller then releases the entity's slot.
func (t *Table) Remove(row int) {
	last := t.Len - 1
	filler, hole := t.Entities[last], &t.Entities[row]
	fillerRecord := &t.graph.Entities.Records[slots.Slot(filler)]
	t.Len, *hole, fillerRecord.Index = last, filler, uint32(row)
	fillHoles(t.Columns, row, last)
	if t.hasSideData() {
		t.closeUp(row, last)
	}
	t.scribble(last, last+1)
}
