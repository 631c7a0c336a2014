package table

import (
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Named returns the component that has claimed a name, or nil.
func (g *Graph) Named(name string) *schema.Component { return g.byName[name] }

// Retire empties every table and makes it dormant, and leaves the records to the caller. The tables keep their
// slabs and edges, so that going back to an earlier state allocates nothing.
func (g *Graph) Retire() {
	for _, t := range g.Tables {
		t.scribble(0, t.Len)
		for _, tag := range t.Tags {
			clear(tag.Words)
			tag.Count = 0
		}
		t.ID, t.Len, t.Cap, t.Tagged = Dormant, 0, 0, 0
	}
	g.forgetBases()
	g.Tables, g.retired, g.emptied = g.Tables[:0], true, true
	g.era++
	g.Version++
}

// Reclaim frees the slabs of dormant tables, except those of the open reservation.
func (g *Graph) Reclaim() {
	if !g.retired {
		return
	}
	g.retired = false
	for _, t := range g.byKey {
		if t.ID == Dormant && t.rows > 0 {
			if t.reserved {
				g.retired = true
			} else {
				t.release()
			}
		}
	}
}

// LoadTag gives a sparse tag that no row has to the rows whose bits are set.
func (t *Table) LoadTag(c *schema.Component, words []uint64) {
	tag := t.EnsureTag(c)
	copy(tag.Words, words)
	tag.Count = tag.CountIn(0, t.Len)
	t.Tagged += tag.Count
}
