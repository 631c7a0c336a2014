package table

import "github.com/stoa-ecs/stoa/internal/pages"

// Side data is what a row has outside the slab: its sparse tags and its change marks. It is on the Go heap, and
// counts as overhead, so that carrying it along never fails.

func (t *Table) hasSideData() bool { return t.Tagged|len(t.marks) != 0 }

// carry copies the side data of a row to a new row of another table.
func (t *Table) carry(row int, dst *Table, to int) {
	for _, tag := range t.Tags {
		if tag.Has(row) {
			dst.SetTag(tag.Component, to, true)
		}
	}
	for _, m := range t.marks {
		if target := dst.findMarks(m.Watch); target != nil {
			target.place(to, m.at(row))
		}
	}
}

// closeUp moves the side data of row last into row, and clears it at last.
func (t *Table) closeUp(row, last int) {
	for _, tag := range t.Tags {
		if tag.Count > 0 {
			t.setBit(tag, row, tag.Has(last))
			t.setBit(tag, last, false)
		}
	}
	if row != last {
		for _, m := range t.marks {
			m.place(row, m.at(last))
		}
	}
}

// fitSideData sizes the side data to the slab.
func (t *Table) fitSideData() {
	for _, tag := range t.Tags {
		tag.Words = resized(tag.Words, wordsFor(t.rows))
	}
	for _, m := range t.marks {
		m.fit(t.rows)
	}
}

// resized returns s with n words, of which the new ones are 0. It gives up the memory of s as it copies.
func resized(s []uint64, n int) []uint64 {
	if n == len(s) {
		return s
	}
	kept := min(len(s), n)
	out := pages.Resized(s[:kept], n, true)[:n]
	clear(out[kept:])
	return out
}

func (t *Table) permuteSideData(order []uint32, scratch []uint64) {
	for _, tag := range t.Tags {
		if tag.Count == 0 {
			continue
		}
		words := scratch[:wordsFor(len(order))]
		clear(words)
		for to, from := range order {
			words[to>>6] |= tag.Words[from>>6] >> (from & 63) & 1 << (to & 63)
		}
		copy(tag.Words, words)
	}
	for _, m := range t.marks {
		m.permute(order, scratch)
	}
}
