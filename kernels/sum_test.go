package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
	"github.com/stoa-ecs/stoa/kernels/kernelrt"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// worstCase makes every addition to a partial sum lose half a unit in the last place.
func worstCase(i int) float32 {
	if i%kernelrt.Run < 16 {
		return 1
	}
	return 0x1p-24
}

func TestLongSumsKeepTheirBound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const rows = 1<<20 + 3
	ones := slices.Repeat([]float32{1}, rows)
	for name, term := range map[string]func(int) float32{
		"worst case": worstCase,
		"100":        func(int) float32 { return 100 },
		"a tenth":    func(int) float32 { return 0.1 },
		"one large":  func(i int) float32 { return float32(1 + (1<<24)*(1-min(i/16, 1))) },
		"both signs": func(int) float32 { return float32(r.NormFloat64()) },
	} {
		x := make([]float32, rows)
		for i := range x {
			x[i] = term(i)
		}
		for _, n := range []int{kernelrt.Run, kernelrt.Run + 1, 16384, rows} {
			var want, size float64
			for _, v := range x[:n] {
				want += float64(v)
				size += math.Abs(float64(v))
			}
			ordered := dot(x[:n], ones[:n])
			if relative := math.Abs(float64(ordered)-want) / size; relative > 1e-5 {
				t.Errorf("%s, %d rows: the error is %g of the magnitudes", name, n, relative)
			}
			kerneltest.Levels(t, func(t *testing.T) {
				if sum, dot := kernels.Sum(x[:n]), kernels.Dot(x[:n], ones[:n]); sum != ordered || dot != ordered {
					t.Errorf("%s, %d rows: Sum is %v and Dot is %v, want %v", name, n, sum, dot, ordered)
				}
			})
		}
	}
}

func TestMeanOf27MillionEqualValues(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 108 MB")
	}
	cells := slices.Repeat([]float32{100}, 27_000_000)
	if mean := float64(kernels.Sum(cells)) / float64(len(cells)); math.Abs(mean-100) > 1e-5 {
		t.Errorf("the mean is %v, want 100", mean)
	}
}

func TestSpecialValuesAcrossRuns(t *testing.T) {
	inf, nan, minusZero := float32(math.Inf(1)), float32(math.NaN()), float32(math.Copysign(0, -1))
	for _, c := range []struct{ first, last, want float32 }{
		{inf, 1, inf}, {1, -inf, -inf}, {inf, -inf, nan}, {nan, 1, nan}, {1, nan, nan},
		{minusZero, minusZero, 0}, {math.MaxFloat32, math.MaxFloat32, inf},
	} {
		x := slices.Repeat([]float32{minusZero}, 3*kernelrt.Run)
		x[0], x[len(x)-1] = c.first, c.last
		kerneltest.Levels(t, func(t *testing.T) {
			if got := kernels.Sum(x); kernelrt.Float32bits(got) != kernelrt.Float32bits(c.want) {
				t.Errorf("from %v to %v: the sum is %v, want %v", c.first, c.last, got, c.want)
			}
		})
	}
}
