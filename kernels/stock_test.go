package kernels_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

type (
	metres  float32
	seconds float64
)

func addScaled[F kernels.Float](dst, src []F, k F) {
	for i := range dst {
		dst[i] += F(src[i] * k)
	}
}

func TestAddScaled(t *testing.T) {
	kerneltest.Check(t, kernels.AddScaled[metres], kerneltest.Options{Reference: addScaled[metres]})
	kerneltest.Check(t, kernels.AddScaled[seconds], kerneltest.Options{Reference: addScaled[seconds]})
}
