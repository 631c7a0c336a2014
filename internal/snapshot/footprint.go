package snapshot

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// A file's image is scratch of the world that loads it. If the image and the new state do not fit in memory
// together, the image gives up its pages as it is restored.

const (
	// What an image needs for a table, a column and a string beside their contents, in lists that are growing.
	tableBytes, columnBytes, stringBytes = 512, 2 * int64(unsafe.Sizeof(columnImage{})), 32
	// leaseStep is how far the lease may lag behind the image.
	leaseStep = 64 << 10
	// An image that is larger than one part in keptShare of the limit is not kept for the next load.
	keptShare = 16
)

// borrow counts n more bytes for the image. If they do not fit, it fails the decoder and returns false.
func (d *decoder) borrow(n int64) bool {
	d.unleased += n
	if d.unleased < leaseStep || d.err != nil {
		return d.err == nil
	}
	n, d.unleased = d.unleased, 0
	if err := d.w.Account.Borrow(n); err != nil {
		d.fail(outOfMemory(err))
		return false
	}
	d.image.lease.Add(n)
	d.image.leased += n
	return true
}

// EndLoad follows Decode and the restoring, if any. It reports whether the image may be kept for another load.
func (m *Image) EndLoad() (keep bool) {
	for i := range m.resources {
		m.resources[i].loaded = reflect.Value{}
	}
	clear(m.lists)
	if m.lease.Account == nil {
		return true
	}
	keep = m.leased <= m.lease.Account.Limit/keptShare
	m.lease.Set(0)
	m.lease, m.leased = budget.Lease{}, 0
	return keep
}

// transfer copies a part of the image that is not read again.
func (m *Image) transfer(dst, src []byte) {
	if m.spent {
		pages.Move(dst, src)
	} else {
		copy(dst, src)
	}
}

// copyRecords gives the world the image's records, for which it has room.
func (r *Restorer) copyRecords() {
	to, from := &r.w.Graph.Entities, &r.image.entities
	records := to.Records[:len(from.Records)]
	r.image.transfer(columns.Bytes(records), columns.Bytes(from.Records))
	*to = *from
	to.Records = records
}

// leastOverhead returns the overhead of the world in the image's state, in which it has so many buffers.
func (r *Restorer) leastOverhead(buffers int64) int64 {
	bytes := buffers*cells.BufferOverhead + r.image.links.Links*links.NodeSize
	for i, t := range r.tables {
		bytes += t.OverheadFor(len(r.image.tables[i].entities))
	}
	for _, l := range r.image.lists {
		bytes += int64(len(l.Holders)) * links.NodeSize
	}
	return bytes
}

// listBytes returns the memory that deriveLists touches for an image with so many links and slots.
func listBytes(holders, slots int64) int64 {
	const pageSize = 4096
	return holders*int64(unsafe.Sizeof(link{})+8) + min(slots*int64(unsafe.Sizeof(listCheck{})+8), holders*2*pageSize)
}

// fits returns an error unless the world, in the image's state and with no spare capacity, is within its limit.
// It sets r.cells.
func (r *Restorer) fits() error {
	total := int64(len(r.image.entities.Records)) * slots.RecordSize
	need := r.image.links.Buffers
	for _, l := range r.image.lists {
		need.AddBuffers(int64(l.Bytes()), 1)
	}
	kept := r.kept
	for i, t := range r.tables {
		m := &r.image.tables[i]
		total = min(total+t.SizeFor(len(m.entities)), unlimited)
		m.eachColumn(func(c *schema.Component, field, i int) {
			if !m.columns[i].absent {
				m.columns[i].addTo(&need)
				return
			}
			kept[0].addTo(&need)
			need.Add(&c.Fields[field], unsafe.Add(c.Default, c.Fields[field].Offset), int64(len(m.entities)-len(kept[0].rows)))
			kept = kept[1:]
		})
	}
	r.cells = need.Charge()
	if need.Buffers > slots.Max || need.Strings > slots.Max {
		return fmt.Errorf("a world holds at most %d strings and as many buffers", slots.Max)
	}
	// Unless the old and the new state fit together, it matters which of the references stay.
	total += r.cells
	if r.w.Cells.References() > 0 && total > r.w.Account.Spare() {
		total += r.lastingReferences()
	}
	total += budget.Counted(r.leastOverhead(need.Buffers))
	if limit := r.w.Account.Limit; total > limit {
		return budget.Exceeded{Need: total, Limit: limit}
	}
	return nil
}

// lastingReferences returns the charge for the references that the caller or a kept transient value holds.
func (r *Restorer) lastingReferences() int64 {
	store := r.w.Cells
	charge, ending := store.Charged()-store.Pool.Size(), map[uint64]bool{}
	for _, t := range r.w.Graph.Tables {
		for _, c := range t.Components {
			for _, field := range c.Managed {
				kind, column := c.Fields[field].Kind, t.Member(c.ID).Columns[field].Cells(0, t.Len)
				for row, cell := range column {
					if kind == schema.String {
						charge -= cells.StringCharge(store.String(cell))
					}
					for _, h := range store.Handles(kind, &column[row]) {
						if ref := store.Find(h); ref != nil && ref.Kept == 0 {
							ending[h] = true
						}
					}
				}
			}
		}
	}
	for _, h := range r.moved {
		delete(ending, h)
	}
	return charge / int64(store.References()) * int64(store.References()-len(ending))
}

// addTo counts the strings and slices of the column.
func (m *columnImage) addTo(need *cells.Need) {
	for _, text := range m.strings {
		need.AddStrings(text, 1)
	}
	for _, size := range m.sizes {
		need.AddBuffers(int64(size), 1)
	}
}
