package kmath

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

// The functions in this file work in float64, whose spare bits absorb cancellation
// and whose range leaves overflow and underflow to the last conversion.

// Pow returns x to the power y, within 0.7 ulp.
func Pow(x, y float32) float32 {
	p := wideExp2(float64(float64(y) * wideLog2(float64(Abs(x)))))
	if !(positiveFinite(x) && Abs(y) <= math.MaxFloat32) {
		p = ieee.SpecialPow(float64(x), float64(y), p)
	}
	return float32(p)
}

// Exp2 returns 2 to the power x, within 0.7 ulp. It is exact for a whole x.
func Exp2(x float32) float32 { return float32(wideExp2(float64(x))) }

// Expm1 returns Exp(x) - 1, within 0.8 ulp even where x is near 0.
func Expm1(x float32) float32 { return copysign(float32(wideExpm1(float64(x))), x) }

// Sinh returns the hyperbolic sine of x, within 0.8 ulp.
func Sinh(x float32) float32 {
	m := wideExpm1(float64(Abs(x)))
	return copysign(float32(0.5*(m+float64(m/(m+1)))), x)
}

// Cosh returns the hyperbolic cosine of x, within 0.7 ulp.
func Cosh(x float32) float32 {
	half := wideExp2(horner64(float64(Abs(x)), math.Log2E, -1))
	return float32(half + float64(0.25/half))
}

// Log2 returns the binary logarithm of x, within 0.6 ulp. It is exact for a power of 2.
func Log2(x float32) float32 { return scaledLog2(float64(x), 1) }

// Log10 returns the decimal logarithm of x, within 0.6 ulp.
func Log10(x float32) float32 { return scaledLog2(float64(x), math.Ln2/math.Ln10) }

// Log1p returns Log(1 + x), within 0.6 ulp even where x is near 0.
func Log1p(x float32) float32 {
	if Abs(x) < 0x1p-25 {
		return x
	}
	return scaledLog2(1+float64(x), math.Ln2)
}

// Hypot returns Sqrt(p*p + q*q), within 0.6 ulp, with no needless overflow or
// underflow. It is +Inf if either is infinite, even if the other is NaN.
func Hypot(p, q float32) float32 {
	if IsInf(Abs(p), 1) || IsInf(Abs(q), 1) {
		return float32(math.Inf(1))
	}
	x, y := float64(p), float64(q)
	return float32(math.Sqrt(float64(x*x) + float64(y*y)))
}

// Cbrt returns the cube root of x, within 0.7 ulp.
func Cbrt(x float32) float32 {
	if !positiveFinite(Abs(x)) {
		return x
	}
	wide := float64(x)
	y := ieee.InverseCbrt(math.Abs(wide))
	yy := float64(y * y)
	r := float64(wide * yy)
	residual := wide - float64(float64(r*r)*r)
	return float32(horner64(residual, float64(yy*(1.0/3)), r))
}

func positiveFinite(x float32) bool { return x > 0 && x <= math.MaxFloat32 }

// wideExp2 returns 2^x to 26 bits, with x held to ±200.
func wideExp2(x float64) float64 {
	unit, m := splitExp2(x)
	return float64(unit * (1 + m))
}

// wideExpm1 returns e^x - 1 to 26 bits, with x held to ±200*ln(2).
func wideExpm1(x float64) float64 {
	unit, m := splitExp2(float64(x * math.Log2E))
	return horner64(unit, m, unit-1)
}

// splitExp2 returns 2^x as unit * (1+m), where unit is a power of 2.
func splitExp2(x float64) (unit, m float64) {
	x = min(max(x, -200), 200)
	k := math.RoundToEven(x)
	f := x - k
	return ieee.Pow2(k), float64(f * exp2Poly(f))
}

// wideLog2 returns log2(x) to 37 bits, for a positive, normal and finite x.
func wideLog2(x float64) float64 {
	k, f := ieee.Split(x)
	s := float64(f / (2 + f))
	return horner64(s, log2Poly(float64(s*s)), k)
}

// scaledLog2 returns factor * log2(x), for an x that is not subnormal.
func scaledLog2(x, factor float64) float32 {
	l := float64(factor * wideLog2(x))
	if !ieee.PositiveFinite(x) {
		l = ieee.SpecialLog(x)
	}
	return float32(l)
}
