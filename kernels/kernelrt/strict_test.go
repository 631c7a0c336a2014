package kernelrt_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func TestConversionsSaturate(t *testing.T) {
	for _, c := range []struct {
		f float64
		i int32
		u uint32
	}{
		{math.NaN(), 0, 0}, {-0.9, 0, 0}, {-1.5, -1, 0}, {2.9, 2, 2},
		{1<<31 - 0.5, math.MaxInt32, math.MaxInt32}, {1 << 31, math.MaxInt32, 1 << 31}, {1 << 32, math.MaxInt32, math.MaxUint32},
		{-1 << 31, math.MinInt32, 0}, {math.Inf(-1), math.MinInt32, 0}, {math.Inf(1), math.MaxInt32, math.MaxUint32},
	} {
		if i, u := kernelrt.Int32(c.f), kernelrt.Uint32(c.f); i != c.i || u != c.u {
			t.Errorf("%v gives %d and %d, want %d and %d", c.f, i, u, c.i, c.u)
		}
	}
	for f, want := range map[float32]int{1e20: math.MaxInt, -1e20: math.MinInt, -7.5: -7, float32(math.NaN()): 0} {
		if got := kernelrt.Int(f); got != want {
			t.Errorf("Int(%v) is %d, want %d", f, got, want)
		}
	}
}

func TestEveryNaNIsTheCanonicalOne(t *testing.T) {
	nan := math.Float32frombits(0xFFC12345)
	if bits, f := kernelrt.Float32bits(nan), kernelrt.Copysign(-2, float64(nan)); bits != 0x7FC00000 || f != 2 {
		t.Errorf("got the bits %#x and the signed value %v", bits, f)
	}
}

func TestPlainRefusesAnotherSize(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	kernelrt.Plain[float64]([]float32{1})
}

func ExampleFold() {
	// In a plain loop, the ones would be lost beside the large term.
	partials := [16]float32{0: 1 << 24, 4: 1, 12: 1}
	fmt.Println(kernelrt.Int32(kernelrt.Fold(&partials)))
	// Output: 16777218
}
