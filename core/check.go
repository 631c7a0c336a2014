package core

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Check walks every invariant of the world, and returns [ErrCorrupt] with the first that is broken. That includes a
// NaN, or a value outside its [Enum], that came through a view or from a file; the error names the entity and the field.
// Check takes time in proportion to the world's size, and is meant for tests.
func (w *World) Check() error {
	w.mustBeMade()
	if w.closed || w.parallel.active {
		return w.usable("Check")
	}
	w.readers.Lock() // the walk uses the graph's scratch, and reads what a first pass sets up
	defer w.readers.Unlock()
	if err := w.check(); err != nil {
		return (&Error{Kind: ErrCorrupt, Op: "Check"}).because(err)
	}
	for _, t := range w.graph.Tables {
		for _, c := range t.Components {
			for field := range c.Fields {
				if row, reason := w.firstRefused(t, c, field); reason != "" {
					return fail(ErrCorrupt, "Check", "%s", reason).at(Entity(t.Entities[row])).in(c, field).
						hint("views and Load do not check values; core.AllowNaN and core.Enum say what a component admits")
				}
			}
		}
	}
	return nil
}

// firstRefused returns the first row of t whose field holds a value that a write would refuse, and the reason or "".
func (w *World) firstRefused(t *table.Table, c *schema.Component, field int) (row int, reason string) {
	column := &t.Member(c.ID).Columns[field]
	switch c.Fields[field].Kind {
	case schema.Plain:
		return c.StoredRefusal(field, column.Bytes(0, t.Len))
	case schema.Slice:
		for row := range t.Len {
			if _, reason := c.StoredRefusal(field, w.cells.Bytes(*column.Cell(row))); reason != "" {
				return row, reason
			}
		}
	}
	return 0, ""
}

func (w *World) check() error {
	var holds []uint64
	pending := 0
	for _, c := range w.open {
		pending += c.pending
		for _, h := range c.holds {
			holds = append(holds, h.handle)
		}
	}
	if pending != w.pending {
		return fmt.Errorf("commands hold %d pending entities, and the count is %d", pending, w.pending)
	}
	if err := w.graph.Check(pending); err != nil {
		return err
	}
	lists, err := w.links.Check()
	if err != nil {
		return err
	}
	if err := w.cells.Check(w.graph.Tables, lists, holds); err != nil {
		return err
	}
	if held := w.graph.Bytes() + w.cells.Charged(); held != w.account.Used {
		return fmt.Errorf("the world holds %d bytes, and has charged %d to its limit", held, w.account.Used)
	}
	return nil
}
