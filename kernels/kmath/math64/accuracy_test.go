package math64

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"
)

var samples = flag.Int("samples", 1500, "the number of points at which to measure each function's error")

// A source draws an argument, with the same bits on every platform.
type source func(*rand.Rand) float64

func between(lo, hi float64) source {
	return func(r *rand.Rand) float64 {
		// The noise fills the low bits, which the sum leaves 0 where it cancels.
		x := lo + float64((hi-lo)*float64(r.Float64()))
		return math.Float64frombits(math.Float64bits(x) ^ r.Uint64()&255)
	}
}

// sized draws evenly from the bit patterns from lo to hi.
func sized(lo, hi float64) source {
	return func(r *rand.Rand) float64 {
		first := math.Float64bits(lo)
		return math.Float64frombits(first + r.Uint64N(math.Float64bits(hi)-first))
	}
}

func signed(s source) source {
	return func(r *rand.Rand) float64 { return math.Copysign(s(r), float64(r.IntN(2))-0.5) }
}

func offset(by float64, s source) source { return func(r *rand.Rand) float64 { return by + s(r) } }

func either(sources ...source) source {
	return func(r *rand.Rand) float64 { return sources[r.IntN(len(sources))](r) }
}

func nearQuarter(r *rand.Rand) float64 { return float64(math.Trunc(sized(1, 0x1p45)(r)) * halfPi) }

var (
	positive  = either(sized(0, math.MaxFloat64), sized(0, 0x1p-1021), sized(0x1p1022, math.MaxFloat64), sized(0.1, 10))
	anySize   = signed(positive)
	small     = signed(either(sized(0, 1), sized(0x1p-60, 1), between(0, 1)))
	exponents = either(small, between(-3, 3), between(-45, 45), between(-750, 750), signed(between(705, 712)))
	logs      = either(positive, between(0.5, 2), offset(1, signed(sized(0x1p-53, 0.5))))
	angles    = either(anySize, small, between(-8, 8), signed(sized(1, 0x1p60)), signed(nearQuarter))
	sines     = either(small, signed(between(0.45, 0.6)), signed(offset(-1, sized(0x1p-53, 0.5))))
	erfs      = either(small, between(-2, 2), between(-6.5, 6.5))

	// The first is the float64 that is nearest to a multiple of π/2.
	hardAngles = []float64{6381956970095103 * 0x1p797, math.Pi, math.Pi / 2, 0x1p36, 0x1p36 + 1, 1e22, math.MaxFloat64}
	hardPowers = []float64{709.782712893384, 709.7827128933841, 710.4758600739439, -745.13, -745.14, 700, 700.1}
)

var unary = []struct {
	name   string
	f, std func(float64) float64
	exact  func(number) number
	draw   source
	hard   []float64
	bound  float64 // in ulps
	pinned uint32
}{
	{"Exp", Exp, math.Exp, bigExp, exponents, hardPowers, 0.9, 0x03f616fb},
	{"Exp2", Exp2, math.Exp2, func(x number) number { return bigExp(mul(x, bigLn2())) }, either(exponents, between(-1080, 1030)), nil, 1, 0x9d68c136},
	{"Expm1", Expm1, math.Expm1, bigExpm1, exponents, hardPowers, 1.1, 0x38f6d7f0},
	{"Sinh", Sinh, math.Sinh, bigSinh, exponents, hardPowers, 1.7, 0x54ffa5a8},
	{"Cosh", Cosh, math.Cosh, bigCosh, exponents, hardPowers, 1.4, 0xb53d6496},
	{"Tanh", Tanh, math.Tanh, func(x number) number { return div(bigSinh(x), bigCosh(x)) }, exponents, nil, 1.1, 0x373806d2},
	{"Log", Log, math.Log, bigLog, logs, nil, 0.9, 0x7ef0599e},
	{"Log2", Log2, math.Log2, func(x number) number { return div(bigLog(x), bigLn2()) }, logs, nil, 1.1, 0x4d0ccec5},
	{"Log10", Log10, math.Log10, func(x number) number { return div(bigLog(x), bigLog(num(10))) }, logs, nil, 1.1, 0xf59a7dec},
	{"Log1p", Log1p, math.Log1p, bigLog1p, either(positive, small, sines, sized(1, 0x1p60)), nil, 0.9, 0x7f373359},
	{"Sin", Sin, math.Sin, func(x number) number { return bigSin(x, 0) }, angles, hardAngles, 0.9, 0xa18997ec},
	{"Cos", Cos, math.Cos, func(x number) number { return bigSin(x, 1) }, angles, hardAngles, 0.9, 0x38d3cdc0},
	{"Tan", Tan, math.Tan, func(x number) number { return div(bigSin(x, 0), bigSin(x, 1)) }, angles, hardAngles, 1.1, 0x9a33d4e9},
	{"Atan", Atan, math.Atan, bigAtan, either(anySize, small, between(-3, 3)), nil, 1.2, 0xffa9ea08},
	{"Asin", Asin, math.Asin, bigAsin, sines, []float64{0.5, 1, -1}, 1.3, 0x55f62796},
	{"Acos", Acos, math.Acos, func(x number) number { return sub(bigHalfPi(), bigAsin(x)) }, sines, []float64{0.5, -1}, 1.3, 0x61738ba1},
	{"Erf", Erf, math.Erf, bigErf, erfs, []float64{0.5}, 1.2, 0xbdc5e457},
	{"Erfc", Erfc, math.Erfc, bigErfc, either(erfs, between(0, 28)), []float64{0.5, 27.2}, 1.3, 0xf4b79710},
	{"Cbrt", Cbrt, math.Cbrt, bigCbrt, anySize, []float64{math.MaxFloat64, 0x1p-1074}, 0.6, 0xc5467a48},
}

// power draws a base, and an exponent that leaves the result in range or nearly so.
func power(r *rand.Rand) (x, y float64) {
	x = logs(r)
	if x == 1 {
		return x, 1
	}
	return x, float64(exponents(r) / Log(x))
}

// point draws two numbers, most often of like size.
func point(r *rand.Rand) (x, y float64) {
	x = anySize(r)
	if y = float64(x * between(-3, 3)(r)); r.IntN(4) == 0 || y == 0 || math.IsInf(y, 0) {
		y = anySize(r)
	}
	return x, y
}

// stdAtan2 corrects math.Atan2, which returns +π for a negative y if y/x underflows.
func stdAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

var pairwise = []struct {
	name   string
	f, std func(x, y float64) float64
	exact  func(x, y number) number
	draw   func(*rand.Rand) (x, y float64)
	bound  float64 // in ulps
	pinned uint32
}{
	{"Pow", Pow, math.Pow, bigPow, power, 0.9, 0x9694c4c3},
	{"Atan2", Atan2, stdAtan2, bigAtan2, point, 1.6, 0xf9d5889d},
	{"Hypot", Hypot, math.Hypot, func(x, y number) number { return root(add(mul(x, x), mul(y, y))) }, point, 1, 0x94424ca2},
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestErrorBounds(t *testing.T) {
	measure := func(name string, bound float64, try func(i int, r *rand.Rand) (e float64, at []float64)) {
		t.Run(name, func(t *testing.T) {
			r := seeded()
			worst, where := try(0, r)
			for i := 1; i < *samples; i++ {
				if e, at := try(i, r); e > worst {
					worst, where = e, at
				}
			}
			t.Logf("worst error %.3f ulp, at %v", worst, where)
			if worst > bound {
				t.Errorf("the bound is %v ulp", bound)
			}
		})
	}
	for _, c := range unary {
		measure(c.name, c.bound, func(i int, r *rand.Rand) (float64, []float64) {
			x := c.draw(r)
			if i < len(c.hard) {
				x = c.hard[i]
			}
			return ulps(c.f(x), c.exact(num(x))), []float64{x}
		})
	}
	for _, c := range pairwise {
		measure(c.name, c.bound, func(_ int, r *rand.Rand) (float64, []float64) {
			x, y := c.draw(r)
			return ulps(c.f(x, y), c.exact(num(x), num(y))), []float64{x, y}
		})
	}
}

// TestPinnedBits fails on a platform that fuses an operation, and on any change
// to a result: saved runs depend on them all.
func TestPinnedBits(t *testing.T) {
	check := func(name string, want uint32, f func(*rand.Rand) float64) {
		r := seeded()
		var all []byte
		for range 1 << 15 {
			all = binary.LittleEndian.AppendUint64(all, bitsOf(f(r)))
		}
		if got := crc32.ChecksumIEEE(all); got != want {
			t.Errorf("%s: checksum %#08x, want %#08x", name, got, want)
		}
	}
	for _, c := range unary {
		check(c.name, c.pinned, func(r *rand.Rand) float64 { return c.f(c.draw(r)) })
	}
	for _, c := range pairwise {
		check(c.name, c.pinned, func(r *rand.Rand) float64 { return c.f(c.draw(r)) })
	}
}
