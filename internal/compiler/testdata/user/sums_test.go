package main

import (
	"slices"
	gotest "testing"

	rt "github.com/stoa-ecs/stoa/kernels/kernelrt"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func TestRunsCountFromTheFirstRow(t *gotest.T) {
	x := make([]float32, 3*rt.Run+5)
	for i := range x {
		x[i] = 1 / float32(1+i%97)
	}
	for _, from := range []int{0, 3, 8, 21, len(x) - rt.Run, len(x)} {
		var want rt.Sum[float32]
		for i := from; i < len(x); i++ {
			if want.Partials[i&15] += x[i]; (i+1-from)%rt.Run == 0 {
				want.EndRun()
			}
		}
		kerneltest.Levels(t, func(t *gotest.T) {
			if got := SumFrom(x, from); got != want.Total() {
				t.Errorf("from %d: got %v, want %v", from, got, want.Total())
			}
		})
	}
}

func TestSumsWithManyTermsInARow(t *gotest.T) {
	ones, tenths := slices.Repeat([]float32{1}, 43), slices.Repeat([]float32{0.1}, 100_000)
	small := slices.Repeat([]float32{0x1p-24}, rt.Run)
	large := slices.Concat(ones[:16], small[16:])
	kerneltest.Levels(t, func(t *gotest.T) {
		for name, c := range map[string]struct {
			got  float32
			want float64
		}{
			"inner loop": {SumOfPairs(ones, tenths), 430_003},
			"two terms":  {SumTwice(large, small), 16 + (2*rt.Run-16)*0x1p-24},
		} {
			if ratio := float64(c.got) / c.want; !(1-1e-5 < ratio && ratio < 1+1e-5) {
				t.Errorf("%s: got %v, want %v", name, c.got, c.want)
			}
		}
		// A short sum has the bits of the float32 order: each small term is lost.
		if got := SumTwice(large[:48], small[:48]); got != 16 {
			t.Errorf("the short sum is %v, want 16", got)
		}
	})
}

func TestManyTermsThroughCalls(t *gotest.T) {
	ones, tenths := slices.Repeat([]float32{1}, 43), slices.Repeat([]float32{0.1}, 100_000)
	var first []float32
	kerneltest.Levels(t, func(t *gotest.T) {
		s, count, kept := SumOfVectors(ones, tenths)
		got := []float32{s.X, s.Y, count, kept}
		for i, want := range []float64{430_000, -430_000, 4_300_000, 86} {
			if ratio := float64(got[i]) / want; !(1-1e-5 < ratio && ratio < 1+1e-5) {
				t.Errorf("sum %d is %v, want %v", i, got[i], want)
			}
		}
		if first == nil {
			first = got
		}
		same(t, got, first)
	})
}
