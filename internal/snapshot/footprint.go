package snapshot

import (
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/pages"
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
