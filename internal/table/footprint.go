package table

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/pages"
)

// This file estimates the graph's overhead: the Go memory of its tables and edges, and their side data.

const (
	// tableExtra stands for a table's entries in the graph's maps, and in the queries that match it.
	tableExtra = 512
	// A component of a table has a pointer, a part of its key, and a grant in some of those queries.
	componentExtra = 64
	// marksWords is the words of a marks for each 64 rows.
	marksWords = 64 + 5
)

// Overhead returns the bytes that the graph holds beside what it has charged.
func (g *Graph) Overhead() int64 { return g.overhead }

// Account returns the account that the graph charges.
func (g *Graph) Account() *budget.Account { return g.memory.Account }

func (g *Graph) addOverhead(bytes int64) {
	g.overhead += bytes
	g.memory.Account.Expect(max(bytes, 0))
}

// OverheadFor returns the overhead of t at a capacity, without its edges.
func (t *Table) OverheadFor(rows int) int64 { return t.ownBytes() + t.sideBytes(rows) }

// ownBytes returns the overhead of t without its edges and side data.
func (t *Table) ownBytes() int64 {
	holes := budget.BytesOf(t.Columns) // at most
	return int64(unsafe.Sizeof(*t)) + tableExtra + budget.BytesOf(t.index) + budget.BytesOf(t.Columns) + holes + int64(len(t.Components))*componentExtra
}

func (e *Edge) bytes() int64 {
	const entries = 8 * int64(unsafe.Sizeof(e)) // in the buckets of Src, and in the planned edges of both tables
	own := int64(unsafe.Sizeof(*e)) + budget.BytesOf(e.key) + budget.BytesOf(e.Touches) + budget.BytesOf(e.Losses) +
		budget.BytesOf(e.IDs) + budget.BytesOf(e.Toggles)
	moves := budget.BytesOf(e.moves8) + budget.BytesOf(e.moves4) + budget.BytesOf(e.movesN) + budget.BytesOf(e.drops.wide) + budget.BytesOf(e.drops.narrow) + budget.BytesOf(e.drops.odd)
	stores := budget.BytesOf(e.stores8) + budget.BytesOf(e.stores4) + budget.BytesOf(e.storesN) + budget.BytesOf(e.defaults) + budget.BytesOf(e.slowChecks)
	return entries + own + moves + stores
}

// sideBytes returns the side data of t at a capacity.
func (t *Table) sideBytes(rows int) int64 {
	return int64(len(t.Tags))*tagBytes(rows) + int64(len(t.marks))*marksBytes(rows)
}

func tagBytes(rows int) int64 { return int64(unsafe.Sizeof(Tag{})) + 8*int64(wordsFor(rows)) }

func marksBytes(rows int) int64 {
	return int64(unsafe.Sizeof(marks{})) + 8*marksWords*int64(wordsFor(rows))
}

// countSideData brings the overhead up to date, when t's tags, marks or capacity change.
func (t *Table) countSideData() {
	bytes := t.sideBytes(t.rows)
	t.graph.addOverhead(bytes - t.side)
	t.side = bytes
}

// recount works the overhead out anew, when there are no edges.
func (g *Graph) recount() {
	g.overhead = 0
	for _, t := range g.byKey {
		g.overhead += t.ownBytes() + t.side
	}
}

// Started reports whether the cursor has made a complete pass, and so has the marks that it needs.
func (c *Cursor) Started() bool { return c.since.After != 0 }

// TrackingBytes returns the overhead that the first pass of a cursor would add.
func (c *Cursor) TrackingBytes() (bytes int64) {
	g := c.graph
	var added []Topic
	for _, topic := range c.Topics {
		if !g.tracked[topic] {
			added = append(added, topic)
		}
	}
	if len(added) == 0 {
		return 0
	}
	for _, t := range g.byKey {
		var count int64
		for _, topic := range added {
			if named := g.Named(topic.Name); named != nil && (t.Member(named.ID) != nil || t.Tag(named.ID) != nil) {
				count++
			}
		}
		if count > 0 && t.reshaped == nil {
			count++
		}
		bytes += count * marksBytes(t.rows)
	}
	return bytes
}

func (c *Cursor) countBacklog() {
	bytes := budget.BytesOf(c.left) + budget.BytesOf(c.settled)
	for _, words := range c.owed {
		bytes += budget.BytesOf(words)
	}
	c.lease.Account = c.graph.memory.Account
	c.lease.Set(bytes)
}

// discardSpare follows Retire. If the old and the new state do not fit in memory together, it gives back the pages of
// the old one.
func (g *Graph) discardSpare() {
	g.emptied = false
	if !g.memory.Account.Tight(0) {
		return
	}
	for _, t := range g.byKey {
		if t.Len == 0 {
			pages.Discard(t.slab.Bytes())
		}
	}
}
