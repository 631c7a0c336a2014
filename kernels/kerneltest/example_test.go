package kerneltest_test

import (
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
