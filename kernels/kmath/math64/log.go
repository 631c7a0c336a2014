package math64

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/internal/ieee"
)

// Log returns the natural logarithm of x, within 0.9 ulp.
func Log(x float64) float64 {
	k, f := split(x)
	l := math.FMA(k, ln2, f+logTail(f, float64(k*ln2Rest)))
	if !ieee.PositiveFinite(x) {
		l = ieee.SpecialLog(x)
	}
	return l
}

// Log2 returns the binary logarithm of x, within 1.1 ulp. It is exact for a power of 2.
func Log2(x float64) float64 {
	const log2E = 0x1.71547652b82fep0
	k, f := split(x)
	l := k + math.FMA(f, log2E, math.FMA(logTail(f, 0), log2E, float64(f*(math.Log2E-log2E))))
	if !ieee.PositiveFinite(x) {
		l = ieee.SpecialLog(x)
	}
	return l
}

// Log10 returns the decimal logarithm of x, within 1.1 ulp. It is whole for the
// float64 nearest to each power of 10 from 1e-307 up.
func Log10(x float64) float64 {
	const (
		log10E = 0x1.bcb7b1526e50ep-2
		log102 = 0x1.34413509f79ffp-2
	)
	k, f := split(x)
	small := math.FMA(k, math.Ln2/math.Ln10-log102, float64(f*(math.Log10E-log10E)))
	l := math.FMA(k, log102, math.FMA(f, log10E, math.FMA(logTail(f, 0), log10E, small)))
	if !ieee.PositiveFinite(x) {
		l = ieee.SpecialLog(x)
	}
	return l
}

// Log1p returns Log(1 + x), within 0.9 ulp even where x is near 0.
func Log1p(x float64) float64 {
	u := sum(1, float64(x)) // past 2^53 u.lo is inexact, and too small to matter
	k, f := ieee.Split(u.hi)
	l := math.FMA(k, ln2, f+logTail(f, math.FMA(k, ln2Rest, float64(u.lo/u.hi))))
	l = math.Copysign(l, x)
	if !ieee.PositiveFinite(u.hi) {
		l = ieee.SpecialLog(u.hi)
	}
	return l
}

// split is [ieee.Split] for subnormals too.
func split(x float64) (k, f float64) {
	var shift float64
	if x < 0x1p-1022 {
		x, shift = float64(x*0x1p52), 52
	}
	k, f = ieee.Split(x)
	return k - shift, f
}

// logTail returns ln(1+f) - f + extra, for an f from split.
func logTail(f, extra float64) float64 {
	// ln(1+f) = 2*atanh(s) = 2s + s³*logPoly, and 2s = f - s*f.
	s := float64(f / (2 + f))
	z := float64(s * s)
	return math.FMA(s, math.FMA(z, logPoly(z), -f), extra)
}
