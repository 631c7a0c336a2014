package radix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/columns"
)

// agreesWithSlices sorts random keys that differ in each range of bits, with some of the special ones among them.
func agreesWithSlices[K cmp.Ordered](t *testing.T, s *Sorter, fromBits func(uint64) K, special ...K) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 2, 3, 17, 300, 3000} {
		for _, mask := range []uint64{0, 1, 0xf0, 0xfff, 0x8000_0001, 0x1ffff << 20, 1 << 63, math.MaxUint64} {
			keys, want := make([]K, n), make([]uint32, n)
			for i := range keys {
				if keys[i], want[i] = fromBits(random.Uint64()&mask), uint32(i); mask&3 == 3 && len(special) > 0 && i%3 == 0 {
					keys[i] = special[random.IntN(len(special))]
				}
			}
			slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
			if n >= 300 && !slices.Equal(s.Order(columns.Bytes(keys), reflect.TypeFor[K](), true), want) {
				t.Fatalf("%d keys of %T under the mask %#x are out of lean order", n, keys, mask)
			}
			if slices.IsSorted(want) {
				want = nil
			}
			if got := s.Order(columns.Bytes(keys), reflect.TypeFor[K](), false); !slices.Equal(got, want) || (got == nil) != (want == nil) {
				t.Fatalf("%d keys of %T under the mask %#x are out of order", n, keys, mask)
			}
		}
	}
}

func truncated[K int8 | uint8 | int16 | uint16 | int32 | uint32 | int | uint64 | uintptr](bits uint64) K {
	return K(bits)
}

func TestOrderIsStableByCompare(t *testing.T) {
	s := new(Sorter)
	agreesWithSlices(t, s, truncated[int8])
	agreesWithSlices(t, s, truncated[uint8])
	agreesWithSlices(t, s, truncated[int16])
	agreesWithSlices(t, s, truncated[uint16])
	agreesWithSlices(t, s, truncated[int32], math.MinInt32, math.MaxInt32, -1)
	agreesWithSlices(t, s, truncated[uint32])
	agreesWithSlices(t, s, truncated[int], math.MinInt, math.MaxInt, -1)
	agreesWithSlices(t, s, truncated[uint64], 0, math.MaxUint64)
	agreesWithSlices(t, s, truncated[uintptr])
	agreesWithSlices(t, s, func(bits uint64) int32 { return int32(bits) - 100 }) // close keys on both sides of zero
	nan, inf, zero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	agreesWithSlices(t, s, math.Float64frombits, nan, -nan, inf, -inf, zero, 0)
	agreesWithSlices(t, s, func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) },
		float32(nan), -float32(nan), float32(inf), float32(-inf), float32(zero), 0)
}
