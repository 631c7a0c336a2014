package table

import (
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// A Mask has a bit for each row: row i is bit i%64 of word i/64.
type Mask []uint64

// AppendMask is AppendRuns, but appends a word for each 64 rows. It may append nothing if f takes no row.
func (f *Filter) AppendMask(dst Mask, t *Table, c *Cursor, pass Stamp) Mask {
	reshaped := c != nil && c.seesReshaped(t)
	if !reshaped && (c != nil && c.unchanged(t) || f.lacksTag(t)) {
		return dst
	}
	dst = slices.Grow(dst, wordsFor(t.Len))
	for first, n := range t.batches() {
		dst = dst[:len(dst)+n]
		taken := dst[len(dst)-n:]
		f.take(t, first, taken)
		c.narrow(t, first, taken, reshaped, pass)
	}
	return dst
}

// RunEnd returns where the run that starts at row lo ends, if all rows up to hi match.
func (f *Filter) RunEnd(t *Table, lo, hi int) int {
	for _, id := range f.Split {
		if tag := t.Tag(id); tag != nil {
			hi = Mask(tag.Words).Next(!tag.Has(lo), lo, hi)
		}
	}
	return hi
}

// Has reports whether a row is set.
func (m Mask) Has(row int) bool { return m[row>>6]>>(row&63)&1 != 0 }

// Next returns the first row from lo up to hi that is set, or that is clear. If there is none, it returns hi.
func (m Mask) Next(set bool, lo, hi int) int {
	if lo >= hi {
		return hi
	}
	var unwanted uint64
	if !set {
		unwanted = ^unwanted
	}
	words := m[:wordsFor(hi)]
	i := lo >> 6
	word := (words[i] ^ unwanted) >> (lo & 63) << (lo & 63)
	for word == 0 {
		for i++; i+4 <= len(words); i += 4 {
			if w := words[i : i+4 : i+4]; (w[0]^unwanted)|(w[1]^unwanted)|(w[2]^unwanted)|(w[3]^unwanted) != 0 {
				break
			}
		}
		if i == len(words) {
			return hi
		}
		word = words[i] ^ unwanted
	}
	return min(i<<6+bits.TrailingZeros64(word), hi)
}

// Count returns how many of the rows from lo up to hi are set.
func (m Mask) Count(lo, hi int) (n int) {
	if lo >= hi {
		return 0
	}
	words := m[lo>>6 : wordsFor(hi)]
	for _, word := range words {
		n += bits.OnesCount64(word)
	}
	before, after := words[0]&(1<<(lo&63)-1), words[len(words)-1]>>((hi-1)&63)>>1
	return n - bits.OnesCount64(before) - bits.OnesCount64(after)
}

// Trim returns the rows from lo up to hi, without the empty words at either end. One of the rows must be set.
func (m Mask) Trim(lo, hi int) Run {
	lo = max(lo, m.Next(true, lo, hi)&^63)
	last := (hi - 1) >> 6
	for m[last]&rangeMask(last, lo, hi) == 0 {
		last--
	}
	return Run{uint32(lo), uint32(min(hi, (last+1)<<6))}
}

// wordAt returns the bits of the 64 rows from one on.
func (m Mask) wordAt(row int) uint64 {
	word := m[row>>6] >> (row & 63)
	if next := row>>6 + 1; row&63 != 0 && next < len(m) {
		word |= m[next] << (-row & 63)
	}
	return word
}

// AppendRange appends the rows from lo up to hi, as a mask that starts with the first of them. A nil m has every row.
func (m Mask) AppendRange(dst Mask, lo, hi int) Mask {
	if lo == hi {
		return dst
	}
	n := wordsFor(hi - lo)
	dst = slices.Grow(dst, n)[:len(dst)+n]
	words := dst[len(dst)-n:]
	switch {
	case m == nil:
		for rest := words; len(rest) > 0; {
			rest = rest[copy(rest, allRows):]
		}
	case lo&63 == 0:
		copy(words, m[lo>>6:])
	default:
		for i := range words {
			words[i] = m.wordAt(lo + i<<6)
		}
	}
	words[n-1] &= rangeMask(n-1, 0, hi-lo)
	return dst
}

// allRows is there to be copied, which is several times faster than a loop.
var allRows = slices.Repeat(Mask{^uint64(0)}, batchWords)

// Tracks reports whether the table keeps marks for the changes of a component.
func (t *Table) Tracks(id uint32) bool {
	return slices.ContainsFunc(t.marks, func(m *marks) bool { return m.ID == id && !m.Added })
}

// MarkSome is Mark for those rows that are set in a mask, which starts at row lo.
func (c *Cursor) MarkSome(t *Table, component *schema.Component, lo, hi int, rows Mask) {
	m := t.findMarks(Watch{component, false})
	if m == nil {
		return
	}
	stamp, alone := c.stamp(t)
	// A span has a chunk to itself if it has all of that chunk's rows.
	ownLo, ownHi := wordsFor(lo)<<6, hi&^63
	if hi == t.Len {
		ownHi = hi
	}
	for n, at := hi-lo, 0; ; {
		if at = rows.Next(true, at, n); at == n {
			return
		}
		if row := lo + at; !alone || row < ownLo || row >= ownHi {
			end := rows.Next(false, at, min(n, row|63+1-lo))
			c.Mark(t, component, row, lo+end)
			at = end
			continue
		}
		raise(&m.latest, stamp)
		for at -= (lo + at) & 63; lo+at < ownHi; at += 64 {
			word := rows.wordAt(at)
			if n-at < 64 {
				word &= 1<<(n-at) - 1
			}
			if word == 0 {
				break
			}
			m.markChunk((lo+at)>>6, word, stamp)
		}
	}
}
