package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// A region is a box around a peer's entities. On a periodic axis it may lie across the seam, and then ends past half the period.
// An empty region has its ends the wrong way round.
type region [3]interval

type interval struct{ lo, hi float64 }

// regionOf returns a small region around some points.
func regionOf[F Float](points []pairrt.Point[F], r *rulers) region {
	const arcs = 64
	rulers := r.all()
	var occupied [3]uint64
	for i := range points {
		for axis, x := range coordinates(&points[i]) {
			occupied[axis] |= 1 << (uint(int((x*rulers[axis].perPeriod+0.5)*arcs)) % arcs)
		}
	}
	// Each circle is cut open in its widest gap.
	var cuts [3]float64
	var around region
	for axis, ruler := range rulers {
		widest, width := 0, 0
		for arc := range 2 * arcs {
			if width++; occupied[axis]>>(arc%arcs)&1 != 0 {
				width = 0
			} else if width > widest {
				widest, cuts[axis] = width, (float64(arc%arcs)+0.5)/arcs*ruler.period-ruler.period/2
			}
		}
		around[axis] = interval{math.Inf(1), math.Inf(-1)}
	}
	for i := range points {
		for axis, x := range coordinates(&points[i]) {
			if x < cuts[axis] {
				x += rulers[axis].period
			}
			if ends := &around[axis]; x < ends.lo || x > ends.hi {
				*ends = interval{min(ends.lo, x), max(ends.hi, x)}
			}
		}
	}
	return around
}

func coordinates[F Float](p *pairrt.Point[F]) [3]float64 {
	return [3]float64{float64(p.X), float64(p.Y), float64(p.Z)}
}

// gap returns the distance between two intervals, the short way round. It allows for the rounding of ends that are past the seam.
func (r *ruler) gap(a, b interval) float64 {
	ahead, behind := b.lo-a.hi, a.lo-b.hi
	least := math.Inf(1)
	for _, turn := range [3]float64{0, r.period, -r.period} {
		if d := max(ahead+turn, behind-turn); d < least {
			least = d
		}
	}
	return max(least-8*r.step, 0)
}

// near reports whether two regions may hold points that are less than a distance apart. Every CPU gives the same answer.
func (r *rulers) near(a, b *region, distance float64) bool {
	var sum float64
	for axis, ruler := range [3]*ruler{&r.x, &r.y, &r.z} {
		gap := ruler.gap(a[axis], b[axis])
		if sum += float64(gap * gap); !(sum < distance*distance) {
			return false
		}
	}
	return true
}
