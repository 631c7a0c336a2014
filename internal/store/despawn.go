package store

import (
	"bytes"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Despawn ends an entity and those that cascade from it, and settles.
func (s *Store) Despawn(e uint64) error {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return s.refuse("Despawn", e)
	}
	if s.Locks.Held() {
		return fault.RowsLocked("Despawn", e).Err()
	}
	if s.HooksRemovals() {
		if err := s.RoomToDespawn("Despawn", e, []uint64{e}); err != nil {
			return err.Err()
		}
	}
	s.rowsMoved()
	s.destroy(e, rec, true)
	s.Settle()
	return nil
}

// needsCleanup reports whether rows of t may have cells, links or holders.
func (s *Store) needsCleanup(t *table.Table) bool {
	return t.CellsOrLink || t.Tagged > 0 && len(s.Links.Indexes) > 0
}

// destroy ends a live entity. If hooks are to hear of it, they must have room for its calls.
func (s *Store) destroy(e uint64, rec *slots.Record, heard bool) {
	t := s.Graph.Tables[rec.Owner]
	if s.HooksRemovals() && heard {
		s.emitCascade(e)
	}
	if s.needsCleanup(t) {
		s.destroyWithCleanup(e)
		return
	}
	s.emitDeath(e)
	t.Remove(int(rec.Index))
	s.Graph.Entities.Release(slots.Slot(e))
}

// longQueue is how many entities of a cascade may be done and still take room in its queue.
const longQueue = 1024

// destroyWithCleanup works through a cascade as a queue, so that its depth costs no stack.
func (s *Store) destroyWithCleanup(first uint64) {
	s.dying = append(s.dying, first)
	for i := 0; i < len(s.dying); i++ {
		if i >= longQueue && 2*i >= len(s.dying) { // a chain then needs no memory for its length
			s.dying, i = append(s.dying[:0], s.dying[i:]...), 0
			s.Account.Borrowed = true
		}
		e := s.dying[i]
		rec := s.Find(e)
		if rec == nil {
			continue // a second cascade has reached it
		}
		s.dying = s.Links.Sever(e, s.dying)
		t, row := s.Graph.Tables[rec.Owner], int(rec.Index)
		s.emitDeath(e)
		for _, c := range t.Components {
			if len(c.Managed) > 0 {
				s.Cells.ReleaseRow(c, t.Member(c.ID), row)
			}
		}
		t.Remove(row)
		s.Graph.Entities.Release(slots.Slot(e))
	}
	s.dying = s.dying[:0]
}

// DespawnBatch is Despawn for all of the entities in order, or for none.
func (s *Store) DespawnBatch(entities []uint64) error {
	const op = "DespawnBatch"
	if err := s.Usable(op); err != nil || len(entities) == 0 {
		return err
	}
	t := s.tailOf(entities)
	if t == nil {
		if err := s.allLiveOnce(op, entities); err != nil {
			return err
		}
	}
	if s.Locks.Held() {
		return fault.RowsLocked(op, 0).Err()
	}
	if err := s.RoomToDespawn(op, 0, entities); err != nil {
		return err.Err()
	}
	s.rowsMoved()
	if t != nil && !s.needsCleanup(t) {
		s.truncate(t, t.Len-len(entities))
	} else {
		s.doom(entities)
		s.DespawnDoomed()
	}
	s.Settle()
	return nil
}

// tailOf returns the table whose last rows are exactly the entities, or nil.
func (s *Store) tailOf(entities []uint64) *table.Table {
	if rec := s.Find(entities[0]); rec != nil {
		if t := s.Graph.Tables[rec.Owner]; bytes.Equal(columns.Bytes(t.Entities[rec.Index:t.Len]), columns.Bytes(entities)) {
			return t
		}
	}
	return nil
}

// seen marks the record of an entity that a list already has. No row number has this bit.
const seen = 1 << 31

func (s *Store) unsee(entities []uint64) {
	for _, e := range entities {
		s.Graph.Entities.Records[slots.Slot(e)].Index &^= seen
	}
}

func (s *Store) allLiveOnce(op string, entities []uint64) (err error) {
	marked := 0
	for _, e := range entities {
		rec := s.Find(e)
		if rec == nil {
			err = s.Stale(op, e).Err()
			break
		}
		if rec.Index&seen != 0 {
			err = fault.New(fault.ErrStale, op, "the entity is listed twice").At(e).Err()
			break
		}
		rec.Index |= seen
		marked++
	}
	s.unsee(entities[:marked])
	return err
}

// truncate ends the entities of t, which needs no cleanup, from row first on, in order.
func (s *Store) truncate(t *table.Table, first int) {
	s.emitDeaths(t.Entities[first:t.Len])
	s.Graph.Entities.ReleaseAll(t.Entities[first:t.Len])
	t.RemoveRange(first, t.Len)
}

// roomInList returns a list of entities with room for n more. That is never refused, so the list grows without holding
// two copies of itself.
func (s *Store) roomInList(list []uint64, n int) []uint64 {
	if need := len(list) + n; need > cap(list) {
		s.Account.Expect(int64(need) * int64(unsafe.Sizeof(list[0])))
		list, s.Account.Borrowed = pages.Resized(list, max(need, 2*cap(list)), true), true
	}
	return list
}

func (s *Store) doom(entities []uint64) {
	s.doomed = append(s.roomInList(s.doomed, len(entities)), entities...)
}

// Doom ends a run of rows, at once if that moves no other row and keeps the order, and otherwise in DespawnDoomed.
// Hooks must have room for the calls.
func (s *Store) Doom(t *table.Table, rows table.Run) {
	s.rowsMoved()
	if int(rows.Hi-rows.Lo) == t.Len && len(s.doomed) == 0 && !s.needsCleanup(t) {
		s.truncate(t, 0)
	} else {
		s.doom(t.Entities[rows.Lo:rows.Hi])
	}
}

// DespawnDoomed follows the calls of Doom. The caller settles.
func (s *Store) DespawnDoomed() {
	s.DespawnLive(s.doomed)
	s.doomed = s.doomed[:0]
	s.AfterBatch()
}

// DespawnLive ends those of the entities that are alive when their turn comes, and counts the others. Rows must be
// free to move, hooks must have room for the calls, and the caller settles.
func (s *Store) DespawnLive(entities []uint64) (skipped int) { return s.despawnEach(entities, true) }

// despawnEach is DespawnLive, and calls hooks only if they are to hear of it.
func (s *Store) despawnEach(entities []uint64, heard bool) (skipped int) {
	large := len(entities) > 1 && len(s.Graph.Entities.Records) > cachedEntities
	for i, e := range entities {
		if large && i%prefetchAhead == 0 {
			s.prefetch(entities[i:min(i+prefetchAhead, len(entities))])
		}
		if rec := s.Find(e); rec != nil {
			s.rowsMoved()
			s.destroy(e, rec, heard)
		} else {
			skipped++
		}
	}
	return skipped
}

// A despawn's stores wait for its record, so scattered despawns in a large world take one cache miss after another.
const (
	prefetchAhead  = 32
	cachedEntities = 1 << 16
)

// prefetch reads the records and then the rows of the entities, in loops where the misses overlap.
func (s *Store) prefetch(entities []uint64) {
	var places [prefetchAhead]slots.Record
	records, tables := s.Graph.Entities.Records, s.Graph.Tables
	for i, e := range entities {
		places[i] = records[min(uint(slots.Slot(e)), uint(len(records)-1))]
	}
	var sum byte
	for _, rec := range places[:len(entities)] {
		if uint(rec.Owner) < uint(len(tables)) {
			sum += tables[rec.Owner].Prefetch(int(rec.Index))
		}
	}
	s.prefetched = sum
}
