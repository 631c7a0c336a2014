package kmath

import "math"

const (
	ln2High = 0x1.62e4p-1 // 15 bits, so its product with any exponent is exact
	ln2Low  = math.Ln2 - ln2High
)

// Exp returns e to the power x, within 1 ulp. It overflows to +Inf above 88.72,
// and falls through the subnormals to 0 below -103.97. Exp(0) is 1, Exp(-Inf) is 0,
// Exp(+Inf) is +Inf and Exp(NaN) is NaN.
func Exp(x float32) float32 {
	const (
		round     = 0x1.8p23 // adding it leaves the nearest integer in the low bits
		roundBits = 0x4b400000
	)
	if x > 89 {
		x = 89
	}
	if x < -104 {
		x = -104
	}

	// x = k*ln(2) + r, with |r| <= ln(2)/2.
	rounded := horner(x, math.Log2E, round)
	k := rounded - round
	r := x - float32(k*ln2High) - float32(k*ln2Low)
	p := horner(horner(0.0013834557, r, 0.00836900249), r, 0.0416681357)
	p = horner(horner(p, r, 0.166665182), r, 0.49999994)
	e := 1 + horner(float32(r*r), p, r)

	// 2^k may not be a float32, but its halves are. For NaN they are arbitrary.
	n := int32(math.Float32bits(rounded) - roundBits)
	half := n >> 1
	return float32(float32(e*exp2(half)) * exp2(n-half))
}

// exp2 returns 2^n for n from -126 to 127.
func exp2(n int32) float32 { return math.Float32frombits(uint32(n+127) << 23) }

// Log returns the natural logarithm of x, within 1 ulp. Log(1) is 0, Log(±0) is
// -Inf, Log(+Inf) is +Inf, and Log of a negative number or NaN is NaN.
func Log(x float32) float32 {
	normal := x
	var shift int32
	if x < 0x1p-126 {
		normal, shift = float32(x*0x1p23), -23
	}
	l := logScaled(normal, shift)
	if !(x <= math.MaxFloat32) {
		l = x
	}
	if x == 0 {
		l = -math.Float32frombits(infBits)
	}
	if x < 0 {
		l = math.Float32frombits(nanBits)
	}
	return l
}

// logScaled returns ln(x * 2^shift) for a positive, normal and finite x.
func logScaled(x float32, shift int32) float32 {
	const rootHalfBits = 0x3f3504f3

	// The argument is 2^k * (1+f), with 1+f between the roots of 1/2 and of 2.
	bits := math.Float32bits(x) - rootHalfBits
	k := float32(int32(bits)>>23 + shift)
	f := math.Float32frombits(bits&(1<<23-1)+rootHalfBits) - 1

	// ln(1+f) = 2*atanh(s) = 2s + s*tail, and 2s = f - h + s*h. The exact term f is
	// added late, so that the errors of the others are small beside it.
	s := float32(f / (2 + f))
	z := float32(s * s)
	tail := float32(horner(horner(0.298709273, z, 0.399775803), z, 0.666667759) * z)
	h := float32(float32(0.5*f) * f)
	small := horner(s, h+tail, float32(k*ln2Low)) - h
	return horner(k, ln2High, f+small)
}
