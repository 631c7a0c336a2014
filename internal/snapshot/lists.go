package snapshot

import (
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// link is a holder's link in a file, by slots.
type link struct{ holder, target, position uint32 }

// listCheck is what checking one relation knows of a slot's list: its length, and where it ends among all entries.
// Between relations it is zero.
type listCheck struct{ count, end uint32 }

// eachLink visits the links of a relation in a decoded image, or those of all if c is nil.
func (m *Image) eachLink(c *schema.Component, visit func(holder, target uint64, position uint32)) {
	for i := range m.tables {
		t := &m.tables[i]
		t.eachColumn(func(owner *schema.Component, _, column int) {
			positions, targets := t.columns[column].positions, t.columns[column].data
			for row := 0; row < len(positions) && (c == nil || owner == c); row++ {
				if target := le.Uint64(targets[8*row:]); target != 0 || positions[row] != 0 {
					visit(t.entities[row], target, positions[row])
				}
			}
		})
	}
}

// deriveLists works out the lists of a decoded image with so many links, and checks that a world could have those.
func (m *Image) deriveLists(defs []definition, holders int64) *fault.Report {
	if m.lists = m.lists[:0]; holders == 0 {
		return nil
	}
	checks, above := make([]listCheck, len(m.entities.Records)), make([]uint64, len(m.entities.Records))
	room := make([]link, 0, holders)
	for _, def := range defs {
		if def.Relation == nil {
			continue
		}
		all, impossible := room, false
		m.eachLink(def.Component, func(holder, target uint64, position uint32) {
			impossible = impossible || m.entities.Find(target) == nil || target == holder && !def.Relation.AllowSelf
			all, above[slots.Slot(holder)] = append(all, link{slots.Slot(holder), slots.Slot(target), position}), uint64(slots.Slot(target))+1
		})
		switch {
		case impossible:
			return corrupt("a link of %q leads to a dead entity, or to its holder", def.Name)
		case !m.appendLists(def.Component, all, checks):
			return corrupt("the positions in a list of %q leave a gap or collide", def.Name)
		case links.FirstInCycle(above, def.Relation) >= 0:
			return corrupt("the links of %q have a cycle", def.Name)
		}
		for _, l := range all {
			above[l.holder], checks[l.target] = 0, listCheck{}
		}
	}
	return nil
}

// appendLists reports whether the positions fill each list exactly.
func (m *Image) appendLists(c *schema.Component, all []link, checks []listCheck) bool {
	for _, l := range all {
		checks[l.target].count++
	}
	holders, used := make([]uint64, len(all)), uint32(0)
	for _, l := range all {
		check := &checks[l.target]
		if check.end == 0 {
			check.end = used + check.count
			m.lists, used = append(m.lists, links.List{Relation: c, Slot: l.target, Holders: holders[used:check.end]}), check.end
		}
		list := holders[check.end-check.count : check.end]
		if l.position >= check.count || list[l.position] != 0 {
			return false
		}
		list[l.position] = slots.Handle(l.holder, m.entities.Records[l.holder].Generation)
	}
	return true
}
