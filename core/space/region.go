package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// A region is a box around a peer's entities. On a periodic axis it may lie across the seam, in any image of the box.
// An empty region has its ends the wrong way round.
type region struct{ x, y, z interval }

type interval struct{ lo, hi float64 }

// regionOf returns the region of a side's entities, in the world's coordinates.
func regionOf[F Float](s *side[F]) region {
	return s.enclose(s.local()).moved(s.frame.x.origin, s.frame.y.origin, s.frame.z.origin)
}

func (r region) moved(x, y, z float64) region {
	return region{interval{r.x.lo + x, r.x.hi + x}, interval{r.y.lo + y, r.y.hi + y}, interval{r.z.lo + z, r.z.hi + z}}
}

// enclose returns the box of some points.
//
//stoa:kernel enclose32 F=float32
//stoa:kernel enclose64 F=float64
func enclose[F Float](points []pairrt.Point[F]) region {
	far := math.Inf(1)
	loX, loY, loZ, hiX, hiY, hiZ := far, far, far, -far, -far, -far
	for _, p := range points {
		x, y, z := float64(p.X), float64(p.Y), float64(p.Z)
		loX, loY, loZ = min(loX, x), min(loY, y), min(loZ, z)
		hiX, hiY, hiZ = max(hiX, x), max(hiY, y), max(hiZ, z)
	}
	return region{interval{loX, hiX}, interval{loY, hiY}, interval{loZ, hiZ}}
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
