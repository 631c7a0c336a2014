package kernelrt_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func ExampleSum() {
	x := slices.Repeat([]float32{0.1}, 1_000_000)
	var sum kernelrt.Sum[float32]
	for i := 0; i < len(x); sum.EndRun() {
		for end := kernelrt.RunEnd(i, len(x)); i < end; i++ {
			sum.Partials[i&15] += x[i]
		}
	}
	fmt.Printf("%.0f\n", sum.Total())
	// Output: 100000
}

func TestRunEndDoesNotOverflow(t *testing.T) {
	for _, c := range [][3]int{
		{-3, 5, 5}, {7, 1 << 20, 7 + kernelrt.Run},
		{math.MaxInt - 1, math.MaxInt, math.MaxInt}, {math.MinInt, math.MaxInt, math.MinInt + kernelrt.Run},
	} {
		if got := kernelrt.RunEnd(c[0], c[1]); got != c[2] {
			t.Errorf("RunEnd(%d, %d) is %d, want %d", c[0], c[1], got, c[2])
		}
	}
}
