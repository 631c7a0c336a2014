package snapshot

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// link is a holder's link in a file, by slots.
type link struct{ holder, target, position uint32 }

// listCheck is what checking one relation knows of a slot. Between relations it is all zero.
type listCheck struct {
	count, first uint32 // of its list, and where that starts among all entries
	parent       uint32 // its target's slot plus 1, unless that is itself
	walk         uint32 // the walk toward a root that first came by
}

// deriveLists works out the lists of a decoded image, and checks that its links are ones a world could have.
func (m *Image) deriveLists() (err error) {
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
	checks := make([]listCheck, len(m.entities.Records))
	for _, c := range relations {
		if !m.appendLists(c, found[c], checks) {
			return corrupt("the positions in a list of %q leave a gap or collide", c.Name)
		}
		if !c.Relation.AllowCycles && hasCycle(found[c], checks) {
			return corrupt("the links of %q have a cycle", c.Name)
		}
		for _, l := range found[c] {
			checks[l.holder], checks[l.target] = listCheck{}, listCheck{}
		}
	}
	return nil
}

// appendLists reports whether the positions fill each list exactly.
func (m *Image) appendLists(c *schema.Component, all []link, checks []listCheck) bool {
	first := len(m.lists)
	for _, l := range all {
		if checks[l.target].count++; checks[l.target].count == 1 {
			m.lists = append(m.lists, links.List{Relation: c, Slot: l.target})
		}
	}
	var entries uint32
	for i := first; i < len(m.lists); i++ {
		check := &checks[m.lists[i].Slot]
		m.lists[i].Count, check.first = check.count, entries
		entries += check.count
	}
	taken := make([]bool, entries)
	for _, l := range all {
		check := checks[l.target]
		if l.position >= check.count || taken[check.first+l.position] {
			return false
		}
		taken[check.first+l.position] = true
	}
	return true
}

// hasCycle walks up from each holder until it meets a root or a slot that a walk has passed. If that walk is its
// own, it has gone round.
func hasCycle(all []link, checks []listCheck) bool {
	for _, l := range all {
		if l.holder != l.target {
			checks[l.holder].parent = l.target + 1
		}
	}
	for i, l := range all {
		walk, at := uint32(i+1), &checks[l.holder]
		for at.parent != 0 && at.walk == 0 {
			at.walk, at = walk, &checks[at.parent-1]
		}
		if at.walk == walk {
			return true
		}
	}
	return false
}
