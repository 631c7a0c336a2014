package links

import (
	"math"
	"slices"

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
	flat       bool // no holder is a target too, so each field tells its own depth
}

// Bytes returns the memory that d holds.
func (d *Depths) Bytes() int64 { return budget.BytesOf(d.bySlot) }

// Start begins a round, during which no link may change. The index is nil if the world has none.
func (d *Depths) Start(g *table.Graph, x *Index) (err error) {
	d.flat = x == nil || !slices.ContainsFunc(g.Tables, func(t *table.Table) bool {
		return t.Len > 0 && t.Member(x.ID) != nil && t.Tag(x.Relation.Mirror.ID).CountIn(0, t.Len) > 0
	})
	if d.flat {
		return nil
	}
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
	if d.flat {
		for row, target := range targets {
			dst[row] = uint32(min(target, 1))
		}
		return 0
	}
	g, roots := x.set.graph, table.Dormant // a table without the relation
	for row := d.follow(dst, holders, targets); row < len(holders); row += d.follow(dst[row:], holders[row:], targets[row:]) {
		target := targets[row]
		if owner := g.Entities.Records[slots.Slot(target)].Owner; owner == roots || g.Tables[owner].Member(x.ID) == nil {
			d.bySlot[slots.Slot(target)], roots = d.base, owner
		} else if inCycle = d.climb(x, target); inCycle != 0 {
			return inCycle
		}
	}
	return 0
}

// follow is Measure up to the first holder whose target has not been measured, and returns the row of that. It calls
// nothing, so that its loop stays in registers.
func (d *Depths) follow(dst []uint32, holders, targets []uint64) int {
	bySlot, base := d.bySlot, d.base
	dst, targets = dst[:len(holders)], targets[:len(holders)]
	for row, holder := range holders {
		entry := base
		if target := targets[row]; target != 0 && target != holder {
			if entry = bySlot[slots.Slot(target)] + 1; entry <= base {
				return row
			}
		}
		bySlot[slots.Slot(holder)], dst[row] = entry, entry-base
	}
	return len(holders)
}

// climb measures an entity and its ancestors, or returns an entity of a cycle. It goes up twice, and so needs no stack.
func (d *Depths) climb(x *Index, e uint64) (inCycle uint64) {
	top, steps := e, uint32(0)
	for d.bySlot[slots.Slot(top)] < d.base {
		parent := x.Parent(top)
		if parent == 0 {
			d.bySlot[slots.Slot(top)] = d.base
			break
		}
		top = parent
		steps++
		if int(steps) > len(d.bySlot) {
			return top
		}
	}
	for entry := d.bySlot[slots.Slot(top)] + steps; e != top; e, entry = x.Parent(e), entry-1 {
		d.bySlot[slots.Slot(e)] = entry
	}
	return 0
}
