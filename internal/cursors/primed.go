package cursors

import "slices"

// A program can prime a query: make a pass in its setup, so that a fixed system will skip the rows that are there
// already. Until the system first uses it, such a query looks like any other. So the set keeps a copy of the cursor of
// each query that has made only a few passes, all at one tick, as a use by noSystem. Snapshots hold those uses, and the
// hash does not. Only a fixed system goes on from one, so a renderer still sees every row after a restore.

const noSystem = ""

// These bound the cost of queries that only look primed.
const (
	mostPrimed        = 16 // queries with the same terms
	mostPrimingPasses = 4
)

// priming is a reader's complete passes outside the fixed systems.
type priming struct {
	ever     bool
	passes   int    // since a fixed system last used it; past mostPrimingPasses once it has shown itself not primed
	tick     uint64 // of the first of those
	restores uint64 // of the set, at the last of those
}

// Passed notes that a reader has made a complete pass at a tick.
func (s *Set) Passed(r *Reader, tick uint64) {
	if s.System != noSystem || r.rank.Before >= mostPrimed {
		return
	}
	if r.passes > mostPrimingPasses && r.restores == s.restores {
		return // it has shown itself not primed, and no snapshot has brought its use back
	}
	r.restores = s.restores
	s.unprime(r)
	if r.passes == 0 {
		r.ever, r.tick = true, tick
	}
	if r.passes++; r.passes > mostPrimingPasses || tick != r.tick || len(r.systems) > 0 {
		r.passes = mostPrimingPasses + 1
		return
	}
	primed, key := s.newWaiting(r.terms, r.Topics, r.Graph()), Key{noSystem, r.terms}
	primed.CopyFrom(r.Cursor)
	primed.copied = true
	primed.rank, primed.systems = Rank{Before: r.rank.Before}, append(primed.systems[:0], noSystem)
	_, hi := twins(s.uses, key)
	s.uses = slices.Insert(s.uses, hi, use{key, primed})
}

// unprime ends the use by noSystem that has r's terms and rank, and returns its reader or nil. That is good until the
// next call of newWaiting.
func (s *Set) unprime(r *Reader) *Reader {
	lo, hi := twins(s.uses, Key{noSystem, r.terms})
	at := slices.IndexFunc(s.uses[lo:hi], func(u use) bool { return u.reader.rank.Before == r.rank.Before })
	if at < 0 {
		return nil
	}
	primed := s.uses[lo+at].reader
	s.uses, primed.systems = slices.Delete(s.uses, lo+at, lo+at+1), primed.systems[:0]
	s.spare = append(s.spare, primed)
	return primed
}

// resumePrimed readies a reader for its first use by a fixed system. It goes on from a primed cursor if that can be
// its own, and not that of a renderer which this program lacks.
func (s *Set) resumePrimed(r *Reader) {
	from := s.unprime(r)
	r.passes = 0
	if from == nil || len(r.systems) > 0 || !slices.Equal(from.Topics, r.Topics) {
		return
	}
	if r.ever || r.madeIn == 0 && from.rank.Total == s.made[r.terms] {
		r.TakeOver(from.Cursor)
	}
}
