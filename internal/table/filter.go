package table

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/internal/pages"
)

// Run is the rows from Lo up to Hi.
type Run struct{ Lo, Hi uint32 }

// Filter picks tables by the ids of their components, and rows within them by sparse tags and change marks.
type Filter struct {
	Has, Lacks    []uint32   // components
	With, Without []uint32   // sparse tags
	Split         []uint32   // a run ends where one of these starts or stops
	AnyOf         [][]uint32 // of components alone: a table must have one of each
	AnyOfTags     [][]uint32 // with a sparse tag among them: a row must have one of each
	Changes       [][]Watch  // a row must be new in some watch of each
}

// Takes reports whether rows of t can match.
func (f *Filter) Takes(t *Table) bool {
	has := func(id uint32) bool { return t.Member(id) != nil }
	lacks := func(id uint32) bool { return !has(id) }
	lacksAll := func(ids []uint32) bool { return !slices.ContainsFunc(ids, has) }
	unwatched := func(watches []Watch) bool { return !t.mayHaveAny(watches) }
	return !slices.ContainsFunc(f.Has, lacks) && !slices.ContainsFunc(f.Lacks, has) &&
		!slices.ContainsFunc(f.AnyOf, lacksAll) && !slices.ContainsFunc(f.Changes, unwatched)
}

func (t *Table) mayHaveAny(watches []Watch) bool {
	return slices.ContainsFunc(watches, func(w Watch) bool { return w.Sparse || t.Member(w.ID) != nil })
}

// TakesAll reports whether f takes all of t as one run. It may also say no when f does.
func (f *Filter) TakesAll(t *Table) bool {
	return t.Tagged|len(f.With)|len(f.AnyOfTags)|len(f.Changes) == 0
}

// batchWords is how many words of rows a filter works on at a time.
const batchWords = 64

// batches yields the first word of each batch of t's rows, and its number of words.
func (t *Table) batches() iter.Seq2[int, int] {
	return func(yield func(first, n int) bool) {
		for first, words := 0, wordsFor(t.Len); first < words && yield(first, min(batchWords, words-first)); {
			first += batchWords
		}
	}
}

// fillRows sets the bits of all rows of a batch, from word first on.
func (t *Table) fillRows(first int, words []uint64) {
	copy(words, allRows)
	words[len(words)-1] = rangeMask(first+len(words)-1, 0, t.Len)
}

const manyRuns = 1 << 15

// Quiet reports whether the summaries show that t has nothing for a pass of the cursor, which can then leave it out.
func (c *Cursor) Quiet(t *Table) bool { return t.Len == 0 || !c.seesReshaped(t) && c.unchanged(t) }

// AppendRuns appends the runs of t's rows that f takes, in order. The cursor is f's, or nil if f has no Changes. A
// pass of the cursor must call it once for each table that f takes, unless the table is Quiet.
func (f *Filter) AppendRuns(runs []Run, t *Table, c *Cursor, pass Stamp) []Run {
	reshaped := c != nil && c.seesReshaped(t)
	if t.Len == 0 || !reshaped && (c != nil && c.unchanged(t) || f.lacksTag(t)) {
		return runs
	}
	var takenWords, cutWords [batchWords]uint64
	var open uint64 // 1 if the last run reaches the end of the word before
	for first, n := range t.batches() {
		taken, cuts := takenWords[:n], cutWords[:n]
		f.take(t, first, taken)
		c.narrow(t, first, taken, reshaped, pass)
		f.cut(t, first, cuts)
		if len(runs) >= manyRuns && cap(runs)-len(runs) < 64*n { // append would leave several times their size as garbage
			runs = pages.Resized(runs, 2*len(runs)+64*n, true)
		}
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

// lacksTag reports whether no row of t has one of the tags that f asks for.
func (f *Filter) lacksTag(t *Table) bool {
	return slices.ContainsFunc(f.With, func(id uint32) bool { return t.Tag(id).Empty() })
}

// take sets the bits of the rows that f takes, from word first on.
func (f *Filter) take(t *Table, first int, taken []uint64) {
	if f.lacksTag(t) {
		clear(taken)
		return
	}
	t.fillRows(first, taken)
	for _, id := range f.With {
		for i, word := range t.Tag(id).Words[first:][:len(taken)] {
			taken[i] &= word
		}
	}
	for _, ids := range f.AnyOfTags {
		t.keepHavingAny(ids, first, taken)
	}
	for _, id := range f.Without {
		if tag := t.Tag(id); !tag.Empty() {
			for i, word := range tag.Words[first:][:len(taken)] {
				taken[i] &^= word
			}
		}
	}
}

// narrow clears the bits of the rows that are not new. The cursor may be nil, and reshaped is what seesReshaped says.
func (c *Cursor) narrow(t *Table, first int, taken []uint64, reshaped bool, pass Stamp) {
	if reshaped {
		c.sift(t, first, taken, pass)
	} else if c != nil {
		c.keepNew(t, first, taken, nil)
	}
}

// keepHavingAny clears the bits of the rows that have none of some components and sparse tags.
func (t *Table) keepHavingAny(ids []uint32, first int, taken []uint64) {
	var having [batchWords]uint64
	for _, id := range ids {
		if present, ok := t.presence(id); ok {
			for i := range taken {
				having[i] |= wordOf(present, first+i)
			}
		}
	}
	for i := range taken {
		taken[i] &= having[i]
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
