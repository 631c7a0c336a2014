package language

import (
	"math"
	"slices"
	"testing"
)

func TestAShortRowLoopKeepsTheOrderOfItsInnerSums(t *testing.T) {
	x := make([]float32, 1000)
	for i := range x {
		x[i] = 1 / float32(i+1)
	}
	got, want := slices.Clone(x[:12]), slices.Clone(x[:12])
	FewRows(got, x)
	if fewRows(want, x); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInfinityWinsOverNaNInAnyLane(t *testing.T) {
	for at := range 32 {
		x, y := slices.Repeat([]float64{math.NaN()}, 32), slices.Repeat([]float32{float32(math.NaN())}, 32)
		x[at], y[at] = math.Inf(-1), float32(math.Inf(1))
		lo, hi, _, _, widened := Extremes(x, y)
		if !math.IsInf(lo, -1) || !math.IsInf(hi, 1) || widened != y[at] {
			t.Errorf("with infinities in row %d, got %v, %v and %v; want -Inf, +Inf and +Inf", at, lo, hi, widened)
		}
	}
}

func TestTheLastValueKeepsItsHighBits(t *testing.T) {
	for n := 1; n <= 128; n++ {
		a, b := LastWide(slices.Repeat([]int64{1<<31 + 15}, n), slices.Repeat([]uint64{1 << 40}, n), 0)
		if a != 1<<31+15 || b != 3<<40 {
			t.Fatalf("%d rows give %#x and %#x, want 0x8000000f and 0x30000000000", n, a, b)
		}
	}
}
