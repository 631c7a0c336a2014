package math64

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

// Erf returns the error function of x, within 1.2 ulp.
func Erf(x float64) float64 {
	size := math.Abs(x)
	if size < 0.5 {
		return math.FMA(x, erfPoly(float64(x*x)), x)
	}
	m, k := scaledErfc(min(size, 6))
	return math.Copysign(math.FMA(-m, ieee.Pow2(k), 1), x)
}

// Erfc returns 1 - Erf(x), within 1.3 ulp even where that is tiny. It falls through
// the subnormals to 0 above 27.23.
func Erfc(x float64) float64 {
	size := math.Abs(x)
	if size < 0.5 {
		head := sum(1, -float64(x))
		return head.hi + math.FMA(-x, erfPoly(float64(x*x)), head.lo)
	}
	c := scale(scaledErfc(min(size, 27.5)))
	if x < 0 {
		c = 2 - c
	}
	return c
}

// scaledErfc returns erfc(x) as m * 2^k, for an x from 1/2 to 27.5.
func scaledErfc(x float64) (m, k float64) {
	// erfc(x) = e^(-x²) * (1+g) / (1+2x). As g is small and nearly flat, the error
	// of its argument matters little.
	g := erfcPoly(float64((x - 3) / (x + 3)))
	e := exponentialOfPair(product(x, -x))
	head := sum(1, e.r)
	n := sum(head.hi, math.FMA(g, head.hi+e.tail, head.lo+e.tail))
	return quotient(n, sum(float64(2*x), 1)), e.k
}
