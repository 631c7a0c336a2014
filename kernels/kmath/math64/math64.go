// Package math64 is package math's functions for kernels. In a kernel a call of
// math.Exp means [Exp], and so on for each name here. Call them directly to get the
// kernel's results in ordinary Go.
//
// Each has the special cases of its namesake, takes any argument, and gives the
// same bits on every CPU and platform, which package math does not. Which NaN comes
// out is not promised. Functions that are one instruction, such as math.Sqrt,
// math.RoundToEven and math.FMA, are the same everywhere and so are not here.
//
// Errors are stated in ulps: units in the last place of the exact result. They are
// the largest measured against math/big, with a small margin, not proven bounds.
package math64

import "math"

// Throughout the package each product and quotient that may reach a sum is converted
// to its own type, which forbids the compiler to fuse the two. So is an argument
// that is added to in a function small enough to inline. In a kernel both arms of
// an if are paid for unless no lane takes one, so only rare cases have long arms.

// IsNaN reports whether f is NaN.
func IsNaN(f float64) bool { return f != f }

// IsInf reports whether f is +Inf if sign > 0, -Inf if sign < 0, and either if
// sign is 0.
func IsInf(f float64, sign int) bool {
	return sign >= 0 && f > math.MaxFloat64 || sign <= 0 && f < -math.MaxFloat64
}

// Signbit reports whether x is negative or -0. It is false for every NaN, since the
// sign of a computed NaN differs between CPUs.
func Signbit(x float64) bool { return x == x && math.Copysign(1, x) < 0 }

// Min returns the smaller of x and y. Unlike the built-in min, it is -Inf if one is
// -Inf and the other NaN.
func Min(x, y float64) float64 {
	if IsInf(x, -1) || IsInf(y, -1) {
		return math.Inf(-1)
	}
	return min(x, y)
}

// Max returns the larger of x and y. Unlike the built-in max, it is +Inf if one is
// +Inf and the other NaN.
func Max(x, y float64) float64 {
	if IsInf(x, 1) || IsInf(y, 1) {
		return math.Inf(1)
	}
	return max(x, y)
}

// Round returns the nearest whole number, with halves rounded away from zero.
func Round(x float64) float64 {
	const underHalf = 0.5 - 0x1p-54 // adding 0.5 would round this very number up to 1
	return math.Trunc(float64(x) + math.Copysign(underHalf, x))
}

// Mod returns the exact remainder of x/y, with the sign of x. It is NaN if x is
// infinite or y is 0, and x if only y is infinite.
func Mod(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	q := float64(a / b)
	r := remainder(a, b, q)
	if !(q < 0x1p52 && b <= math.MaxFloat64) {
		r = longRemainder(a, b)
	}
	return math.Copysign(r, x)
}

// remainder returns a mod b, given a rounded quotient q of at most 2^52.
func remainder(a, b, q float64) float64 {
	r := math.FMA(-math.Trunc(q), b, a)
	if r < 0 { // q was rounded up to a whole number
		r += b
	}
	return r
}

// longRemainder returns a mod b for any sizes, by long division in base 2^50.
func longRemainder(a, b float64) float64 {
	if !(a <= math.MaxFloat64 && b > 0) {
		return math.NaN()
	}
	if a < b {
		return a
	}
	multiple := b
	for float64(a*0x1p-52) >= multiple {
		multiple = float64(multiple * 0x1p50)
	}
	for multiple >= b {
		a = remainder(a, multiple, float64(a/multiple))
		multiple = float64(multiple * 0x1p-50)
	}
	return a
}

// A pair is the number hi + lo, which has more bits than a float64.
type pair struct{ hi, lo float64 }

// sum returns a + b exactly. It needs a to be a multiple of the ulp of b, as it is
// if |a| >= |b|.
func sum(a, b float64) pair {
	hi := a + b
	return pair{hi, (a - hi) + b}
}

// product returns a * b exactly, unless that overflows or underflows.
func product(a, b float64) pair {
	hi := float64(a * b)
	return pair{hi, math.FMA(a, b, -hi)}
}

// quotient returns n / d, for pairs whose lo is only a rounding error.
func quotient(n, d pair) float64 {
	inverse := float64(1 / d.hi)
	q := float64(n.hi * inverse)
	residual := math.FMA(-q, d.hi, n.hi) + math.FMA(-q, d.lo, n.lo)
	return math.FMA(residual, inverse, q)
}
