package math64

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

// Hypot returns Sqrt(p*p + q*q), within 1 ulp, with no needless overflow or
// underflow. It is +Inf if either is infinite, even if the other is NaN.
func Hypot(p, q float64) float64 {
	p, q = math.Abs(p), math.Abs(q)
	high, low := max(p, q), min(p, q)
	h := norm(high, low)
	if !(h >= 0x1p-450 && h <= math.MaxFloat64) {
		in, out := 0x1p600, 0x1p-600
		if high > 1 {
			in, out = out, in
		}
		h = float64(norm(float64(high*in), float64(low*in)) * out)
		if IsInf(p, 1) || IsInf(q, 1) {
			h = math.Inf(1)
		}
	}
	return h
}

func norm(high, low float64) float64 { return math.Sqrt(math.FMA(high, high, float64(low*low))) }

// Cbrt returns the cube root of x, within 0.6 ulp.
func Cbrt(x float64) float64 {
	a, unit := math.Abs(x), 1.0
	if a < 0x1p-900 {
		a, unit = float64(a*0x1p300), 0x1p-100
	}

	// One more step takes y to 43 bits. The last, Newton's, has an exact residual.
	y := ieee.InverseCbrt(a)
	e := math.FMA(float64(-a*y), float64(y*y), 1)
	y = math.FMA(float64(y*e), math.FMA(e, 2.0/9, 1.0/3), y)
	yy := float64(y * y)
	r := float64(a * yy)
	square := product(r, r)
	residual := math.FMA(-square.lo, r, math.FMA(-square.hi, r, a))
	r = float64(math.FMA(residual, float64(yy*(1.0/3)), r) * unit)
	if !ieee.PositiveFinite(a) {
		r = a
	}
	return math.Copysign(r, x)
}
