package table

import (
	"math/bits"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// A Stamp says when a row was marked, and by whom: the high bits are a tick that only advances, and the low 8
// are an Author. Within a tick, the mark of Anyone outranks a query's own.
type Stamp = uint64

// Author tells apart the queries with change filters whose passes are under way.
type Author = uint8

// Anyone is the author of every mark that no such query has made.
const Anyone Author = 255

// StampOf joins a tick and an author.
func StampOf(tick uint64, author Author) Stamp { return tick<<8 | Stamp(author) }

// Since is how far a query has got. Its zero value takes every row as new.
type Since struct {
	After Stamp
	// The marks by Author up to OwnEnd are the query's own, and are not new to it.
	OwnEnd Stamp
	Author Author
}

func (s *Since) isNew(stamp Stamp) bool {
	return stamp > s.After && (stamp > s.OwnEnd || Author(stamp) != s.Author)
}

// Watch is what a change filter asks about: when a component was last written, or added.
type Watch struct {
	*schema.Component
	Added bool
}

// marks is the stamps of one Watch for the rows of a table. It has two levels, because stamping every row of a
// span would cost all that SIMD gains. A chunk is the 64 rows of a word of tag bits, and a row's stamp is the
// later of its own and its chunk's, unless that spares it.
type marks struct {
	latest Stamp // no stamp is later; first, so that it is aligned for atomics
	Watch
	rows  []Stamp
	whole []Stamp // by chunk: for all of its rows but the spared ones
	some  []Stamp // by chunk: no row's own stamp is later
	// By chunk: the rows last written by handle, and a stamp that no other row's own is later than. A reader that
	// is past that stamp looks at those rows alone.
	recent []uint64
	rest   []Stamp

	spared []uint64    // by chunk; a kernel that writes the same scattered rows each time thus stamps only chunks
	spares atomic.Bool // some chunk may spare rows
}

// track starts to keep marks for topics. A table has those of a sparse tag once it has the tag's bits.
func (g *Graph) track(topics []Topic) {
	for _, topic := range topics {
		if g.tracked[topic] {
			continue
		}
		g.tracked[topic] = true
		for _, t := range g.byKey {
			for _, c := range t.Components {
				t.watchFor(topic, c)
			}
			for _, tag := range t.Tags {
				t.watchFor(topic, tag.Component)
			}
		}
	}
}

// Tracking reports whether any marks are kept.
func (g *Graph) Tracking() bool { return len(g.tracked) > 0 }

// watch makes the marks that are tracked for a component that is new to the table.
func (t *Table) watch(c *schema.Component) {
	for _, topic := range [...]Topic{{c.Name, false}, {c.Name, true}} {
		if t.graph.tracked[topic] {
			t.watchFor(topic, c)
		}
	}
}

func (t *Table) watchFor(topic Topic, c *schema.Component) {
	if c.Name != topic.Name {
		return
	}
	t.addMarks(Watch{c, topic.Added})
	if t.reshaped == nil {
		t.reshaped = t.addMarks(Watch{Component: shape})
	}
}

func (t *Table) addMarks(w Watch) *marks {
	m := &marks{Watch: w}
	m.fit(t.rows)
	t.marks = append(t.marks, m)
	t.countSideData()
	return m
}

func (m *marks) fit(rows int) {
	chunks := wordsFor(rows)
	m.rows, m.whole, m.some = resized(m.rows, chunks<<6), resized(m.whole, chunks), resized(m.some, chunks)
	m.recent, m.rest, m.spared = resized(m.recent, chunks), resized(m.rest, chunks), resized(m.spared, chunks)
}

func (t *Table) findMarks(w Watch) *marks {
	for _, m := range t.marks {
		if m.Watch == w {
			return m
		}
	}
	return nil
}

// Mark stamps a component as changed in the rows from lo up to hi, and also as added if it is. Goroutines may
// mark different rows at once.
func (t *Table) Mark(c *schema.Component, added bool, lo, hi int, stamp Stamp) {
	for _, m := range t.marks {
		if m.Component == c && (added || !m.Added) {
			m.mark(lo, hi, t.Len, stamp)
		}
	}
}

// MarkRow is Mark for one row, with the latest stamp there is, when no other goroutine marks the table.
func (t *Table) MarkRow(c *schema.Component, added bool, row int, stamp Stamp) {
	for _, m := range t.marks {
		if m.Component == c && (added || !m.Added) {
			m.markRow(row, stamp)
		}
	}
}

func (m *marks) markRow(row int, stamp Stamp) {
	chunk := row >> 6
	if m.some[chunk] < stamp {
		m.recent[chunk], m.rest[chunk], m.some[chunk] = 0, m.some[chunk], stamp
	}
	m.recent[chunk] |= 1 << (row & 63)
	m.rows[row], m.latest = stamp, stamp
}

// markBeside is Mark for a query's own stamp, when others may have marked the rows since its pass began at start.
// The later stamp would hide theirs from the query, so those rows get one by Anyone.
func (t *Table) markBeside(c *schema.Component, lo, hi int, stamp, start Stamp) {
	m := t.findMarks(Watch{c, false})
	for row := lo; m != nil && row < hi; row++ {
		own := stamp
		if old := m.at(row); old > start && Author(old) != Author(stamp) {
			own |= Stamp(Anyone)
		}
		raise(&m.latest, own)
		m.markRows(row, row+1, own)
	}
}

// raise makes a summary at least stamp. Blocks of a parallel pass can share one.
func raise(summary *Stamp, stamp Stamp) {
	for old := atomic.LoadUint64(summary); old < stamp && !atomic.CompareAndSwapUint64(summary, old, stamp); {
		old = atomic.LoadUint64(summary)
	}
}

func (m *marks) mark(lo, hi, end int, stamp Stamp) {
	if lo == hi {
		return
	}
	raise(&m.latest, stamp)
	first, last := wordsFor(lo), hi>>6 // the chunks that are covered
	if hi == end && hi-lo > 1 {
		last = wordsFor(hi)
	}
	if first >= last {
		m.markRows(lo, hi, stamp)
		return
	}
	m.markRows(lo, first<<6, stamp)
	m.markRows(last<<6, hi, stamp)
	if m.spares.Load() {
		for chunk := first; chunk < last; chunk++ {
			m.markChunk(chunk, ^uint64(0), stamp)
		}
		return
	}
	whole := m.whole[first:last]
	for i, old := range whole {
		whole[i] = max(old, stamp)
	}
}

// markChunk stamps some rows of a chunk that no other goroutine marks. The caller raises latest.
func (m *marks) markChunk(chunk int, rows uint64, stamp Stamp) {
	old, spared := m.whole[chunk], m.spared[chunk]
	if spared == ^rows && old <= stamp {
		m.whole[chunk] = stamp
		return
	}
	if !m.spares.Load() {
		m.spares.Store(true)
	}
	switch {
	case old == stamp:
		m.spared[chunk] &^= rows
	case old > stamp:
		m.stampEach(chunk, rows&spared, stamp)
	default:
		m.stampEach(chunk, ^spared&^rows, old)
		m.whole[chunk], m.spared[chunk] = stamp, ^rows
	}
}

// stampEach gives some rows of a chunk a stamp of their own, unless they have a later one.
func (m *marks) stampEach(chunk int, rows uint64, stamp Stamp) {
	if rows == 0 || stamp == 0 {
		return
	}
	for own := (*[64]Stamp)(m.rows[chunk<<6:]); rows != 0; rows &= rows - 1 {
		bit := bits.TrailingZeros64(rows) & 63
		own[bit] = max(own[bit], stamp)
	}
	m.cover(chunk, stamp)
}

// markRows stamps rows that lie in at most two chunks.
func (m *marks) markRows(lo, hi int, stamp Stamp) {
	if lo >= hi {
		return
	}
	for row := lo; row < hi; row++ {
		m.rows[row] = max(m.rows[row], stamp)
	}
	for chunk := lo >> 6; chunk<<6 < hi; chunk++ {
		raise(&m.some[chunk], stamp)
		raise(&m.rest[chunk], stamp)
	}
}

func (m *marks) at(row int) Stamp {
	if Mask(m.spared).Has(row) {
		return m.rows[row]
	}
	return max(m.rows[row], m.whole[row>>6])
}

// place gives a row exactly this stamp, which it brings from another row.
func (m *marks) place(row int, stamp Stamp) {
	chunk := row >> 6
	if m.whole[chunk] > stamp { // so the chunk hands its stamp down to its rows
		m.stampEach(chunk, ^m.spared[chunk], m.whole[chunk])
		m.whole[chunk] = 0
	}
	m.rows[row] = stamp
	m.cover(chunk, stamp)
	raise(&m.latest, stamp)
}

// cover allows for any row of a chunk having a stamp.
func (m *marks) cover(chunk int, stamp Stamp) {
	m.some[chunk], m.rest[chunk] = max(m.some[chunk], stamp), max(m.rest[chunk], stamp)
}

func (m *marks) permute(order []uint32, scratch []Stamp) {
	for to, from := range order {
		scratch[to] = m.at(int(from))
	}
	clear(m.whole)
	for row, stamp := range scratch[:len(order)] {
		m.rows[row] = stamp
		m.cover(row>>6, stamp)
	}
}

// news sets, in words, the bit of each row that is new since s, from chunk first on. The rows must also be set
// in present, unless that is nil.
func (m *marks) news(s *Since, first int, present, words []uint64) {
	whole, some := m.whole[first:][:len(words)], m.some[first:][:len(words)]
	for i, all := range whole {
		if max(all, some[i]) <= s.After {
			continue
		}
		var word uint64
		if some[i] > all {
			word = m.newRows(s, first+i, all)
		} else if s.isNew(all) {
			word = ^uint64(0)
		}
		if spared := m.spared[first+i]; spared != 0 && all > s.After {
			word &^= spared
			if some[i] > s.After {
				word |= m.newRows(s, first+i, 0) & spared
			}
		}
		if present != nil {
			word &= present[first+i]
		}
		words[i] |= word
	}
}

// newRows returns the rows of a chunk that are new, if all of them have a stamp beside their own.
func (m *marks) newRows(s *Since, chunk int, all Stamp) (word uint64) {
	rows := (*[64]Stamp)(m.rows[chunk<<6:])
	if max(all, m.rest[chunk]) <= s.After {
		for recent := m.recent[chunk]; recent != 0; recent &= recent - 1 {
			if bit := bits.TrailingZeros64(recent); s.isNew(rows[bit&63]) {
				word |= 1 << bit
			}
		}
		return word
	}
	if all > s.After {
		for bit, stamp := range rows {
			if s.isNew(max(stamp, all)) {
				word |= 1 << bit
			}
		}
		return word
	}
	// Few rows of such a chunk are new, so look at a cache line of them at a time. Stamps are below 1<<63, so a
	// difference has its top bit set if the stamp is the later.
	for after, line := s.After, 0; line < 64; line += 8 {
		r := (*[8]Stamp)(rows[line:])
		if ((after-r[0])|(after-r[1])|(after-r[2])|(after-r[3])|(after-r[4])|(after-r[5])|(after-r[6])|(after-r[7]))>>63 == 0 {
			continue
		}
		for bit, stamp := range r {
			if s.isNew(stamp) {
				word |= 1 << (line + bit)
			}
		}
	}
	return word
}
