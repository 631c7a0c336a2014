package links

import "github.com/stoa-ecs/stoa/internal/schema"

// A link closes a cycle if its holder is above its target. The target is then no more steps away than the holder
// has descendants, so a search climbs one step from the target for each descendant that it finds, and stops when
// either runs out. It costs the smaller of the two trees that the link joins. Building a forest of n entities thus
// takes linear time from the top or from the bottom, and n log n in the worst order.

// Search looks for the cycle that linking holders to one target would close. Make it with Index.Search.
type Search struct {
	x      *Index
	target uint64
	above  uint64 // how far the climb has got, or 0 when there can be no cycle
	closes bool
}

// Search starts a search for a live target. If the target is among the holders, the caller sets self.
func (x *Index) Search(target uint64, self bool) Search {
	if self || x.Relation.AllowCycles {
		return Search{closes: self && !x.Relation.AllowSelf}
	}
	return Search{x: x, target: target, above: target}
}

// Closes reports whether the holders that have been added close a cycle that the relation forbids.
func (s *Search) Closes() bool { return s.closes }

// Add takes a holder into account. isHolder knows all of them, those still to be added too.
func (s *Search) Add(holder uint64, isHolder func(uint64) bool) {
	if s.above != 0 && s.x.Count(holder) > 0 && s.x.Parent(holder) != s.target {
		s.descend(holder, isHolder)
	}
}

func (s *Search) descend(holder uint64, isHolder func(uint64) bool) {
	set := s.x.set
	set.below = append(set.below[:0], holder)
	for i := 0; i < len(set.below); i++ {
		for _, e := range s.x.Holders(set.below[i]) {
			if e == holder {
				continue // a link to itself
			}
			if s.above = s.x.Parent(s.above); s.above == 0 {
				return
			}
			set.Climbed++
			if isHolder(s.above) {
				s.above, s.closes = 0, true
				return
			}
			set.below = append(set.below, e)
		}
	}
}

// closesCycle is a Search for one holder, over the links as the commands so far leave them.
func (f *Forecast) closesCycle(x *Index, holder, target uint64) bool {
	above, below := target, append(f.set.below[:0], holder)
	// climb takes a step for an entity that has been in the list of parent, and reports whether to go on.
	climb := func(e, parent uint64) bool {
		if f.parent(x, e) == parent {
			below = append(below, e)
		}
		if above = f.parent(x, above); above != 0 {
			f.set.Climbed++
		}
		return above != 0 && above != holder
	}
	for i := 0; i < len(below); i++ {
		if !f.eachHolder(x, below[i], climb) {
			break
		}
	}
	f.set.below = below
	return above == holder
}

// eachHolder visits all that hold a target or have held it during the forecast, some of them twice, until visit
// returns false. It reports whether it reached their end.
func (f *Forecast) eachHolder(x *Index, target uint64, visit func(holder, target uint64) bool) bool {
	for _, holder := range x.Holders(target) {
		if !visit(holder, target) {
			return false
		}
	}
	for at := f.newest.values[fact{target, x.ID}]; at != 0; at = f.queued[at-1].before {
		if !visit(f.queued[at-1].holder, target) {
			return false
		}
	}
	return true
}

// FirstInCycle returns a holder in a cycle that a relation forbids, or -1. The entities are numbered, and above has the
// number of each one's target plus 1, or 0. The high half of each entry then notes which climb has passed it, so that
// each link is followed once.
func FirstInCycle(above []uint64, relation *schema.Relation) int {
	for start := range above {
		climb := uint64(start + 1)
		for at := start; above[at] != 0 && above[at]>>32 == 0; {
			next := int(above[at]) - 1
			above[at] |= climb << 32
			if next == at && !relation.AllowSelf || next != at && above[next]>>32 == climb && !relation.AllowCycles {
				return at
			}
			at = next
		}
	}
	return -1
}
