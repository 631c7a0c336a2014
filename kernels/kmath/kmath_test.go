package kmath

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

var exhaustive = flag.Bool("exhaustive", false, "measure errors at every float32, which takes hours")

// samples is the number of points at which a test measures.
func samples() int {
	switch {
	case *exhaustive:
		return math.MaxInt32
	case testing.Short():
		return 1 << 15
	}
	return 1 << 18
}

// ulps returns the distance from got to want, in the float32 spacing at want.
func ulps(got float32, want float64) float64 {
	if IsNaN(got) && math.IsNaN(want) || IsInf(got, 0) && got == float32(want) {
		return 0
	}
	_, exp := math.Frexp(want)
	if want == 0 || exp < -125 {
		exp = -125
	}
	return math.Ldexp(math.Abs(float64(got)-want), 24-exp)
}

// nearestQuarter is a huge angle within 2^-29 of a multiple of π/2.
const nearestQuarter = 16367173 * 0x1p72

var halves = []float32{0.49999997, 0.5, 1.5, 2.5, -2.5, 0x1p23 - 0.5, 0x1p23 + 1}

// Package math64, which is tested against math/big, has 28 bits to spare as a reference.
var unary = []struct {
	name     string
	f        func(float32) float32
	exact    func(float64) float64
	limit    float32 // of the argument's size
	negative bool    // whether negative arguments are in range
	bound    float64 // in ulps
	hard     []float32
	pinned   uint32
}{
	{"Sqrt", Sqrt, math.Sqrt, math.MaxFloat32, false, 0.5, nil, 0xf8dde8c9},
	{"Abs", Abs, math.Abs, math.MaxFloat32, true, 0, nil, 0x69d95441},
	{"Sin", Sin, math64.Sin, math.MaxFloat32, true, 1.6, []float32{7548.7397, math.Pi, 252.89821, 505.79642, 52516.434, nearestQuarter}, 0x324bfec6},
	{"Cos", Cos, math64.Cos, math.MaxFloat32, true, 1.6, []float32{21116.719, math.Pi / 2, 252.89821, 505.79642, 52516.434, nearestQuarter}, 0xfd20a77a},
	{"Exp", Exp, math64.Exp, 200, true, 1, []float32{-5.853371, 88.72283, 88.72284, -87.33655, -103.97207, -103.97209}, 0x2801718d},
	{"Log", Log, math64.Log, math.MaxFloat32, false, 1, []float32{1.4133185, 0x1p-149, 0x1p-126, 0.99999994, 1.0000001}, 0x487a46b1},
	{"Tan", Tan, math64.Tan, math.MaxFloat32, true, 0.7, []float32{math.Pi / 2, 252.89821, nearestQuarter}, 0x72115d31},
	{"Atan", Atan, math64.Atan, math.MaxFloat32, true, 1.6, nil, 0xdcd2de57},
	{"Asin", Asin, math64.Asin, 1, true, 1.3, []float32{0.50000006}, 0x2b285caf},
	{"Acos", Acos, math64.Acos, 1, true, 1.3, []float32{0.50000006}, 0xecd48d06},
	{"Exp2", Exp2, math64.Exp2, 200, true, 0.7, []float32{127.99999, -149.5}, 0x97ca844c},
	{"Expm1", Expm1, math64.Expm1, 200, true, 0.8, []float32{88.72283}, 0x5f22b931},
	{"Sinh", Sinh, math64.Sinh, 200, true, 0.8, []float32{89.41598}, 0xc8a4b08a},
	{"Cosh", Cosh, math64.Cosh, 200, true, 0.7, []float32{89.41598}, 0xd74ff609},
	{"Tanh", Tanh, math64.Tanh, 200, true, 1.4, []float32{0.62500006}, 0xb7aa1464},
	{"Log2", Log2, math64.Log2, math.MaxFloat32, false, 0.6, []float32{0.99999994}, 0x831abfbe},
	{"Log10", Log10, math64.Log10, math.MaxFloat32, false, 0.6, []float32{0.99999994}, 0x60596186},
	{"Log1p", Log1p, math64.Log1p, math.MaxFloat32, true, 0.6, []float32{-0.99999994}, 0x9220971f},
	{"Erf", Erf, math64.Erf, 200, true, 1.4, []float32{1.0000001}, 0x51a6da5a},
	{"Erfc", Erfc, math64.Erfc, 200, true, 0.8, []float32{10.05}, 0x93fc1d49},
	{"Cbrt", Cbrt, math64.Cbrt, math.MaxFloat32, true, 0.7, nil, 0x435f23b6},
	{"Floor", Floor, math.Floor, math.MaxFloat32, true, 0, halves, 0xf5f1170f},
	{"Ceil", Ceil, math.Ceil, math.MaxFloat32, true, 0, halves, 0x26ae42de},
	{"Trunc", Trunc, math.Trunc, math.MaxFloat32, true, 0, halves, 0xae877830},
	{"Round", Round, math.Round, math.MaxFloat32, true, 0, halves, 0x5eb522b7},
	{"RoundToEven", RoundToEven, math.RoundToEven, math.MaxFloat32, true, 0, halves, 0x7d0936bd},
}

func TestErrorBounds(t *testing.T) {
	for _, c := range unary {
		t.Run(c.name, func(t *testing.T) {
			var worst float64
			var at float32
			try := func(x float32) {
				if e := ulps(c.f(x), c.exact(float64(x))); !(e <= worst) && !math.IsNaN(worst) {
					worst, at = e, x
				}
			}
			top := int64(math.Float32bits(c.limit))
			for bits := top; bits > 0; bits -= top/int64(samples()) | 1 {
				x := math.Float32frombits(uint32(bits))
				try(x)
				if c.negative {
					try(-x)
				}
			}
			for _, x := range c.hard {
				try(x)
			}
			t.Logf("worst error %.3f ulp, at %v", worst, at)
			if !(worst <= c.bound) {
				t.Errorf("the bound is %v ulp", c.bound)
			}
		})
	}
}

var pairwise = []struct {
	name   string
	f      func(x, y float32) float32
	exact  func(x, y float64) float64
	bound  float64 // in ulps
	pinned uint32
}{
	{"Atan2", Atan2, math64.Atan2, 2, 0x8038b153},
	{"Pow", Pow, math64.Pow, 0.7, 0xefffcfe5},
	{"Hypot", Hypot, math64.Hypot, 0.6, 0x9fb79ab5},
	{"Mod", Mod, math.Mod, 0, 0xcef91a52},
	{"Min", Min, math.Min, 0, 0x2dffceda},
	{"Max", Max, math.Max, 0, 0xd537b14a},
	{"Copysign", Copysign, func(f, sign float64) float64 {
		if math.IsNaN(sign) {
			return math.Abs(f)
		}
		return math.Copysign(f, sign)
	}, 0, 0x47cc7725},
}

func TestPairwiseErrorBounds(t *testing.T) {
	for _, c := range pairwise {
		t.Run(c.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var worst float64
			for i := range samples() {
				x, y := float32(r.NormFloat64()), float32(r.NormFloat64())
				switch i % 4 {
				case 0:
					x, y = math.Float32frombits(r.Uint32()), math.Float32frombits(r.Uint32())
				case 1: // powers over the whole range
					y = float32((r.Float64()*280 - 150) / math.Log2(math.Abs(float64(x))))
				}
				got, want := c.f(x, y), c.exact(float64(x), float64(y))
				e := ulps(got, want)
				if !(e <= c.bound) {
					t.Fatalf("(%v, %v) gives %v, want %v: off by %.3f ulp", x, y, got, want, e)
				}
				worst = max(worst, e)
			}
			t.Logf("worst error %.3f ulp", worst)
		})
	}
}

func TestSincosIsSinAndCos(t *testing.T) {
	for i := range uint32(1 << 14) {
		x := argument(i, 0)
		if sin, cos := Sincos(x); bitsOf(sin) != bitsOf(Sin(x)) || bitsOf(cos) != bitsOf(Cos(x)) {
			t.Fatalf("Sincos(%v) = %v, %v, want %v, %v", x, sin, cos, Sin(x), Cos(x))
		}
	}
}

func TestExactResults(t *testing.T) {
	check := func(name string, n int, got, want float32) {
		if got != want {
			t.Errorf("%s, at %d: got %v, want %v", name, n, got, want)
		}
	}
	for n := -149; n < 128; n++ {
		power := float32(math.Ldexp(1, n))
		check("Exp2", n, Exp2(float32(n)), power)
		check("Log2", n, Log2(power), float32(n))
	}
	for n := -37; n <= 38; n++ {
		check("Log10", n, Log10(float32(math.Pow10(n))), float32(n))
	}
	for n := -255; n < 256; n++ {
		x := float32(n)
		check("Pow", n, Pow(x, 3), x*x*x)
		check("Cbrt", n, Cbrt(x*x*x), x)
	}
}

func TestFMA(t *testing.T) {
	check := func(x, y, z float32) {
		got := FMA(x, y, z)
		want := float32(math.FMA(float64(x), float64(y), float64(z)))
		if sum := float64(x) + float64(y) + float64(z); !math.IsNaN(sum - sum) {
			exact := new(big.Float).SetPrec(600).SetFloat64(float64(x) * float64(y))
			want, _ = exact.Add(exact, big.NewFloat(float64(z))).Float32()
		}
		if bitsOf(got) != bitsOf(want) {
			t.Fatalf("FMA(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
	}
	for _, x := range special {
		for _, y := range special {
			for _, z := range special {
				check(x, y, z)
			}
		}
	}
	for i := range uint32(1 << 14) {
		x, y, z := argument(i, 0), argument(i, 1), argument(i, 2)
		check(x, y, z)
		check(x, y, -x*y)
		// The product is a tie, which only an addend too small for float64 breaks.
		odd := float32(4097 + 2*(i%800))
		check(odd, 4099, float32(z*0x1p-60))
		check(-odd, 4099, float32(z*0x1p-60))
	}
}

// bitsOf reads every NaN as the same one.
func bitsOf(x float32) uint32 {
	if math.IsNaN(float64(x)) {
		return nanBits
	}
	return math.Float32bits(x)
}

var special = func() []float32 {
	var both []float32
	for _, x := range []float64{0, 0x1p-149, 0.5, 1, 2, 3, math.MaxFloat32, math.Inf(1), math.NaN()} {
		both = append(both, float32(x), float32(math.Copysign(x, -1)))
	}
	return both
}()

// TestSpecialValues wants the very bits of a zero, an infinity or a result of size 1.
func TestSpecialValues(t *testing.T) {
	agree := func(got float32, want, bound float64) bool {
		if size := Abs(float32(want)); size == 1 || !positiveFinite(size) {
			return bitsOf(got) == bitsOf(float32(want))
		}
		return ulps(got, want) <= bound
	}
	for _, x := range special {
		wide := float64(x)
		for _, c := range unary {
			if got, want := c.f(x), c.exact(wide); !agree(got, want, c.bound) {
				t.Errorf("%s(%v) = %v, want %v", c.name, x, got, want)
			}
		}
		for _, y := range special {
			for _, c := range pairwise {
				if got, want := c.f(x, y), c.exact(wide, float64(y)); !agree(got, want, c.bound) {
					t.Errorf("%s(%v, %v) = %v, want %v", c.name, x, y, got, want)
				}
			}
		}
		if sin, _ := Sincos(x); bitsOf(sin) != bitsOf(Sin(x)) {
			t.Errorf("Sincos(%v) has the sine %v, want %v", x, sin, Sin(x))
		}
		got := [...]bool{IsNaN(x), Signbit(x), IsInf(x, -1), IsInf(x, 0), IsInf(x, 1)}
		want := [...]bool{math.IsNaN(wide), math64.Signbit(wide), math.IsInf(wide, -1), math.IsInf(wide, 0), math.IsInf(wide, 1)}
		if got != want {
			t.Errorf("IsNaN, Signbit and IsInf of %v are %v, want %v", x, got, want)
		}
	}
}

// argument is of ordinary size for an odd i, and has any bits for an even one.
func argument(i, draw uint32) float32 {
	if i%2 == 0 {
		return math.Float32frombits(Bits(1, 2, i, draw))
	}
	return float32(float32(int32(Bits(1, 2, i, draw))) * 0x1p-26)
}

// TestPinnedBits fails on a platform that fuses an operation, and on any change
// to a result: saved runs depend on them all.
func TestPinnedBits(t *testing.T) {
	check := func(name string, want uint32, f func(i uint32) float32) {
		var all []byte
		for i := range uint32(1 << 14) {
			all = binary.LittleEndian.AppendUint32(all, bitsOf(f(i)))
		}
		if got := crc32.ChecksumIEEE(all); got != want {
			t.Errorf("%s: checksum %#08x, want %#08x", name, got, want)
		}
	}
	for _, c := range unary {
		check(c.name, c.pinned, func(i uint32) float32 { return c.f(argument(i, 0)) })
	}
	for _, c := range pairwise {
		check(c.name, c.pinned, func(i uint32) float32 { return c.f(argument(i, 0), argument(i, 1)) })
	}
	check("Uniform", 0x270e4715, func(i uint32) float32 { return Uniform(1, 2, i, 3) })
	check("Normal", 0xe0c6d179, func(i uint32) float32 { return Normal(1, 2, i, 3) })
	lowBits := func(x float64) float32 { return float32(math.Float64bits(x) & (1<<24 - 1)) }
	check("Uniform64", 0x6402728d, func(i uint32) float32 { return lowBits(Uniform64(1, 2, i, 3)) })
	check("Normal64", 0x7ab4ac64, func(i uint32) float32 { return lowBits(Normal64(1, 2, i, 3)) })
}
