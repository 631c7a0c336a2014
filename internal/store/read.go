package store

import (
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Find returns the record of a live entity, or nil. Its Owner is the entity's table, and its Index the row.
func (s *Store) Find(e uint64) *slots.Record { return s.Graph.Entities.Find(e) }

// Locate finds the row of e for a read by handle. The member is nil for a sparse tag.
func (s *Store) Locate(op string, e uint64, c *schema.Component) (*table.Member, int, error) {
	s.MustBeMade()
	rec := s.Find(e)
	if rec == nil {
		return nil, 0, s.staleRead(op, e)
	}
	t, row := s.Graph.Tables[rec.Owner], int(rec.Index)
	m := t.Member(c.ID)
	if m == nil && !t.Tag(c.ID).Has(row) {
		return nil, 0, fault.Missing(op, e, c).Err()
	}
	if s.WritesRow(c.ID, t, rec.Index) {
		why := "this parallel pass writes the component"
		if s.byLevel {
			why = "the entity is on the level on which TopDown is writing the component"
		}
		return nil, 0, fault.New(fault.ErrLocked, op, "%s", why).At(e).Of(c).Advise("read it through the span, or from a copy made before the pass").Err()
	}
	return m, row, nil
}

// LocateAll returns the first error that locate would give.
func (s *Store) LocateAll(op string, entities []uint64, c *schema.Component) error {
	if s.Closed() {
		return fault.Closed(op).Err()
	}
	good := table.Dormant // the table of the entity before
	for _, e := range entities {
		rec := s.Find(e)
		if rec != nil && rec.Owner == good && !s.byLevel {
			continue
		}
		if _, _, err := s.Locate(op, e, c); err != nil {
			return err
		}
		good = rec.Owner
	}
	return nil
}

// staleRead is Stale for a read. Dead targets are routine, so the error for one is a single allocation.
func (s *Store) staleRead(op string, e uint64) error {
	report := fault.Report{Kind: fault.ErrStale, Op: op, Entity: e}
	records, slot := s.Graph.Entities.Records, uint(slots.Slot(e))
	switch {
	case e == 0 && !s.Closed():
		report.Detail = s.Graph.Entities.Describe(e)
	case slot < uint(len(records)) && slots.Generation(e)-1 < records[slot].Generation-1:
		report.Detail = "the entity has been despawned, and its slot has a later generation"
	default:
		return s.Stale(op, e).Err()
	}
	return report.Err()
}
