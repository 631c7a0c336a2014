package kmath

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"
)

var exhaustive = flag.Bool("exhaustive", false, "measure errors at every float32, which takes minutes")

// samples is the number of points at which a test measures.
func samples() int {
	switch {
	case *exhaustive:
		return 1 << 31
	case testing.Short():
		return 1 << 15
	}
	return 1 << 20
}

// ulps returns the distance from got to want, in the float32 spacing at want.
func ulps(got float32, want float64) float64 {
	if math.IsInf(float64(got), 0) && got == float32(want) {
		return 0
	}
	_, exp := math.Frexp(want)
	if want == 0 || exp < -125 {
		exp = -125
	}
	return math.Ldexp(math.Abs(float64(got)-want), 24-exp)
}

// sinOf and cosOf correct for package math, whose own argument reduction loses
// relative accuracy near the zeros of a large argument.
func sinOf(x float64) float64 { return turned(x, 0) }
func cosOf(x float64) float64 { return turned(x, 1) }

func turned(x float64, extra int) float64 {
	const high = 0x1.921fb54442d18p0
	k := math.Round(x / high)
	r := math.FMA(-k, math.Pi/2-high, math.FMA(-k, high, x))
	sin, cos := math.Sincos(r)
	return [4]float64{sin, cos, -sin, -cos}[(int(k)+extra)&3]
}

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
	{"Sin", Sin, sinOf, 0x1p26, true, 1.6, []float32{7548.7397, math.Pi, 252.89821, 505.79642, 52516.434}, 0xcb9ce452},
	{"Cos", Cos, cosOf, 0x1p26, true, 1.6, []float32{21116.719, math.Pi / 2, 252.89821, 505.79642, 52516.434}, 0x4391fbae},
	{"Exp", Exp, math.Exp, 200, true, 1, []float32{-5.853371, 88.72283, 88.72284, -87.33655, -103.97207, -103.97209}, 0x2801718d},
	{"Log", Log, math.Log, math.MaxFloat32, false, 1, []float32{1.4133185, 0x1p-149, 0x1p-126, 0.99999994, 1.0000001}, 0x487a46b1},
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

func TestAtan2ErrorBound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var worst float64
	for i := range samples() {
		y, x := float32(r.NormFloat64()), float32(r.NormFloat64())
		if i%4 == 0 {
			y, x = math.Float32frombits(r.Uint32()), math.Float32frombits(r.Uint32())
		}
		want := math.Atan2(float64(y), float64(x))
		if math.IsNaN(want) {
			continue
		}
		e := ulps(Atan2(y, x), want)
		if !(e <= 2) {
			t.Fatalf("Atan2(%v, %v) is off by %.3f ulp", y, x, e)
		}
		worst = max(worst, e)
	}
	t.Logf("worst error %.3f ulp", worst)
}

func TestLargeAngles(t *testing.T) {
	for x := float32(0x1p26); x <= 0x1p30; x *= 1.0003 {
		sin, cos := math.Sincos(float64(x))
		if e := max(math.Abs(float64(Sin(x))-sin), math.Abs(float64(Cos(x))-cos)); !(e < 0x1p-22) {
			t.Fatalf("error %g at %v", e, x)
		}
	}
	for _, x := range []float32{0x1.000002p30, -1e20, math.MaxFloat32} {
		if Sin(x) != 0 || Cos(x) != 1 {
			t.Errorf("Sin and Cos of %v are %v and %v, want 0 and 1", x, Sin(x), Cos(x))
		}
	}
}

// bitsOf reads every NaN as the same one.
func bitsOf(x float32) uint32 {
	if math.IsNaN(float64(x)) {
		return nanBits
	}
	return math.Float32bits(x)
}

func TestSpecialValues(t *testing.T) {
	inf, nan, minus0 := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	special := []float64{0, minus0, inf, -inf, nan, math.Copysign(nan, -1)}
	for name, c := range map[string]struct {
		f     func(float32) float32
		exact func(float64) float64
		more  []float64
	}{
		"Sqrt": {Sqrt, math.Sqrt, []float64{-1, 4}},
		"Abs":  {Abs, math.Abs, []float64{-1}},
		"Sin":  {Sin, math.Sin, []float64{0x1p-149, -0x1p-149}},
		"Cos":  {Cos, math.Cos, []float64{0x1p-149}},
		"Exp":  {Exp, math.Exp, []float64{89, -104, math.MaxFloat32, -math.MaxFloat32}},
		"Log":  {Log, math.Log, []float64{1, -1, -0x1p-149}},
	} {
		for _, x := range append(c.more, special...) {
			if got, want := c.f(float32(x)), float32(c.exact(x)); bitsOf(got) != bitsOf(want) {
				t.Errorf("%s(%v) = %v, want %v", name, x, got, want)
			}
		}
	}
	special = append(special, 1, -1)
	for _, y := range special {
		for _, x := range special {
			if got, want := Atan2(float32(y), float32(x)), float32(math.Atan2(y, x)); bitsOf(got) != bitsOf(want) {
				t.Errorf("Atan2(%v, %v) = %v, want %v", y, x, got, want)
			}
		}
	}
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
	// Half of the arguments are of ordinary size, and half have any bits.
	arg := func(i, draw uint32) float32 {
		if i%2 == 0 {
			return math.Float32frombits(Bits(1, 2, i, draw))
		}
		return float32(float32(int32(Bits(1, 2, i, draw))) * 0x1p-26)
	}
	for _, c := range unary {
		check(c.name, c.pinned, func(i uint32) float32 { return c.f(arg(i, 0)) })
	}
	check("Atan2", 0x8038b153, func(i uint32) float32 { return Atan2(arg(i, 0), arg(i, 1)) })
	check("Uniform", 0x270e4715, func(i uint32) float32 { return Uniform(1, 2, i, 3) })
	check("Normal", 0xe0c6d179, func(i uint32) float32 { return Normal(1, 2, i, 3) })
}
