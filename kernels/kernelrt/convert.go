package kernelrt

import "math"

// Int8 is [Int32] for int8.
func Int8[F ~float32 | ~float64](f F) int8 {
	return int8(min(max(Int32(f), math.MinInt8), math.MaxInt8))
}

// Int16 is [Int32] for int16.
func Int16[F ~float32 | ~float64](f F) int16 {
	return int16(min(max(Int32(f), math.MinInt16), math.MaxInt16))
}

// Int64 is [Int32] for int64.
func Int64[F ~float32 | ~float64](f F) int64 {
	switch {
	case f >= 1<<63:
		return math.MaxInt64
	case f > -1<<63:
		return int64(f)
	case f < 0:
		return math.MinInt64
	}
	return 0
}

// Uint8 is [Int32] for uint8.
func Uint8[F ~float32 | ~float64](f F) uint8 { return uint8(min(Uint32(f), math.MaxUint8)) }

// Uint16 is [Int32] for uint16.
func Uint16[F ~float32 | ~float64](f F) uint16 { return uint16(min(Uint32(f), math.MaxUint16)) }

// Uint64 is [Int32] for uint64.
func Uint64[F ~float32 | ~float64](f F) uint64 {
	switch {
	case f >= 1<<64:
		return math.MaxUint64
	case f > 0:
		return uint64(f)
	}
	return 0
}

// Uint is [Int32] for uint.
func Uint[F ~float32 | ~float64](f F) uint { return uint(min(Uint64(f), math.MaxUint)) }

// Float64bits is [math.Float64bits], but gives 0x7FF8000000000000 for every NaN.
func Float64bits(f float64) uint64 {
	if f != f {
		return 0x7FF8000000000000
	}
	return math.Float64bits(f)
}

// MulBy is *p *= f, with the product rounded so that it fuses with nothing.
func MulBy[F ~float32 | ~float64](p *F, f F) { *p = F(*p * f) }

// DivBy is [MulBy] for a quotient.
func DivBy[F ~float32 | ~float64](p *F, f F) { *p = F(*p / f) }

// Variable returns v, which is then no constant. An operation on it follows the rules
// of run time, as it does in the generic code that it was copied from.
func Variable[T any](v T) T { return v }
