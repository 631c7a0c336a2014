package language

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// The terms are small integers, so every order of adding them gives the source's result.
func TestSumsMatchTheirSource(t *testing.T) {
	for _, n := range []int{0, 5, 16, 37, kernelrt.Run, kernelrt.Run + 1, 2 * kernelrt.Run} {
		x, y := make([]float32, n), make([]float64, n)
		for i := range x {
			x[i], y[i] = float32(i%7), float64(1-2*(i%3&1))
		}
		check := func(name string, got, want [2]float64) {
			if got != want {
				t.Errorf("%s of %d rows gives %v, want %v", name, n, got, want)
			}
		}
		check("CapturedResults", widened(CapturedResults(x, 3)), widened(capturedResults(x, 3)))
		check("Folded", widened(Folded(x, y, -1)), widened(folded(x, y, -1)))
		check("InLiteral", widened(InLiteral(slices.Clone(x), slices.Clone(x)), 0), widened(inLiteral(slices.Clone(x), slices.Clone(x)), 0))
	}
}

func widened[T int | float64](a float32, b T) [2]float64 { return [2]float64{float64(a), float64(b)} }
