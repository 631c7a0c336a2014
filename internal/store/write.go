package store

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Verb is a call that changes the components of one entity.
type Verb uint8

// The verbs.
const (
	Put Verb = iota
	Add
	Exchange
	Set
	SetAt
	Derive
	Remove
)

func (v Verb) String() string {
	return [...]string{"Put", "Add", "Exchange", "Set", "SetAt", "SetDerived", "Remove"}[v]
}

// needs reports whether the verb needs its components to be present, or to be absent.
func (v Verb) needs() (present, absent bool) { return v >= Set, v == Add || v == Exchange }

// Write changes the components of one entity, and settles. It has the fast path for a call that is known to succeed
// and needs no memory. All else, and every error, is left to the general path.
func (s *Store) Write(v Verb, e uint64, values []schema.Value) error {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return s.refuse(v.String(), e)
	}
	edge := s.Graph.Tables[rec.Owner].Edge(values)
	present, absent := v.needs()
	if edge == nil || !edge.Direct || present && edge.Absent || absent && edge.Present {
		return s.writeAndSettle(v, e, rec, values)
	}
	if len(edge.Toggles) > 0 && misfit(v, edge.Toggles, edge.Src, int(rec.Index)) != nil {
		return s.writeAndSettle(v, e, rec, values)
	}
	if dst := edge.Dst; dst == edge.Src {
		if !edge.Valid(values) {
			return s.writeAndSettle(v, e, rec, values)
		}
		edge.Store(int(rec.Index), values)
	} else {
		if dst.Len >= dst.Cap || s.Locks.Held() || v != Remove && !edge.Store(dst.Len, values) {
			return s.writeAndSettle(v, e, rec, values)
		}
		edge.Move(rec)
		s.rowsMoved()
	}
	if len(edge.Toggles) > 0 || s.observed() {
		s.finishRow(v, edge, int(rec.Index))
	}
	return nil
}

// misfit returns a component that the call names, and that is absent or present against its verb's need.
func misfit(v Verb, touches []table.Touch, t *table.Table, row int) *schema.Component {
	present, absent := v.needs()
	for i := range touches {
		touch := &touches[i]
		if absent && touch.Relation != nil && !touch.Relation.NoReparent {
			continue
		}
		if has := touch.HadIn(t, row); touch.Value >= 0 && (present && !has || absent && has) {
			return touch.Component
		}
	}
	return nil
}

func (s *Store) writeAndSettle(v Verb, e uint64, rec *slots.Record, values []schema.Value) error {
	err := s.WriteLive(v, e, rec, values)
	s.Settle()
	return err.Err()
}

// WriteLive is the general path of Write, for a live entity in a store that is not halted. The caller settles.
func (s *Store) WriteLive(v Verb, e uint64, rec *slots.Record, values []schema.Value) *fault.Report {
	if v == Remove {
		return s.writeKey(v, e, rec, values, nil)
	}
	if edge := s.Graph.Tables[rec.Owner].Edge(values); edge != nil && s.onlyRetargets(v, edge) && edge.Valid(values) {
		link, row := edge.OnlyLink, int(rec.Index)
		field := link.Member.Columns[link.Relation.Target].Cell(row)
		if err := s.relink(v.String(), e, link.Component, field, *link.Target(values[link.Value].Data)); err != nil {
			return err
		}
		edge.Store(row, values)
		return nil
	}
	return s.writeKey(v, e, rec, values, values)
}

// onlyRetargets reports whether a call is no more than a new target for a link, and stores to plain fields of its row.
func (s *Store) onlyRetargets(v Verb, edge *table.Edge) bool {
	_, absent := v.needs()
	inPlace := edge.Src == edge.Dst && len(edge.Toggles) == 0
	return edge.OnlyLink != nil && inPlace && !absent && !s.observed()
}

// writeKey is WriteLive for the key of an edge, and the values with which that begins.
func (s *Store) writeKey(v Verb, e uint64, rec *slots.Record, key, values []schema.Value) *fault.Report {
	op, src, row := v.String(), s.Graph.Tables[rec.Owner], int(rec.Index)
	if err := Validate(op, e, values); err != nil {
		return err
	}
	s.segments = s.segments[:0]
	if err := s.Include(op, e, src, table.Run{Lo: rec.Index, Hi: rec.Index + 1}, key); err != nil {
		return err
	}
	edge := s.segments[0].edge
	if c := misfit(Remove, edge.Losses, src, row); c != nil {
		return fault.Missing(op, e, c)
	}
	if c := misfit(v, edge.Touches, src, row); c != nil {
		if _, absent := v.needs(); absent {
			return fault.New(fault.ErrPresent, op, "the entity has the component").At(e).Of(c).Advise("Put adds or sets")
		}
		return fault.Missing(op, e, c)
	}
	return s.apply(op, v, e, &Batch{Values: values})
}

// Replay is the fast path of Write for a recorded Put or Remove, while rows may move. The values are valid and packed,
// and edge is direct and leads from the table of the entity with the record. It reports false, and changes nothing,
// if the call needs the general path.
func (s *Store) Replay(v Verb, edge *table.Edge, rec *slots.Record, packed []uint64) bool {
	row := int(rec.Index)
	if v == Remove && (edge.Absent || len(edge.Toggles) > 0 && misfit(v, edge.Toggles, edge.Src, row) != nil) {
		return false
	}
	if dst := edge.Dst; dst != edge.Src {
		if dst.Len >= dst.Cap {
			return false
		}
		row = edge.Move(rec)
		s.rowsMoved()
	}
	if v != Remove {
		edge.StorePacked(row, packed)
	}
	if len(edge.Toggles) > 0 || s.observed() {
		s.finishRow(v, edge, row)
	}
	return true
}

// SetAt validates the Go value at v and writes it to a row of a span, which marks it. m is nil for a sparse tag.
func (s *Store) SetAt(c *schema.Component, m *table.Member, e uint64, row int, v unsafe.Pointer) error {
	const op = "SetAt"
	switch {
	case c.CellsOrLink() && s.Halted():
		return s.unusable(op, e) // a worker process has no records in which to find e
	case c.CellsOrLink():
		return s.WriteLive(SetAt, e, s.Find(e), []schema.Value{{ID: c.ID, Data: v}}).Err()
	case !c.Valid(v):
		field, reason := c.Refusal(v)
		return fault.BadValue(op, e, c, field, reason).Err()
	case m != nil:
		m.Fill(c, row, row+1, v)
	}
	return nil
}

// Exchange is Write for an Add and a Remove in one move. removals has the ids with table.Removed.
func (s *Store) Exchange(e uint64, removals, values []schema.Value) error {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return s.refuse(Exchange.String(), e)
	}
	key := s.exchangeKey[:0] // ids alone, since a pointer here would move the caller's value to the heap
	for _, v := range values {
		key = append(key, schema.Value{ID: v.ID})
	}
	for _, v := range removals {
		key = append(key, schema.Value{ID: v.ID})
	}
	s.exchangeKey = key
	if edge := s.Graph.Tables[rec.Owner].Edge(key); edge != nil && edge.Direct && len(edge.Toggles) == 0 {
		fits := !edge.Present && misfit(Remove, edge.Losses, edge.Src, int(rec.Index)) == nil
		if dst := edge.Dst; fits && dst != edge.Src && dst.Len < dst.Cap && !s.Locks.Held() && edge.Store(dst.Len, values) {
			row := edge.Move(rec)
			s.rowsMoved()
			s.finishRow(Exchange, edge, row)
			return nil
		}
	}
	err := s.writeKey(Exchange, e, rec, key, values)
	s.Settle()
	return err.Err()
}
