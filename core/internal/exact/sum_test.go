package exact

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func bigTotal(terms []float64) *big.Float {
	total := new(big.Float).SetPrec(2200)
	for _, x := range terms {
		total.Add(total, big.NewFloat(x))
	}
	return total
}

// The terms lie within a window of exponents, so that they cancel, tie, overflow and are subnormal.
func TestSumIsRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		least, width := r.IntN(2200)-1150, 1+r.IntN(1<<r.IntN(11))
		terms := make([]float64, r.IntN(20))
		for i := range terms {
			significand := float64(r.Int64N(1<<r.IntN(54))) * float64(1-2*r.IntN(2))
			terms[i] = math.Ldexp(significand, min(least+r.IntN(width), 970))
		}
		var whole, first, second, byWords Sum
		cut := r.IntN(len(terms) + 1)
		Add(&whole, terms...)
		Add(&first, terms[:cut]...)
		Add(&second, terms[cut:]...)
		words := byWords.Words()
		for i, word := range first.Words() {
			words[i] = word + second.Words()[i]
		}
		first.Merge(&second)
		for _, got := range []float64{whole.Float64(), first.Float64(), byWords.Float64()} {
			if want, _ := bigTotal(terms).Float64(); got != want {
				t.Fatalf("the sum of %v is %v, want %v", terms, got, want)
			}
		}
	}
}

func TestFloat32IsRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		// The first two make a tie in float32, and the last may be too small to show in float64.
		sign := func() float64 { return float64(1 - 2*r.IntN(2)) }
		scale := r.IntN(290) - 180
		terms := []float64{math.Ldexp(float64(1<<23+r.IntN(1<<23))*sign(), scale), math.Ldexp(sign(), scale-1), math.Ldexp(float64(r.IntN(3)-1), scale-r.IntN(80))}
		var s Sum
		Add(&s, terms...)
		if want, _ := bigTotal(terms).Float32(); s.Float32() != want {
			t.Fatalf("the sum of %x is %x, want %x", terms, s.Float32(), want)
		}
	}
}

func TestSpecialSums(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		terms []float64
		want  float64
	}{
		{[]float64{1, 0x1p-53}, 1},
		{[]float64{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52},
		{[]float64{math.MaxFloat64, math.MaxFloat64, -math.MaxFloat64}, math.MaxFloat64},
		{[]float64{-math.MaxFloat64, -math.MaxFloat64}, -inf},
		{[]float64{1, inf}, inf},
		{[]float64{-inf, 1}, -inf},
		{[]float64{-inf, inf}, math.NaN()},
		{[]float64{math.NaN(), 1}, math.NaN()},
	} {
		var s Sum
		Add(&s, c.terms...)
		if got := s.Float64(); got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("the sum of %v is %v, want %v", c.terms, got, c.want)
		}
		if got := s.Float32(); got != float32(c.want) && !(got != got && math.IsNaN(c.want)) {
			t.Errorf("in float32, the sum of %v is %v, want %v", c.terms, got, float32(c.want))
		}
	}
}
