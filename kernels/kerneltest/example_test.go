package kerneltest_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// Check needs a *testing.T, so it is called from a test.
func ExampleCheck() {
	_ = func(t *testing.T) {
		kerneltest.Check(t, kernels.AddScaled[float64], kerneltest.Options{})
	}
}

// A kernel that checks its arguments may need help. This goes in an init function.
func ExampleSupply() {
	kerneltest.Supply("Blur", func(r *rand.Rand, rows int) kerneltest.Args {
		width, height := rows, 3+r.IntN(3)
		in := make([]float32, width*height)
		for i := range in {
			in[i] = r.Float32()
		}
		return kerneltest.Args{"in": in, "out": make([]float32, len(in)), "width": width}
	})
	// Output:
}
