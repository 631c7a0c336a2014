package store

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the reserving of a despawn, which needs memory only for the calls of removal hooks.

// smallDespawn is the most memory that the first waiting calls may take without asking, so that a world whose scratch
// is used up can still be emptied one entity after another.
const smallDespawn = 1 << 20

// HooksRemovals reports whether a despawn may call a hook.
func (s *Store) HooksRemovals() bool { return s.removalHooks > 0 }

// ExpectDeaths adds entities, which may be dead or listed twice, to those that RoomForDeaths reserves for. No record may
// be used until that has followed.
func (s *Store) ExpectDeaths(entities []uint64) { s.listCascade(entities, false) }

// listCascade adds entities and all that cascades from them to s.dying. Without all, it leaves out those whose death can
// call no hook.
func (s *Store) listCascade(entities []uint64, all bool) {
	next := len(s.dying)
	for _, e := range entities {
		if rec := s.Find(e); rec != nil {
			s.listDying(e, rec, all)
		}
	}
	for ; next < len(s.dying); next++ {
		for _, x := range s.Links.Indexes {
			if !x.Relation.Cascade {
				continue
			}
			for _, holder := range x.Holders(s.dying[next]) {
				s.listDying(holder, s.Find(holder), all)
			}
		}
	}
}

// listDying adds an entity to s.dying once.
func (s *Store) listDying(e uint64, rec *slots.Record, all bool) {
	if rec.Index&seen == 0 && (all || s.concernsHooks(s.Graph.Tables[rec.Owner], int(rec.Index))) {
		rec.Index |= seen
		s.dying = append(s.roomInList(s.dying, 1), e)
	}
}

// concernsHooks reports whether a row has a component with a removal hook, or holders that would die with it.
func (s *Store) concernsHooks(t *table.Table, row int) bool {
	cascades := func(x *links.Index) bool { return x.Relation.Cascade && t.Tag(x.Relation.Mirror.ID).Has(row) }
	return slices.ContainsFunc(s.Links.Indexes, cascades) || len(s.hookedLosses(t, row)) > 0
}

// takeDying ends what listCascade began, and returns the entities that it listed: those that it was given, and then
// their cascade level by level. The list is good until the next despawn.
func (s *Store) takeDying() []uint64 {
	dying := s.dying
	s.dying = dying[:0]
	s.unsee(dying)
	return dying
}

// RoomForDeaths takes the memory for the calls of hooks that the expected deaths will queue.
func (s *Store) RoomForDeaths(op string, e uint64) *fault.Report {
	var needs hookNeeds
	for _, dying := range s.takeDying() {
		t, row := s.rowOf(dying)
		for _, c := range s.hookedLosses(t, row) {
			s.expectLoss(&needs, c, t.Member(c.ID), row, row+1, 1)
		}
	}
	if needs.calls == 0 {
		return nil
	}
	if err := s.roomForCalls(needs, s.waiting == 0 && needs.bytes() <= smallDespawn); err != nil {
		s.trimHooks()
		s.settleScratch()
		return fault.OutOfMemory(op, e, err).Advise("the values for hooks did not fit; despawn fewer entities at a time, and a tree from its leaves up")
	}
	return nil
}

// RoomToDespawn is ExpectDeaths and RoomForDeaths.
func (s *Store) RoomToDespawn(op string, e uint64, entities []uint64) *fault.Report {
	if !s.HooksRemovals() {
		return nil
	}
	s.ExpectDeaths(entities)
	return s.RoomForDeaths(op, e)
}

// hookedLosses returns the components of a row that have removal hooks, in the order of their names. The list is good
// until the next call.
func (s *Store) hookedLosses(t *table.Table, row int) []*schema.Component {
	lost := s.lost[:0]
	for _, c := range t.Components {
		if len(hooksOf(s.onRemove, c.ID)) > 0 {
			lost = append(lost, c)
		}
	}
	for _, tag := range t.Tags {
		if len(hooksOf(s.onRemove, tag.ID)) > 0 && tag.Has(row) {
			at, _ := slices.BinarySearchFunc(lost, tag.Component, schema.ByName)
			lost = slices.Insert(lost, at, tag.Component)
		}
	}
	s.lost = lost
	return lost
}
