package table

import (
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pages"
)

// Debug says whether this is a stoadebug build.
const Debug = pages.Debug

// Append issues handles for n new rows, for which the table and the records must have room, and returns the
// first of them. Their columns hold old bytes.
func (t *Table) Append(n int) int {
	first := t.Len
	t.Len += n
	t.graph.Entities.AcquireRun(t.Entities[first:t.Len], t.ID, uint32(first))
	t.graph.EndViews()
	return first
}

// Adopt gives a pending entity a new row, for which the table must have room, and returns the row.
func (t *Table) Adopt(e uint64) int {
	row := t.Len
	t.Entities[row], t.Len = e, row+1
	record := &t.graph.Entities.Records[uint32(e)]
	record.Owner, record.Index = t.ID, uint32(row)
	if Debug {
		t.graph.EndViews()
	}
	return row
}

// Copy appends the rows of Src from lo up to hi to Dst, which must have room, points their records there, and
// returns the first new row. The caller then removes them from Src with RemoveRange.
func (e *Edge) Copy(lo, hi int) int {
	src, dst := e.Src, e.Dst
	first := dst.Len
	dst.Len += hi - lo
	for _, moves := range [...][]move{e.moves8, e.moves4, e.movesN} {
		for _, m := range moves {
			m.copy(first, lo, hi-lo)
		}
	}
	copy(dst.Entities[first:], src.Entities[lo:hi])
	src.graph.Entities.Place(src.Entities[lo:hi], dst.ID, uint32(first))
	if src.hasSideData() {
		for row := lo; row < hi; row++ {
			src.carry(row, dst, first+row-lo)
		}
	}
	return first
}

// RemoveRange deletes the rows from lo up to hi, and fills the hole with the last rows, in their order. It
// leaves the records of the deleted entities alone.
func (t *Table) RemoveRange(lo, hi int) {
	end := t.Len
	n := min(hi-lo, end-hi)
	t.Len -= hi - lo
	if n > 0 {
		for i := range t.Columns {
			c := &t.Columns[i]
			copy(c.Bytes(lo, lo+n), c.Bytes(end-n, end))
		}
		copy(t.Entities[lo:], t.Entities[end-n:end])
		t.graph.Entities.Place(t.Entities[lo:lo+n], t.ID, uint32(lo))
	}
	if t.hasSideData() {
		for i := range n {
			t.closeUp(lo+i, end-n+i)
		}
		for _, tag := range t.Tags {
			t.SetTagRange(tag.Component, t.Len, end, false)
		}
	}
	t.scribble(t.Len, end)
}

// scribble overwrites vacated rows in a stoadebug build, so that a view kept too long shows itself.
func (t *Table) scribble(lo, hi int) {
	if Debug {
		pages.Scribble(columns.Bytes(t.Entities[lo:hi]))
		for i := range t.Columns {
			pages.Scribble(t.Columns[i].Bytes(lo, hi))
		}
		t.graph.EndViews()
	}
}
