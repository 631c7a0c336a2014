package store

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file holds the calls that wait for hooks to the memory limit. It is part of a call's reserving.

// hookNeeds is what the calls of hooks need.
type hookNeeds struct {
	calls     int
	arguments int64 // bytes
	elements  int64 // the bytes of the slices, which each call has a copy of
}

func (n *hookNeeds) bytes() int64 { return 8*int64(n.calls) + n.arguments + n.elements }

// roomForCalls takes the memory for the calls that hooks expect. With unasked, the memory limit has no say.
func (s *Store) roomForCalls(needs hookNeeds, unasked bool) (err error) {
	for _, h := range s.expecting { // every one, so that none keeps a count
		if refusal := h.makeRoom(unasked); err == nil {
			err = refusal
		}
	}
	clear(s.expecting)
	s.expecting = s.expecting[:0]
	if err != nil {
		return err
	}
	if unasked {
		s.Cells.Due = slices.Grow(s.Cells.Due, needs.calls)
		s.Account.Expect(needs.elements)
		return nil
	}
	if s.Cells.Due, err = budget.Room(&s.Account, s.Cells.Due, needs.calls); err != nil || needs.elements == 0 {
		return err
	}
	return s.Account.Borrow(needs.elements)
}

// reserveWithHooks is reserve for segments that hooks follow.
func (s *Store) reserveWithHooks(op string, e uint64, b *Batch, need managedNeed) (report *fault.Report) {
	var needs hookNeeds
	for _, seg := range s.segments {
		if seg.edge.Hooked {
			s.expectCalls(&needs, seg, seg.batch(b))
		}
	}
	if err := s.roomForCalls(needs, false); err != nil {
		report = fault.OutOfMemory(op, e, err).Advise("the values for hooks did not fit; change fewer entities in one call")
	} else {
		s.hookBytes += needs.elements // so that the rows cannot take that memory; the commit counts each copy anew
		report = s.reserve(op, e, b, need)
		s.hookBytes -= needs.elements
	}
	if report != nil {
		s.trimHooks()
		s.Account.Resurvey()
	}
	return report
}

// expect notes that each of the hooks is about to get a call for so many rows.
func (n *hookNeeds) expect(hooks []*hook, rows int) {
	n.calls += len(hooks) * rows
	for _, h := range hooks {
		if h.expected == 0 && rows > 0 {
			h.store.expecting = append(h.store.expecting, h)
		}
		h.expected += rows
		n.arguments += int64(rows) * int64(h.size)
	}
}

// expectLoss counts the calls for a component that so many of the rows from lo up to hi have. m is nil if it has no
// columns there.
func (s *Store) expectLoss(needs *hookNeeds, c *schema.Component, m *table.Member, lo, hi, having int) {
	hooks := s.onRemove[c.ID]
	needs.expect(hooks, having)
	if m != nil {
		needs.elements += int64(len(hooks)) * s.storedElementBytes(c, m, lo, hi)
	}
}

// storedElementBytes is elementBytes for the values in the rows from lo up to hi.
func (s *Store) storedElementBytes(c *schema.Component, m *table.Member, lo, hi int) (bytes int64) {
	for _, i := range c.Managed {
		for row := lo; row < hi && isSlice(&c.Fields[i]); row++ {
			bytes += int64(len(s.Cells.Bytes(*m.Columns[i].Cell(row))))
		}
	}
	return bytes
}

// expectCalls counts the calls that a segment will queue.
func (s *Store) expectCalls(needs *hookNeeds, seg segment, b *Batch) {
	for i := range seg.edge.Losses {
		if loss := &seg.edge.Losses[i]; len(hooksOf(s.onRemove, loss.ID)) > 0 {
			s.expectLoss(needs, loss.Component, loss.Member, seg.lo, seg.hi, loss.Having(seg.edge.Src, seg.lo, seg.hi))
		}
	}
	rows := seg.hi - seg.lo
	for i := range seg.edge.Touches {
		touch := &seg.edge.Touches[i]
		hooks := hooksOf(s.onAdd, touch.ID)
		if len(hooks) == 0 || touch.Had {
			continue
		}
		needs.expect(hooks, rows-touch.Having(seg.edge.Src, seg.lo, seg.hi))
		for row, n := 0, b.sharing(rows); row < rows && len(touch.Managed) > 0; row += n {
			needs.elements += int64(n) * int64(len(hooks)) * elementBytes(touch.Component, b.value(touch, row))
		}
	}
}

// elementBytes returns the size of the elements of all slices in the Go value at p.
func elementBytes(c *schema.Component, p unsafe.Pointer) (bytes int64) {
	for _, i := range c.Managed {
		if f := &c.Fields[i]; isSlice(f) {
			bytes += int64(len(f.SliceBytes(unsafe.Add(p, f.Offset))))
		}
	}
	return bytes
}

// The rest is the reserving of a despawn, which needs memory only for the calls of removal hooks.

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
