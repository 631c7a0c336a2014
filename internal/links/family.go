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

// OrderHolders sorts the holders of each live target by their rank. Those with equal ranks keep their order.
func (x *Index) OrderHolders(targets []uint64, rank func(holder uint64) uint64) {
	for _, target := range targets {
		holders := x.Holders(target)
		if len(holders) < 2 {
			continue
		}
		slices.SortFunc(holders, func(a, b uint64) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(x.Position(a), x.Position(b)))
		})
		for i, holder := range holders {
			x.peek(holder).position = uint32(i)
		}
	}
}
