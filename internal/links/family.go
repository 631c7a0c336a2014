package links

import (
	"cmp"
	"slices"
)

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
