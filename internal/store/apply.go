package store

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the general form of every call that gives components to rows or takes them away, for one
// entity or a million: validate the values, cut the rows into segments, reserve, and only then commit.

// Batch is the values of a call.
type Batch struct {
	Values []schema.Value
	// Strides is nil if all rows get the same values. Otherwise the rows of a spawn have their own: Values has those of
	// the first, and each later row's are so many bytes further on. A stride of 0 shares that value.
	Strides []uintptr
	// Pending is 0, or the handle from Reserve for a spawn of one row.
	Pending uint64

	// Of a Part: the handles that its rows are to get, and then the first of those rows.
	handles []uint64
	first   int

	// Of a Part that is a run of s.importer.rows: its set, and how many values of each component lie before its first.
	imported bool
	set      uint32
	starts   []uint32
}

// value returns the Go value that a row gets for a component.
func (b *Batch) value(touch *table.Touch, row int) unsafe.Pointer {
	if touch.Value < 0 {
		return touch.Default
	}
	if b.Strides == nil {
		return b.Values[touch.Value].Data
	}
	if b.imported {
		row += int(b.starts[touch.Value])
	}
	return unsafe.Add(b.Values[touch.Value].Data, uintptr(row)*b.Strides[touch.Value])
}

// sharing returns the length of the runs of rows that share their values, in a batch of so many rows.
func (b *Batch) sharing(rows int) int {
	if b.Strides == nil {
		return rows
	}
	return 1
}

// segment is the rows of edge.Src from lo up to hi, or for a spawn that many new rows.
type segment struct {
	edge   *table.Edge
	lo, hi int
	part   *Batch // the values of a Part; a call of parts has no batch of its own
}

// batch returns the segment's values, given those of the call.
func (seg segment) batch(b *Batch) *Batch {
	if b == nil {
		return seg.part
	}
	return b
}

func (seg segment) moves() bool { return seg.edge.Src != seg.edge.Dst }

// Validate refuses a zero Value, a NaN and a value outside its Enum.
func Validate(op string, e uint64, values []schema.Value) *fault.Report {
	for _, v := range values {
		c := schema.ByID(v.ID &^ table.Held)
		if c == nil {
			return fault.New(fault.ErrInvalid, op, "a Value is zero").At(e).Advise("make it with a component's Of or Default")
		}
		if !c.Valid(v.Data) {
			field, reason := c.Refusal(v.Data)
			return fault.BadValue(op, e, c, field, reason)
		}
	}
	return nil
}

// validate is Validate for so many rows of a spawn.
func (b *Batch) validate(op string, e uint64, rows int) *fault.Report {
	if err := Validate(op, e, b.Values); err != nil {
		return err
	}
	for i, stride := range b.Strides {
		for row := 1; row < rows && stride > 0; row++ {
			own := schema.Value{ID: b.Values[i].ID, Data: unsafe.Add(b.Values[i].Data, uintptr(row)*stride)}
			if err := Validate(op, e, []schema.Value{own}); err != nil {
				err.Detail = fmt.Sprintf("in row %d, %s", row, err.Detail)
				return err
			}
		}
	}
	return nil
}

// Include adds the segments for a run of src's rows to s.segments.
func (s *Store) Include(op string, e uint64, src *table.Table, run table.Run, key []schema.Value) *fault.Report {
	edge, err := s.Graph.Edge(op, e, src, key)
	if err != nil {
		return err
	}
	if !edge.Conditional {
		return s.addSegment(op, e, segment{edge: edge, lo: int(run.Lo), hi: int(run.Hi)})
	}
	for row := int(run.Lo); row < int(run.Hi); row++ {
		s.key = s.key[:0]
		for _, v := range key {
			id := v.ID
			if src.Tag(id).Has(row) {
				id |= table.Held
			}
			s.key = append(s.key, schema.Value{ID: id})
		}
		if edge, err = s.Graph.Edge(op, e, src, s.key); err != nil {
			return err
		}
		if n := len(s.segments); row > int(run.Lo) && s.segments[n-1].edge == edge {
			s.segments[n-1].hi++
		} else if err := s.addSegment(op, e, segment{edge: edge, lo: row, hi: row + 1}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) addSegment(op string, e uint64, seg segment) *fault.Report {
	var err error
	s.segments, err = budget.Append(&s.Account, s.segments, seg)
	return fault.OutOfMemory(op, e, err)
}

// apply carries out s.segments, all or none. They are in the order of their tables and rows. b is nil if
// they are parts. The caller settles.
func (s *Store) apply(op string, v Verb, e uint64, b *Batch) *fault.Report {
	var moves, hooked bool
	var need managedNeed
	for _, seg := range s.segments {
		if c := seg.edge.BadDefault; c != nil {
			return fault.BadDefault(op, e, c)
		}
		moves, need.any = moves || seg.moves(), need.any || seg.edge.CellsOrLink && len(seg.edge.Touches) > 0
		hooked = hooked || s.heard(seg.edge, seg.batch(b))
	}
	if moves && s.Locked() {
		return fault.RowsLocked(op, e)
	}
	var err *fault.Report
	if need.any {
		err = s.wantLinks(op, e, b, &need)
	}
	if err == nil && hooked {
		err = s.reserveWithHooks(op, e, b, need)
	} else if err == nil {
		err = s.reserve(op, e, b, need)
	}
	if err != nil {
		s.Links.Abort()
		return err
	}
	if moves {
		s.rowsMoved()
	}
	if b == nil {
		s.placeParts()
	}
	staged := s.staged
	for _, seg := range s.segments {
		staged = s.commit(v, seg, seg.batch(b), staged)
	}
	s.staged = s.staged[:0]
	// Rows leave their old tables last and from the end, so that no hole is filled with a row that has left too.
	for _, seg := range slices.Backward(s.segments) {
		if seg.moves() && seg.edge.Src != s.Graph.Root {
			seg.edge.Src.RemoveRange(seg.lo, seg.hi)
		}
	}
	return nil
}

// heard reports whether hooks are to be called for rows that take an edge.
func (s *Store) heard(edge *table.Edge, b *Batch) bool {
	return edge.Hooked && !(b.imported && s.importer.silent)
}

// reserve takes all the memory that s.segments need, or changes nothing.
func (s *Store) reserve(op string, e uint64, b *Batch, need managedNeed) *fault.Report {
	g := &s.Graph
	if seg := s.segments[0]; seg.edge.Src == g.Root && seg.batch(b).Pending == 0 {
		rows := seg.hi
		for i := 1; i < len(s.segments); i++ {
			rows += s.segments[i].hi
		}
		if err := g.ReserveRecords(rows); err != nil {
			return fault.OutOfMemory(op, e, err)
		}
	}
	for _, seg := range s.segments {
		if dst := seg.edge.Dst; seg.moves() && (len(s.segments) > 1 || seg.hi-seg.lo > dst.Cap-dst.Len) {
			g.Reserve(dst, seg.hi-seg.lo)
		}
	}
	var err *fault.Report
	if need.any {
		err = s.reserveManaged(op, e, b, need)
	} else {
		err = fault.OutOfMemory(op, e, g.Prepare(0, 0))
	}
	if err != nil {
		s.unstage()
		g.Abort()
		if over, ok := err.Cause.(budget.Exceeded); ok { // what the call had reserved is part of its need
			used := s.Account.Taken()
			err.Cause = budget.Exceeded{Need: over.Need + over.Used - used, Used: used, Limit: over.Limit}
		}
		return err
	}
	g.Commit()
	s.Links.Commit()
	return nil
}

// commit carries out a segment. It takes its cells from the front of staged, and returns the rest.
func (s *Store) commit(v Verb, seg segment, b *Batch, staged []stagedCell) []stagedCell {
	edge, t, lo := seg.edge, seg.edge.Dst, seg.lo
	switch {
	case seg.part != nil:
		lo = b.first
	case b.Pending != 0:
		lo = t.Adopt(b.Pending)
		s.Pending--
	case edge.Src == s.Graph.Root:
		lo = t.Append(seg.hi)
	case seg.moves():
		lo = edge.Copy(seg.lo, seg.hi)
	}
	hi := lo + seg.hi - seg.lo
	if s.observed() {
		s.emitRows(v, edge, lo, hi, b.Strides == nil)
	}
	for i := range edge.Touches {
		touch := &edge.Touches[i]
		switch {
		case touch.Sparse:
		case touch.Value < 0:
			touch.Member.Fill(touch.Component, lo, hi, touch.Default)
		case b.imported:
			s.fillImported(b, touch, lo, hi)
		default:
			for row, n := lo, b.sharing(hi-lo); row < hi; row += n {
				touch.Member.Fill(touch.Component, row, row+n, b.value(touch, row-lo))
			}
		}
		if touch.CellsOrLink() {
			staged = s.storeManaged(touch, t, lo, hi, b, staged)
		}
	}
	if s.heard(edge, b) {
		s.emitValues(edge, lo, hi, seg.lo)
	}
	for _, toggle := range edge.Toggles {
		t.SetTagRange(toggle.Component, lo, hi, edge.Touch(toggle.Component) != nil)
	}
	for i := range edge.Losses {
		if loss := &edge.Losses[i]; loss.Had && loss.CellsOrLink() {
			s.dropManaged(loss, edge.Src, seg.lo, seg.hi)
		}
	}
	return staged
}

// Select starts a call on many rows. Include follows for each run of them, in the order of their tables and rows,
// and then WriteSelected.
func (s *Store) Select() { s.segments = s.segments[:0] }

// WriteSelected gives validated values to all of the included rows, or takes components away, or changes nothing.
// The caller settles.
func (s *Store) WriteSelected(op string, v Verb, key []schema.Value) *fault.Report {
	if len(s.segments) == 0 {
		_, err := s.Graph.Edge(op, 0, s.Graph.Root, key) // a bad key is refused even when nothing matches
		return err
	}
	return s.apply(op, v, 0, &Batch{Values: key})
}
