package radix

import (
	"cmp"
	"math"
	"math/bits"
	"reflect"
	"slices"
)

// The most bytes for each row that Sorter.Order needs, without lean and with it.
const RowBytes, LeanRowBytes = 24, 4

// bucketBits is how many leading bits of a key leanOrder sorts on before it compares.
const bucketBits = 16

// leanOrder is order for when memory is short. It needs little beside its result, and takes n log n time at worst.
func leanOrder[T word](column []T, kind reflect.Kind) []uint32 {
	key := keyOf[T](kind)
	lo, hi := uint64(math.MaxUint64), uint64(0)
	for _, x := range column {
		lo, hi = min(lo, key(x)), max(hi, key(x))
	}
	shift := max(bits.Len64(hi-lo)-bucketBits, 0)
	ends, order := make([]uint32, 1<<bucketBits), make([]uint32, len(column))
	for _, x := range column {
		ends[(key(x)-lo)>>shift]++
	}
	startsOf(ends)
	for i, x := range column {
		end := &ends[(key(x)-lo)>>shift]
		order[*end] = uint32(i)
		*end++
	}
	var start uint32
	for _, end := range ends {
		slices.SortFunc(order[start:end], func(a, b uint32) int {
			return cmp.Or(cmp.Compare(key(column[a]), key(column[b])), cmp.Compare(a, b))
		})
		start = end
	}
	return order
}

// keyOf returns the function that turns the bits of a number into a key with the same order.
func keyOf[T word](kind reflect.Kind) func(T) uint64 {
	sign := uint64(^(^T(0) >> 1))
	switch {
	case kind == reflect.Float32:
		return func(x T) uint64 { return floatKey(uint64(x), sign, infinity32) }
	case kind == reflect.Float64:
		return func(x T) uint64 { return floatKey(uint64(x), sign, infinity64) }
	case kind <= reflect.Int64:
		return func(x T) uint64 { return uint64(x) ^ sign }
	}
	return func(x T) uint64 { return uint64(x) }
}
