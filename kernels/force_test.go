package kernels_test

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
)

func TestForce(t *testing.T) {
	before, all := kernels.Active(), []kernels.Level{-1, kernels.Portable, kernels.AVX2, kernels.NEON, kernels.AVX512, 4, 64}
	for _, l := range all {
		restore, err := kernels.Force(l)
		if (err == nil) != slices.Contains(kernels.Available(), l) {
			t.Fatalf("Force(%v) with %v available: error %v", l, kernels.Available(), err)
		}
		if err == nil {
			for _, other := range all {
				included := other == l || other == kernels.Portable || other == kernels.AVX2 && l == kernels.AVX512
				if kernels.Active() != l || kernels.Has(other) != included {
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
