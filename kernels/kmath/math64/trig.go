package math64

import (
	"math"
	"math/bits"
)

// The three parts of π/2.
const (
	halfPi     = 0x1.921fb54442d18p0
	halfPiRest = 0x1.1a62633145c07p-54
	halfPiLast = -0x1.f1976b7ed8fbcp-110
)

// Sin returns the sine of x radians, within 0.9 ulp. It is slower past 2^36.
func Sin(x float64) float64 {
	s := sinTurned(x, 0)
	if x == 0 {
		s = x
	}
	return s
}

// Cos returns the cosine of x radians, within 0.9 ulp. It is slower past 2^36.
func Cos(x float64) float64 { return sinTurned(x, 1) }

// sinTurned returns sin(x + quarters*π/2). Its branch comes last, so that a kernel
// that takes both Sin and Cos of x does their common work once.
func sinTurned(x float64, quarters uint64) float64 {
	s := reduceUsual(x).sin(quarters)
	if isHuge(x) {
		s = reduceHuge(x).sin(quarters)
	}
	return s
}

// Sincos returns [Sin] and [Cos] of x, for little more than the cost of one.
func Sincos(x float64) (sin, cos float64) {
	a := reduce(x)
	sin, cos = a.rest.hi+sinTail(a.rest), 1+cosTail(a.rest)
	if a.quarters&1 != 0 {
		sin, cos = cos, -sin
	}
	if a.quarters&2 != 0 {
		sin, cos = -sin, -cos
	}
	if x == 0 {
		sin = x
	}
	return sin, cos
}

// Tan returns the tangent of x radians, within 1.1 ulp. It is slower past 2^36.
func Tan(x float64) float64 {
	if x == 0 {
		return x
	}
	a := reduce(x)
	n, d := sum(a.rest.hi, sinTail(a.rest)), sum(1, cosTail(a.rest))
	if a.quarters&1 != 0 {
		n, d = d, pair{-n.hi, -n.lo}
	}
	return quotient(n, d)
}

// An angle is quarters*π/2 + rest, with |rest| at most a little over π/4. Only the
// low two bits of quarters count.
type angle struct {
	quarters uint64
	rest     pair
}

// sin returns the sine of a + extra*π/2.
func (a angle) sin(extra uint64) float64 {
	a.quarters += extra
	var s float64
	if a.quarters&1 == 0 {
		s = a.rest.hi + sinTail(a.rest)
	} else {
		s = 1 + cosTail(a.rest)
	}
	if a.quarters&2 != 0 {
		s = -s
	}
	return s
}

// sinTail returns sin(r) - r.hi.
func sinTail(r pair) float64 {
	z := float64(r.hi * r.hi)
	return math.FMA(z, math.FMA(r.hi, sinPoly(z), float64(-0.5*r.lo)), r.lo)
}

// cosTail returns cos(r) - 1.
func cosTail(r pair) float64 {
	z := float64(r.hi * r.hi)
	small := math.FMA(float64(z*z), cosPoly(z), float64(-r.hi*r.lo))
	return math.FMA(float64(-0.5*r.hi), r.hi, small)
}

// reduce returns x as an angle, whose rest is NaN unless x is finite.
func reduce(x float64) angle {
	if isHuge(x) {
		return reduceHuge(x)
	}
	return reduceUsual(x)
}

func isHuge(x float64) bool { return math.Abs(x) > 0x1p36 && math.Abs(x) <= math.MaxFloat64 }

// reduceUsual is reduce for an x that is not huge.
func reduceUsual(x float64) angle {
	const round = 0x1.8p52 // adding it leaves the nearest integer in the low bits
	rounded := math.FMA(x, 2/math.Pi, round)
	k := rounded - round
	second := product(k, -halfPiRest)
	r := sum(math.FMA(k, -halfPi, x), second.hi)
	r.lo += math.FMA(k, -halfPiLast, second.lo)
	return angle{math.Float64bits(rounded), r}
}

// reduceHuge is Payne and Hanek's method. It multiplies x by only those 192 bits of
// 2/π that matter: earlier ones add whole turns, and later ones next to nothing.
func reduceHuge(x float64) angle {
	raw := math.Float64bits(math.Abs(x))
	mantissa := raw&(1<<52-1) | 1<<52
	first := raw>>52 - 1013 // the bit whose product with the last of x is 2

	// The product has two bits before the point.
	carried, _ := bits.Mul64(mantissa, twoOverPiAt(first+128))
	top, middle := bits.Mul64(mantissa, twoOverPiAt(first+64))
	middle += carried
	if middle < carried {
		top++
	}
	top += mantissa * twoOverPiAt(first)

	// Read as signed, the fraction is the distance from the nearest quarter.
	quarters := (top + 1<<61) >> 62
	f := sum(
		float64(float64(int64(top<<2)>>11)*0x1p-53),
		float64(float64(int64(top&(1<<9-1)<<44|middle>>20))*0x1p-106),
	)
	f.lo += float64(float64(int64(middle&(1<<20-1))) * 0x1p-126)
	r := product(f.hi, halfPi)
	r.lo = math.FMA(f.lo, halfPi, math.FMA(f.hi, halfPiRest, r.lo))
	r = sum(r.hi, r.lo)
	if x < 0 {
		return angle{-quarters, pair{-r.hi, -r.lo}}
	}
	return angle{quarters, r}
}

// twoOverPiAt returns 64 bits of twoOverPi, from the given one on.
func twoOverPiAt(bit uint64) uint64 {
	word, shift := bit>>6, bit&63
	return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
}

// twoOverPi is 2/π in binary, with the point after the first word.
var twoOverPi = [20]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}
