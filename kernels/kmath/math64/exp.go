package math64

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

const (
	ln2     = 0x1.62e42fefa39efp-1
	ln2Rest = math.Ln2 - ln2
)

// Exp returns e to the power x, within 0.9 ulp. It overflows to +Inf above 709.78,
// and falls through the subnormals to 0 below -745.13.
func Exp(x float64) float64 {
	e := exponentialOf(min(max(x, -750), 750))
	return scale(1+(e.r+e.tail), e.k)
}

// Exp2 returns 2 to the power x, within 1 ulp. It is exact for a whole x.
func Exp2(x float64) float64 {
	x = min(max(x, -1100), 1100)
	k := math.RoundToEven(x)
	r := product(x-k, ln2)
	tail := math.FMA(float64(r.hi*r.hi), expPoly(r.hi), math.FMA(x-k, ln2Rest, r.lo))
	return scale(1+(r.hi+tail), k)
}

// Expm1 returns Exp(x) - 1, within 1.1 ulp even where x is near 0.
func Expm1(x float64) float64 {
	e := exponentialOf(min(max(x, -40), 750))
	m := e.minusOne().hi
	if x > 700 {
		m = scale(1+(e.r+e.tail), e.k)
	}
	return math.Copysign(m, x)
}

// Sinh returns the hyperbolic sine of x, within 1.7 ulp.
func Sinh(x float64) float64 {
	size := math.Abs(x)
	e := exponentialOf(min(size, 750))
	m := e.minusOne()
	s := float64(0.5 * (m.hi + (float64(m.hi/(m.hi+1)) + m.lo)))
	if size > 700 {
		s = scale(1+(e.r+e.tail), e.k-1)
	}
	return math.Copysign(s, x)
}

// Cosh returns the hyperbolic cosine of x, within 1.4 ulp.
func Cosh(x float64) float64 {
	e := exponentialOf(min(math.Abs(x), 750))
	half := scale(1+(e.r+e.tail), e.k-1)
	return half + float64(0.25/half)
}

// Tanh returns the hyperbolic tangent of x, within 1.1 ulp.
func Tanh(x float64) float64 {
	m := exponentialOf(min(float64(2*math.Abs(x)), 40)).minusOne()
	d := m.hi + 2
	return math.Copysign(quotient(m, pair{d, (m.hi - (d - 2)) + m.lo}), x)
}

// An exponential is 2^k * (1 + r + tail), with k whole, |r| <= ln(2)/2 and tail
// about r²/2. Only tail has an error.
type exponential struct{ k, r, tail float64 }

// exponentialOf returns e^x for |x| <= 800.
func exponentialOf(x float64) exponential {
	k := math.RoundToEven(float64(x * math.Log2E))
	return reducedExponential(k, math.FMA(k, -ln2, x), float64(k*-ln2Rest))
}

// exponentialOfPair returns e^x for |x.hi| <= 800 and a tiny x.lo.
func exponentialOfPair(x pair) exponential {
	k := math.RoundToEven(float64(x.hi * math.Log2E))
	return reducedExponential(k, math.FMA(k, -ln2, x.hi), math.FMA(k, -ln2Rest, x.lo))
}

// reducedExponential returns 2^k * e^(r+rest).
func reducedExponential(k, r, rest float64) exponential {
	s := r + rest
	return exponential{k, r, math.FMA(float64(s*s), expPoly(s), rest)}
}

// minusOne returns e - 1, for a k from -1022 to 1023.
func (e exponential) minusOne() pair {
	unit := ieee.Pow2(e.k)
	head := sum(unit-1, float64(unit*e.r))
	return sum(head.hi, math.FMA(unit, e.tail, head.lo))
}

// scale returns m * 2^k, rounded once, for a whole k under 1800 in size and an m
// within a factor of 2^100 of 1.
func scale(m, k float64) float64 {
	if math.Abs(k) > 1022 {
		half := math.Trunc(float64(0.5 * k))
		m, k = float64(m*ieee.Pow2(half)), k-half
	}
	return float64(m * ieee.Pow2(k))
}
