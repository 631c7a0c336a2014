package space

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func testCompress[T uint32 | float32 | float64](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, vector, 5 * vector, kernelrt.Chunk + vector} {
		for _, chance := range []float64{0, 0.5, 1} {
			src, dst, flags := make([]T, n), make([]T, n+vector), make([]uint8, n)
			var want []T
			for i := range src {
				if src[i] = T(1 + r.Float64()*1e9); r.Float64() < chance {
					flags[i], want = 1, append(want, src[i])
				}
			}
			if got := dst[:compress(dst, src, flags)]; !slices.Equal(got, want) || slices.Max(dst[n:]) != 0 {
				t.Errorf("%d of %T with the chance %v: got %d elements, want %d, the same, and no write past the end", n, T(0), chance, len(got), len(want))
			}
		}
	}
}

func TestCompress(t *testing.T) {
	kerneltest.Levels(t, func(t *testing.T) {
		testCompress[uint32](t)
		testCompress[float32](t)
		testCompress[float64](t)
	})
}
