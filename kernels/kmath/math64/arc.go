package math64

import "math"

// Atan2 returns the angle of the point (x, y), from -π to π, within 1.6 ulp.
func Atan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	low, high := ay, ax
	if ay > ax {
		low, high = ax, ay
	}
	t := float64(low / high)
	if low == high { // two infinities or two zeros have no quotient
		t = 1
		if high == 0 {
			t = 0
		}
	}
	var quarters float64
	if ay > ax {
		quarters, t = 1, -t
	}
	if math.Copysign(1, x) < 0 {
		quarters, t = 2-quarters, -t
	}
	return math.Copysign(plusAtan(quarters, t), y)
}

// Atan returns the arctangent of x, within 1.2 ulp.
func Atan(x float64) float64 {
	quarters, t := 0.0, math.Abs(x)
	if t > 1 {
		quarters, t = 1, float64(-1/t)
	}
	return math.Copysign(plusAtan(quarters, t), x)
}

// plusAtan returns quarters*π/2 + atan(t), for |t| <= 1 and 0, 1 or 2 quarters.
func plusAtan(quarters, t float64) float64 {
	z := float64(t * t)
	head := sum(float64(quarters*halfPi), t)
	return head.hi + math.FMA(float64(t*z), atanPoly(z), math.FMA(quarters, halfPiRest, head.lo))
}

// Asin returns the arcsine of x, within 1.3 ulp. It is NaN for |x| > 1.
func Asin(x float64) float64 {
	size := math.Abs(x)
	s, tail := smallAsin(size)
	a := s + tail
	if size > 0.5 {
		head := sum(halfPi, float64(-2*s))
		a = head.hi + math.FMA(-2, tail, head.lo+halfPiRest)
	}
	return math.Copysign(a, x)
}

// Acos returns the arccosine of x, within 1.3 ulp. It is NaN for |x| > 1.
func Acos(x float64) float64 {
	size := math.Abs(x)
	s, tail := smallAsin(size)
	quarters, times := 1.0, math.Copysign(1, -x)
	if size > 0.5 {
		quarters, times = 1+times, float64(-2*times)
	}
	return math.FMA(quarters, halfPi, math.FMA(times, s, math.FMA(times, tail, float64(quarters*halfPiRest))))
}

// smallAsin returns an angle of at most π/6 as s + tail. It is asin(x) for an x from
// 0 to 1/2, and acos(x)/2 above that.
func smallAsin(x float64) (s, tail float64) {
	s, z := x, float64(x*x)
	if x > 0.5 {
		z = math.FMA(-0.5, x, 0.5)
		s = math.Sqrt(z)
	}
	return s, float64(float64(s*z) * asinPoly(z))
}
