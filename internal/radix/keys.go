package radix

import (
	"reflect"

	"github.com/stoa-ecs/stoa/columns"
)

// Order returns the indices of a column's elements, which are numbers of type t, in stable order by
// cmp.Compare. The result is good until the next call. With lean it saves memory at the cost of time, and otherwise
// it returns nil if they are in order already.
func (s *Sorter) Order(column []byte, t reflect.Type, lean bool) []uint32 {
	switch t.Size() {
	case 1:
		return order(s, column, t.Kind(), lean)
	case 2:
		return order(s, columns.View[uint16](column), t.Kind(), lean)
	case 4:
		return order(s, columns.View[uint32](column), t.Kind(), lean)
	}
	return order(s, columns.View[uint64](column), t.Kind(), lean)
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

// maxCounters bounds the range of integer keys that are sorted in one counting pass.
const maxCounters = 1 << 18

func order[T word](s *Sorter, column []T, kind reflect.Kind, lean bool) []uint32 {
	if lean {
		return leanOrder(column, kind)
	}
	sign, float := ^(^T(0) >> 1), kind == reflect.Float32 || kind == reflect.Float64
	var flip T // makes signed integers order as unsigned ones
	if kind <= reflect.Int64 {
		flip = sign
	}
	if !float {
		if lo, hi, sorted := survey(column, flip); sorted {
			return nil
		} else if uint64(hi-lo) < uint64(min(2*len(column), maxCounters)) {
			return count(s, column, lo^flip, int(hi-lo)+1)
		}
	}
	s.keys = sized(s.keys, len(column))
	for i, x := range column {
		s.keys[i] = uint64(x ^ flip)
	}
	switch kind {
	case reflect.Float32:
		orderFloats(s.keys, uint64(sign), infinity32)
	case reflect.Float64:
		orderFloats(s.keys, uint64(sign), infinity64)
	}
	return s.sort()
}

// survey returns the range of the flipped keys, unless they are sorted.
func survey[T word](column []T, flip T) (lo, hi T, sorted bool) {
	i := 1
	for i < len(column) && column[i-1]^flip <= column[i]^flip {
		i++
	}
	if i >= len(column) {
		return 0, 0, true
	}
	lo, hi = column[0]^flip, column[i-1]^flip
	for _, x := range column[i:] {
		lo, hi = min(lo, x^flip), max(hi, x^flip)
	}
	return lo, hi, false
}

// count sorts keys that lie close together from lowest on, such as the cells of a grid.
func count[T word](s *Sorter, column []T, lowest T, distinct int) []uint32 {
	s.counts, s.order = sized(s.counts, distinct), sized(s.order, len(column))
	counts, order := s.counts, s.order
	clear(counts)
	for _, x := range column {
		counts[x-lowest]++
	}
	startsOf(counts)
	for i, x := range column {
		at := counts[x-lowest]
		counts[x-lowest], order[at] = at+1, uint32(i)
	}
	return order
}

// The bits of the infinities.
const infinity32, infinity64 = 0xff << 23, 0x7ff << 52

func orderFloats(keys []uint64, sign, infinity uint64) {
	for i, bits := range keys {
		keys[i] = floatKey(bits, sign, infinity)
	}
}

// floatKey turns the bits of a float into a key: every NaN comes first, and the two zeros are equal.
func floatKey(bits, sign, infinity uint64) uint64 {
	magnitude := bits &^ sign
	key := sign + magnitude
	if bits != magnitude {
		key = sign - magnitude
	}
	if magnitude > infinity {
		key = 0
	}
	return key
}
