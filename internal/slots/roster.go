package slots

import (
	"math/bits"
	"slices"
)

// RosterBytes is about the most that a Roster needs for a handle.
const RosterBytes = 24

// A Roster is a list of distinct handles that finds the place of one in constant time. Its cost follows its length,
// and not the number of slots. The zero value is empty, and reuses its memory.
type Roster struct {
	List    []uint64 // only ever appended to, until Reset
	places  []uint32 // open addressing: an index of List plus 1, or 0
	indexed int      // how many of List are in places
}

// shortRoster is the length up to which a search of the list is faster than hashing.
const shortRoster = 8

// Reset empties the roster.
func (r *Roster) Reset() { r.List, r.places, r.indexed = r.List[:0], r.places[:0], 0 }

// Bytes returns the memory that the roster holds.
func (r *Roster) Bytes() int64 { return 8*int64(cap(r.List)) + 4*int64(cap(r.places)) }

// Find returns the index of a handle in List, or -1.
func (r *Roster) Find(h uint64) int {
	if len(r.List) <= shortRoster {
		return slices.Index(r.List, h)
	}
	if len(r.places) < 2*len(r.List) {
		size := 2 << bits.Len(uint(len(r.List)))
		r.places, r.indexed = slices.Grow(r.places[:0], size)[:size], 0
		clear(r.places)
	}
	for ; r.indexed < len(r.List); r.indexed++ {
		*r.place(r.List[r.indexed]) = uint32(r.indexed + 1)
	}
	return int(*r.place(h)) - 1
}

// place returns the entry that a handle has, or else the one that it would get.
func (r *Roster) place(h uint64) *uint32 {
	for i := uint(h * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(uint64(len(r.places)-1))); ; i++ {
		if p := &r.places[i&uint(len(r.places)-1)]; *p == 0 || r.List[*p-1] == h {
			return p
		}
	}
}

// AppendUpcoming appends the handles that the next n calls of Acquire would issue.
func (t *Table) AppendUpcoming(dst []uint64, n int) []uint64 {
	for next := t.head; next != 0 && n > 0; next, n = t.Records[next-1].Index, n-1 {
		dst = append(dst, Handle(next-1, t.Records[next-1].Generation))
	}
	for i := range n {
		dst = append(dst, Handle(uint32(len(t.Records)+i), 1))
	}
	return dst
}
