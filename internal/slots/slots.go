// Package slots issues generational handles. Entities, references, strings and buffers all use its codec:
// the low 32 bits of a handle are a slot, and the high 32 bits are that slot's generation.
package slots

import (
	"fmt"
	"math"

	"github.com/stoa-ecs/stoa/internal/pages"
)

// Values of Record.Owner for a slot that is not live. All are above any real owner.
const (
	Free    = math.MaxUint32 - iota // on the free list
	Retired                         // out of generations, and never issued again
	Pending                         // issued, but with nothing behind it yet
)

// Max is the most slots that a Table can have.
const Max = math.MaxInt32

// RecordSize is the size of a Record in bytes.
const RecordSize = 12

// Record is the state of one slot. Owner and Index are the user's while the slot is live.
type Record struct {
	Generation uint32 // never 0, so the zero handle is never live
	Owner      uint32
	Index      uint32 // of a free slot: the next free slot plus 1, or 0
}

// Table is a set of slots. The zero value is empty. Free slots are reused last in, first out.
type Table struct {
	Records []Record
	head    uint32 // the first free slot plus 1, or 0
	free    int
	retired int
}

// Handle joins a slot and a generation.
func Handle(slot, generation uint32) uint64 { return uint64(generation)<<32 | uint64(slot) }

// Slot returns the slot of a handle.
func Slot(h uint64) uint32 { return uint32(h) }

// Generation returns the generation of a handle.
func Generation(h uint64) uint32 { return uint32(h >> 32) }

// Find returns the record of a live handle, or nil. The pointer is good until the table grows.
func (t *Table) Find(h uint64) *Record {
	if uint(uint32(h)) < uint(len(t.Records)) { // with no variable for the slot, callers have room to inline
		if r := &t.Records[uint(uint32(h))]; r.Generation == uint32(h>>32) && r.Owner < Pending {
			return r
		}
	}
	return nil
}

// FindPending returns the record of a pending handle, or nil.
func (t *Table) FindPending(h uint64) *Record {
	if slot := uint(Slot(h)); slot < uint(len(t.Records)) {
		if r := &t.Records[slot]; r.Generation == Generation(h) && r.Owner == Pending {
			return r
		}
	}
	return nil
}

// Describe says why h is not live.
func (t *Table) Describe(h uint64) string {
	switch {
	case h == 0:
		return "the handle is zero"
	case Slot(h) > Max:
		return "the handle was never issued, or is a placeholder, which is good only in the commands of its own block"
	case uint(Slot(h)) >= uint(len(t.Records)):
		return fmt.Sprintf("the handle has generation %d, and its slot was never issued (generation 0)", Generation(h))
	}
	r := t.Records[Slot(h)]
	state := "in use"
	switch r.Owner {
	case Free:
		state = "free"
	case Retired:
		state = "retired"
	case Pending:
		state = "pending until its commands are flushed"
	}
	return fmt.Sprintf("the handle has generation %d, and its slot has generation %d and is %s", Generation(h), r.Generation, state)
}

// Issued returns the number of live and pending handles.
func (t *Table) Issued() int { return len(t.Records) - t.free - t.retired }

// Room returns how many handles can be issued before the table has to grow.
func (t *Table) Room() int { return t.free + cap(t.Records) - len(t.Records) }

// Resize gives the table a capacity of exactly so many slots, which must be at least its length. With consume,
// the old records give up their memory as they are copied, which is slower.
func (t *Table) Resize(capacity int, consume bool) {
	t.Records = pages.Resized(t.Records, capacity, consume)
}

// MakeRoom lets Acquire issue a handle without ever holding two copies of a large table.
func (t *Table) MakeRoom() {
	if t.Room() == 0 {
		t.grow()
	}
}

func (t *Table) grow() { t.Resize(t.NextCapacity(), true) }

// NextCapacity returns the capacity that the table grows to when memory allows.
func (t *Table) NextCapacity() int {
	have := cap(t.Records)
	return have + min(max(have/4, min(have, 4096), 16), Max-have)
}

// Bytes returns the memory that the table holds.
func (t *Table) Bytes() int64 { return int64(cap(t.Records)) * RecordSize }

// Next returns the handle that Acquire would issue.
func (t *Table) Next() uint64 {
	if t.head == 0 {
		return Handle(uint32(len(t.Records)), 1)
	}
	return Handle(t.head-1, t.Records[t.head-1].Generation)
}

// Acquire issues a handle, and grows the table if it has no room.
func (t *Table) Acquire(owner, index uint32) uint64 {
	if t.head == 0 {
		t.Records = append(t.Records, Record{1, owner, index})
		return 1<<32 | uint64(len(t.Records)-1)
	}
	slot := t.head - 1
	r := &t.Records[slot]
	t.head, r.Owner, r.Index = r.Index, owner, index
	t.free--
	return uint64(r.Generation)<<32 | uint64(slot)
}

// AcquireRun fills dst as calls of Acquire would, with indices that count up from first. The table must
// have room.
func (t *Table) AcquireRun(dst []uint64, owner, first uint32) {
	reused := dst[:min(len(dst), t.free)]
	records, head := t.Records, t.head
	for i := 0; i < len(reused); {
		// Slots that were released together are mostly neighbours. Guessing so, the CPU need not wait for each
		// link before it fetches the next.
		slot := head - 1
		for step := records[slot].Index - head; i < len(reused); slot += step {
			r := &records[slot]
			head, r.Owner, r.Index = r.Index, owner, first+uint32(i)
			reused[i] = Handle(slot, r.Generation)
			i++
			if head-step != slot+1 {
				break
			}
		}
	}
	t.head = head
	t.free -= len(reused)

	fresh, base := dst[len(reused):], len(records)
	first += uint32(len(reused))
	t.Records = records[:base+len(fresh)]
	records = t.Records[base:][:len(fresh)]
	for i := range fresh {
		records[i] = Record{1, owner, first + uint32(i)}
		fresh[i] = Handle(uint32(base+i), 1)
	}
}

// Release ends the handle of a live or pending slot.
func (t *Table) Release(slot uint32) {
	r := &t.Records[slot]
	if r.Generation == math.MaxUint32 {
		r.Owner, r.Index = Retired, 0
		t.retired++
		return
	}
	*r = Record{r.Generation + 1, Free, t.head}
	t.head = slot + 1
	t.free++
}

// ReleaseAll releases live handles in order.
func (t *Table) ReleaseAll(handles []uint64) {
	records, head, retired := t.Records, t.head, 0
	for _, h := range handles {
		r := &records[Slot(h)]
		if Generation(h) == math.MaxUint32 {
			r.Owner, r.Index = Retired, 0
			retired++
			continue
		}
		r.Generation, r.Owner, r.Index = Generation(h)+1, Free, head
		head = Slot(h) + 1
	}
	t.head = head
	t.free += len(handles) - retired
	t.retired += retired
}

// Place points live handles at an owner, with indices that count up from first.
func (t *Table) Place(handles []uint64, owner, first uint32) {
	records, place := t.Records, uint64(first)<<32|uint64(owner)
	const next = 1 << 32
	i := 0
	for ; i < len(handles)-7; i, place = i+8, place+8*next { // loads ahead of stores, which can hold them up
		h := (*[8]uint64)(handles[i : i+8 : i+8])
		s0, s1, s2, s3 := Slot(h[0]), Slot(h[1]), Slot(h[2]), Slot(h[3])
		s4, s5, s6, s7 := Slot(h[4]), Slot(h[5]), Slot(h[6]), Slot(h[7])
		records[s0].place(place)
		records[s1].place(place + next)
		records[s2].place(place + 2*next)
		records[s3].place(place + 3*next)
		records[s4].place(place + 4*next)
		records[s5].place(place + 5*next)
		records[s6].place(place + 6*next)
		records[s7].place(place + 7*next)
	}
	for ; i < len(handles); i, place = i+1, place+next {
		records[Slot(handles[i])].place(place)
	}
}

// place sets Owner and Index from the halves of one word, which the compiler makes one store.
func (r *Record) place(word uint64) { r.Owner, r.Index = uint32(word), uint32(word>>32) }

// Check verifies the free list and the counts.
func (t *Table) Check() error {
	var free, retired int
	for slot, r := range t.Records {
		switch {
		case r.Generation == 0:
			return fmt.Errorf("slot %d has generation 0", slot)
		case r.Owner == Free:
			free++
		case r.Owner == Retired:
			retired++
		}
	}
	if free != t.free || retired != t.retired {
		return fmt.Errorf("%d slots are free and %d retired, but the counts are %d and %d", free, retired, t.free, t.retired)
	}
	next := t.head
	for range free {
		if uint(next-1) >= uint(len(t.Records)) || t.Records[next-1].Owner != Free {
			return fmt.Errorf("the free list does not reach all %d free slots", free)
		}
		next = t.Records[next-1].Index
	}
	if next != 0 {
		return fmt.Errorf("the free list is longer than the %d free slots", free)
	}
	return nil
}

// Format returns the slot and the generation of a handle, as in "7v2".
func Format(h uint64) string {
	if h == 0 {
		return "none"
	}
	return fmt.Sprintf("%dv%d", Slot(h), Generation(h))
}

// Ended reports whether h was issued, and has been released since.
func (t *Table) Ended(h uint64) bool {
	if uint(Slot(h)) >= uint(len(t.Records)) || Generation(h) == 0 {
		return false
	}
	r := t.Records[Slot(h)]
	return Generation(h) < r.Generation || r.Owner == Retired
}
