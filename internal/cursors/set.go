// Package cursors knows which change cursors the fixed systems use. Those decide the world's future, so snapshots
// hold them. They go by the system's name and the query's terms, which are the same in another process.
package cursors

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/table"
)

// Key names a system's use of a cursor. Queries with the same terms in one system have the same key, and are twins.
type Key struct{ System, Terms string }

// Compare orders keys by system, and then by terms.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.System, other.System), cmp.Compare(k.Terms, other.Terms))
}

// Rank tells twins apart: the query was made after Before others with its terms, of Total in its world.
type Rank struct{ Before, Total uint32 }

// Reader is a cursor with its identity. It is a query's, or else it came from a snapshot and waits for its query.
type Reader struct {
	*table.Cursor
	terms   string
	rank    Rank // of a query's, only Before is kept here
	waiting bool
	copied  bool     // it waits as the copy of a primed cursor of this world, so its rank is as a query's
	systems []string // that use it
	priming

	madeIn, usedIn uint64 // runs of systems, or 0
	number         int    // while an image is captured or restored: its first place there plus 1, or 0
}

type use struct {
	Key
	reader *Reader
}

// Set is a world's uses of cursors. The zero value is empty.
type Set struct {
	System   string // the fixed system that is running, or ""
	run      uint64 // counts the runs of fixed systems
	restores uint64

	uses  []use             // by key, and twins in the order of their first use
	made  map[string]uint32 // queries so far, by their terms
	old   []use             // while an image is restored
	spare []*Reader         // that have ceased to wait
}

// Enter notes that a fixed system starts to run.
func (s *Set) Enter(system string) {
	s.System = system
	s.run++
}

// Leave notes that no fixed system runs.
func (s *Set) Leave() { s.System = "" }

// NewReader returns the reader for a new query. The set holds no reference to it until a fixed system uses it.
func (s *Set) NewReader(c *table.Cursor, terms string) *Reader {
	if s.made == nil {
		s.made = map[string]uint32{}
	}
	r := &Reader{Cursor: c, terms: terms, rank: Rank{Before: s.made[terms]}}
	s.made[terms]++
	if s.System != "" {
		r.madeIn = s.run
	}
	return r
}

// Use notes that the running system uses a reader. At the first time, the reader goes on from the system's cursor
// for its terms, if there is one that no query needs.
func (s *Set) Use(r *Reader) {
	r.usedIn = s.run
	if slices.Contains(r.systems, s.System) {
		return
	}
	s.resumePrimed(r)
	key := Key{s.System, r.terms}
	lo, hi := twins(s.uses, key)
	for _, u := range s.uses[lo:hi] {
		if s.inherits(r, u.reader, hi-lo > 1) {
			s.handOver(u.reader, r)
			return
		}
	}
	s.uses, r.systems = slices.Insert(s.uses, hi, use{key, r}), append(r.systems, s.System)
}

// twins returns the range of the uses that have a key.
func twins(uses []use, key Key) (lo, hi int) {
	lo, _ = slices.BinarySearchFunc(uses, key, func(u use, key Key) int { return u.Compare(key) })
	for hi = lo; hi < len(uses) && uses[hi].Key == key; {
		hi++
	}
	return lo, hi
}

// inherits reports whether r is to take the place of another reader.
//
// A query that a system makes in its first run and keeps looks, until the second run, like one that it makes in each
// run. A snapshot could not tell them apart, so the second kind goes on from its predecessor's cursor too.
func (s *Set) inherits(r, from *Reader, hasTwin bool) bool {
	switch {
	case !slices.Equal(from.Topics, r.Topics):
		return false
	case from.waiting:
		return !hasTwin || s.fits(r, from.rank)
	}
	return r.madeIn == s.run && from.madeIn == from.usedIn && from.madeIn != 0 && from.madeIn < s.run && !from.InPass()
}

// fits reports whether a query's reader may be the twin with a rank. If the worlds have not made as many queries with
// its terms, ranks mean nothing, and the order of use decides.
func (s *Set) fits(r *Reader, rank Rank) bool {
	return rank.Total != s.made[r.terms] || rank.Before == r.rank.Before
}

func (s *Set) handOver(from, to *Reader) {
	if len(to.systems) == 0 { // otherwise another system has moved it since
		to.TakeOver(from.Cursor)
	}
	for _, system := range from.systems {
		lo, hi := twins(s.uses, Key{system, from.terms})
		at := lo + slices.IndexFunc(s.uses[lo:hi], func(u use) bool { return u.reader == from })
		if slices.Contains(to.systems, system) {
			s.uses = slices.Delete(s.uses, at, at+1)
		} else {
			s.uses[at].reader, to.systems = to, append(to.systems, system)
		}
	}
	from.systems = from.systems[:0]
	if from.waiting {
		s.spare = append(s.spare, from)
	}
}

// Forget ends the uses of a system that is removed.
func (s *Set) Forget(system string) {
	if s.System == system {
		s.Leave()
	}
	s.uses = slices.DeleteFunc(s.uses, func(u use) bool {
		if u.System == system {
			u.reader.systems = slices.DeleteFunc(u.reader.systems, func(name string) bool { return name == system })
		}
		return u.System == system
	})
}
