package kmath

import "math"

// Sin returns the sine of x radians, within 1.6 ulp for |x| <= 2^26.
//
// From there to 2^30 the error is below 2^-22. Past that, where neighbouring
// floats are twenty turns apart, x counts as 0. Sin(±0) is ±0, and Sin of an
// infinity or NaN is NaN.
func Sin(x float32) float32 {
	a := reduce(x)
	s := sinQuarters(a.rest, a.quarters)
	if x == 0 {
		s = x
	}
	return s
}

// Cos returns the cosine of x radians, with the errors and the range of [Sin].
// Cos of an infinity or NaN is NaN.
func Cos(x float32) float32 {
	a := reduce(x)
	return sinQuarters(a.rest, a.quarters+1)
}

// An angle is quarters*π/2 + rest, with |rest| <= π/4.
type angle struct {
	quarters uint32
	rest     float32
}

// reduce works in float64, so that rest keeps all its bits however close x is to
// a multiple of π/2.
func reduce(x float32) angle {
	const (
		round      = 0x1.8p52      // adding and subtracting it rounds to an integer
		halfPiHigh = 0x1.921fb54p0 // 27 bits, so its product with k is exact
		halfPiLow  = math.Pi/2 - halfPiHigh
	)
	nan := x - x // 0 for a finite x
	if !(Abs(x) <= 0x1p30) {
		x = 0
	}
	wide := float64(x)
	k := float64(float64(wide*(2/math.Pi))+round) - round
	rest := wide - float64(k*halfPiHigh) - float64(k*halfPiLow)
	return angle{quarters: uint32(int32(k)), rest: float32(rest) + nan}
}

// sinQuarters returns sin(quarters*π/2 + r) for |r| <= π/4.
func sinQuarters(r float32, quarters uint32) float32 {
	z := float32(r * r)
	var s float32
	if quarters&1 == 0 {
		p := horner(horner(-0.000195185989, z, 0.00833219104), z, -0.166666552)
		s = r + float32(float32(r*z)*p)
	} else {
		p := horner(horner(2.44306702e-05, z, -0.00138873013), z, 0.0416666456)
		s = horner(horner(p, z, -0.5), z, 1)
	}
	if quarters&2 != 0 {
		s = -s
	}
	return s
}

// Atan2 returns the angle of the point (x, y), from -π to π, within 2 ulp. Zeros,
// infinities and NaN give what they do in [math.Atan2].
func Atan2(y, x float32) float32 {
	const (
		halfPiHigh = 0x1.921fb6p0
		halfPiLow  = math.Pi/2 - halfPiHigh
	)
	ax, ay := Abs(x), Abs(y)
	low, high := ay, ax
	if ay > ax {
		low, high = ax, ay
	}
	t := float32(low / high)
	if low == high { // two infinities or two zeros have no quotient
		t = 1
		if high == 0 {
			t = 0
		}
	}

	// The size of the angle is quarters*π/2 + atan(t), once t has its sign.
	var quarters float32
	if ay > ax {
		quarters, t = 1, -t
	}
	if int32(math.Float32bits(x)) < 0 {
		quarters, t = 2-quarters, -t
	}
	z := float32(t * t)
	p := horner(horner(horner(-0.001797345, z, 0.0109135425), z, -0.0311485715), z, 0.0579083934)
	p = horner(horner(horner(p, z, -0.0839992985), z, 0.109509304), z, -0.142640159)
	p = horner(horner(p, z, 0.199985296), z, -0.333332986)
	size := horner(quarters, halfPiHigh, t) + horner(quarters, halfPiLow, float32(float32(t*z)*p))
	return float32(math.Copysign(float64(size), float64(y)))
}
