package store

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// rowDepths is the depth of each row of some tables in a relation. While no row moves, it is mended below the links
// that have changed, and otherwise measured afresh. Both give the same depths, so nothing shows which it was.
type rowDepths struct {
	measurer links.Depths
	tables   []*table.Table
	depths   []uint32 // of one table after another, but for those that lack the relation
	firsts   []int    // by the ID of a table: where its depths start, or -1
	epoch    uint64   // of the store, when the depths were kept
	relinked []uint64 // room for links.Set.Watch
	below    []depthOf
}

type depthOf struct {
	entity uint64
	depth  uint32
}

// One step of mending costs about as much as measuring this many rows.
const mendingCost = 8

func (d *rowDepths) bytes() int64 {
	return d.measurer.Bytes() + budget.BytesOf(d.tables) + budget.BytesOf(d.depths) + budget.BytesOf(d.firsts) +
		budget.BytesOf(d.relinked) + budget.BytesOf(d.below)
}

// of returns the depths of one of the tables, or nil if it lacks the relation.
func (d *rowDepths) of(t *table.Table) []uint32 {
	if first := d.firsts[t.ID]; first >= 0 {
		return d.depths[first:][:t.Len]
	}
	return nil
}

// update finds the depths for tables that have rows, and reports whether all are as they were kept. The index is nil if
// the world has none. If a row is in or below a cycle, it returns an entity of that cycle.
func (d *rowDepths) update(s *Store, tables []*table.Table, x *links.Index) (same bool, inCycle uint64, err error) {
	holders, complete := s.Links.Relinked(x)
	s.Links.Watch(nil, nil)
	if complete && d.epoch == s.epoch && slices.Equal(d.tables, tables) && d.mend(&s.Graph, x, holders) {
		return len(holders) == 0, 0, nil
	}
	if err := d.makeRoom(s, tables, x); err != nil {
		return false, 0, err
	}
	for i := 0; i < len(tables) && inCycle == 0; i++ {
		if t, depths := tables[i], d.of(tables[i]); depths != nil {
			targets := t.Member(x.ID).Columns[x.Relation.Target].Cells(0, t.Len)
			inCycle = d.measurer.Measure(x, depths, t.Entities[:t.Len], targets)
		}
	}
	return false, inCycle, nil
}

// keep lets the next update start from the depths, which must be in the present order of the rows.
func (d *rowDepths) keep(s *Store, x *links.Index) {
	d.epoch = s.epoch
	s.Links.Watch(x, d.relinked)
}

func (d *rowDepths) makeRoom(s *Store, tables []*table.Table, x *links.Index) (err error) {
	roomFor(s, &d.tables, len(tables), &err)
	roomFor(s, &d.firsts, len(s.Graph.Tables), &err)
	if err != nil {
		return err
	}
	d.tables, d.firsts = append(d.tables, tables...), d.firsts[:len(s.Graph.Tables)]
	for id := range d.firsts {
		d.firsts[id] = -1
	}
	rows := 0
	for _, t := range tables {
		if x != nil && t.Member(x.ID) != nil {
			d.firsts[t.ID] = rows
			rows += t.Len
		}
	}
	roomFor(s, &d.depths, rows, &err)
	roomFor(s, &d.relinked, rows/mendingCost/2, &err)
	roomFor(s, &d.below, rows/mendingCost, &err)
	if err != nil {
		return err
	}
	d.depths = d.depths[:rows]
	return d.measurer.Start(&s.Graph, x)
}

// find returns the depth of a live entity, or nil if it is not among the rows.
func (d *rowDepths) find(g *table.Graph, e uint64) *uint32 {
	rec := g.Entities.Records[slots.Slot(e)]
	if int(rec.Owner) < len(d.firsts) && d.firsts[rec.Owner] >= 0 {
		return &d.depths[d.firsts[rec.Owner]+int(rec.Index)]
	}
	return nil
}

// mend gives each holder the depth that follows from its nearest ancestor among the rows, and passes that down as far as
// it changes anything. An ancestor that is mended later passes its own down in turn. It gives up, and reports false, when
// measuring would be faster, and so in a cycle.
func (d *rowDepths) mend(g *table.Graph, x *links.Index, holders []uint64) bool {
	steps := len(d.depths) / mendingCost
	for _, holder := range holders {
		depth := uint32(0)
		for e := x.Parent(holder); e != 0; e = x.Parent(e) {
			if steps--; steps < 0 {
				return false
			}
			depth++
			if known := d.find(g, e); known != nil {
				depth += *known
				break
			}
		}
		if steps--; steps < 0 {
			return false
		}
		for below := append(d.below[:0], depthOf{holder, depth}); len(below) > 0; {
			next := below[len(below)-1]
			below = below[:len(below)-1]
			if known := d.find(g, next.entity); known != nil {
				if *known == next.depth {
					continue
				}
				*known = next.depth
			}
			children := x.Holders(next.entity)
			if steps -= len(children); steps < 0 {
				return false
			}
			for _, child := range children {
				if child != next.entity {
					below = append(below, depthOf{child, next.depth + 1})
				}
			}
		}
	}
	return true
}
