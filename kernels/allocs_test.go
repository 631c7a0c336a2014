//go:build !race

package kernels_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/alloctest"
	"github.com/stoa-ecs/stoa/kernels"
)

// With -race the slices escape, because they are reported to the detector.
func TestStockKernelsAllocateNothing(t *testing.T) {
	allocs := alloctest.PerRun(10, func() {
		x, y := make([]metres, 20), make([]metres, 20) // they stay on the stack
		kernels.Add(x, y)
		kernels.Sub(x, y)
		kernels.Mul(x, y)
		kernels.Div(x, y)
		kernels.AddScaled(x, y, kernels.Sum(x))
		kernels.Scale(x, kernels.Dot(x, y))
		lo, hi := kernels.MinMax(y)
		kernels.Clamp(x, lo, hi)
	})
	if allocs != 0 {
		t.Errorf("got %v allocations", allocs)
	}
}
