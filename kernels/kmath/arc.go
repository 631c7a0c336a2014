package kmath

import "math"

const (
	halfPiHigh = 0x1.921fb6p0
	halfPiLow  = math.Pi/2 - halfPiHigh
)

// Atan2 returns the angle of the point (x, y), from -π to π, within 2 ulp. Zeros,
// infinities and NaN give what they do in [math.Atan2].
func Atan2(y, x float32) float32 {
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

// Atan returns the arctangent of x, within 1.6 ulp.
func Atan(x float32) float32 { return Atan2(x, 1) }

// Asin returns the arcsine of x, within 1.3 ulp. It is NaN for |x| > 1.
func Asin(x float32) float32 {
	size := Abs(x)
	s, tail := smallAsin(size)
	a := s + tail
	if size > 0.5 {
		head := horner(-2, s, halfPiHigh)
		lost := horner(-2, s, halfPiHigh-head)
		a = head + horner(-2, tail, lost+halfPiLow)
	}
	return copysign(a, x)
}

// Acos returns the arccosine of x, within 1.3 ulp. It is NaN for |x| > 1.
func Acos(x float32) float32 {
	size := Abs(x)
	s, tail := smallAsin(size)
	quarters, times := float32(1), copysign(1, -x)
	if size > 0.5 {
		quarters, times = 1+times, float32(-2*times)
	}
	return horner(quarters, halfPiHigh, horner(times, s, horner(times, tail, float32(quarters*halfPiLow))))
}

// smallAsin returns an angle of at most π/6 as s + tail. It is asin(x) for an x from
// 0 to 1/2, and acos(x)/2 above that.
func smallAsin(x float32) (s, tail float32) {
	s, z := x, float32(x*x)
	if x > 0.5 {
		z = horner(-0.5, x, 0.5)
		s = Sqrt(z)
	}
	return s, float32(float32(s*z) * asinPoly(z))
}
