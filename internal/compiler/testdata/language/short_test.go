package language

import (
	"math"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func TestCountersNearTheirLimits(t *testing.T) {
	kerneltest.Levels(t, func(t *testing.T) {
		for n := range uint8(70) {
			for _, from := range []int64{math.MinInt64, -3, math.MaxInt64 - int64(n)} {
				got, want := make([]float32, 200), make([]float32, 200)
				ShortFrom(got, from, n)
				if shortFrom(want, from, n); !slices.Equal(got, want) {
					t.Fatalf("%d rows from %d give %v, want %v", n, from, got, want)
				}
			}
		}
	})
}
