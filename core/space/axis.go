package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core"
)

// Axis is one direction of a space.
//
// On an open axis, the offset from a to b is b - a. On a periodic one, a and b are first rounded to the spacing of
// floats as large as the period. The offset is then exactly b - a, less the multiple of the period that brings it
// nearest to 0. So a position may lie in any image of the box, and the offset back is always the exact opposite.
type Axis[F Float] struct {
	Field  core.Field[F]
	Period F // the length of the box, or 0 if the axis is open
}

// A ruler holds what it takes to place a coordinate on an axis.
type ruler struct {
	period, perPeriod float64 // both 0 if the axis is open
	step, perStep     float64 // the spacing of floats at the period, which is a power of two
	limit             float64 // of a coordinate's magnitude
	origin            float64 // the coordinate that is placed at 0: a multiple of the step, within half a period of 0
}

// precision returns the bits in the significand of F, and its largest value.
func precision[F Float]() (bits int, largest float64) {
	if _, narrow := any(F(0)).(float32); narrow {
		return 24, math.MaxFloat32
	}
	return 53, math.MaxFloat64
}

func newRuler[F Float](period F) ruler {
	bits, largest := precision[F]()
	if period == 0 {
		return ruler{limit: largest}
	}
	length := float64(period)
	_, exponent := math.Frexp(length)
	step := math.Ldexp(1, exponent-bits)
	// Up to the limit, a coordinate still tells eight places in the box apart.
	return ruler{length, 1 / length, step, 1 / step, math.Ldexp(length, bits-4), 0}
}

// from returns the ruler with its origin at x.
func (r ruler) from(x float64) ruler {
	r.origin = 0
	r.origin = r.place(x, 0)
	return r
}

// place returns the image of x, less the origin, that is nearest to anchor. All images within a period of 0 are exact in the
// space's float type, because they are multiples of the step.
func (r ruler) place(x, anchor float64) float64 {
	if r.period == 0 {
		return x
	}
	x = math.RoundToEven(x*r.perStep) * r.step
	if r.origin != 0 { // into the box first, where the difference is exact
		x = r.shortest(math.FMA(-math.RoundToEven(x*r.perPeriod), r.period, x)) - r.origin
	}
	if turns := math.RoundToEven((x - anchor) * r.perPeriod); turns != 0 {
		x = math.FMA(-turns, r.period, x)
	}
	return anchor + r.shortest(x-anchor) // the turns may be one off, far from the box
}

// shortest returns the offset to the nearest image, given one of at most a period and a half.
func (r ruler) shortest(d float64) float64 {
	if 2*d > r.period {
		return d - r.period
	} else if 2*d < -r.period {
		return d + r.period
	}
	return d
}

// holds reports whether x can be placed.
func (r ruler) holds(x float64) bool { return math.Abs(x) <= r.limit }

// rulers are those of the three axes. In a plane, the third is open and all coordinates on it are 0.
type rulers struct{ x, y, z ruler }

func (r *rulers) all() [3]ruler { return [3]ruler{r.x, r.y, r.z} }
