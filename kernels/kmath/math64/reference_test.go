package math64

import (
	"math"
	"math/big"
	"sync"
)

// The reference is textbook series in math/big. It shares no constant with the package.

const precision = 192

type number = *big.Float

func fresh() number                  { return new(big.Float).SetPrec(precision) }
func num(x float64) number           { return fresh().SetFloat64(x) }
func add(a, b number) number         { return fresh().Add(a, b) }
func sub(a, b number) number         { return fresh().Sub(a, b) }
func mul(a, b number) number         { return fresh().Mul(a, b) }
func div(a, b number) number         { return fresh().Quo(a, b) }
func neg(a number) number            { return fresh().Neg(a) }
func root(a number) number           { return fresh().Sqrt(a) }
func approx(a number) float64        { f, _ := a.Float64(); return f }
func shifted(a number, n int) number { return fresh().SetMantExp(a, n) }

// series sums terms at the precision of the first. Term n, from 1, is the one before
// times x times the fraction that ratio gives.
func series(first, x number, ratio func(n int64) (above, below int64)) number {
	total, term := new(big.Float).Copy(first), new(big.Float).Copy(first)
	var factor big.Float
	for n := int64(1); term.Sign() != 0 && term.MantExp(nil) > total.MantExp(nil)-int(total.Prec()); n++ {
		above, below := ratio(n)
		term.Mul(term, x)
		term.Mul(term, factor.SetInt64(above))
		term.Quo(term, factor.SetInt64(below))
		total.Add(total, term)
	}
	return total
}

// oddPowers is the ratio of x + x³/3 + x⁵/5 + ...
func oddPowers(n int64) (above, below int64) { return 2*n - 1, 2*n + 1 }

// bigHalfPi has enough bits to reduce any float64.
var bigHalfPi = sync.OnceValue(func() number {
	return series(num(1).SetPrec(1400), num(1), func(n int64) (int64, int64) { return n, 2*n + 1 })
})

var bigLn2 = sync.OnceValue(func() number { return logNearOne(num(1)) })

// logNearOne returns ln(1+f).
func logNearOne(f number) number {
	s := div(f, add(num(2), f))
	return shifted(series(s, mul(s, s), oddPowers), 1)
}

func bigLog(x number) number {
	k := mul(x, num(math.Sqrt2)).MantExp(nil) - 1
	return add(mul(num(float64(k)), bigLn2()), logNearOne(sub(shifted(x, -k), num(1))))
}

func bigLog1p(x number) number {
	if math.Abs(approx(x)) < 0.25 {
		return logNearOne(x)
	}
	return bigLog(add(num(1), x))
}

func bigExpm1(x number) number {
	if math.Abs(approx(x)) > 0.5 {
		return sub(bigExp(x), num(1))
	}
	return series(x, x, func(n int64) (int64, int64) { return 1, n + 1 })
}

func bigExp(x number) number {
	k := math.Round(approx(x) / math.Ln2)
	return shifted(add(num(1), bigExpm1(sub(x, mul(num(k), bigLn2())))), int(k))
}

func bigSinh(x number) number { return shifted(sub(bigExpm1(x), bigExpm1(neg(x))), -1) }
func bigCosh(x number) number { return shifted(add(bigExp(x), bigExp(neg(x))), -1) }

// bigSin returns sin(x + quarters*π/2).
func bigSin(x number, quarters int64) number {
	wide := new(big.Float).SetPrec(1400).Quo(x, bigHalfPi())
	k, _ := wide.Int(nil)
	r := mul(wide.Sub(wide, new(big.Float).SetInt(k)), bigHalfPi())
	k.Add(k, big.NewInt(quarters))
	first, odd := r, int64(1)
	if k.Bit(0) == 1 {
		first, odd = num(1), 0
	}
	s := series(first, neg(mul(r, r)), func(n int64) (int64, int64) { return 1, (2*n + odd) * (2*n + odd - 1) })
	if k.Bit(1) == 1 {
		return neg(s)
	}
	return s
}

// bigAtan halves the angle four times, so that the series is short.
func bigAtan(x number) number {
	for range 4 {
		x = div(x, add(num(1), root(add(num(1), mul(x, x)))))
	}
	return shifted(series(x, neg(mul(x, x)), oddPowers), 4)
}

func bigAtan2(y, x number) number {
	a := bigAtan(div(y, x))
	if x.Sign() < 0 {
		a = add(a, mul(num(float64(2*y.Sign())), bigHalfPi()))
	}
	return a
}

func bigAsin(x number) number {
	return shifted(bigAtan(div(x, add(num(1), root(sub(num(1), mul(x, x)))))), 1)
}

// gaussian returns e^(-x²) / √π.
func gaussian(x number) number { return div(bigExp(neg(mul(x, x))), root(shifted(bigHalfPi(), 1))) }

func bigErf(x number) number {
	return mul(gaussian(x), series(shifted(x, 1), mul(x, x), func(n int64) (int64, int64) { return 2, 2*n + 1 }))
}

// bigErfc takes Laplace's continued fraction where 1 - erf would cancel too much.
func bigErfc(x number) number {
	if approx(x) < 6 {
		return sub(num(1), bigErf(x))
	}
	fraction := x
	for n := 50.0; n > 0; n-- {
		fraction = add(x, div(num(n/2), fraction))
	}
	return div(gaussian(x), fraction)
}

func bigPow(x, y number) number { return bigExp(mul(y, bigLog(x))) }

func bigCbrt(x number) number {
	return mul(num(float64(x.Sign())), bigPow(fresh().Abs(x), div(num(1), num(3))))
}

// ulps returns the distance from got to want, in the float64 spacing at want.
func ulps(got float64, want number) float64 {
	switch {
	case math.IsInf(got, 0) && got == approx(want):
		return 0
	case math.IsNaN(got):
		return math.Inf(1)
	}
	exp := max(want.MantExp(nil), -1021)
	if want.Sign() == 0 {
		exp = -1021
	}
	return math.Abs(approx(shifted(sub(num(got), want), 53-exp)))
}
