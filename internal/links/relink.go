package links

// This file changes many links at once, so that only the state after all of them has to be free of cycles.

// Relink is a new target for a holder, whose field is given.
type Relink struct {
	Index          *Index
	Holder, Target uint64
	Field          *uint64
}

// RelinkBytes is about what CycleAfter and WantFor need for a link.
const RelinkBytes = 96

// CycleAfter returns a link in a cycle that x forbids and would have after the changes, or zeros.
func (x *Index) CycleAfter(changes []Relink) (holder, target uint64) {
	for _, c := range changes {
		if c.Holder == c.Target && !x.Relation.AllowSelf {
			return c.Holder, c.Target
		}
	}
	if x.Relation.AllowCycles {
		return 0, 0
	}
	targets, climbs := make(map[uint64]uint64, len(changes)), map[uint64]int{}
	for _, c := range changes {
		targets[c.Holder] = c.Target
	}
	for i, c := range changes {
		for e := c.Holder; e != 0 && climbs[e] == 0; {
			climbs[e] = i + 1
			next, changed := targets[e]
			if !changed {
				next = x.Parent(e)
			}
			if next != e && climbs[next] == i+1 {
				return e, next
			}
			e = next
		}
	}
	return 0, 0
}

// WantFor is Want for all targets of the changes.
func (x *Index) WantFor(changes []Relink) {
	gains := map[uint64]int{}
	for _, c := range changes {
		gains[c.Target]++
	}
	for _, c := range changes {
		more := gains[c.Target]
		if c.Target == 0 || more == 0 {
			continue
		}
		gains[c.Target] = 0
		// A list that the changes empty on the way gives its buffer up.
		if count := x.Count(c.Target); count <= len(changes) && more > 1 {
			x.set.reserved = append(x.set.reserved, reservation{index: x, target: c.Target, size: (count + more) * handleSize})
		} else {
			x.Want(c.Target, more)
		}
	}
}

// Relink makes changes whose room has been reserved, and commits that. All holders leave before any arrives.
func (s *Set) Relink(changes []Relink) {
	for _, c := range changes {
		c.Index.Link(c.Holder, c.Field, 0)
	}
	s.Commit()
	for _, c := range changes {
		c.Index.Link(c.Holder, c.Field, c.Target)
	}
}
