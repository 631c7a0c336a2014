package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// A region is a box around a peer's entities. On a periodic axis it may lie across the seam, in any image of the box.
// An empty region has its ends the wrong way round.
type region struct{ x, y, z interval }

type interval struct{ lo, hi float64 }

// arcs is how many parts a periodic axis is divided into, to find where it is empty.
const arcs = 32

// regionOf returns a small region around some points.
func (s *shape[F]) regionOf(points []pairrt.Point[F]) region {
	r := s.rulers
	x, y, z := s.occupiedArcs(points, r)
	return s.enclose(points, r, Vec3[float64]{r.x.widestGap(x), r.y.widestGap(y), r.z.widestGap(z)})
}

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

// widestGap returns a coordinate in the longest run of empty arcs.
func (r ruler) widestGap(occupied uint32) (at float64) {
	widest, width := 0, 0
	for arc := range 2 * arcs {
		if width++; occupied>>(arc%arcs)&1 != 0 {
			width = 0
		} else if width > widest {
			widest, at = width, (float64(arc%arcs)+0.5)/arcs*r.period
		}
	}
	return at
}

// enclose returns the region of the points' images that lie within a period above the cuts.
//
//stoa:kernel enclose32 F=float32
//stoa:kernel enclose64 F=float64
func enclose[F Float](points []pairrt.Point[F], r rulers, cuts Vec3[float64]) region {
	far := math.Inf(1)
	loX, loY, loZ, hiX, hiY, hiZ := far, far, far, -far, -far, -far
	for _, p := range points {
		x, y, z := r.x.above(float64(p.X), cuts.X), r.y.above(float64(p.Y), cuts.Y), r.z.above(float64(p.Z), cuts.Z)
		loX, loY, loZ = min(loX, x), min(loY, y), min(loZ, z)
		hiX, hiY, hiZ = max(hiX, x), max(hiY, y), max(hiZ, z)
	}
	return region{interval{loX, hiX}, interval{loY, hiY}, interval{loZ, hiZ}}
}

// above returns the first image of x that is not below the cut.
func (r ruler) above(x, cut float64) float64 {
	return x - float64(math.Floor((x-cut)*r.perPeriod)*r.period)
}

// turn returns the middle of an interval in periods, which is 0 on an open axis.
func (r ruler) turn(i interval) float64 {
	return (float64(i.lo*r.perPeriod) + float64(i.hi*r.perPeriod)) / 2
}

// gap returns the distance between two intervals, the short way round, or NaN if one is empty. It allows for the rounding
// of ends that are past the seam.
func (r ruler) gap(a, b interval) float64 {
	shift := float64(math.RoundToEven(r.turn(a)-r.turn(b)) * r.period)
	return max(max(b.lo+shift-a.hi, a.lo-shift-b.hi)-float64(16*r.step), 0)
}

// near reports whether two regions may hold points that are less than a distance apart. Every CPU gives the same answer.
func (r rulers) near(a, b region, distance float64) bool {
	return Vec3[float64]{r.x.gap(a.x, b.x), r.y.gap(a.y, b.y), r.z.gap(a.z, b.z)}.Len2() < distance*distance
}

// nearRegion flags with 1 each point that may be less than a distance from a region.
//
//stoa:kernel nearRegion32 F=float32
//stoa:kernel nearRegion64 F=float64
func nearRegion[F Float](flags []uint8, points []pairrt.Point[F], r rulers, to region, distance float64) {
	for i, p := range points {
		x, y, z := float64(p.X), float64(p.Y), float64(p.Z)
		var flag uint8
		if r.near(region{interval{x, x}, interval{y, y}, interval{z, z}}, to, distance) {
			flag = 1
		}
		flags[i] = flag
	}
}
