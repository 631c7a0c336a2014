package pass

import (
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Bytes returns a view of the span's rows of a column, or nil where the component is absent.
func (s Span) Bytes(c *schema.Component, field int) []byte {
	const op = "Bytes"
	if err := fault.CheckField(op, c, field); err != nil {
		panic(err.Err())
	}
	if f := &c.Fields[field]; !f.Kind.Viewable() {
		panic(fault.New(fault.ErrInvalid, op, "a %s has no such view", f.Type).In(c, field).Advise("use BytesAt").Err())
	}
	if s.Match == nil {
		return nil
	}
	return s.view(s.MustGrant(op, c, false), field, s.Lo(), s.Hi())
}

// BytesAt returns a view of one row's value, or nil where the component is absent.
func (s Span) BytesAt(c *schema.Component, field, row int) []byte {
	const op = "BytesAt"
	if err := fault.CheckField(op, c, field); err != nil {
		panic(err.Err())
	}
	g, kind := s.RowGrant(op, c, row, false), c.Fields[field].Kind
	row += s.Lo()
	if g.Member == nil || kind.Viewable() {
		return s.view(g, field, row, row+1)
	}
	return s.Match.Store.Cells.ViewBytes(kind, *g.Columns[field].Cell(row))
}

func (s Span) view(g *Grant, field, lo, hi int) []byte {
	if g.Member == nil {
		return nil
	}
	if table.Debug {
		s.Match.Table.NoteView()
	}
	return g.Columns[field].Bytes(lo, hi)
}
