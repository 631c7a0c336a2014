package pass

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Span is a run of rows of one table. The compiler keeps a struct in registers only up to four words.
type Span struct {
	Match  *Match // nil for the zero Span
	Rows   table.Run
	Origin Origin
}

// Origin is a span's place in its pass.
type Origin struct {
	Epoch  uint64
	Offset uint32 // the rows that the pass visits before it
	Block  uint32 // counted from 1 in a parallel pass, and otherwise 0
}

func (m *Match) span(rows table.Run, offset uint32) Span {
	return Span{m, rows, Origin{Epoch: m.Store.Epoch(), Offset: offset}}
}

// Grant returns the span's right to a component. It is nil if there is none, or if the span is no good.
func (s Span) Grant(id uint32) *Grant {
	if m := s.Match; m != nil && m.Store.Epoch() == s.Origin.Epoch {
		for i := range m.Grants {
			if g := &m.Grants[i]; g.ID == id {
				return g
			}
		}
	}
	return nil
}

// Entities returns a view of the entity of each row.
func (s Span) Entities() []uint64 {
	if !s.InUse("Entities") {
		return nil
	}
	if table.Debug {
		s.Match.Table.NoteView()
	}
	return s.Match.Table.Entities[s.Rows.Lo:s.Rows.Hi:s.Rows.Hi]
}

// Has reports whether all of the rows have a component.
func (s Span) Has(c *schema.Component) bool {
	if s.Masked() {
		return s.allHave(c)
	}
	if !s.InUse("Has") {
		return false
	}
	if c.Sparse {
		s.MustNotBeIsolated("Has", c)
		return s.Match.Table.Tag(c.ID).CountIn(s.Lo(), s.Hi()) == max(s.Len(), 1)
	}
	return s.Match.Table.Member(c.ID) != nil
}

// Len returns the number of rows.
func (s Span) Len() int { return int(s.Rows.Hi - s.Rows.Lo) }

// Lo returns the first row in the table.
func (s Span) Lo() int { return int(s.Rows.Lo) }

// Hi returns the row after the last.
func (s Span) Hi() int { return int(s.Rows.Hi) }

// Slice returns the rows from lo up to hi. It panics if they are not in the span.
func (s Span) Slice(lo, hi int) Span {
	_, rows := s.Whole("Slice")
	if lo < 0 || hi < lo || hi > s.Len() {
		panic(fault.New(fault.ErrInvalid, "Slice", "rows %d to %d are not within a span of %d", lo, hi, s.Len()).Err())
	}
	before := lo
	if rows != nil {
		before = rows.Count(s.Lo(), s.Lo()+lo)
	}
	s.Rows = table.Run{Lo: s.Rows.Lo + uint32(lo), Hi: s.Rows.Lo + uint32(hi)}
	s.Origin.Offset += uint32(before)
	return s
}

// InUse reports whether s is not the zero Span. It panics if rows have moved since s was made, or if s has a mask.
func (s Span) InUse(op string) bool {
	if s.Match != nil && s.Match.Store.Epoch() != s.Origin.Epoch {
		panic(s.unusable(op))
	}
	return s.Match != nil
}

func (s Span) unusable(op string) error {
	switch {
	case s.Masked():
		return HasMask(op).Err()
	case s.Match.Store.Closed():
		return fault.Closed(op).Err()
	}
	return fault.New(fault.ErrStale, op, "the span is used after rows have moved").Advise("get a new span from a query").Err()
}

// MustGrant is Grant, but panics with the reason and the remedy.
func (s Span) MustGrant(op string, c *schema.Component, write bool) *Grant {
	g := s.Grant(c.ID)
	if g != nil && (g.Write || !write) {
		return g
	}
	s.InUse(op)
	if s.Match.query == nil {
		if c.Sparse && s.Has(c) {
			return &tagGrant
		}
		panic(fault.New(fault.ErrMissing, op, "the batch was spawned without the component").Of(c).Advise("give SpawnBatch a value for it").Err())
	}
	panic(undeclared(op, c, write))
}

func undeclared(op string, c *schema.Component, write bool) error {
	term := "Read"
	if write {
		term = "Write"
	}
	return fault.New(fault.ErrInvalid, op, "the query does not declare this access").Of(c).Advise("give it a core.%s term for the component", term).Err()
}

// tagGrant is the right to a sparse tag, which has no columns.
var tagGrant = Grant{Write: true}

// RowGrant is MustGrant for one row.
func (s Span) RowGrant(op string, c *schema.Component, row int, write bool) *Grant {
	if uint(row) >= uint(s.Len()) {
		panic(fault.New(fault.ErrInvalid, op, "row %d is not within a span of %d", row, s.Len()).Of(c).Err())
	}
	return s.MustGrant(op, c, write)
}

// writable returns the error for a write through s, if the world allows none.
func (s Span) writable(op string) error {
	if w := s.Match.Store; w.Halted() && !s.Match.state.owns(s) {
		return w.Usable(op)
	}
	return nil
}

// BeforeMut marks a component in all of the rows. It panics if they may not be written.
func (s Span) BeforeMut(id uint32) {
	s.MustBeWritable("Mut")
	if s.Match.Store.Tracking() {
		s.mark(schema.ByID(id), s.Lo(), s.Hi())
	}
}

// mark stamps a component as changed in rows of the span.
func (s Span) mark(c *schema.Component, lo, hi int) {
	s.cursor().Mark(s.Match.Table, c, lo, hi)
}

// cursor returns the cursor of the span's query, if there is one.
func (s Span) cursor() *table.Cursor {
	if q := s.Match.query; q != nil {
		return q.cursor
	}
	return nil
}

// MustNotBeIsolated panics if s is a span of a shared kernel. It guards what a worker process cannot see, in
// every mode, so that a kernel which works inline works everywhere.
func (s Span) MustNotBeIsolated(op string, c *schema.Component) {
	if s.Match != nil && s.Match.state.isolated {
		panic(fault.New(fault.ErrIneligible, op, "a shared kernel has only its span's columns: no commands and no sparse tags").Of(c).
			Advise("filter with a With or Without term, or use Query.Parallel").Err())
	}
}

// SetAt validates the Go value at v and writes it to a row.
func (s Span) SetAt(c *schema.Component, row int, v unsafe.Pointer) error {
	const op = "SetAt"
	g := s.RowGrant(op, c, row, true)
	if err := s.writable(op); err != nil {
		return err
	}
	row += s.Lo()
	w := s.Match.Store
	if g.Member == nil && !c.Sparse {
		return fault.Missing(op, s.Match.Table.Entities[row], c).Err()
	}
	if err := w.SetAt(c, g.Member, s.Match.Table.Entities[row], row, v); err != nil {
		return err
	}
	if w.Tracking() {
		s.mark(c, row, row+1)
	}
	w.Settle()
	return nil
}

// Commands returns the buffer of the span's block. It panics unless that is running.
func (s Span) Commands() *cmdbuf.Buffer {
	const op = "Span.Commands"
	s.MustNotBeIsolated(op, nil)
	if s.Masked() {
		s, _ = s.Whole(op)
	}
	if s.InUse(op) {
		if p := s.Match.state; p.query != nil && p.owns(s) && int(s.Origin.Block) <= p.Blocks {
			return p.commands.Block(int(s.Origin.Block)-1, p.Blocks)
		}
	}
	panic(fault.New(fault.ErrInvalid, op, "the span is not from a parallel pass that is under way").Advise("elsewhere, use World.NewCommands").Err())
}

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
