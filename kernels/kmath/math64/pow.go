package math64

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

// Pow returns x to the power y, within 0.9 ulp.
func Pow(x, y float64) float64 {
	l := longLog(math.Abs(x))
	t := product(y, l.hi)
	t.lo = math.FMA(y, l.lo, t.lo)
	if math.Abs(t.hi) > 750 {
		t = pair{math.Copysign(750, t.hi), 0}
	}

	// Only the last sum has much of an error, so a result that is a float64 is exact.
	e := exponentialOfPair(t)
	head := sum(1, e.r)
	p := scale(head.hi+(head.lo+e.tail), e.k)
	if !(ieee.PositiveFinite(x) && math.Abs(y) <= math.MaxFloat64) {
		p = ieee.SpecialPow(x, y, p)
	}
	return p
}

// longLog returns ln(x) to about 64 bits, for a positive and finite x. Pow needs
// them because it magnifies the relative error by up to 745.
func longLog(x float64) pair {
	const (
		ln2Short = 0x2c5c85fdf47p-42 // 42 bits, so its product with any exponent is exact
		twelfth  = 0x1.5555555555555p-4
	)
	k, f := split(x)

	// ln(1+f) = 2*atanh(u/2), where u = f / (1 + f/2). The error of u is carried
	// through the first terms of the derivative, 1 / (1 - u²/4).
	half := float64(0.5 * f)
	inverse := float64(1 / (1 + half))
	u := float64(f * inverse)
	z := product(u, u)
	missed := float64(math.FMA(-u, half, f-u) * inverse)
	slope := math.FMA(math.FMA(z.hi, 1.0/16, 0.25), z.hi, 1)

	// 2*atanh(u/2) = u + u³*w, where w = 1/12 + u²*powPoly.
	cube := product(z.hi, u)
	cube.lo = math.FMA(z.lo, u, cube.lo)
	p := powPoly(z.hi)
	w := math.FMA(z.hi, p, twelfth)
	wRest := math.FMA(z.hi, p, twelfth-w) + math.FMA(z.lo, p, 1.0/12-twelfth)
	tail := product(cube.hi, w)
	tail.lo = math.FMA(cube.hi, wRest, math.FMA(cube.lo, w, tail.lo))

	head := sum(float64(k*ln2Short), u)
	all := sum(head.hi, tail.hi)
	small := math.FMA(k, math.Ln2-ln2Short, math.FMA(missed, slope, tail.lo))
	return pair{all.hi, (head.lo + all.lo) + small}
}
