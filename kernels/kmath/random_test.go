package kmath

import (
	"math"
	"testing"
)

// The vectors are those published with the Random123 library.
func TestThreefryKnownAnswers(t *testing.T) {
	const ones = math.MaxUint32
	for _, c := range []struct{ counter, key, want block }{
		{block{0, 0}, block{0, 0}, block{0x6b200159, 0x99ba4efe}},
		{block{ones, ones}, block{ones, ones}, block{0x1cb996fc, 0xbb002be7}},
		{block{0x243f6a88, 0x85a308d3}, block{0x13198a2e, 0x03707344}, block{0xc4923a9c, 0x483df7a0}},
	} {
		if got := threefry(c.counter, c.key.a, c.key.b); got != c.want {
			t.Errorf("threefry(%x, %x) = %x, want %x", c.counter, c.key, got, c.want)
		}
		seed, step, id, draw := c.key.a, c.counter.b, c.counter.a, c.key.b
		if got := Bits(seed, step, id, draw); got != c.want.a {
			t.Errorf("Bits(%x, %x, %x, %x) = %x, want %x", seed, step, id, draw, got, c.want.a)
		}
		if got, want := Uniform(seed, step, id, draw), float32(c.want.a>>8)/(1<<24); got != want {
			t.Errorf("Uniform(%x, %x, %x, %x) = %v, want %v", seed, step, id, draw, got, want)
		}
		top := (uint64(c.want.a)<<32 | uint64(c.want.b)) >> 11
		if got, want := Uniform64(seed, step, id, draw), float64(top)/(1<<53); got != want {
			t.Errorf("Uniform64(%x, %x, %x, %x) = %v, want %v", seed, step, id, draw, got, want)
		}
	}
}

func widened(f func(seed, step, id, draw uint32) float32) func(seed, step, id, draw uint32) float64 {
	return func(seed, step, id, draw uint32) float64 { return float64(f(seed, step, id, draw)) }
}

// TestDistributions counts up one argument at a time. It holds the first four
// moments, the share in the tails and the correlation of neighbours to 4.5
// standard errors.
func TestDistributions(t *testing.T) {
	n := min(samples(), 1<<24)
	for _, d := range []struct {
		name            string
		f               func(seed, step, id, draw uint32) float64
		mean, deviation float64
		moments         [9]float64 // of the standardised value
		outside         float64    // the chance that its size is over 1.5
	}{
		{"Uniform", widened(Uniform), 0.5, math.Sqrt(1.0 / 12), [9]float64{1, 0, 1, 0, 9.0 / 5, 0, 27.0 / 7, 0, 9}, 1 - 1.5/math.Sqrt(3)},
		{"Uniform64", Uniform64, 0.5, math.Sqrt(1.0 / 12), [9]float64{1, 0, 1, 0, 9.0 / 5, 0, 27.0 / 7, 0, 9}, 1 - 1.5/math.Sqrt(3)},
		{"Normal", widened(Normal), 0, 1, [9]float64{1, 0, 1, 0, 3, 0, 15, 0, 105}, math.Erfc(1.5 / math.Sqrt2)},
		{"Normal64", Normal64, 0, 1, [9]float64{1, 0, 1, 0, 3, 0, 15, 0, 105}, math.Erfc(1.5 / math.Sqrt2)},
	} {
		for which, argument := range []string{"seed", "step", "id", "draw"} {
			var powers [5]float64
			var outside, neighbours, squares, previous float64
			for i := range n {
				a := [4]uint32{7, 100, 5, 1}
				a[which] = uint32(i)
				v := (d.f(a[0], a[1], a[2], a[3]) - d.mean) / d.deviation
				for k, p := 1, v; k < len(powers); k, p = k+1, p*v {
					powers[k] += p
				}
				if math.Abs(v) > 1.5 {
					outside++
				}
				neighbours += v * previous
				squares += (v*v - 1) * (previous*previous - 1)
				previous = v
			}
			near := func(what string, sum, want, variance float64) {
				if got := sum / float64(n); !(math.Abs(got-want) < 4.5*math.Sqrt(variance/float64(n))) {
					t.Errorf("%s over %s: %s is %.5f, want %.5f", d.name, argument, what, got, want)
				}
			}
			for k, what := range []string{"the mean", "the variance", "the skew", "the kurtosis"} {
				m := d.moments[k+1]
				near(what, powers[k+1], m, d.moments[2*k+2]-m*m)
			}
			near("the share in the tails", outside, d.outside, d.outside*(1-d.outside))
			near("the correlation of neighbours", neighbours, 0, 1)
			near("the covariance of their squares", squares, 0, math.Pow(d.moments[4]-1, 2))
		}
	}
}

func TestNormalAtTheExtremeWords(t *testing.T) {
	if got := boxMuller(block{0, 1}); !(got > 6.6 && got < 6.7) {
		t.Errorf("the largest value is %v, want just under 6.7", got)
	}
	if got := boxMuller(block{math.MaxUint32, 1}); got != 0 {
		t.Errorf("the smallest radius gives %v, want 0", got)
	}
	if got := boxMuller64(block{math.MaxUint32, math.MaxUint32}, block{}); !(got > 8.5 && got < 8.6) {
		t.Errorf("the largest float64 value is %v, want just under 8.6", got)
	}
	if got := boxMuller64(block{}, block{}); got != 0 {
		t.Errorf("the smallest float64 radius gives %v, want 0", got)
	}
}
