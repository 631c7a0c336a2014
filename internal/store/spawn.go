package store

import (
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Spawn makes one entity. It has the fast path for a call whose edge is cached and direct, and whose table has room.
func (s *Store) Spawn(values []schema.Value) (uint64, error) {
	if !s.Halted() && !s.Locks.Held() {
		if edge := s.Graph.Root.Edge(values); edge != nil && edge.Direct {
			if t := edge.Dst; t.Len < t.Cap && s.Graph.Entities.Room() > 0 && edge.Store(t.Len, values) {
				row := t.Len
				e := s.Graph.Entities.Acquire(t.ID, uint32(row))
				t.Entities[row], t.Len = e, row+1
				s.rowsMoved()
				if table.Debug {
					s.Graph.EndViews()
				}
				if len(edge.Toggles) > 0 || s.mode&^journaling != 0 {
					s.finishRow(Add, edge, row)
				} else if s.mode != 0 {
					s.journalSpawn(e, edge)
				}
				return e, nil
			}
		} else if edge != nil && edge.OnlyLink != nil {
			if e := s.spawnLinked(edge, values); e != 0 {
				return e, nil
			}
		}
	}
	t, err := s.SpawnRows("Spawn", 1, &Batch{Values: values})
	if err != nil {
		return 0, err.Err()
	}
	e := t.Entities[t.Len-1]
	s.Settle()
	return e, nil
}

// spawnLinked is the fast path of Spawn for an edge with OnlyLink, whose table and whose target's list have room. A new
// entity has no holders, so it closes no cycle. It returns 0, and changes nothing, if the call needs the general path.
func (s *Store) spawnLinked(edge *table.Edge, values []schema.Value) uint64 {
	t, link := edge.Dst, edge.OnlyLink
	x, target := s.Links.Find(link.Component), *link.Target(values[link.Value].Data)
	if x == nil || target != 0 && (s.Find(target) == nil || x.Full(target)) {
		return 0
	}
	if t.Len >= t.Cap || s.Graph.Entities.Room() == 0 || !edge.Store(t.Len, values) {
		return 0
	}
	row := t.Append(1)
	s.rowsMoved()
	s.finishRow(Add, edge, row)
	e, field := t.Entities[row], link.Member.Columns[link.Relation.Target].Cell(row)
	*field = 0
	x.Link(e, field, target)
	return e
}

// ReplaySpawn is Replay for a pending entity, given the edge from the root.
func (s *Store) ReplaySpawn(edge *table.Edge, e uint64, packed []uint64) bool {
	if edge.Dst.Len >= edge.Dst.Cap || edge.Hooked {
		return false
	}
	row := edge.Dst.Adopt(e)
	s.Pending--
	s.rowsMoved()
	edge.StorePacked(row, packed)
	if len(edge.Toggles) > 0 || s.observed() {
		s.finishRow(Add, edge, row)
	}
	return true
}

// SpawnRows adds n rows to the end of the table that it returns, or none. The table is nil if n is 0. The caller
// settles.
func (s *Store) SpawnRows(op string, n int, b *Batch) (*table.Table, *fault.Report) {
	switch {
	case s.Halted():
		return nil, s.whyHalted(op, s.mode)
	case s.Locked():
		return nil, fault.RowsLocked(op, 0)
	case n < 0:
		return nil, fault.New(fault.ErrInvalid, op, "the count is negative: %d", n)
	}
	if t := s.spawnAlike(n, b); t != nil {
		return t, nil
	}
	if err := b.validate(op, 0, n); err != nil {
		return nil, err
	}
	edge, err := s.Graph.Edge(op, 0, s.Graph.Root, b.Values)
	if err != nil || n == 0 {
		return nil, err
	}
	s.segments = append(s.segments[:0], segment{edge: edge, hi: n})
	err = s.apply(op, Add, 0, b)
	s.AfterBatch()
	return edge.Dst, err
}

// spawnAlike is the fast path of SpawnRows, for rows with the same values whose edge is cached and direct, and whose
// table has room. It returns nil, and changes nothing, if the call needs the general path.
func (s *Store) spawnAlike(n int, b *Batch) *table.Table {
	if n == 0 || b.Strides != nil || b.Pending != 0 || s.observed() {
		return nil
	}
	edge := s.Graph.Root.Edge(b.Values)
	if edge == nil || !edge.Direct || len(edge.Toggles) > 0 {
		return nil
	}
	t := edge.Dst
	if n > t.Cap-t.Len || n > s.Graph.Entities.Room() || !edge.Store(t.Len, b.Values) {
		return nil
	}
	t.Repeat(t.Len, t.Len+n)
	t.Append(n) // last, because a stoadebug build may move the table there
	s.rowsMoved()
	return t
}

// Reserve issues a handle that has no row yet. Its record keeps the owner's number until a spawn or Cancel.
func (s *Store) Reserve(owner uint32) (uint64, error) {
	if s.Graph.Entities.Room() == 0 {
		if err := s.Graph.ReserveRecords(1); err != nil {
			return 0, err
		}
		s.Graph.Commit()
	}
	s.Pending++
	return s.Graph.Entities.Acquire(slots.Pending, owner), nil
}

// Reserved reports whether a handle is pending for an owner.
func (s *Store) Reserved(e uint64, owner uint32) bool {
	rec := s.Graph.Entities.FindPending(e)
	return rec != nil && rec.Index == owner
}

// Cancel ends a handle if it is pending for the owner.
func (s *Store) Cancel(e uint64, owner uint32) {
	if s.Reserved(e, owner) {
		s.Graph.Entities.Release(slots.Slot(e))
		s.Pending--
	}
}
