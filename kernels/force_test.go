package kernels_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
)

func TestForce(t *testing.T) {
	before, all := kernels.Active(), []kernels.Level{-1, kernels.Portable, kernels.AVX2, kernels.NEON, 3, 64}
	for _, l := range all {
		restore, err := kernels.Force(l)
		if (err == nil) != slices.Contains(kernels.Available(), l) {
			t.Fatalf("Force(%v) with %v available: error %v", l, kernels.Available(), err)
		}
		if err == nil {
			for _, other := range all {
				if kernels.Active() != l || kernels.Has(other) != (other == l || other == kernels.Portable) {
					t.Errorf("with %v forced, %v is active and Has(%v) is %v", l, kernels.Active(), other, kernels.Has(other))
				}
			}
			restore()
		}
		if kernels.Active() != before {
			t.Errorf("Force(%v) left %v active, want %v", l, kernels.Active(), before)
		}
	}
}
