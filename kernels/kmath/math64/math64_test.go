package math64

import (
	"math"
	"testing"
)

// bitsOf reads every NaN as the same one.
func bitsOf(x float64) uint64 {
	if math.IsNaN(x) {
		x = math.NaN()
	}
	return math.Float64bits(x)
}

// special has no subnormal, as math.Log is wrong for those on amd64. The tests against
// math/big draw them.
var special = func() []float64 {
	var both []float64
	for _, x := range []float64{
		0, 0x1p-1022, 0.5 - 0x1p-54, 0.5, 1, 1.5, 2, 2.5, 3, 2000, 2001,
		0x1p52 - 0.5, 0x1p52 + 1, 0x1p53, math.MaxFloat64, math.Inf(1), math.NaN(),
	} {
		both = append(both, x, math.Copysign(x, -1))
	}
	return both
}()

// agree wants the very bits of a zero, an infinity, NaN or a result of size 1. It
// only roughly compares the others, which package math may have less exactly.
func agree(got, want float64) bool {
	if size := math.Abs(want); size == 0 || size == 1 || !(size <= math.MaxFloat64) {
		return bitsOf(got) == bitsOf(want)
	}
	return math.Abs(got/want-1) < 1e-9
}

func TestSpecialValues(t *testing.T) {
	for _, x := range special {
		for _, c := range unary {
			if got, want := c.f(x), c.std(x); !agree(got, want) {
				t.Errorf("%s(%v) = %v, want %v", c.name, x, got, want)
			}
		}
		for _, y := range special {
			for _, c := range pairwise {
				if got, want := c.f(x, y), c.std(x, y); !agree(got, want) {
					t.Errorf("%s(%v, %v) = %v, want %v", c.name, x, y, got, want)
				}
			}
		}
		got := [...]bool{IsNaN(x), Signbit(x), IsInf(x, -1), IsInf(x, 0), IsInf(x, 1)}
		want := [...]bool{math.IsNaN(x), math.Signbit(x) && !math.IsNaN(x), math.IsInf(x, -1), math.IsInf(x, 0), math.IsInf(x, 1)}
		if got != want {
			t.Errorf("IsNaN, Signbit and IsInf of %v are %v, want %v", x, got, want)
		}
	}
}

func TestExactFunctions(t *testing.T) {
	check := func(x, y float64) {
		sin, cos := Sincos(x)
		for _, c := range []struct {
			name      string
			got, want float64
		}{
			{"Mod", Mod(x, y), math.Mod(x, y)},
			{"Min", Min(x, y), math.Min(x, y)},
			{"Max", Max(x, y), math.Max(x, y)},
			{"Round", Round(x), math.Round(x)},
			{"the sine of Sincos", sin, Sin(x)},
			{"the cosine of Sincos", cos, Cos(x)},
			{"Hypot reversed", Hypot(y, x), Hypot(x, y)},
		} {
			if bitsOf(c.got) != bitsOf(c.want) {
				t.Fatalf("%s at %v, %v is %v, want %v", c.name, x, y, c.got, c.want)
			}
		}
	}
	for _, x := range special {
		for _, y := range special {
			check(x, y)
		}
	}
	r := seeded()
	for range *samples * 4 {
		x, y := point(r)
		check(x, y)
		check(y*math.Trunc(sized(1, 0x1p60)(r)), y) // the quotient is nearly whole
	}
}

func TestExactResults(t *testing.T) {
	check := func(name string, n int, got, want float64) {
		if got != want {
			t.Errorf("%s, at %d: got %v, want %v", name, n, got, want)
		}
	}
	for n := -1074; n < 1024; n++ {
		power := math.Ldexp(1, n)
		check("Exp2", n, Exp2(float64(n)), power)
		check("Pow of 2", n, Pow(2, float64(n)), power)
		check("Log2", n, Log2(power), float64(n))
	}
	for n := -307; n <= 308; n++ {
		check("Log10", n, Log10(approx(bigPow(num(10), num(float64(n))))), float64(n))
	}
	for n := -5000; n < 5000; n++ {
		x := float64(n)
		check("Pow", n, Pow(x, 3), x*x*x)
		check("Pow as a root", n, Pow(x*x, 0.5), math.Abs(x))
		check("Cbrt", n, Cbrt(x*x*x), x)
		check("Hypot", n, Hypot(3*x, 4*x), 5*math.Abs(x))
	}
}
