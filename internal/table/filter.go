package table

import (
	"math/bits"
	"slices"
)

// Run is the rows from Lo up to Hi.
type Run struct{ Lo, Hi uint32 }

// Filter picks rows within a table, by the ids of sparse tags and by change marks.
type Filter struct {
	With, Without []uint32
	Split         []uint32  // a run ends where one of these starts or stops
	Changes       [][]Watch // a row must be new in some watch of each
}

// Plain reports whether f takes all of t as one run. It may also say no when f does.
func (f *Filter) Plain(t *Table) bool { return t.Tagged|len(f.With)|len(f.Changes) == 0 }

// batchWords is how many words of rows a filter works on at a time.
const batchWords = 64

// AppendRuns appends the runs of t's rows that f takes, in order.
func (f *Filter) AppendRuns(runs []Run, t *Table, since *Since) []Run {
	if t.Len == 0 || f.rulesOut(t, since) {
		return runs
	}
	if f.Plain(t) {
		return append(runs, Run{0, uint32(t.Len)})
	}
	var takenWords, cutWords [batchWords]uint64
	var open uint64 // 1 if the last run reaches the end of the word before
	for first, words := 0, wordsFor(t.Len); first < words; first += batchWords {
		n := min(batchWords, words-first)
		taken, cuts := takenWords[:n], cutWords[:n]
		f.take(t, first, taken)
		for _, watches := range f.Changes {
			keepNew(t, watches, since, first, taken)
		}
		f.cut(t, first, cuts)
		for i, word := range taken {
			if word|open == 0 {
				continue
			}
			before := word<<1 | open
			starts, ends := word&(^before|cuts[i]), before&(^word|cuts[i])
			open = word >> 63
			for events := starts | ends; events != 0; events &= events - 1 {
				bit := bits.TrailingZeros64(events)
				row := uint32((first+i)<<6 + bit)
				if ends>>bit&1 != 0 {
					runs[len(runs)-1].Hi = row
				}
				if starts>>bit&1 != 0 {
					runs = append(runs, Run{row, uint32(t.Len)})
				}
			}
		}
	}
	return runs
}

// rulesOut reports whether it is plain from the counts that f takes no row.
func (f *Filter) rulesOut(t *Table, since *Since) bool {
	for _, watches := range f.Changes {
		if since.After > 0 && !slices.ContainsFunc(watches, func(w Watch) bool {
			m := t.findMarks(w)
			return m != nil && m.latest > since.After
		}) {
			return true
		}
	}
	for _, id := range f.With {
		if tag := t.Tag(id); tag == nil || tag.Count == 0 {
			return true
		}
	}
	return false
}

// take sets the bits of the rows that f takes, from word first on.
func (f *Filter) take(t *Table, first int, taken []uint64) {
	for i := range taken {
		taken[i] = ^uint64(0)
	}
	taken[len(taken)-1] = rangeMask(first+len(taken)-1, 0, t.Len)
	for _, id := range f.With {
		for i, word := range t.Tag(id).Words[first:][:len(taken)] {
			taken[i] &= word
		}
	}
	for _, id := range f.Without {
		if tag := t.Tag(id); tag != nil && tag.Count > 0 {
			for i, word := range tag.Words[first:][:len(taken)] {
				taken[i] &^= word
			}
		}
	}
}

// keepNew clears the bits of the rows that are new in none of the watches.
func keepNew(t *Table, watches []Watch, since *Since, first int, taken []uint64) {
	var words [batchWords]uint64
	fresh := words[:len(taken)]
	for _, w := range watches {
		var present []uint64
		if tag := t.Tag(w.ID); tag != nil {
			present = tag.Words
		} else if t.Member(w.ID) == nil {
			continue
		}
		if since.After > 0 {
			if m := t.findMarks(w); m != nil {
				m.news(since, first, present, fresh)
			}
			continue
		}
		if present == nil {
			return
		}
		for i := range fresh {
			fresh[i] |= present[first+i]
		}
	}
	for i, word := range fresh {
		taken[i] &= word
	}
}

// cut sets the bits of the rows that differ from the row before in a tag of f.Split.
func (f *Filter) cut(t *Table, first int, cuts []uint64) {
	if len(f.Split) == 0 {
		return
	}
	clear(cuts)
	for _, id := range f.Split {
		tag := t.Tag(id)
		if tag == nil {
			continue
		}
		var carry uint64
		if first > 0 {
			carry = tag.Words[first-1] >> 63
		}
		for i, word := range tag.Words[first:][:len(cuts)] {
			cuts[i] |= word ^ (word<<1 | carry)
			carry = word >> 63
		}
	}
}
