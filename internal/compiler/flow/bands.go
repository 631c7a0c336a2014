package flow

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file makes few checks of the many that a call would start with. Of indices that are a
// constant apart, as x[i-1], x[i] and x[i+1], only the outer two need one.

// A band is indices that every row checks against one limit. They start at base plus low to high.
type band struct {
	base      poly
	slope     int64
	limit     *Node
	low, high int64
}

// addToBand notes that an index must be in range in all rows, and reports whether it could.
func (b *builder) addToBand(index line, limit *Node) bool {
	slope, known := index.slope.constant()
	base, offset := index.at(expand(b.First)), int64(0)
	if len(base) > 0 && len(base[0].atoms) == 0 {
		base, offset = base[1:], base[0].factor
	}
	if !known || slope != int64(int32(slope)) || offset != int64(int32(offset)) {
		return false
	}
	i := slices.IndexFunc(b.bands, func(old band) bool { return old.slope == slope && old.limit == limit && old.base.equal(base) })
	if i < 0 {
		i, b.bands = len(b.bands), append(b.bands, band{base, slope, limit, offset, offset})
	}
	b.bands[i].low, b.bands[i].high = min(b.bands[i].low, offset), max(b.bands[i].high, offset)
	return true
}

// clipBands limits the rows to those in which all bands are in range, with one division for each speed.
func (b *builder) clipBands() {
	var speeds []int64
	room := map[int64]*Node{}
	for _, band := range b.bands {
		low, high := b.compute(band.base.plus(constant(band.low))), b.compute(band.base.plus(constant(band.high)))
		b.require(b.below(low, band.limit))
		b.require(b.below(high, band.limit))
		speed, distance := band.slope, b.do(ir.Sub, band.limit, high)
		if speed < 0 {
			speed, distance = -speed, b.do(ir.Add, low, b.int(1))
		}
		switch {
		case speed == 0:
		case room[speed] == nil:
			speeds, room[speed] = append(speeds, speed), distance
		default:
			room[speed] = b.do(ir.Min, room[speed], distance)
		}
	}
	for _, speed := range speeds {
		b.limit(b.truth(true), b.truth(true), b.steps(room[speed], b.int(speed)))
	}
}
