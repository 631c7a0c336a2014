package store

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file takes rows out of a store, as snapshot.Rows.

// place is consecutive rows of a table.
type place struct {
	*table.Table
	lo, hi int
}

// placeOf returns the rows of as many entities from the front as follow each other in a table and have the same sparse
// tags. The first entity must be live.
func (s *Store) placeOf(entities []uint64) place {
	t, lo := s.rowOf(entities[0])
	rows := t.Entities[lo:min(t.Len, lo+len(entities))]
	n := 1
	for n < len(rows) && rows[n] == entities[n] && (t.Tagged == 0 || sameTags(t, lo, lo+n)) {
		n++
	}
	return place{t, lo, lo + n}
}

// sameTags reports whether two rows agree in their sparse tags, mirrors aside.
func sameTags(t *table.Table, a, b int) bool {
	return !slices.ContainsFunc(t.Tags, func(tag *table.Tag) bool { return tag.Has(a) != tag.Has(b) && !tag.ReadOnly })
}

// chosen reports whether a component is among the ids, where none stands for all.
func chosen(ids []schema.Value, c *schema.Component) bool { return len(ids) == 0 || names(ids, c) }

// CopyRows makes r a copy of entities, with those of the components in only that they have, or with all if it is empty.
// It only reads the store. After an error r is as it was.
func (s *Store) CopyRows(r *snapshot.Rows, entities []uint64, only []schema.Value) error {
	const op = "Batch.Copy"
	s.MustBeMade()
	if s.Closed() {
		return fault.Closed(op).Err()
	}
	for _, v := range only {
		if c := schema.ByID(v.ID); c.ReadOnly {
			return fault.Mirror(op, c).Advise("name the relation").Err()
		}
	}
	if err := s.checkCopy(op, entities, only); err != nil {
		return err.Err()
	}
	s.copyRows(r, entities, only)
	return nil
}

func (s *Store) checkCopy(op string, entities []uint64, only []schema.Value) *fault.Report {
	if len(entities) > slots.Max {
		return fault.New(fault.ErrInvalid, op, "a batch has at most %d rows", slots.Max)
	}
	for len(entities) > 0 {
		if s.Find(entities[0]) == nil {
			return s.Stale(op, entities[0])
		}
		p := s.placeOf(entities)
		entities = entities[p.hi-p.lo:]
		for _, c := range p.Components {
			if !chosen(only, c) {
				continue
			}
			if s.PassWrites(c.ID) {
				return fault.New(fault.ErrLocked, op, "this parallel pass writes the component").Of(c).Advise("copy it before or after the pass")
			}
			if field, row := s.Cells.FirstCounted(c, p.Table, p.lo, p.hi); row >= 0 {
				return fault.New(fault.ErrInvalid, op, "it holds a reference that is not built-in, which belongs to this world").
					At(p.Entities[row]).In(c, field).Advise("unset it, or use a BuiltinRef")
			}
		}
	}
	return nil
}

func (s *Store) copyRows(r *snapshot.Rows, entities []uint64, only []schema.Value) {
	r.Reset()
	r.Entities, r.Whole = append(r.Entities, entities...), len(only) == 0
	var before place
	var set uint32
	for rest := r.Entities; len(rest) > 0; {
		p := s.placeOf(rest)
		if p.Table != before.Table || !sameTags(p.Table, before.lo, p.lo) {
			r.Key = slices.DeleteFunc(p.AppendComponents(r.Key[:0], p.lo), func(c *schema.Component) bool { return c.ReadOnly || !chosen(only, c) })
			set = r.Set(r.Key)
		}
		r.Add(set, p.hi-p.lo)
		for _, number := range r.Sets[set] {
			s.copyValues(&r.Members[number], p)
		}
		before, rest = p, rest[p.hi-p.lo:]
	}
	// A dead handle names nothing here, and must not come to name something elsewhere.
	for _, m := range r.Members {
		for i := 0; i < len(m.Fields) && m.HasEntities; i++ {
			m.Fields[i].MapEntities(m.Values[i].Data, func(h uint64) uint64 {
				if s.issued(h) {
					return h
				}
				return 0
			})
		}
	}
}

// issued reports whether a handle is live or pending.
func (s *Store) issued(h uint64) bool {
	return s.Find(h) != nil || s.Graph.Entities.FindPending(h) != nil
}

func (s *Store) copyValues(m *snapshot.Member, p place) {
	from := p.Member(m.ID)
	for i := range m.Fields {
		f, column, v := &m.Fields[i], &from.Columns[i], &m.Values[i]
		if f.Kind.Viewable() {
			v.Append(f, column.Bytes(p.lo, p.hi))
		}
		for row := p.lo; row < p.hi && !f.Kind.Viewable(); row++ {
			v.Append(f, s.Cells.Contents(f.Kind, *column.Cell(row)))
		}
		for row := p.lo; row < p.hi && f.Kind == schema.Link; row++ {
			v.Positions = append(v.Positions, s.Links.Find(m.Component).PositionOf(p.Entities[row], *column.Cell(row)))
		}
	}
}

// MoveOut is CopyRows of all components, and then ends the entities without a call of any hook. It refuses entities
// that are tied to others.
func (s *Store) MoveOut(r *snapshot.Rows, entities []uint64) error {
	const op = "Batch.MoveOut"
	if err := s.Restructurable(op); err != nil {
		return err
	}
	if s.Commands != nil && s.Commands.Waiting() {
		return fault.New(fault.ErrLocked, op, "recorded commands are waiting, and any for an entity that leaves would be lost").
			Advise("Flush or Discard each buffer first, also one that is no longer needed").Err()
	}
	if err := s.allLiveOnce(op, entities); err != nil {
		return err
	}
	defer s.AfterBatch()
	if err := s.checkCopy(op, entities, nil); err != nil {
		return err.Err()
	}
	if err := s.checkUntied(op, entities); err != nil {
		return err.Err()
	}
	s.copyRows(r, entities, nil)
	s.despawnEach(r.Entities, false)
	s.Settle()
	return nil
}

// checkUntied refuses live entities that name any other, or that any other names.
func (s *Store) checkUntied(op string, entities []uint64) *fault.Report {
	if err := s.enrol(op, &s.family, entities); err != nil {
		return err
	}
	for _, e := range entities {
		t, row := s.rowOf(e)
		for _, c := range t.Components {
			for i := 0; i < len(c.Fields) && c.HasEntities; i++ {
				if stays := s.firstNamed(&c.Fields[i], &t.Member(c.ID).Columns[i], row, false); stays != 0 {
					return fault.New(fault.ErrInvalid, op, "it names %s, which stays", slots.Format(stays)).At(e).In(c, i).
						Advise("move both, or clear the field")
				}
			}
		}
		for _, x := range s.Links.Indexes {
			for _, holder := range x.Holders(e) {
				if s.family.Find(holder) < 0 {
					return leftBehind(op, holder, x.Component, x.Relation.Target, e)
				}
			}
		}
	}
	for i := 0; i < len(s.Graph.Tables) && len(entities) > 0; i++ {
		if err := s.checkStayers(op, s.Graph.Tables[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkStayers refuses a row of t that is not in s.family and names one that is, in a field that is no link.
func (s *Store) checkStayers(op string, t *table.Table) *fault.Report {
	for _, c := range t.Components {
		for i := 0; i < len(c.Fields) && c.HasEntities; i++ {
			f, column := &c.Fields[i], &t.Member(c.ID).Columns[i]
			if len(f.Entities) == 0 || f.Kind == schema.Link {
				continue
			}
			for row, e := range t.Entities[:t.Len] {
				if leaves := s.firstNamed(f, column, row, true); leaves != 0 && s.family.Find(e) < 0 {
					return leftBehind(op, e, c, i, leaves)
				}
			}
		}
	}
	return nil
}

func leftBehind(op string, e uint64, c *schema.Component, field int, leaves uint64) *fault.Report {
	return fault.New(fault.ErrInvalid, op, "it stays, and names %s, which leaves", slots.Format(leaves)).At(e).In(c, field).
		Advise("move both, or clear the field")
}

// firstNamed returns an issued handle in a row's field that is in s.family, or without leaving, one that is not; or 0.
func (s *Store) firstNamed(f *schema.Field, column *table.Column, row int, leaving bool) (named uint64) {
	stored := column.Bytes(row, row+1)
	if f.Kind == schema.Slice {
		stored = s.Cells.Bytes(*column.Cell(row))
	}
	f.MapEntities(stored, func(h uint64) uint64 {
		if named == 0 && h != 0 && (s.family.Find(h) >= 0) == leaving && s.issued(h) {
			named = h
		}
		return h
	})
	return named
}
