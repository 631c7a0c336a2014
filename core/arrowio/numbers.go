package arrowio

import (
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/float16"
)

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// numberDecoder returns nil unless the column holds numbers.
func numberDecoder(t reflect.Type, from arrow.DataType) decoder {
	switch inMemory(t) {
	case arrow.INT8:
		return decoderTo[int8](from)
	case arrow.INT16:
		return decoderTo[int16](from)
	case arrow.INT32:
		return decoderTo[int32](from)
	case arrow.INT64:
		return decoderTo[int64](from)
	case arrow.UINT8:
		return decoderTo[uint8](from)
	case arrow.UINT16:
		return decoderTo[uint16](from)
	case arrow.UINT32:
		return decoderTo[uint32](from)
	case arrow.UINT64:
		return decoderTo[uint64](from)
	case arrow.FLOAT32:
		return decoderTo[float32](from)
	}
	return decoderTo[float64](from)
}

func decoderTo[D number](from arrow.DataType) decoder {
	switch from.ID() {
	case arrow.INT8:
		return decodeNumbers[D, int8]
	case arrow.INT16:
		return decodeNumbers[D, int16]
	case arrow.INT32:
		return decodeNumbers[D, int32]
	case arrow.INT64:
		return decodeNumbers[D, int64]
	case arrow.UINT8:
		return decodeNumbers[D, uint8]
	case arrow.UINT16:
		return decodeNumbers[D, uint16]
	case arrow.UINT32:
		return decodeNumbers[D, uint32]
	case arrow.UINT64:
		return decodeNumbers[D, uint64]
	case arrow.FLOAT16:
		return decodeHalves[D]
	case arrow.FLOAT32:
		return decodeNumbers[D, float32]
	case arrow.FLOAT64:
		return decodeNumbers[D, float64]
	}
	if dt, ok := from.(arrow.DecimalType); ok && dt.GetScale() >= -maxScale && dt.GetScale() <= maxScale {
		return decimalDecoder[D](dt)
	}
	return nil
}

func isFloat[T number]() bool {
	var one T = 1
	return one/2 != 0
}

// bounds returns the least value of an integer type, and the one after the greatest.
func bounds[T number]() (lo, hi float64) {
	var zero T
	hi = math.Ldexp(1, reflect.TypeFor[T]().Bits())
	if zero-1 < 0 {
		return -hi / 2, hi / 2
	}
	return 0, hi
}

// convert returns the index of the first value that does not fit, or -1. Only a float64 may be rounded, to a float32.
// Go leaves the conversion of a float that is out of range to the platform, so no result of one is relied on.
func convert[D, S number](dst []D, src []S) int {
	dst = dst[:len(src)]
	switch {
	case isFloat[S]() && isFloat[D]():
		const overflow = 0x1.ffffffp127 // the least that rounds to an infinite float32
		narrow := reflect.TypeFor[D]().Bits() == 32
		for i, v := range src {
			if size := math.Abs(float64(v)); narrow && size >= overflow && size <= math.MaxFloat64 {
				return i
			}
			dst[i] = D(v)
		}
	case isFloat[S]():
		lo, hi := bounds[D]()
		for i, v := range src {
			if dst[i] = D(v); !(float64(v) >= lo && float64(v) < hi) || S(dst[i]) != v {
				return i
			}
		}
	case isFloat[D]():
		_, hi := bounds[S]()
		for i, v := range src {
			if dst[i] = D(v); float64(dst[i]) >= hi || S(dst[i]) != v {
				return i
			}
		}
	default:
		for i, v := range src {
			if dst[i] = D(v); S(dst[i]) != v || (dst[i] < 0) != (v < 0) {
				return i
			}
		}
	}
	return -1
}

func misfit[D number](index int, value any) *refusal {
	return refuse(index, "%v does not fit in %v", value, reflect.TypeFor[D]())
}

func decodeNumbers[D, S number](dst []byte, a arrow.ArrayData, lo, n int) *refusal {
	src := arrow.GetData[S](bufferOf(a, 1))[lo : lo+n]
	if same, ok := any(src).([]D); ok { // which keeps the bits of a NaN
		copy(arrow.GetData[D](dst), same)
	} else if i := convert(arrow.GetData[D](dst), src); i >= 0 {
		return misfit[D](lo+i, src[i])
	}
	return nil
}

func decodeHalves[D number](dst []byte, a arrow.ArrayData, lo, n int) *refusal {
	for i, half := range arrow.GetData[float16.Num](bufferOf(a, 1))[lo : lo+n] {
		if v := widenHalf(half.Uint16()); convert(arrow.GetData[D](dst)[i:], []float64{v}) >= 0 {
			return misfit[D](lo+i, v)
		}
	}
	return nil
}

// widenHalf returns the value of an IEEE 754 binary16, subnormal or not.
func widenHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// maxScale is the number of digits in the widest decimal.
const maxScale = 76

// decimalDecoder reads decimals, which is what DuckDB makes of a literal such as 1.5 and of a sum of integers.
// One rounds to the nearest float, as the same digits in a program do.
func decimalDecoder[D number](dt arrow.DecimalType) decoder {
	width, scale := dt.BitWidth()/8, int64(dt.GetScale())
	unit := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(max(scale, -scale)), nil))
	if scale > 0 {
		unit.Inv(unit)
	}
	wrap, digits := new(big.Int).Lsh(big.NewInt(1), uint(dt.BitWidth())), make([]byte, width)
	var whole big.Int
	var v big.Rat
	return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
		for i := range n {
			copy(digits, bufferOf(a, 1)[(lo+i)*width:][:width])
			slices.Reverse(digits)
			if whole.SetBytes(digits); digits[0] >= 0x80 {
				whole.Sub(&whole, wrap)
			}
			if v.Mul(v.SetInt(&whole), unit); !setRational(arrow.GetData[D](dst)[i:], &v) {
				return misfit[D](lo+i, v.FloatString(int(max(scale, 0))))
			}
		}
		return nil
	}
}

// setRational sets dst[0], and reports whether v fits.
func setRational[D number](dst []D, v *big.Rat) bool {
	switch dst := any(dst).(type) {
	case []float32:
		dst[0], _ = v.Float32()
		return !math.IsInf(float64(dst[0]), 0)
	case []float64:
		dst[0], _ = v.Float64()
		return true
	}
	if v.IsInt() && v.Num().IsInt64() {
		return convert(dst, []int64{v.Num().Int64()}) < 0
	}
	return v.IsInt() && v.Num().IsUint64() && convert(dst, []uint64{v.Num().Uint64()}) < 0
}
