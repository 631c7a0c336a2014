package cells

import (
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// numbersTaken counts the numbers that all worlds have taken for handles.
var numbersTaken atomic.Uint64

// handles issues numbers that no other world of the process issues, and none twice, so a reference from
// elsewhere or from before a reset never names another payload. It finds the record of one in constant time.
//
// A handle's place in the table is its low bits. Numbers whose place is in use are passed over, so no two live
// handles collide, in this table or in one that is twice as long.
type handles struct {
	places    []place // the length is a power of two, and at most half are in use
	live      int
	next, end uint64 // the numbers that this world has taken and not yet tried
}

type place struct {
	handle uint64 // 0 if the place is free
	record uint32
}

const minPlaces = 16

func (t *handles) placeOf(h uint64) *place { return &t.places[h&uint64(len(t.places)-1)] }

// issue returns a new handle for a record.
func (t *handles) issue(record uint32) uint64 {
	if 2*t.live >= len(t.places) {
		t.grow()
	}
	for {
		if t.next == t.end {
			// A range as long as the table meets every place once, so at least half of it gets used.
			n := uint64(len(t.places))
			t.end = schema.BuiltinSlots + numbersTaken.Add(n)
			t.next = t.end - n
		}
		h := t.next
		t.next++
		if p := t.placeOf(h); p.handle == 0 {
			*p = place{h, record}
			t.live++
			return h
		}
	}
}

func (t *handles) grow() {
	old := t.places
	t.places = make([]place, max(2*len(old), minPlaces))
	for _, p := range old {
		if p.handle != 0 {
			*t.placeOf(p.handle) = p
		}
	}
}

// find returns the record of a live handle.
func (t *handles) find(h uint64) (record uint32, live bool) {
	if h == 0 || t.live == 0 {
		return 0, false
	}
	p := t.placeOf(h)
	return p.record, p.handle == h
}

// release ends a live handle.
func (t *handles) release(h uint64) {
	*t.placeOf(h) = place{}
	t.live--
}
