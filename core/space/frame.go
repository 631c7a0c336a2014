package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// Each peer measures a periodic axis from an origin of its own, in the middle of its box or of its entities. From a common one,
// the seam would run along some border, and those who had crossed it would lie at the far end of the axis, in groups
// with long lists. An origin is a multiple of the axis's step, so no offset depends on it.

// centre moves the origins so that the seams lie where this peer has no points, and reports whether any has moved.
// Both sides must then be anchored afresh.
func (h *halo[F]) centre() bool {
	before := h.own.frame
	x, y, z := h.own.occupiedArcs(h.own.local(), before)
	if h.other != h.own {
		otherX, otherY, otherZ := h.own.occupiedArcs(h.other.local(), before)
		x, y, z = x|otherX, y|otherY, z|otherZ
	}
	after := rulers{h.centred(0, before.x, x), h.centred(1, before.y, y), h.centred(2, before.z, z)}
	h.own.frame, h.other.frame = after, after
	return after != before
}

// centred returns the ruler for an axis, with its seam outside this peer's box if it has one. The widest gap between the
// points may lie inside the box, and a region that went round the other way would take in the other peers' entities.
func (h *halo[F]) centred(axis int, r ruler, occupied uint32) ruler {
	if x, ok := h.Middle(axis); ok && r.period > 0 && r.holds(x) {
		return r.from(x)
	}
	return r.centred(occupied)
}

// arcs is how many parts a periodic axis is divided into, to find where it is empty. The first starts at the origin.
const arcs = 32

// occupiedArcs returns, for each axis, a bit for each arc that has a point.
//
//stoa:kernel occupiedArcs32 F=float32
//stoa:kernel occupiedArcs64 F=float64
func occupiedArcs[F Float](points []pairrt.Point[F], r rulers) (x, y, z uint32) {
	for _, p := range points {
		x |= r.x.arc(float64(p.X))
		y |= r.y.arc(float64(p.Y))
		z |= r.z.arc(float64(p.Z))
	}
	return x, y, z
}

func (r ruler) arc(x float64) uint32 {
	return 1 << (int32(math.Floor(x*r.perPeriod*arcs)) & (arcs - 1))
}

// centred returns the ruler with its seam in the middle of the longest run of empty arcs, unless it is near there already.
func (r ruler) centred(occupied uint32) ruler {
	first, length := longestGap(occupied)
	off := math.Remainder(float64(first)+float64(length)/2-arcs/2, arcs) // in arcs
	if r.period == 0 || length == 0 || math.Abs(off) <= float64(length)/4 {
		return r
	}
	return r.from(r.origin + off/arcs*r.period)
}

// longestGap returns the longest run of clear bits, which may wrap around.
func longestGap(occupied uint32) (first, length int) {
	run := 0
	for arc := range 2 * arcs {
		if run++; occupied>>(arc%arcs)&1 != 0 {
			run = 0
		} else if run > length {
			first, length = arc+1-run, run
		}
	}
	return first, length
}
