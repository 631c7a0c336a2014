package table

import "unsafe"

// The graph keeps the addresses of columns in a direct-mapped cache, so that a read by handle is three dependent
// loads: the record, the entry and the value. Only a table that gets a slab or an ID writes to it, so any number
// of goroutines can read.

const baseSlots, tableStride = 512, 17

type baseEntry struct {
	key  uint64 // the table's ID, and then the field's serial number
	base unsafe.Pointer
}

// remember enters the columns of t, over whatever else has their slots.
func (g *Graph) remember(t *Table) {
	if t.ID == Dormant {
		return
	}
	for _, d := range g.directories.all {
		d.enter(t)
	}
	for _, c := range t.Components {
		for i, column := range t.Member(c.ID).Columns {
			serial := c.Fields[i].Serial
			g.bases[(t.ID*tableStride+serial)%baseSlots] = baseEntry{uint64(t.ID)<<32 | uint64(serial), column.Base}
		}
	}
}

// Locate returns the column of a field in the table of a live entity, and the entity's row. It returns nil if
// there is none, or if the cache does not have it.
func (g *Graph) Locate(e uint64, serial uint32) (base unsafe.Pointer, row uint32) {
	if uint(uint32(e)) < uint(len(g.Entities.Records)) {
		r := &g.Entities.Records[uint32(e)] // no entry has the Owner of a slot that is not live
		if b := &g.bases[(r.Owner*tableStride+serial)%baseSlots]; b.key == uint64(r.Owner)<<32|uint64(serial) && r.Generation == uint32(e>>32) {
			return b.base, r.Index
		}
	}
	return nil, 0
}
