package table

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/workers"
)

const (
	// permuteRows is the rows in a block, a multiple of 64 so that blocks share no cache line.
	permuteRows = 8192
	// groupWidth bounds the bytes of a row that are in the scratch memory at once, unless one column has more.
	groupWidth = 64
)

// Permuter reorders the rows of tables. The zero value is ready, and reuses its memory.
type Permuter struct {
	scratch []uint64
	columns []Column // the entities first

	// The round under way: each block gathers its rows of a group of columns, or copies them back.
	table    *Table
	order    []uint32
	group    []Column
	entities bool // are in the group
	back     bool
}

// Permute reorders the rows of t so that row i becomes what row order[i] was.
func (p *Permuter) Permute(t *Table, order []uint32, pool *workers.Pool) {
	p.table, p.order = t, order
	p.columns = append(append(p.columns[:0], Column{Base: unsafe.Pointer(&t.Entities[0]), Size: entitySize}), t.Columns...)
	blocks := (t.Len + permuteRows - 1) / permuteRows
	for first := 0; first < len(p.columns); first += len(p.group) {
		n, width, bytes := 1, p.columns[first].Size, p.room(p.columns[first].Size)
		for ; first+n < len(p.columns) && width+p.columns[first+n].Size <= groupWidth; n++ {
			width += p.columns[first+n].Size
			bytes += p.room(p.columns[first+n].Size)
		}
		words := bytes / 8
		p.scratch = slices.Grow(p.scratch[:0], words)[:words]
		p.group, p.entities = p.columns[first:][:n], first == 0
		for _, p.back = range [...]bool{false, true} {
			pool.Run(p, blocks)
		}
	}
	t.permuteSideData(order, p.scratch[:t.Len]) // the entities have needed that much
	clear(p.columns)
	p.table, p.order = nil, nil
}

// Bytes returns the memory that the permuter holds.
func (p *Permuter) Bytes() int64 { return budget.BytesOf(p.scratch) }

// PermuteBytes returns the most memory that a Permuter needs for t.
func (t *Table) PermuteBytes() int64 {
	width := min(t.width, groupWidth)
	for _, c := range t.Columns {
		width = max(width, int64(c.Size))
	}
	return width * int64(t.Len)
}

// PermuteInPlace is Permuter.Permute for when memory is short. It is slower, and uses up order.
func (t *Table) PermuteInPlace(order []uint32) {
	swaps := make([]Swap, 0, 256)
	for start := range uint32(len(order)) {
		// Each swap puts one row of a cycle in its place, and hands the row that was at start on.
		row := start
		for from := order[row]; from != start; row, from = from, order[from] {
			if len(swaps) == cap(swaps) {
				t.SwapRows(swaps)
				swaps = swaps[:0]
			}
			swaps, order[row] = append(swaps, Swap{row, from}), row
		}
		order[row] = row
	}
	t.SwapRows(swaps)
}

// room returns the bytes of scratch memory for a column with elements of a size, which keep the next one aligned.
func (p *Permuter) room(size uintptr) int {
	return (len(p.order)*int(size) + columns.Align - 1) &^ (columns.Align - 1)
}

// RunBlock implements workers.Task.
func (p *Permuter) RunBlock(block, _ int) {
	lo := block * permuteRows
	hi := min(lo+permuteRows, len(p.order))
	scratch := columns.Bytes(p.scratch)
	for i := range p.group {
		c, size := &p.group[i], int(p.group[i].Size)
		part := scratch[lo*size : hi*size]
		if p.back {
			copy(c.Bytes(lo, hi), part)
		} else {
			gatherBytes(part, c.Bytes(0, len(p.order)), size, p.order[lo:hi])
		}
		scratch = scratch[p.room(c.Size):]
	}
	if p.back && p.entities {
		p.table.graph.Entities.Place(p.table.Entities[lo:hi], p.table.ID, uint32(lo))
	}
}

func gatherBytes(dst, src []byte, size int, order []uint32) {
	switch size {
	case 8:
		gather(columns.View[uint64](dst), columns.View[uint64](src), order)
	case 4:
		gather(columns.View[uint32](dst), columns.View[uint32](src), order)
	case 1:
		gather(dst, src, order)
	default:
		for to, from := range order {
			copy(dst[to*size:], src[int(from)*size:][:size])
		}
	}
}

func gather[T any](dst, src []T, order []uint32) {
	dst = dst[:len(order)]
	for to, from := range order {
		dst[to] = src[from]
	}
}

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
