package store

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
)

// This file spawns rows of several tables in one call, with links among them. The caller learns the handles first,
// from Upcoming, and writes them into the values.

// A Part is rows with one set of components. Its Pending must be 0. An id of its Values may have table.Held, so that
// what the component requires is not added.
type Part struct {
	Batch
	Rows int
}

// Upcoming returns the handles that the next n new rows will get. They hold until an entity is spawned or despawned.
func (s *Store) Upcoming(op string, n int) ([]uint64, *fault.Report) {
	if err := s.emptyRoster(&s.upcoming, n); err != nil {
		return nil, fault.OutOfMemory(op, 0, err)
	}
	s.upcoming.List = s.Graph.Entities.AppendUpcoming(s.upcoming.List, n)
	return s.upcoming.List, nil
}

// SpawnParts adds the rows of all parts in order, or none. Upcoming must have been asked for just that many, and a
// link may name any of its handles. Rows must be free to move. The caller calls AfterBatch, and settles.
func (s *Store) SpawnParts(op string, e uint64, parts []Part) *fault.Report {
	s.segments = s.segments[:0]
	handles := s.upcoming.List
	for i := range parts {
		part := &parts[i]
		if err := part.validate(op, e, part.Rows); err != nil {
			return err
		}
		edge, err := s.Graph.Edge(op, e, s.Graph.Root, part.Values)
		if err != nil {
			return err
		}
		if part.Rows == 0 {
			continue
		}
		if err := s.addSegment(op, e, segment{edge: edge, hi: part.Rows, part: &part.Batch}); err != nil {
			return err
		}
		part.handles, handles = handles[:part.Rows], handles[part.Rows:]
	}
	if len(s.segments) == 0 {
		return nil
	}
	err := s.apply(op, Add, e, nil)
	clear(s.segments) // they lead to the caller's values
	return err
}

// placeParts gives all rows their place before any is linked, since a target needs a row for its mirror.
func (s *Store) placeParts() {
	for _, seg := range s.segments {
		seg.part.first = seg.edge.Dst.Append(seg.hi)
	}
}

// ownTargets returns the target of each row of a spawn in a relation, or nothing if no row has the relation.
func (s *Store) ownTargets(x *links.Index, b *Batch) (targets []uint64, err error) {
	rows, found := 0, false
	for _, seg := range s.segments {
		rows, found = rows+seg.hi, found || seg.edge.Dst.Member(x.ID) != nil
	}
	if !found {
		return nil, nil
	}
	if s.targets, err = budget.Room(&s.Account, s.targets[:0], rows); err != nil {
		return nil, err
	}
	targets = s.targets[:rows]
	clear(targets)
	rest := targets
	for _, seg := range s.segments {
		touch := seg.edge.Touch(x.Component)
		for row := 0; touch != nil && row < seg.hi; row++ {
			rest[row] = *touch.Target(seg.batch(b).value(touch, row))
		}
		rest = rest[seg.hi:]
	}
	return targets, nil
}

// wantOwnLists is wantList for a spawn whose rows have their own values. b is nil for one of parts.
func (s *Store) wantOwnLists(op string, e uint64, x *links.Index, b *Batch) (lists int64, _ *fault.Report) {
	targets, err := s.ownTargets(x, b)
	if err != nil {
		return 0, fault.OutOfMemory(op, e, err).Of(x.Component)
	}
	for row, target := range targets {
		above := -1
		if target != 0 && s.Find(target) == nil {
			if b == nil {
				above = s.upcoming.Find(target)
			}
			if above < 0 {
				return 0, s.CheckTarget(op, e, x.Component, target)
			}
		}
		targets[row] = uint64(above + 1)
	}
	if row := links.FirstInCycle(targets, x.Relation); row >= 0 {
		return 0, fault.Cycle(op, s.upcoming.List[row], x.Component, s.upcoming.List[uint32(targets[row])-1])
	}
	targets, _ = s.ownTargets(x, b) // again, in the same memory
	slices.Sort(targets)
	for lo, hi := 0, 1; lo < len(targets); lo, hi = hi, hi+1 {
		for hi < len(targets) && targets[hi] == targets[lo] {
			hi++
		}
		if targets[lo] != 0 {
			x.Want(targets[lo], hi-lo)
			lists++
		}
	}
	return lists, nil
}
