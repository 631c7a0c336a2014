package table

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Topic is a Watch by name, which is how it can be in a file.
type Topic struct {
	Name  string
	Added bool
}

// CompareTopics orders topics by name, and Added last.
func CompareTopics(a, b Topic) int {
	switch {
	case a.Name != b.Name || a.Added == b.Added:
		return cmp.Compare(a.Name, b.Name)
	case a.Added:
		return 1
	}
	return -1
}

func (w Watch) topic() Topic { return Topic{w.Name, w.Added} }

// A Cursor is what a query with change filters has yet to see. It acts as one bit for each entity and topic. A mark
// sets the bit, unless the query made it in a complete pass. A complete pass clears the bits of the rows that have
// what the query's terms ask for, changed or not, and leaves those of the other rows.
//
// The methods that take a pass want what Begin returned, and only read the cursor if that is 0.
type Cursor struct {
	Topics []Topic // sorted
	progress

	graph   *Graph
	filter  *Filter    // nil if no query has the cursor
	terms   [][]int    // filter.Changes, as places in Topics
	watched [][]uint32 // and as the ids of components

	feed     Feed
	bypassed []*Table // that may have a topic, and whose rows the filter never takes

	pass    Stamp    // the start of the pass under way, or 0
	author  Author   // of that pass's marks
	settled []uint32 // slots whose backlog ends if that pass is complete
	lease   budget.Lease
}

// progress is the part of a cursor that says which rows are new.
type progress struct {
	era   uint64 // of the graph; in another, every row is new
	since Since
	backlog
}

// NewCursor returns the cursor for a filter that has Changes. Every row is new to it.
func (g *Graph) NewCursor(f *Filter) *Cursor {
	c := &Cursor{graph: g, filter: f, author: Anyone, terms: make([][]int, len(f.Changes)), watched: make([][]uint32, len(f.Changes))}
	for _, w := range slices.Concat(f.Changes...) {
		c.Topics = append(c.Topics, w.topic())
	}
	slices.SortFunc(c.Topics, CompareTopics)
	c.Topics = slices.Compact(c.Topics)
	for i, watches := range f.Changes {
		for _, w := range watches {
			c.terms[i] = append(c.terms[i], slices.Index(c.Topics, w.topic()))
			c.watched[i] = append(c.watched[i], w.ID)
		}
	}
	c.Rewind()
	return c
}

// NewBareCursor returns a cursor that makes no pass, and only keeps progress for one that will.
func (g *Graph) NewBareCursor() *Cursor { return &Cursor{graph: g} }

// Rewind makes every row new.
func (c *Cursor) Rewind() {
	c.era, c.since = c.graph.era, Since{}
	c.backlog.reset(len(c.Topics))
}

// TakeOver moves the progress of a cursor with the same topics to c, and rewinds that one.
func (c *Cursor) TakeOver(other *Cursor) {
	c.progress, other.progress = other.progress, c.progress
	other.Rewind()
}

// Graph returns the graph whose rows the cursor follows.
func (c *Cursor) Graph() *Graph { return c.graph }

// CopyFrom gives c the progress of a cursor with the same topics.
func (c *Cursor) CopyFrom(other *Cursor) {
	c.Rewind()
	c.era, c.since, c.used = other.era, other.since, other.used
	c.left = append(c.left, other.left...)
	for topic, words := range other.owed {
		c.owed[topic] = append(c.owed[topic], words...)
	}
	if c.used {
		c.countBacklog()
	}
}

// InPass reports whether a pass is under way.
func (c *Cursor) InPass() bool { return c.pass != 0 }

// Refresh must be called before any other use whenever the graph's Version has changed.
func (c *Cursor) Refresh() {
	if c.era != c.graph.era {
		c.Rewind()
	}
	added, afresh := c.feed.Next(c.graph)
	if afresh {
		c.bypassed = nil
	}
	for _, t := range added {
		if !c.filter.Takes(t) && slices.ContainsFunc(c.filter.Changes, t.mayHaveAny) {
			c.bypassed = append(c.bypassed, t)
		}
	}
}

// Now returns the stamp for a mark that no query's span makes.
func (g *Graph) Now() Stamp { return StampOf(g.Tick, Anyone) }

// cut returns a stamp that is later than every mark so far, and earlier than all that follow.
func (g *Graph) cut() Stamp {
	g.Tick += 2
	return StampOf(g.Tick-1, Anyone)
}

// Begin starts a pass. It returns 0 inside another pass of the cursor: only the outer one moves it.
func (c *Cursor) Begin() (pass Stamp) {
	g := c.graph
	if c.pass != 0 {
		return 0
	}
	if c.since.After == 0 {
		g.track(c.Topics) // a first pass sees every row, so nothing has to be tracked before it
	}
	c.pass = g.cut()
	if ^g.authors != 0 {
		c.author = Author(bits.TrailingZeros64(^g.authors))
		g.authors |= 1 << c.author
	}
	if c.since.After == 0 || g.reshaped > c.since.After {
		c.deferBypassed()
	}
	return c.pass
}

// End ends the pass for which Begin returned a stamp, and moves the cursor if it was complete.
func (c *Cursor) End(complete bool) {
	g := c.graph
	if complete {
		c.since = Since{After: c.pass}
		if c.author != Anyone {
			c.since.OwnEnd, c.since.Author = StampOf(g.Tick, c.author), c.author
		}
		for _, slot := range c.settled {
			c.backlog.drop(slot)
		}
	}
	g.Tick++
	g.authors &^= 1 << c.author
	c.pass, c.author, c.settled = 0, Anyone, c.settled[:0]
	if c.backlog.used {
		c.countBacklog()
	}
}

// Mark stamps a component as changed in rows of a span of the cursor's query. The cursor may be nil.
func (c *Cursor) Mark(t *Table, component *schema.Component, lo, hi int) {
	if stamp, alone := c.stamp(t); alone {
		t.Mark(component, false, lo, hi, stamp)
	} else {
		t.markBeside(component, lo, hi, stamp, c.pass)
	}
}

// stamp returns the stamp for the marks of the cursor's spans. They are not alone if another filtered pass has begun
// since the cursor's, or is around it.
func (c *Cursor) stamp(t *Table) (stamp Stamp, alone bool) {
	g := t.graph
	if c == nil || c.author == Anyone {
		return g.Now(), true
	}
	return StampOf(g.Tick, c.author), g.authors == 1<<c.author && StampOf(g.Tick, 0) == c.pass+1
}

// unchanged reports whether the summaries show that no row of t is new. It ignores the backlog.
func (c *Cursor) unchanged(t *Table) bool {
	for _, watches := range c.filter.Changes {
		if !slices.ContainsFunc(watches, func(w Watch) bool {
			m := t.findMarks(w)
			return m != nil && m.latest > c.since.After
		}) {
			return true
		}
	}
	return false
}

// keepNew clears the bits in taken, which begins at word first, of the rows that are not new in every term. The
// backlog is asked about the rows in reshaped, which may be nil.
func (c *Cursor) keepNew(t *Table, first int, taken, reshaped []uint64) {
	for i, watches := range c.filter.Changes {
		var words [batchWords]uint64
		fresh := words[:len(taken)]
		for j, w := range watches {
			c.addNew(t, w, c.terms[i][j], first, fresh, reshaped)
		}
		for k, word := range fresh {
			taken[k] &= word
		}
	}
}

// addNew sets the bits of the rows that are new in a watch, whose place in Topics is topic. It may set bits past the
// last row.
func (c *Cursor) addNew(t *Table, w Watch, topic, first int, words, reshaped []uint64) {
	present, ok := t.presence(w.ID)
	if !ok {
		return
	}
	if c.since.After == 0 {
		for i := range words {
			words[i] |= wordOf(present, first+i)
		}
		return
	}
	m := t.findMarks(w)
	if reshaped != nil && c.backlog.used {
		c.addNewOrOwed(t, m, topic, first, present, words, reshaped)
	} else {
		m.news(&c.since, first, present, words)
	}
}

// presence reports whether rows of t can have a component, and returns which do. That is nil if all of them do.
func (t *Table) presence(id uint32) (rows []uint64, ok bool) {
	if tag := t.Tag(id); tag != nil {
		return tag.Words, true
	}
	return nil, t.Member(id) != nil
}

// wordOf returns a word of what presence returned.
func wordOf(present []uint64, i int) uint64 {
	if present == nil {
		return ^uint64(0)
	}
	return present[i]
}

// AppendNew appends a bit for each row of t, which says whether it is new in a topic. It appends nothing if none is.
func (c *Cursor) AppendNew(dst []uint64, t *Table, topic int) []uint64 {
	w := Watch{c.graph.Named(c.Topics[topic].Name), c.Topics[topic].Added}
	if w.Component == nil {
		return dst
	}
	start := len(dst)
	var found uint64
	for first, n := range t.batches() {
		var words, all [batchWords]uint64
		t.fillRows(first, all[:n])
		c.addNew(t, w, topic, first, words[:n], all[:n])
		for i, word := range words[:n] {
			found |= word & all[i]
			dst = append(dst, word&all[i])
		}
	}
	if found == 0 {
		return dst[:start]
	}
	return dst
}

// Resume makes no row new, after the graph's rows have been replaced and MarkAllReshaped called. Owe follows.
func (c *Cursor) Resume() {
	c.Rewind()
	c.graph.track(c.Topics)
	c.since.After = c.graph.resumed
}

// Owe makes rows of t new in a topic. They are given as AppendNew gives them.
func (c *Cursor) Owe(t *Table, topic int, rows []uint64) {
	for i, word := range rows {
		for row := range rowsOf(i, word) {
			c.backlog.owe(topic, uint32(t.Entities[row]))
		}
	}
}
