package store

import (
	"github.com/stoa-ecs/stoa/internal/ring"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the one way out of a store. Every change calls an emit function, at least if the mode has an
// observer, so a new kind of observer needs a bit in the mode and its part here.
// Hooks need values, and so have emit functions of their own. They have no bit: an edge that they follow is Hooked, and
// takes the general path. What calls user code is queued in Cells.Due, for Settle.

// Event is the kind of a record in the journal.
type Event uint8

// The events, which core.ChangeKind describes.
const (
	ComponentAdded Event = iota + 1
	ComponentChanged
	ComponentRemoved
	DerivedChanged
	EntityRemoved
)

// observers is what outlasts Close of those that follow a store.
type observers struct {
	journal       *ring.Ring
	SharedChanges *ring.Ring // nil until it is asked for
	settling      bool       // callbacks are running
	nextDue       int        // in Cells.Due
	hooks
}

// StartJournal records all later events in a ring.
func (s *Store) StartJournal(journal *ring.Ring) {
	s.journal = journal
	s.observe(journaling)
}

// ObserveMarks makes writes mark their rows, if the graph has begun to keep marks.
func (s *Store) ObserveMarks() {
	if !s.Tracking() && s.Graph.Tracking() {
		s.observe(tracking)
	}
}

// journalSpawn is the fast path of emitRows for one new row, when the journal is the only observer.
func (s *Store) journalSpawn(e uint64, edge *table.Edge) {
	s.journal.PushEach(e, edge.IDs, uint32(ComponentAdded))
}

// finishRow does what is left of a direct edge once the row is in place.
func (s *Store) finishRow(v Verb, edge *table.Edge, row int) {
	if s.observed() {
		s.emitRows(v, edge, row, row+1, false)
	}
	for i := range edge.Toggles {
		edge.Dst.SetTag(edge.Toggles[i].Component, row, v != Remove)
	}
}

// emitRows reports what an edge does to rows of its Dst. They are in place, and their sparse tags are as before.
// With mayLose, records that are more than the journal holds are only counted.
func (s *Store) emitRows(v Verb, edge *table.Edge, lo, hi int, mayLose bool) {
	if v == SetAt {
		return
	}
	if s.journal != nil {
		s.journalRows(v, edge, lo, hi, mayLose)
	}
	if s.Tracking() && v != Derive {
		s.markRows(edge, lo, hi)
	}
}

// emitValues hands hooks what a Hooked edge gives to rows of its Dst, or takes from those of its Src from row from on.
// Both the new values and the old are in their rows, and the sparse tags are as before.
func (s *Store) emitValues(edge *table.Edge, lo, hi, from int) {
	t := edge.Dst
	for row := lo; row < hi; row++ {
		for i := range edge.Losses {
			if loss := &edge.Losses[i]; loss.HadIn(t, row) {
				for _, h := range hooksOf(s.onRemove, loss.ID) {
					h.enqueue(t.Entities[row], loss.Member, from+row-lo)
				}
			}
		}
		for i := range edge.Touches {
			if touch := &edge.Touches[i]; !touch.HadIn(t, row) {
				for _, h := range hooksOf(s.onAdd, touch.ID) {
					h.enqueue(t.Entities[row], touch.Member, row)
				}
			}
		}
	}
}

// emitCascade is emitLosses for an entity and all that dies with it, before any of their links is cleared.
func (s *Store) emitCascade(e uint64) {
	s.ExpectDeaths([]uint64{e})
	for _, dying := range s.takeDying() {
		s.emitLosses(dying)
	}
}

// emitLosses hands hooks the values of an entity that is about to die, in the order of their names.
func (s *Store) emitLosses(e uint64) {
	t, row := s.rowOf(e)
	for _, c := range s.hookedLosses(t, row) {
		for _, h := range s.onRemove[c.ID] {
			h.enqueue(e, t.Member(c.ID), row)
		}
	}
}

// emitDeath reports an entity whose row is about to go.
func (s *Store) emitDeath(e uint64) {
	if s.journal != nil {
		s.journal.Push(ring.Record{Handle: e, Kind: uint32(EntityRemoved)})
	}
}

// emitDeaths is emitLosses and emitDeath for each of the entities, which have no holders.
func (s *Store) emitDeaths(entities []uint64) {
	for i := 0; i < len(entities) && s.removalHooks > 0; i++ {
		s.emitLosses(entities[i])
	}
	if s.journal == nil || s.loses(int64(len(entities))) {
		return
	}
	for _, e := range entities {
		s.emitDeath(e)
	}
}

// emitReplaced reports that all rows were replaced, which no log can describe.
func (s *Store) emitReplaced() {
	s.ObserveMarks()
	s.voidHooks()
	for _, log := range [...]*ring.Ring{s.journal, s.SharedChanges} {
		if log != nil {
			log.Lose(1)
		}
	}
}

// loses counts a batch of records without keeping them, and reports true, if they are more than the log holds.
func (s *Store) loses(records int64) bool {
	if records <= int64(s.journal.Capacity()) {
		return false
	}
	s.journal.Lose(uint64(records))
	return true
}

func (s *Store) journalRows(v Verb, edge *table.Edge, lo, hi int, mayLose bool) {
	log, t := s.journal, edge.Dst
	if mayLose && hi-lo > 1 && s.loses(countRecords(edge, lo, hi)) {
		return
	}
	changed := ComponentChanged
	if v == Derive {
		changed = DerivedChanged
	}
	for row := lo; row < hi; row++ {
		for i := range edge.Losses {
			if loss := &edge.Losses[i]; loss.HadIn(t, row) {
				log.Push(ring.Record{Handle: t.Entities[row], Component: loss.ID, Kind: uint32(ComponentRemoved)})
			}
		}
		for i := range edge.Touches {
			touch, kind := &edge.Touches[i], ComponentAdded
			if touch.HadIn(t, row) {
				kind = changed
				if touch.Value < 0 {
					continue
				}
			}
			log.Push(ring.Record{Handle: t.Entities[row], Component: touch.ID, Kind: uint32(kind)})
		}
	}
}

// countRecords returns how many records journalRows would write.
func countRecords(edge *table.Edge, lo, hi int) (records int64) {
	for _, loss := range edge.Losses {
		records += int64(loss.Having(edge.Dst, lo, hi))
	}
	for _, touch := range edge.Touches {
		records += int64(hi - lo)
		if touch.Value < 0 {
			records -= int64(touch.Having(edge.Dst, lo, hi))
		}
	}
	return records
}

func (s *Store) markRows(edge *table.Edge, lo, hi int) {
	t, stamp := edge.Dst, s.Graph.Now()
	for i := range edge.Touches {
		switch touch := &edge.Touches[i]; {
		case !touch.Sparse && hi-lo == 1:
			t.MarkRow(touch.Component, !touch.Had, lo, stamp)
		case !touch.Sparse:
			t.Mark(touch.Component, !touch.Had, lo, hi, stamp)
		default:
			for row, tag := lo, t.EnsureTag(touch.Component); row < hi; row++ {
				if had := tag.Has(row); !had || touch.Value >= 0 {
					t.MarkRow(touch.Component, !had, row, stamp)
				}
			}
		}
	}
	if edge.Src != t || len(edge.Toggles) > 0 {
		t.MarkReshaped(lo, hi)
	}
}

// emitWrite reports a write to one component of a live entity.
func (s *Store) emitWrite(kind Event, e uint64, c *schema.Component) {
	if s.journal != nil && (kind != ComponentChanged || !c.ReadOnly) {
		s.journal.Push(ring.Record{Handle: e, Component: c.ID, Kind: uint32(kind)})
	}
	if !s.Tracking() {
		return
	}
	rec := s.Find(e)
	t, row := s.Graph.Tables[rec.Owner], int(rec.Index)
	if kind != ComponentRemoved {
		t.MarkRow(c, kind == ComponentAdded, row, s.Graph.Now())
	}
	if kind != ComponentChanged {
		t.MarkReshaped(row, row+1)
	}
}

// linkObserver is a store as a links.Observer.
type linkObserver Store

func (o *linkObserver) Changed(e uint64, c *schema.Component, had, has bool) {
	kind := ComponentChanged
	if !had {
		kind = ComponentAdded
	} else if !has {
		kind = ComponentRemoved
	}
	(*Store)(o).emitWrite(kind, e, c)
}
