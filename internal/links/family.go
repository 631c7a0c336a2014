package links

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/slots"
)

// Family fills a roster with a live entity and all that cascades from it, level by level.
func (s *Set) Family(r *slots.Roster, root uint64) {
	r.Reset()
	r.List = append(r.List, root)
	for i := 0; i < len(r.List); i++ {
		for _, x := range s.Indexes {
			if !x.Relation.Cascade {
				continue
			}
			for _, holder := range x.Holders(r.List[i]) {
				if r.Find(holder) < 0 {
					r.List = append(r.List, holder)
				}
			}
		}
	}
}

// OrderLike puts the holders of each copy, which are all copies, in the order that their originals have.
func (s *Set) OrderLike(copies, originals *slots.Roster) {
	for _, x := range s.Indexes {
		position := func(holder uint64) uint32 { return x.Position(originals.List[copies.Find(holder)]) }
		for _, target := range copies.List {
			holders := x.Holders(target)
			if len(holders) < 2 {
				continue
			}
			slices.SortFunc(holders, func(a, b uint64) int { return cmp.Compare(position(a), position(b)) })
			for i, holder := range holders {
				x.peek(holder).position = uint32(i)
			}
		}
	}
}
