package table

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Compare orders tables by the names of their components. All that a user can see goes by this order, because the
// order of creation depends on tables that may be long empty.
func Compare(a, b *Table) int { return CompareComponents(a.Components, b.Components) }

// CompareComponents is Compare for lists that are sorted by name.
func CompareComponents(a, b []*schema.Component) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return schema.ByName(a[i], b[i])
		}
	}
	return len(a) - len(b)
}

// Merge sorts the elements of s from index sorted on into those before it, which are in order. It compares only the
// new ones, so a list that grows by a table at a time costs little more than a copy each time.
func Merge[T any](s []T, sorted int, compare func(a, b T) int) {
	slices.SortFunc(s[sorted:], compare)
	if sorted == 0 {
		return
	}
	for i, added := range slices.Backward(slices.Clone(s[sorted:])) {
		at, _ := slices.BinarySearchFunc(s[:sorted], added, compare)
		copy(s[at+i+1:], s[at:sorted])
		s[at+i], sorted = added, at
	}
}

// A Feed follows the tables that a graph has put to use. A table stays in it while it is dormant, so that going
// back to an earlier state costs its followers nothing.
type Feed struct {
	shrinks uint64
	seen    int
}

// Next returns the tables that are new since the last call. With afresh, the earlier ones are void.
func (f *Feed) Next(g *Graph) (tables []*Table, afresh bool) {
	if afresh = f.shrinks != g.shrinks; afresh {
		*f = Feed{shrinks: g.shrinks}
	}
	tables, f.seen = g.used[f.seen:], len(g.used)
	return tables, afresh
}

// Occupied returns the tables that have rows, in the order of Compare. The result is good until the next call.
func (g *Graph) Occupied() []*Table {
	known := len(g.sorted)
	g.sorted = append(g.sorted, g.used[known:]...)
	Merge(g.sorted, known, Compare)
	g.occupied = AppendOccupied(g.occupied[:0], g.sorted)
	return g.occupied
}

// AppendOccupied appends those of the tables that have rows.
func AppendOccupied(dst, tables []*Table) []*Table {
	for _, t := range tables {
		if t.Len > 0 {
			dst = append(dst, t)
		}
	}
	return dst
}

// dropEmpty forgets the tables that have no rows, and numbers the others anew. No edge may be left.
func (g *Graph) dropEmpty() {
	g.Tables = AppendOccupied(nil, g.Tables)
	kept := make(map[string]*Table, len(g.Tables)) // a map does not shrink
	for key, t := range g.byKey {
		if t.Len > 0 {
			kept[key] = t
			continue
		}
		t.ID = Dormant
		t.release()
	}
	g.byKey, g.used, g.sorted, g.occupied = kept, slices.Clone(g.Tables), nil, nil
	g.shrinks++
	g.Version++
	g.forgetBases()
	for id, t := range g.Tables {
		if t.ID != uint32(id) {
			t.ID = uint32(id)
			g.Entities.Place(t.Entities[:t.Len], t.ID, 0)
		}
		g.remember(t)
	}
}
