// Package ieee holds the steps on float64 values that the float32 and float64
// maths share. It is written for kernels, as they are.
package ieee

import "math"

// Pow2 returns 2^k for a whole k from -1022 to 1023. For NaN it is arbitrary.
func Pow2(k float64) float64 {
	return math.Float64frombits(math.Float64bits(float64(k)+(0x1p52+1023)) << 52)
}

// Split returns the whole k and the f for which x = 2^k * (1+f), with 1+f between
// the roots of 1/2 and of 2. They are arbitrary, but finite, unless x is positive,
// normal and finite.
func Split(x float64) (k, f float64) {
	const (
		rootHalfBits = 0x3fe6a09e667f3bcd
		oneBits      = 0x3ff0000000000000
		twoTo52Bits  = 0x4330000000000000
	)
	bits := math.Float64bits(x) + (oneBits - rootHalfBits)
	k = math.Float64frombits(bits>>52|twoTo52Bits) - (0x1p52 + 1023)
	f = math.Float64frombits(bits&(1<<52-1)+rootHalfBits) - 1
	return k, f
}

// PositiveFinite reports whether 0 < x < +Inf.
func PositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// SpecialLog returns the logarithm, to any base above 1, of an x that is not
// [PositiveFinite].
func SpecialLog(x float64) float64 {
	if x == 0 {
		return math.Inf(-1)
	}
	if x < 0 {
		return math.NaN()
	}
	return x
}

// SpecialPow returns x^y as math.Pow defines it, given p, which is |x|^y if x is
// finite and not 0 and y is finite.
func SpecialPow(x, y, p float64) float64 {
	size := math.Abs(x)
	finiteY := math.Abs(y) <= math.MaxFloat64
	whole := math.Trunc(y) == y
	switch {
	case y == 0 || x == 1:
		return 1
	case x != x || y != y:
		return math.NaN()
	case x == -1 && !finiteY:
		return 1
	case !PositiveFinite(size) || !finiteY:
		p = 0
		if (size > 1) == (y > 0) {
			p = math.Inf(1)
		}
	case x < 0 && !whole:
		return math.NaN()
	}
	if half := float64(0.5 * y); whole && math.Trunc(half) != half {
		return math.Copysign(p, x)
	}
	return p
}

// InverseCbrt returns x^(-1/3) with a relative error under 2^-15, for a positive,
// normal and finite x.
func InverseCbrt(x float64) float64 {
	// A float's bits are nearly a linear function of its logarithm. The offset was
	// found by search, for the least maximum of |e|, which is 0.103.
	const offset, third = 0x553ee8 << 40, (1 << 32) / 3
	high := uint32(math.Float64bits(x) >> 32)
	y := math.Float64frombits(offset - uint64(high)*uint64(third))

	// The result is y * (1-e)^(-1/3), by four terms of the binomial series.
	e := 1 - float64(float64(x*y)*float64(y*y))
	p := float64(e*(14.0/81)) + 2.0/9
	p = float64(e*p) + 1.0/3
	return y + float64(float64(y*e)*p)
}
