package table

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// A cursor moves past the marks of the rows that its filter leaves out, so it has to remember those rows. Looking at
// all of them in each pass would make a narrow query as slow as a wide one. But a row starts or ceases to match only
// when it is reshaped: spawned, or given or deprived of a component or tag. So tables keep marks for that too, and
// a pass looks at a row that it leaves out once after each such mark, and enters it in the cursor's backlog.

// shape stands in the marks for a row's set of components and tags.
var shape = &schema.Component{Name: "the set of components"}

// MarkReshaped notes that the rows from lo up to hi are new, or have gained or lost a component or sparse tag.
func (t *Table) MarkReshaped(lo, hi int) {
	if t.reshaped == nil {
		return
	}
	g := t.graph
	g.reshaped = g.Now()
	if hi-lo == 1 {
		t.reshaped.markRow(lo, g.reshaped)
	} else {
		t.reshaped.mark(lo, hi, t.Len, g.reshaped)
	}
}

// MarkAllReshaped makes the next pass of every cursor that is resumed look at all rows.
func (g *Graph) MarkAllReshaped(topics []Topic) {
	g.track(topics)
	g.resumed = g.cut()
	for _, t := range g.Tables {
		t.MarkReshaped(0, t.Len)
	}
}

// backlog is what a cursor remembers of rows that it has left out, by their entities' slots. What is left of a dead
// entity does no harm, because all marks of the slot's next entity are new anyway.
type backlog struct {
	used bool
	owed [][]uint64 // by topic, a bit for each slot: the row is new, whatever its marks
	left []Stamp    // if not 0, the row's marks are new if they are later than this
}

func (b *backlog) reset(topics int) {
	b.owed = slices.Grow(b.owed[:0], topics)[:topics]
	for i := range b.owed {
		b.owed[i] = b.owed[i][:0]
	}
	b.used, b.left = false, b.left[:0]
}

// reach returns s with at least n elements. Those that it adds are 0.
func reach(s []uint64, n int) []uint64 {
	if have := len(s); have < n {
		if n > cap(s) {
			s = pages.Resized(s, max(n, have+have/4), true)
		}
		s = s[:n]
		clear(s[have:])
	}
	return s
}

func (b *backlog) owe(topic int, slot uint32) {
	b.used, b.owed[topic] = true, reach(b.owed[topic], int(slot>>6)+1)
	b.owed[topic][slot>>6] |= 1 << (slot & 63)
}

func (b *backlog) leave(slot uint32, pass Stamp) {
	b.used, b.left = true, reach(b.left, int(slot)+1)
	b.left[slot] = pass
}

func (b *backlog) owes(topic int, slot uint32) bool {
	words := b.owed[topic]
	return int(slot>>6) < len(words) && words[slot>>6]>>(slot&63)&1 != 0
}

func (b *backlog) leftAt(slot uint32) Stamp {
	if int(slot) < len(b.left) {
		return b.left[slot]
	}
	return 0
}

func (b *backlog) holds(slot uint32) bool {
	for topic := range b.owed {
		if b.owes(topic, slot) {
			return true
		}
	}
	return b.leftAt(slot) != 0
}

func (b *backlog) drop(slot uint32) {
	for _, words := range b.owed {
		if int(slot>>6) < len(words) {
			words[slot>>6] &^= 1 << (slot & 63)
		}
	}
	if int(slot) < len(b.left) {
		b.left[slot] = 0
	}
}

// rowsOf yields the rows whose bits are set in word i of a table's.
func rowsOf(i int, word uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; word != 0 && yield(i<<6+bits.TrailingZeros64(word)); word &= word - 1 {
		}
	}
}

// addNewOrOwed is marks.news, but lets the backlog decide about those of the reshaped rows that it holds.
func (c *Cursor) addNewOrOwed(t *Table, m *marks, topic, first int, present, words, reshaped []uint64) {
	var memory [batchWords]uint64
	fresh := memory[:len(words)]
	m.news(&c.since, first, present, fresh)
	for i, word := range fresh {
		for row := range rowsOf(first+i, reshaped[i]&wordOf(present, first+i)) {
			slot, bit := uint32(t.Entities[row]), uint64(1)<<(row&63)
			if left := c.leftAt(slot); c.owes(topic, slot) || left != 0 && m.at(row) > left {
				word |= bit
			} else if left != 0 {
				word &^= bit
			}
		}
		words[i] |= word
	}
}

// seesReshaped reports whether a row of t may have started or ceased to match since the last complete pass.
func (c *Cursor) seesReshaped(t *Table) bool {
	return c.since.After == 0 || t.reshaped != nil && t.reshaped.latest > c.since.After
}

// sift is keepNew for a table with reshaped rows. In a pass it also keeps the backlog: it enters those of them that
// are not taken, and notes those that can leave it.
func (c *Cursor) sift(t *Table, first int, taken []uint64, pass Stamp) {
	var insideWords, outsideWords [batchWords]uint64
	inside, outside := insideWords[:len(taken)], outsideWords[:len(taken)]
	// A term leaves out a row that has nothing that it watches, whether what the row lacks is a component, and so its
	// table is bypassed, or a sparse tag.
	for _, ids := range c.watched {
		t.keepHavingAny(ids, first, taken)
	}
	t.fillRows(first, outside)
	if c.since.After == 0 {
		copy(inside, outside)
	} else {
		t.reshaped.news(&Since{After: c.since.After}, first, nil, inside)
	}
	var anyOutside uint64
	for i, reshaped := range inside {
		inside[i], outside[i] = reshaped&taken[i], reshaped&outside[i]&^taken[i]
		anyOutside |= outside[i]
	}
	c.keepNew(t, first, taken, inside)
	if pass == 0 {
		return
	}
	for i := 0; i < len(inside) && c.backlog.used; i++ {
		for row := range rowsOf(first+i, inside[i]) {
			if slot := uint32(t.Entities[row]); c.holds(slot) {
				c.settled = append(c.settled, slot)
			}
		}
	}
	if anyOutside != 0 {
		c.deferRows(t, first, outside)
	}
}

// deferRows enters rows in the backlog. It does not change whether they are new, so a pass may yet break off.
func (c *Cursor) deferRows(t *Table, first int, rows []uint64) {
	var seen [batchWords]uint64 // the rows that are not new in some topic, and so need their stamp
	for i, watches := range c.filter.Changes {
		for j, w := range watches {
			present, ok := t.presence(w.ID)
			if !ok {
				continue
			}
			var fresh [batchWords]uint64
			c.addNew(t, w, c.terms[i][j], first, fresh[:len(rows)], rows)
			for k, word := range rows {
				seen[k] |= word & wordOf(present, first+k) &^ fresh[k]
				for row := range rowsOf(first+k, word&fresh[k]) {
					c.owe(c.terms[i][j], uint32(t.Entities[row]))
				}
			}
		}
	}
	for i, word := range seen[:len(rows)] {
		for row := range rowsOf(first+i, word) {
			c.leave(uint32(t.Entities[row]), c.pass)
		}
	}
}

// deferBypassed keeps the backlog for the tables that a pass does not enter.
func (c *Cursor) deferBypassed() {
	for _, t := range c.bypassed {
		if !c.seesReshaped(t) {
			continue
		}
		for first, n := range t.batches() {
			var none [batchWords]uint64
			c.sift(t, first, none[:n], c.pass)
		}
	}
}
