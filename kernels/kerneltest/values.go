package kerneltest

import (
	"math"
	"math/rand/v2"
	"reflect"
)

// A mix is a distribution of values. Special values alone would turn every sum
// into NaN and put every index out of range, so most mixes have none.
type mix int

const (
	small   mix = iota // floats in [0, 1) and integers in [0, 4): likely good indices
	wide               // both signs and many magnitudes
	sparse             // wide, with a special value now and then
	special            // half are special
	mixes
)

var (
	specialFloats = []float64{
		math.NaN(), math.Copysign(math.NaN(), -1), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1),
		1, -1, 0.5, -0.5, 1.5, 2.5, 1 << 23, 1 << 24, 1 << 31, -(1 << 31), 1<<31 - 128, 1<<31 - 0.5, 1 << 32, 1<<32 - 256, 1e20, -1e20,
		math.MaxFloat32, -math.MaxFloat32, 0x1p-126, math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32,
		math.MaxFloat64, 0x1p-1022, math.SmallestNonzeroFloat64,
	}
	specialInts = []float64{0, 1, -1, math.MaxInt32, math.MinInt32, math.MinInt32 + 1, 1<<24 + 1, 255, 256}
)

func (m mix) draw(r *rand.Rand, kind reflect.Kind, size uintptr) float64 {
	isSpecial := m == special && r.IntN(2) == 0 || m == sparse && r.IntN(64) == 0
	switch kind {
	case reflect.Bool:
		return float64(r.IntN(2))
	case reflect.Float32, reflect.Float64:
		switch {
		case isSpecial:
			return specialFloats[r.IntN(len(specialFloats))]
		case m == small:
			return r.Float64()
		}
		return (r.Float64() - 0.5) * float64(int(1)<<r.IntN(11))
	}
	switch {
	case isSpecial:
		return specialInts[r.IntN(len(specialInts))]
	case m == small:
		return float64(r.IntN(4))
	case size == 8 && r.IntN(2) == 0:
		return float64(int64(r.Uint64()) >> (1 + r.IntN(40)))
	}
	return float64(int32(r.Uint32()) >> r.IntN(32))
}
