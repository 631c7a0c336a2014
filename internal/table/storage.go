package table

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/slots"
)

const (
	entitySize = 8
	pageSize   = 4096
	// stagger is how far each large column starts after the one before, within a page. It is an odd number
	// of cache lines, so 64 columns in a row use different cache sets.
	stagger = 13 * columns.Align
)

// storage is a table's slab, and the one that is reserved to follow it.
type storage struct {
	width    int64 // of a row
	slab     columns.Slab
	rows     int // that slab is laid out for
	incoming int // rows that the open reservation adds
	reserved bool
	next     budget.Replacement
	nextRows int
	side     int64       // bytes of side data that the graph has counted
	viewed   atomic.Bool // a view was given out since rows last moved
}

// Slab returns the memory that holds the entities, at offset 0, and every column.
func (t *Table) Slab() columns.Slab { return t.slab }

// SizeFor returns the bytes of a slab for so many rows.
func (t *Table) SizeFor(rows int) int64 { return t.layout(rows, func(*Column, int) {}) }

func (t *Table) layout(rows int, place func(c *Column, offset int)) (size int64) {
	if rows == 0 {
		return 0
	}
	end := int64(rows) * entitySize
	for i := range t.Columns {
		bytes := int64(rows) * int64(t.Columns[i].Size)
		start := (end + columns.Align - 1) &^ (columns.Align - 1)
		if bytes >= pageSize {
			start += (int64(i+1)*stagger - start) & (pageSize - 1)
		}
		place(&t.Columns[i], int(start))
		end = start + bytes
		if bytes >= 4*columns.Align && bytes < pageSize && i+1 < len(t.Columns) {
			// An odd number of cache lines does for a small column what the stagger does for a large one.
			end = start + ((bytes+columns.Align-1)&^(columns.Align-1) | columns.Align)
		}
	}
	return end + 1 // the address just past the last row stays inside the slab
}

// Reserve adds room for n more rows of t to the open reservation. Prepare and then Commit or Abort follow.
func (g *Graph) Reserve(t *Table, n int) {
	if !t.reserved {
		t.reserved = true
		g.reserved = append(g.reserved, t)
	}
	t.incoming += n
}

// Prepare allocates what the open reservation needs, and changes no table. It leaves room for the charge and the
// overhead that the caller is going to add.
func (g *Graph) Prepare(charge, overhead int64) error {
	grows := false // though the charge may not, if a table's last column has no size
	for _, t := range g.reserved {
		if need := t.need(); need > t.rows {
			slab, side := t.growth(need)
			charge, overhead, grows = charge+slab, overhead+side, true
		}
	}
	if !grows && charge|overhead == 0 {
		return nil
	}
	account := g.memory.Account
	if err := account.AffordWith(charge, overhead); err != nil {
		return err
	}
	for _, t := range g.reserved {
		need := t.need()
		if need <= t.rows {
			continue
		}
		// Slack may take half of what is left when every table of the reservation has its least.
		left := (account.Spare() - account.Cost(charge, overhead)) / 2
		leastSlab, leastSide := t.growth(need)
		rows := max(need, t.grown())
		slab, side := t.growth(rows)
		for rows > need && account.Cost(slab-leastSlab, overhead+side-leastSide)-account.Cost(0, overhead) > left {
			rows = need + (rows-need)/2
			slab, side = t.growth(rows)
		}
		if err := g.allocate(t, rows); err != nil {
			return err
		}
		charge, overhead = charge-leastSlab, overhead+side-leastSide
	}
	return nil
}

// AffordCommit returns an error unless the side data that Commit would add fits, together with more overhead. It is
// for a caller that has made charges since Prepare, which may have taken the room that was left for those.
func (g *Graph) AffordCommit(overhead int64) error {
	for _, t := range g.reserved {
		if t.nextRows > 0 {
			overhead += t.sideBytes(t.nextRows) - t.side
		}
	}
	return g.memory.Account.AffordWith(0, overhead)
}

// need returns the least capacity for the open reservation.
func (t *Table) need() int {
	need := t.Len + t.incoming
	if need <= t.rows {
		return need
	}
	return max(need, t.rows+leastGrowth(t.rows, t.width))
}

// leastGrowth returns the fewest elements by which an array grows. Toward the limit the steps get smaller, and a
// large array would otherwise be copied for each of the last few.
func leastGrowth(have int, size int64) int {
	if int64(have)*size < 1<<22 {
		return 0
	}
	return min(have/256, slots.Max-have)
}

// growth returns what a capacity adds to the table's slab and to its side data.
func (t *Table) growth(rows int) (slab, side int64) {
	return t.SizeFor(rows) - int64(len(t.slab.Bytes())), t.sideBytes(rows) - t.side
}

// smallWorld is the memory below which growing costs a world more than spare capacity does.
const smallWorld = 64 << 10

// grown returns the next capacity: fourfold in a small world, double while that is cheap, and then half as much again.
func (t *Table) grown() int {
	if t.graph.memory.Account.Used < smallWorld {
		return max(4*t.rows, int(min(16, pageSize/t.width)))
	}
	if bytes := int64(t.rows) * t.width; bytes < 1<<22 {
		return max(2*t.rows, int(min(8, pageSize/t.width)))
	}
	return t.rows + min(t.rows/2, slots.Max-t.rows)
}

func (g *Graph) allocate(t *Table, rows int) error {
	size := t.SizeFor(rows)
	if size > math.MaxInt {
		return fmt.Errorf("a table of %d bytes is too large for this platform", size)
	}
	slab, err := g.memory.Replacing(int(size), len(t.slab.Bytes()))
	if err == nil {
		t.next, t.nextRows = slab, rows
	}
	return err
}

// Commit moves the reserved tables to their new slabs, grows the records, and makes the dormant ones part of the world.
func (g *Graph) Commit() {
	if g.emptied {
		g.discardSpare()
	}
	for _, t := range g.reserved {
		if t.nextRows > 0 {
			t.relocate()
		}
		if t.ID == Dormant {
			t.ID, t.Cap = uint32(len(g.Tables)), t.rows
			g.Tables = append(g.Tables, t)
			g.remember(t)
		}
		if !t.published { // to the feeds
			t.published, g.used = true, append(g.used, t)
			g.Version++
		}
		t.incoming, t.reserved = 0, false
	}
	if g.records > 0 {
		g.resizeRecords(g.records)
	}
	g.reserved, g.records = g.reserved[:0], 0
}

// Abort gives back what ReserveRecords and Prepare took, and closes the reservation.
func (g *Graph) Abort() {
	for _, t := range g.reserved {
		if t.nextRows > 0 {
			g.memory.Abandon(t.next, len(t.slab.Bytes()))
		}
		t.incoming, t.reserved, t.next, t.nextRows = 0, false, budget.Replacement{}, 0
	}
	g.memory.Account.Credit(int64(max(g.records-cap(g.Entities.Records), 0)) * slots.RecordSize)
	g.reserved, g.records = g.reserved[:0], 0
}

func (t *Table) relocate() {
	t.moveTo(t.next, t.nextRows)
	t.next, t.nextRows = budget.Replacement{}, 0
}

// moveTo puts the table in another slab, which is laid out for so many rows.
func (t *Table) moveTo(next budget.Replacement, rows int) {
	next.Carry(0, columns.Bytes(t.Entities[:t.Len]))
	t.layout(rows, func(c *Column, offset int) {
		next.Carry(offset, c.Bytes(0, t.Len))
		c.Bind(next.Bytes(), offset, rows)
	})
	t.Cap, t.Entities = rows, columns.View[uint64](next.Bytes()[:rows*entitySize])
	t.graph.memory.Replaced(next, t.slab)
	t.slab, t.rows = next.Slab, rows
	t.followSlab()
}

// release frees the slab of a table that has no rows.
func (t *Table) release() {
	t.graph.memory.Free(t.slab)
	t.slab, t.rows, t.Cap, t.Entities = columns.Slab{}, 0, 0, nil
	for i := range t.Columns {
		t.Columns[i].Base, t.Columns[i].Offset = nil, 0
	}
	t.followSlab()
}

// followSlab updates what depends on the slab.
func (t *Table) followSlab() {
	t.fitSideData()
	t.countSideData()
	t.holes = t.holes.emptied()
	for _, c := range t.Columns {
		t.holes.add(c)
	}
	t.graph.remember(t)
	for _, e := range t.planned {
		e.replan()
	}
}

// Shrink moves each table to a slab that just fits it, and forgets the empty tables and all edges. After
// an error, the tables that it has not reached keep their slabs.
func (g *Graph) Shrink() error {
	for _, t := range g.byKey {
		t.edges, t.edgeCount, t.planned, t.last = make([]*Edge, 2), 0, nil, nil
	}
	g.Root = New(nil)
	g.dropEmpty()
	g.recount()
	defer g.EndViews()
	for _, t := range g.Tables {
		if t.SizeFor(t.Len) < int64(len(t.slab.Bytes())) {
			if err := g.allocate(t, t.Len); err != nil {
				return err
			}
			t.relocate()
		}
	}
	return nil
}
