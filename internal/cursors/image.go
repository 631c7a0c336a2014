package cursors

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/table"
)

// Image is the uses of a set, with the rows that are new to each cursor. It depends only on which rows those are.
// The zero value is empty, and an image reuses its memory when it is filled again.
type Image struct {
	Uses   []Use
	Topics []table.Topic
	Ends   []int // for each topic: where its part of Rows ends
	Rows   []Rows
	Words  []uint64
}

// Use is a system's use of a cursor.
type Use struct {
	Key
	Rank   Rank // zero unless it has a twin or is primed
	First  int  // the first use of the same cursor, which alone has topics
	Lo, Hi int  // its part of Topics
}

// Rows is the new rows of one table, as a bit for each row.
type Rows struct {
	Table  int
	Lo, Hi int // its part of Words
}

// Reset empties the image.
func (m *Image) Reset() {
	*m = Image{m.Uses[:0], m.Topics[:0], m.Ends[:0], m.Rows[:0], m.Words[:0]}
}

// RowsOf returns the new rows of a topic.
func (m *Image) RowsOf(topic int) []Rows {
	if topic == 0 {
		return m.Rows[:m.Ends[0]]
	}
	return m.Rows[m.Ends[topic-1]:m.Ends[topic]]
}

// Capture makes the image a copy of a set. It names a table by its place in tables, which has all that have rows.
// It leaves out the primed queries unless it is asked for them.
func (m *Image) Capture(s *Set, tables []*table.Table, primed bool) {
	m.Reset()
	for i, u := range s.uses {
		if u.System == noSystem && !primed {
			continue
		}
		r := u.reader
		saved := Use{Key: u.Key, Lo: len(m.Topics)}
		if u.System == noSystem || i > 0 && s.uses[i-1].Key == u.Key || i+1 < len(s.uses) && s.uses[i+1].Key == u.Key {
			saved.Rank = s.rankOf(r)
		}
		if r.number == 0 {
			r.number = len(m.Uses) + 1
			m.captureTopics(r, tables)
		}
		saved.First, saved.Hi = r.number-1, len(m.Topics)
		m.Uses = append(m.Uses, saved)
	}
	for _, u := range s.uses {
		u.reader.number = 0
	}
}

func (s *Set) rankOf(r *Reader) Rank {
	if r.waiting && !r.copied {
		return r.rank
	}
	return Rank{r.rank.Before, s.made[r.terms]}
}

func (m *Image) captureTopics(r *Reader, tables []*table.Table) {
	for topic := range r.Topics {
		for i, t := range tables {
			lo := len(m.Words)
			if m.Words = r.AppendNew(m.Words, t, topic); len(m.Words) > lo {
				m.Rows = append(m.Rows, Rows{i, lo, len(m.Words)})
			}
		}
		m.Ends = append(m.Ends, len(m.Rows))
	}
	m.Topics = append(m.Topics, r.Topics...)
}

// Restore makes the set what an image holds, once the graph has the rows that go with it, in tables. A query that
// has one of the image's uses keeps it. To any other, every row is new.
func (s *Set) Restore(m *Image, g *table.Graph, tables []*table.Table) {
	s.old, s.uses = s.uses, s.old[:0]
	s.restores++
	for _, u := range s.old {
		u.reader.systems = u.reader.systems[:0]
	}
	if len(m.Uses) > 0 {
		g.MarkAllReshaped(m.Topics)
	}
	for i, saved := range m.Uses {
		var r *Reader
		if saved.First < i {
			r = s.uses[saved.First].reader
		} else {
			r = s.readerFor(saved, m.Topics[saved.Lo:saved.Hi], g)
			r.number = i + 1
			m.resume(r, saved, tables)
		}
		if r.waiting && (saved.Rank != (Rank{}) || saved.System == noSystem) {
			r.rank = saved.Rank
		}
		s.uses, r.systems = append(s.uses, use{saved.Key, r}), append(r.systems, saved.System)
	}
	for _, u := range s.old {
		if r := u.reader; r.waiting && r.number == 0 {
			s.spare, r.number = append(s.spare, r), -1
		}
	}
	for _, uses := range [...][]use{s.old, s.uses} {
		for _, u := range uses {
			u.reader.number = 0
		}
	}
	clear(s.old)
}

// readerFor returns the reader that had a use before the restore, or else one that waits for its query.
func (s *Set) readerFor(saved Use, topics []table.Topic, g *table.Graph) *Reader {
	lo, hi := twins(s.old, saved.Key)
	for _, u := range s.old[lo:hi] {
		if r := u.reader; r.number == 0 && slices.Equal(r.Topics, topics) && (r.waiting || s.fits(r, saved.Rank)) {
			return r
		}
	}
	return s.newWaiting(saved.Terms, topics, g)
}

func (s *Set) newWaiting(terms string, topics []table.Topic, g *table.Graph) *Reader {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &Reader{Cursor: g.NewBareCursor(), waiting: true})
	}
	last := len(s.spare) - 1
	r := s.spare[last]
	s.spare, r.terms, r.rank, r.Topics = s.spare[:last], terms, Rank{}, append(r.Topics[:0], topics...)
	return r
}

func (m *Image) resume(r *Reader, saved Use, tables []*table.Table) {
	r.Resume()
	r.copied = false
	for topic := saved.Lo; topic < saved.Hi; topic++ {
		for _, rows := range m.RowsOf(topic) {
			r.Owe(tables[rows.Table], topic-saved.Lo, m.Words[rows.Lo:rows.Hi])
		}
	}
}
