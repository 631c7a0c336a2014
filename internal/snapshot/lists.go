package snapshot

import (
	"slices"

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

// deriveLists works out the lists of a decoded image, and checks that its links are ones a world could have.
func (m *Image) deriveLists() (err *fault.Report) {
	m.lists = m.lists[:0]
	var relations []*schema.Component
	found := map[*schema.Component][]link{}
	for i := range m.tables {
		t := &m.tables[i]
		t.eachColumn(func(c *schema.Component, _, column int) {
			for row, position := range t.columns[column].positions {
				switch target := le.Uint64(t.columns[column].data[8*row:]); {
				case target == 0 && position == 0:
				case m.entities.Find(target) == nil || target == t.entities[row] && !c.Relation.AllowSelf:
					err = corrupt("a link of %q leads to a dead entity, or to its holder", c.Name)
				default:
					if found[c] == nil {
						relations = append(relations, c)
						found[c] = make([]link, 0, m.holders(c))
					}
					found[c] = append(found[c], link{slots.Slot(t.entities[row]), slots.Slot(target), position})
				}
			}
		})
	}
	if err != nil || len(relations) == 0 {
		return err
	}
	slices.SortFunc(relations, schema.ByName)
	checks, above := make([]listCheck, len(m.entities.Records)), make([]uint64, len(m.entities.Records))
	for _, c := range relations {
		if !m.appendLists(c, found[c], checks) {
			return corrupt("the positions in a list of %q leave a gap or collide", c.Name)
		}
		for _, l := range found[c] {
			above[l.holder] = uint64(l.target) + 1
		}
		if links.FirstInCycle(above, c.Relation) >= 0 {
			return corrupt("the links of %q have a cycle", c.Name)
		}
		for _, l := range found[c] {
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
