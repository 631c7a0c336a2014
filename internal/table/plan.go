package table

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// plan is an edge's work, grouped by element width so that the common widths are plain loads and stores.
type plan struct {
	moves8, moves4, movesN    []move    // columns that a row takes with it
	drops                     []*Column // columns of Src that it leaves behind
	stores8, stores4, storesN []store   // fields that the call writes
	defaults                  []Touch   // required components that have fields
	floats64, floats32        []place   // floats that may not be NaN
	intricate                 []Touch   // components whose gate is more than that
}

type move struct{ src, dst *Column }

// place is an offset in one of a call's values.
type place struct{ value, offset uint32 }

func (p place) in(values []schema.Value) unsafe.Pointer {
	return unsafe.Add(values[p.value].Data, p.offset)
}

type store struct {
	place
	dst *Column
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

func (e *Edge) planMoves() {
	if e.Src == e.Dst {
		return
	}
	for _, c := range e.Src.Components {
		from, to := e.Src.Member(c.ID), e.Dst.Member(c.ID)
		for i := range from.Columns {
			if src := &from.Columns[i]; to == nil {
				e.drops = append(e.drops, src)
			} else {
				appendByWidth(src.Size, move{src, &to.Columns[i]}, &e.moves8, &e.moves4, &e.movesN)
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
				appendByWidth(f.Size, store{at(f.Offset), &touch.Member.Columns[i]}, &e.stores8, &e.stores4, &e.storesN)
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
	for _, s := range e.stores8 {
		*(*[8]byte)(unsafe.Add(s.dst.Base, row*8)) = *(*[8]byte)(s.in(values))
	}
	for _, s := range e.stores4 {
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
	for _, m := range e.moves8 {
		base := m.src.Base
		hole := (*uint64)(unsafe.Add(base, row*8))
		*(*uint64)(unsafe.Add(m.dst.Base, to*8)), *hole = *hole, *(*uint64)(unsafe.Add(base, last*8))
	}
	for _, m := range e.moves4 {
		base := m.src.Base
		hole := (*uint32)(unsafe.Add(base, row*4))
		*(*uint32)(unsafe.Add(m.dst.Base, to*4)), *hole = *hole, *(*uint32)(unsafe.Add(base, last*4))
	}
	filler := src.Entities[last]
	dst.Entities[to], src.Entities[row] = src.Entities[row], filler
	src.graph.Entities.Records[slots.Slot(filler)].Index = uint32(row)
	record.Owner, record.Index = dst.ID, uint32(to)
	src.Len, dst.Len = last, to+1
	if len(e.movesN)+len(e.drops) > 0 || src.hasSideData() || debug {
		e.moveRest(row, last, to)
	}
	return to
}

func (e *Edge) moveRest(row, last, to int) {
	for _, m := range e.movesN {
		m.dst.Store(to, m.src.At(row))
		m.src.Store(row, m.src.At(last))
	}
	for _, c := range e.drops {
		c.fillHole(row, last)
	}
	if e.Src.hasSideData() {
		e.Src.carry(row, e.Dst, to)
		e.Src.closeUp(row, last)
	}
	e.Src.scribble(last, last+1)
}

func (c *Column) fillHole(row, last int) {
	switch base := c.Base; c.Size {
	case 8:
		*(*uint64)(unsafe.Add(base, row*8)) = *(*uint64)(unsafe.Add(base, last*8))
	case 4:
		*(*uint32)(unsafe.Add(base, row*4)) = *(*uint32)(unsafe.Add(base, last*4))
	default:
		c.Store(row, c.At(last))
	}
}

// Remove deletes a row, and fills the hole with the last. It leaves the record of the deleted entity alone.
func (t *Table) Remove(row int) {
	last := t.Len - 1
	t.Len = last
	if row != last {
		filler := t.Entities[last]
		t.Entities[row] = filler
		t.graph.Entities.Records[slots.Slot(filler)].Index = uint32(row)
		for i := range t.Columns {
			switch c := &t.Columns[i]; c.Size { // fillHole, which is too large to inline
			case 8:
				*(*uint64)(unsafe.Add(c.Base, row*8)) = *(*uint64)(unsafe.Add(c.Base, last*8))
			case 4:
				*(*uint32)(unsafe.Add(c.Base, row*4)) = *(*uint32)(unsafe.Add(c.Base, last*4))
			default:
				c.Store(row, c.At(last))
			}
		}
	}
	if t.hasSideData() {
		t.closeUp(row, last)
	}
	t.scribble(last, last+1)
}
