package table

import (
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Tag is a sparse tag's bit for each row of a table. The bits past the last row are clear. A nil *Tag is a
// tag that no row has.
type Tag struct {
	*schema.Component
	Words []uint64 // covers the table's capacity
	Count int
}

// Tag returns the bits of a sparse tag, or nil if no row of the table ever had it.
func (t *Table) Tag(id uint32) *Tag {
	for _, tag := range t.Tags {
		if tag.ID == id {
			return tag
		}
	}
	return nil
}

// Has reports whether a row has the tag.
func (tag *Tag) Has(row int) bool { return tag != nil && tag.Words[row>>6]>>(row&63)&1 != 0 }

// Empty reports whether no row has the tag.
func (tag *Tag) Empty() bool { return tag == nil || tag.Count == 0 }

// CountIn returns how many of the rows from lo up to hi have the tag.
func (tag *Tag) CountIn(lo, hi int) int {
	if tag == nil {
		return 0
	}
	return Mask(tag.Words).Count(lo, hi)
}

// rangeMask returns the bits of a word that stand for the rows from lo up to hi.
func rangeMask(word, lo, hi int) uint64 {
	return ^uint64(0) << max(lo-word<<6, 0) &^ (^uint64(0) << (hi - word<<6))
}

func wordsFor(rows int) int { return (rows + 63) >> 6 }

// EnsureTag returns the bits of a sparse tag, and makes them if the table has none.
func (t *Table) EnsureTag(c *schema.Component) *Tag {
	if tag := t.Tag(c.ID); tag != nil {
		return tag
	}
	tag := &Tag{Component: c, Words: make([]uint64, wordsFor(t.rows))}
	at, _ := slices.BinarySearchFunc(t.Tags, c, func(a *Tag, c *schema.Component) int { return schema.ByName(a.Component, c) })
	t.Tags = slices.Insert(t.Tags, at, tag)
	t.watch(c)
	t.countSideData()
	return tag
}

// SetTag gives a row a sparse tag, or takes it away.
func (t *Table) SetTag(c *schema.Component, row int, on bool) {
	if on {
		t.setBit(t.EnsureTag(c), row, true)
	} else if tag := t.Tag(c.ID); tag != nil {
		t.setBit(tag, row, false)
	}
}

func (t *Table) setBit(tag *Tag, row int, on bool) {
	word, bit := &tag.Words[row>>6], uint64(1)<<(row&63)
	if (*word&bit != 0) == on {
		return
	}
	*word ^= bit
	delta := -1
	if on {
		delta = 1
	}
	tag.Count += delta
	t.Tagged += delta
}

// SetTagRange is SetTag for the rows from lo up to hi.
func (t *Table) SetTagRange(c *schema.Component, lo, hi int, on bool) {
	if !on && t.Tag(c.ID) == nil {
		return
	}
	tag, delta := t.EnsureTag(c), 0
	for word := lo >> 6; word<<6 < hi; word++ {
		old, mask := tag.Words[word], rangeMask(word, lo, hi)
		tag.Words[word] = old &^ mask
		if on {
			tag.Words[word] = old | mask
		}
		delta += bits.OnesCount64(tag.Words[word]) - bits.OnesCount64(old)
	}
	tag.Count += delta
	t.Tagged += delta
}

// AppendComponents appends a row's components and sparse tags, sorted by name.
func (t *Table) AppendComponents(dst []*schema.Component, row int) []*schema.Component {
	first := len(dst)
	dst = append(dst, t.Components...)
	for _, tag := range t.Tags {
		if tag.Has(row) {
			dst = append(dst, tag.Component)
		}
	}
	slices.SortFunc(dst[first:], schema.ByName)
	return dst
}
