package radix

import (
	"math"
	"reflect"

	"github.com/stoa-ecs/stoa/columns"
)

// Order returns the indices of a column's elements, which are numbers of type t, in stable order by
// cmp.Compare. It returns nil if they are in order already. The result is good until the next call.
func (s *Sorter) Order(column []byte, t reflect.Type) []uint32 {
	s.keys = sized(s.keys, len(column)/int(t.Size()))
	switch t.Size() {
	case 1:
		widen(s.keys, column)
	case 2:
		widen(s.keys, columns.View[uint16](column))
	case 4:
		widen(s.keys, columns.View[uint32](column))
	default:
		widen(s.keys, columns.View[uint64](column))
	}
	sign := uint64(1) << (t.Bits() - 1)
	switch kind := t.Kind(); {
	case kind <= reflect.Int64:
		for i := range s.keys {
			s.keys[i] ^= sign
		}
	case kind == reflect.Float32:
		orderFloats(s.keys, sign, uint64(math.Float32bits(float32(math.Inf(1)))))
	case kind == reflect.Float64:
		orderFloats(s.keys, sign, math.Float64bits(math.Inf(1)))
	}
	return s.sort()
}

func widen[T uint8 | uint16 | uint32 | uint64](keys []uint64, column []T) {
	for i, x := range column {
		keys[i] = uint64(x)
	}
}

// orderFloats turns the bits of floats into keys: every NaN comes first, and the two zeros are equal.
func orderFloats(keys []uint64, sign, infinity uint64) {
	for i, bits := range keys {
		magnitude := bits &^ sign
		key := sign + magnitude
		if bits != magnitude {
			key = sign - magnitude
		}
		if magnitude > infinity {
			key = 0
		}
		keys[i] = key
	}
}
