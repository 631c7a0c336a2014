package slots

import (
	"iter"
	"math"
	"slices"
)

// CopyFrom makes t equal to other, in t's own memory if that is large enough.
func (t *Table) CopyFrom(other *Table) {
	records := append(t.Records[:0], other.Records...)
	*t = *other
	t.Records = records
}

// FreeCount returns the length of the free list.
func (t *Table) FreeCount() int { return t.free }

// FreeHandles yields the handles that the free slots will have, in the order they will be issued.
func (t *Table) FreeHandles() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for next := t.head; next != 0 && yield(Handle(next-1, t.Records[next-1].Generation)); {
			next = t.Records[next-1].Index
		}
	}
}

// AppendRetired appends the last handles of the slots that are retired.
func (t *Table) AppendRetired(dst []uint64) []uint64 {
	for slot, left := 0, t.retired; left > 0; slot++ {
		if r := t.Records[slot]; r.Owner == Retired {
			dst = append(dst, Handle(uint32(slot), r.Generation))
			left--
		}
	}
	return dst
}

// Cancel releases those of the handles that are pending, last first.
func (t *Table) Cancel(handles []uint64) {
	for _, h := range slices.Backward(handles) {
		if t.FindPending(h) != nil {
			t.Release(Slot(h))
		}
	}
}

// Rebuild empties t and gives it so many slots, for Fill to describe. The table is whole once Fill has accepted
// that many handles.
func (t *Table) Rebuild(count int) {
	*t = Table{Records: slices.Grow(t.Records[:0], count)[:count]}
	clear(t.Records)
}

// Fill gives the slots of handles an owner, with indices that count up from 0. The handles of Free are the free
// list. It reports false if a slot is out of range or described twice, or if a generation is impossible.
func (t *Table) Fill(handles []uint64, owner uint32) bool {
	records := t.Records
	for i, h := range handles {
		slot := uint(Slot(h))
		if slot >= uint(len(records)) || records[slot].Generation != 0 || Generation(h) == 0 {
			return false
		}
		records[slot] = Record{Generation(h), owner, uint32(i)}
	}
	switch owner {
	case Free:
		for _, h := range slices.Backward(handles) {
			records[Slot(h)].Index, t.head = t.head, Slot(h)+1
		}
		t.free += len(handles)
	case Retired:
		t.retired += len(handles)
		return !slices.ContainsFunc(handles, func(h uint64) bool { return Generation(h) != math.MaxUint32 })
	}
	return true
}
