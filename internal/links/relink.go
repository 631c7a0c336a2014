package links

import "github.com/stoa-ecs/stoa/internal/slots"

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
	var entities slots.Roster // the holders, and then all that is above them
	for _, c := range changes {
		entities.List = append(entities.List, c.Holder)
	}
	above := make([]uint64, 0, len(changes))
	for i := 0; i < len(entities.List); i++ {
		if i < len(changes) {
			target = changes[i].Target
		} else {
			target = x.Parent(entities.List[i])
		}
		if target != 0 && !x.Relation.AllowCycles && entities.Find(target) < 0 {
			entities.List = append(entities.List, target)
		}
		above = append(above, uint64(entities.Find(target)+1))
	}
	if i := FirstInCycle(above, x.Relation); i >= 0 {
		return entities.List[i], entities.List[uint32(above[i])-1]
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
