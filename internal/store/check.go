package store

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Check walks every invariant, and then every stored value.
func (s *Store) Check() error {
	s.MustBeMade()
	if s.Closed() || s.InParallel() {
		return s.Usable("Check")
	}
	s.Readers.Lock() // the walk uses the graph's scratch, and reads what a first pass sets up
	defer s.Readers.Unlock()
	if err := s.check(); err != nil {
		return fault.Wrap(fault.ErrCorrupt, "Check", err).Err()
	}
	for _, t := range s.Graph.Tables {
		for _, c := range t.Components {
			for field := range c.Fields {
				if row, reason := s.firstRefused(t, c, field); reason != "" {
					return fault.New(fault.ErrCorrupt, "Check", "%s", reason).At(t.Entities[row]).In(c, field).
						Advise("views and Load do not check values; core.AllowNaN and core.Enum say what a component accepts").Err()
				}
			}
		}
	}
	return nil
}

// firstRefused returns the first row of t whose field holds a value that a write would refuse, and the reason or "".
func (s *Store) firstRefused(t *table.Table, c *schema.Component, field int) (row int, reason string) {
	column := &t.Member(c.ID).Columns[field]
	switch c.Fields[field].Kind {
	case schema.Plain:
		return c.StoredRefusal(field, column.Bytes(0, t.Len))
	case schema.Slice:
		for row := range t.Len {
			if _, reason := c.StoredRefusal(field, s.Cells.Bytes(*column.Cell(row))); reason != "" {
				return row, reason
			}
		}
	}
	return 0, ""
}

func (s *Store) check() error {
	var spawns, holds []uint64
	if s.Commands != nil {
		spawns, holds = s.Commands.Reserved(nil, nil)
	}
	pending := len(spawns)
	if pending != s.Pending {
		return fmt.Errorf("commands hold %d pending entities, and the count is %d", pending, s.Pending)
	}
	if err := s.Graph.Check(pending); err != nil {
		return err
	}
	lists, err := s.Links.Check()
	if err != nil {
		return err
	}
	if err := s.Cells.Check(s.Graph.Tables, lists, s.appendPins(holds)); err != nil {
		return err
	}
	if held := s.Graph.Bytes() + s.Cells.Charged(); held != s.Account.Used {
		return fmt.Errorf("the world holds %d bytes, and has charged %d to its limit", held, s.Account.Used)
	}
	return nil
}
