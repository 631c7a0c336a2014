package links

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Depths measures how many links lie between entities and their roots. Within a round it follows each link at most
// twice. Nothing is carried from one round to the next, so no write has to keep it up to date.
// The zero value is ready, and reuses its memory.
type Depths struct {
	// bySlot holds base plus the depth of each entity that this round has measured. Each round's base is above all
	// earlier entries, which spares a small query in a large world from clearing them.
	bySlot     []uint32
	base, next uint32
}

// Bytes returns the memory that d holds.
func (d *Depths) Bytes() int64 { return budget.BytesOf(d.bySlot) }

// Start begins a round, during which no link may change.
func (d *Depths) Start(g *table.Graph) (err error) {
	count := len(g.Entities.Records)
	if lack := count - len(d.bySlot); lack > 0 {
		if d.bySlot, err = budget.Room(g.Account(), d.bySlot, lack); err != nil {
			return err
		}
		d.bySlot = d.bySlot[:count]
	}
	if d.next >= math.MaxUint32-uint32(count) {
		clear(d.bySlot)
		d.next = 0
	}
	d.base = d.next + 1
	d.next += uint32(count)
	return nil
}

// Measure sets dst to the depths of holders whose fields have the targets. A link to the holder itself counts as
// none. If one of them is in or below a cycle, it returns an entity of that cycle, and otherwise 0.
func (d *Depths) Measure(x *Index, dst []uint32, holders, targets []uint64) (inCycle uint64) {
	bySlot, base, records := d.bySlot, d.base, x.set.graph.Entities.Records
	roots := table.Dormant // a table without the relation
	dst, targets = dst[:len(holders)], targets[:len(holders)]
	for row, holder := range holders {
		entry := base
		if target := targets[row]; target != 0 && target != holder {
			if entry = bySlot[slots.Slot(target)]; entry < base {
				if owner := records[slots.Slot(target)].Owner; owner == roots || x.set.graph.Tables[owner].Member(x.ID) == nil {
					entry, roots = base, owner
				} else if entry, inCycle = d.climb(x, target); inCycle != 0 {
					return inCycle
				}
			}
			entry++
		}
		bySlot[slots.Slot(holder)], dst[row] = entry, entry-base
	}
	return 0
}

// climb measures an entity and its ancestors, and returns its entry. It goes up twice, and so needs no stack.
func (d *Depths) climb(x *Index, e uint64) (entry uint32, inCycle uint64) {
	top, steps := e, uint32(0)
	for d.bySlot[slots.Slot(top)] < d.base {
		parent := x.Parent(top)
		if parent == 0 {
			d.bySlot[slots.Slot(top)] = d.base
			break
		}
		if top, steps = parent, steps+1; int(steps) > len(d.bySlot) {
			return 0, top
		}
	}
	entry = d.bySlot[slots.Slot(top)] + steps
	for below := entry; e != top; e, below = x.Parent(e), below-1 {
		d.bySlot[slots.Slot(e)] = below
	}
	return entry, 0
}
