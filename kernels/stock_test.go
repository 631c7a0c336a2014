package kernels_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

type (
	metres  float32
	seconds float64
)

// elementwise pairs each kernel of two slices with what it does to one element.
func elementwise[F kernels.Float]() map[string]elementKernel[F] {
	return map[string]elementKernel[F]{
		"Add": {kernels.Add[F], func(d, s F) F { return d + s }},
		"Sub": {kernels.Sub[F], func(d, s F) F { return d - s }},
		"Mul": {kernels.Mul[F], func(d, s F) F { return d * s }},
		"Div": {kernels.Div[F], func(d, s F) F { return d / s }},
		"AddScaled": {
			func(dst, src []F) { kernels.AddScaled(dst, src, 0.1) },
			func(d, s F) F { return d + F(s*0.1) },
		},
	}
}

type elementKernel[F kernels.Float] struct {
	run func(dst, src []F)
	one func(d, s F) F
}

func (k elementKernel[F]) reference(dst, src []F) {
	for i := range dst {
		dst[i] = k.one(dst[i], src[i])
	}
}

func dot[F kernels.Float](a, b []F) F {
	var total float64
	for start := 0; start < len(a); start += 2560 {
		end := min(start+2560, len(a))
		total += float64(dotOfRun(a[start:end], b[start:end]))
	}
	return F(total)
}

func dotOfRun[F kernels.Float](a, b []F) F {
	var partial [16]F
	for i := range a {
		partial[i%16] += F(a[i] * b[i])
	}
	for half := 8; half > 0; half /= 2 {
		for i := range half {
			partial[i] += partial[i+half]
		}
	}
	return partial[0]
}

func testStock[F kernels.Float](t *testing.T) {
	check := func(name string, kernel, reference any) {
		t.Run(name, func(t *testing.T) { kerneltest.Check(t, kernel, kerneltest.Options{Reference: reference}) })
	}
	for name, k := range elementwise[F]() {
		check(name, k.run, k.reference)
		check(name+"InPlace", func(x []F) { k.run(x, x) }, func(x []F) { k.reference(x, x) })
	}
	check("Scale", kernels.Scale[F], func(dst []F, k F) {
		for i := range dst {
			dst[i] *= k
		}
	})
	check("Clamp", kernels.Clamp[F], func(dst []F, lo, hi F) {
		for i := range dst {
			dst[i] = min(max(dst[i], lo), hi)
		}
	})
	check("Dot", kernels.Dot[F], dot[F])
	check("Sum", kernels.Sum[F], func(src []F) F { return dot(src, slices.Repeat([]F{1}, len(src))) })
	check("MinMax", kernels.MinMax[F], func(src []F) (lo, hi F) {
		return slices.Min(append([]F{F(math.Inf(1))}, src...)), slices.Max(append([]F{F(math.Inf(-1))}, src...))
	})
}

func TestStock32(t *testing.T) { testStock[metres](t) }
func TestStock64(t *testing.T) { testStock[seconds](t) }

func TestMinMaxOfSpecialValuesInEveryLane(t *testing.T) {
	special := []float32{float32(math.NaN()), 0, float32(math.Copysign(0, -1)), float32(math.Inf(1)), float32(math.Inf(-1))}
	kerneltest.Levels(t, func(t *testing.T) {
		for _, a := range special {
			for _, b := range special {
				for lane := range 19 {
					src := slices.Repeat([]float32{a}, 19)
					src[lane] = b
					if got, want := fmt.Sprint(kernels.MinMax(src)), fmt.Sprint(min(a, b), max(a, b)); got != want {
						t.Fatalf("MinMax(%v) is %s, want %s", src, got, want)
					}
				}
			}
		}
	})
}

func TestBadSlicesPanicBeforeAnyWrite(t *testing.T) {
	for name, k := range elementwise[float32]() {
		for want, n := range map[string]int{"have lengths 16 and 15": 15, "overlap": 16} {
			x := slices.Repeat([]float32{3}, 32)
			func() {
				defer func() {
					if got := fmt.Sprint(recover()); !strings.HasPrefix(got, name+": dst and src "+want) {
						t.Errorf("%s panics with %q, want %q", name, got, want)
					}
				}()
				k.run(x[:16], x[n-1:][:n])
			}()
			if lo, hi := kernels.MinMax(x); lo != 3 || hi != 3 {
				t.Errorf("%s wrote before it panicked: %v", name, x)
			}
		}
	}
}
