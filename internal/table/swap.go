package table

import (
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// Contains reports whether a row is in the run.
func (r Run) Contains(row uint32) bool { return row-r.Lo < r.Hi-r.Lo }

// Swap names two rows that change places.
type Swap struct{ A, B uint32 }

// SwapRows carries out swaps in order. The same swaps in reverse order undo it.
func (t *Table) SwapRows(swaps []Swap) {
	swapEach(t.Entities, swaps)
	for i := range t.Columns {
		switch c := &t.Columns[i]; c.Size {
		case 8:
			swapEach(columns.View[uint64](c.Bytes(0, t.Len)), swaps)
		case 4:
			swapEach(columns.View[uint32](c.Bytes(0, t.Len)), swaps)
		case 1:
			swapEach(c.Bytes(0, t.Len), swaps)
		default:
			for _, s := range swaps {
				c.swap(int(s.A), int(s.B))
			}
		}
	}
	records := t.graph.Entities.Records
	for _, s := range swaps {
		records[slots.Slot(t.Entities[s.A])].Index = s.A
		records[slots.Slot(t.Entities[s.B])].Index = s.B
	}
	if t.hasSideData() {
		for _, s := range swaps {
			t.swapSideData(int(s.A), int(s.B))
		}
	}
}

func swapEach[T any](column []T, swaps []Swap) {
	for _, s := range swaps {
		column[s.A], column[s.B] = column[s.B], column[s.A]
	}
}

func (c *Column) swap(a, b int) {
	var held [64]byte
	for x, y := c.Bytes(a, a+1), c.Bytes(b, b+1); len(x) > 0; {
		n := copy(held[:], x)
		copy(x[:n], y)
		copy(y, held[:n])
		x, y = x[n:], y[n:]
	}
}

func (t *Table) swapSideData(a, b int) {
	for _, tag := range t.Tags {
		if atA, atB := tag.Has(a), tag.Has(b); atA != atB {
			t.setBit(tag, a, atB)
			t.setBit(tag, b, atA)
		}
	}
	for _, m := range t.marks {
		atA, atB := m.at(a), m.at(b)
		m.place(a, atB)
		m.place(b, atA)
	}
}
