package snapshot

import (
	"fmt"
	"unsafe"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// fits returns an error unless the world, in the image's state and with no spare capacity, is within its limit.
// It sets r.cells.
func (r *Restorer) fits() error {
	total := int64(len(r.image.entities.Records)) * slots.RecordSize
	tally := cellTally{pool: r.image.links.Buffers, buffers: r.image.links.Lists}
	for _, l := range r.image.lists {
		tally.addBuffers(int64(l.Bytes()), 1)
	}
	kept := r.kept
	for i, t := range r.tables {
		m := &r.image.tables[i]
		total = min(total+t.SizeFor(len(m.entities)), unlimited)
		m.eachColumn(func(c *schema.Component, field, i int) {
			if !m.columns[i].absent {
				tally.addColumn(&m.columns[i])
				return
			}
			tally.addColumn(&kept[0].columnImage)
			tally.addDefaults(c, &c.Fields[field], int64(len(m.entities)-len(kept[0].rows)))
			kept = kept[1:]
		})
	}
	r.cells = tally.text + tally.pool.Size()
	if tally.buffers > slots.Max || tally.strings > slots.Max {
		return fmt.Errorf("a world holds at most %d strings and as many buffers", slots.Max)
	}
	// Unless the old and the new state fit together, it matters which of the references stay.
	total += r.cells
	if r.w.Cells.References() > 0 && total > r.w.Account.Spare() {
		total += r.lastingReferences()
	}
	total += budget.Counted(r.leastOverhead(tally.buffers))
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
				kind, column := c.Fields[field].Kind, cellsOf(&t.Member(c.ID).Columns[field], t.Len)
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
	for _, m := range r.moved {
		for _, h := range store.Handles(m.kind, m.cell) {
			delete(ending, h)
		}
	}
	return charge / int64(store.References()) * int64(store.References()-len(ending))
}

// cellTally sums up strings, and buffers as a pool with no spare page would hold them.
type cellTally struct {
	pool             bufferpool.Tally
	text             int64 // what the strings are charged
	strings, buffers int64
}

func (t *cellTally) addBuffers(size, count int64) {
	if size > 0 {
		t.buffers += count
		t.pool.Add(size, count)
	}
}

func (t *cellTally) addStrings(text string, count int64) {
	if text != "" {
		t.strings += count
		t.text += count * cells.StringCharge(text)
	}
}

func (t *cellTally) addColumn(m *columnImage) {
	for _, text := range m.strings {
		t.addStrings(text, 1)
	}
	for _, size := range m.sizes {
		t.addBuffers(int64(size), 1)
	}
}

func (t *cellTally) addDefaults(c *schema.Component, f *schema.Field, rows int64) {
	switch p := unsafe.Add(c.Default, f.Offset); f.Kind {
	case schema.String:
		t.addStrings(*(*string)(p), rows)
	case schema.Slice, schema.SharedSlice:
		t.addBuffers(int64(len(f.SliceBytes(p))), rows)
	}
}
