package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// readable reports whether a read by handle can skip the checks of locate.
func (w *World) readable(id uint32) bool { return w.self == w && !w.parallel.mayWrite(id) }

// locate finds the row of e for a read by handle. The member is nil for a sparse tag.
func (w *World) locate(op string, e Entity, c *schema.Component) (*table.Member, int, error) {
	w.mustBeMade()
	rec := w.find(e)
	if rec == nil {
		return nil, 0, w.stale(op, e)
	}
	t, row := w.graph.Tables[rec.Owner], int(rec.Index)
	m := t.Member(c.ID)
	if m == nil && !t.Tag(c.ID).Has(row) {
		return nil, 0, missing(op, e, c)
	}
	if w.parallel.writes(c.ID) {
		return nil, 0, fail(ErrLocked, op, "this parallel pass writes the component").at(e).of(c).
			hint("read it through the span, or from a copy made before the pass")
	}
	return m, row, nil
}

// locateAll returns the first error that locate would give.
func (w *World) locateAll(op string, entities []Entity, c *schema.Component) error {
	if w.closed {
		return closed(op)
	}
	good := table.Dormant // the table of the entity before
	for _, e := range entities {
		rec := w.find(e)
		if rec != nil && rec.Owner == good {
			continue
		}
		if _, _, err := w.locate(op, e, c); err != nil {
			return err
		}
		good = rec.Owner
	}
	return nil
}
