package kernelrt

import (
	"cmp"
	"math"
	"unsafe"
)

// These give portable code the results that the assembly of every level has,
// where Go's own depend on the platform.

// Int32 truncates f toward zero. It saturates, and NaN gives 0.
func Int32[F ~float32 | ~float64](f F) int32 {
	switch {
	case f >= 1<<31:
		return math.MaxInt32
	case f > -1<<31:
		return int32(f)
	case f < 0:
		return math.MinInt32
	}
	return 0
}

// Uint32 is [Int32] for uint32.
func Uint32[F ~float32 | ~float64](f F) uint32 {
	switch {
	case f >= 1<<32:
		return math.MaxUint32
	case f > 0:
		return uint32(f)
	}
	return 0
}

// Int is [Int32] for int.
func Int[F ~float32 | ~float64](f F) int {
	switch {
	case f >= -math.MinInt:
		return math.MaxInt
	case f > math.MinInt:
		return int(f)
	case f < 0:
		return math.MinInt
	}
	return 0
}

// Float32bits is [math.Float32bits], but gives 0x7FC00000 for every NaN.
func Float32bits(f float32) uint32 {
	if f != f {
		return 0x7FC00000
	}
	return math.Float32bits(f)
}

// Copysign is [math.Copysign], but takes the sign of every NaN as positive.
func Copysign(f, sign float64) float64 {
	if sign != sign {
		return math.Abs(f)
	}
	return math.Copysign(f, sign)
}

// Min is the built-in min, for a package that declares one of its own.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max is the built-in max, for a package that declares one of its own.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }

// Plain views a slice of a named type as one of To, its underlying type. It panics
// if the two differ in size.
func Plain[To float32 | float64 | int32 | uint32 | bool, From ~float32 | ~float64 | ~int32 | ~uint32 | ~bool](s []From) []To {
	if unsafe.Sizeof(*new(To)) != unsafe.Sizeof(*new(From)) {
		panic("kernelrt.Plain: the element types differ in size")
	}
	return *(*[]To)(unsafe.Pointer(&s))
}
