package snapshot

import (
	"fmt"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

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
