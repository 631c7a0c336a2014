package kmath

import "math"

// Sin returns the sine of x radians, within 1.6 ulp. It is slower past 2^26.
// Sin(±0) is ±0, and Sin of an infinity or NaN is NaN.
func Sin(x float32) float32 {
	s := sinTurned(x, 0)
	if x == 0 {
		s = x
	}
	return s
}

// Cos returns the cosine of x radians, within 1.6 ulp. It is slower past 2^26.
// Cos of an infinity or NaN is NaN.
func Cos(x float32) float32 { return sinTurned(x, 1) }

// sinTurned returns sin(x + quarters*π/2). Its branch comes last, so that a kernel
// that takes both Sin and Cos of x does their common work once.
func sinTurned(x float32, quarters uint32) float32 {
	a := reduceUsual(x)
	s := sinQuarters(float32(a.rest), a.quarters+quarters)
	if Abs(x) > hugeAngle {
		a = reduceHuge(float64(x))
		s = sinQuarters(float32(a.rest), a.quarters+quarters)
	}
	return s
}

// Sincos returns [Sin] and [Cos] of x, for little more than the cost of one.
func Sincos(x float32) (sin, cos float32) {
	a := reduce(x)
	sin, cos = sinQuarters(float32(a.rest), 0), sinQuarters(float32(a.rest), 1)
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

// Tan returns the tangent of x radians, within 0.7 ulp. It is slower past 2^26.
func Tan(x float32) float32 {
	a := reduce(x)
	z := float64(a.rest * a.rest)
	n, d := float64(a.rest*tanPoly(z)), math.Pi*math.Pi/4-z
	if a.quarters&1 != 0 {
		n, d = -d, n
	}
	t := float32(n / d)
	if x == 0 {
		t = x
	}
	return t
}

// An angle is quarters*π/2 + rest, with |rest| <= π/4. Only the low two bits of
// quarters count.
type angle struct {
	quarters uint32
	rest     float64
}

const hugeAngle = 0x1p26

// reduce returns x as an angle. Unless x is finite, rest is NaN and quarters is arbitrary.
func reduce(x float32) angle {
	if Abs(x) > hugeAngle {
		return reduceHuge(float64(x))
	}
	return reduceUsual(x)
}

// reduceUsual is right up to hugeAngle. It works in float64, so that rest keeps all
// its bits however close x is to a multiple of π/2.
func reduceUsual(x float32) angle {
	const (
		round      = 0x1.8p52      // adding it leaves the nearest integer in the low bits
		halfPiHigh = 0x1.921fb54p0 // 27 bits, so its product with k is exact
		halfPiLow  = math.Pi/2 - halfPiHigh
	)
	wide := float64(x)
	rounded := float64(wide*(2/math.Pi)) + round
	k := rounded - round
	rest := wide - float64(k*halfPiHigh) - float64(k*halfPiLow)
	return angle{quarters: uint32(math.Float64bits(rounded)), rest: rest}
}

// reduceHuge multiplies a float32 by 2/π in pieces of 28 bits, so that each product
// is exact, and drops the whole turns of each before it adds them.
func reduceHuge(x float64) angle {
	var q quarterSum
	q = q.add(float64(x * 0xa2f9836p-28))
	q = q.add(float64(x * 0xe4e4415p-56))
	q = q.add(float64(x * 0x29fc275p-84))
	q = q.add(float64(x * 0x7d1f534p-112))
	q = q.add(float64(x * 0xddc0db6p-140))
	fraction := q.fraction + float64(x*0x295993cp-168) + float64(x*0x439041fp-196)
	return angle{quarters: uint32(int32(q.whole)), rest: float64(fraction * (math.Pi / 2))}
}

// A quarterSum is a number of quarter turns, with |fraction| <= 1/2.
type quarterSum struct{ whole, fraction float64 }

func (q quarterSum) add(quarters float64) quarterSum {
	turns := math.Trunc(float64(quarters * 0.25))
	sum := q.fraction + (quarters - float64(4*turns))
	whole := math.Floor(sum + 0.5)
	return quarterSum{q.whole + whole, sum - whole}
}

// sinQuarters returns sin(quarters*π/2 + r) for |r| <= π/4.
func sinQuarters(r float32, quarters uint32) float32 {
	z := float32(r * r)
	var s float32
	if quarters&1 == 0 {
		p := horner(horner(-0.000195185989, z, 0.00833219104), z, -0.166666552)
		s = r + float32(float32(r*z)*p)
	} else {
		p := horner(horner(2.44306702e-05, z, -0.00138873013), z, 0.0416666456)
		s = horner(horner(p, z, -0.5), z, 1)
	}
	if quarters&2 != 0 {
		s = -s
	}
	return s
}
