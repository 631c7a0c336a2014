package kernels

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/asm"
)

// Float is any floating-point type, named or not.
type Float interface{ ~float32 | ~float64 }

// Add sets dst[i] += src[i].
func Add[F Float](dst, src []F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Add32(as[float32](dst), as[float32](src))
	} else {
		asm.Add64(as[float64](dst), as[float64](src))
	}
}

// Sub sets dst[i] -= src[i].
func Sub[F Float](dst, src []F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Sub32(as[float32](dst), as[float32](src))
	} else {
		asm.Sub64(as[float64](dst), as[float64](src))
	}
}

// Mul sets dst[i] *= src[i].
func Mul[F Float](dst, src []F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Mul32(as[float32](dst), as[float32](src))
	} else {
		asm.Mul64(as[float64](dst), as[float64](src))
	}
}

// Div sets dst[i] /= src[i].
func Div[F Float](dst, src []F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Div32(as[float32](dst), as[float32](src))
	} else {
		asm.Div64(as[float64](dst), as[float64](src))
	}
}

// AddScaled sets dst[i] += src[i] * k. The product is rounded before the sum.
func AddScaled[F Float](dst, src []F, k F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.AddScaled32(as[float32](dst), as[float32](src), float32(k))
	} else {
		asm.AddScaled64(as[float64](dst), as[float64](src), float64(k))
	}
}

// Scale sets dst[i] *= k.
func Scale[F Float](dst []F, k F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Scale32(as[float32](dst), float32(k))
	} else {
		asm.Scale64(as[float64](dst), float64(k))
	}
}

// Clamp sets dst[i] = min(max(dst[i], lo), hi). So NaN stays NaN, and hi wins if
// it is less than lo.
func Clamp[F Float](dst []F, lo, hi F) {
	if unsafe.Sizeof(F(0)) == 4 {
		asm.Clamp32(as[float32](dst), float32(lo), float32(hi))
	} else {
		asm.Clamp64(as[float64](dst), float64(lo), float64(hi))
	}
}

// Sum returns the sum of src. At any length, the error is at most 1e-5 of the sum of
// the elements' magnitudes. The order is that of [kernelrt.Sum], so the result may
// differ from that of a loop in Go.
func Sum[F Float](src []F) F {
	if unsafe.Sizeof(F(0)) == 4 {
		return F(asm.Sum32(as[float32](src)))
	}
	return F(asm.Sum64(as[float64](src)))
}

// Dot returns the sum of a[i] * b[i], added up as by [Sum]. Each product is rounded.
func Dot[F Float](a, b []F) F {
	if unsafe.Sizeof(F(0)) == 4 {
		return F(asm.Dot32(as[float32](a), as[float32](b)))
	}
	return F(asm.Dot64(as[float64](a), as[float64](b)))
}

// MinMax returns the least and the greatest element, as Go's min and max do: both
// are NaN if any element is, and -0 is less than +0. With no elements they are
// +Inf and -Inf.
func MinMax[F Float](src []F) (lo, hi F) {
	if unsafe.Sizeof(F(0)) == 4 {
		least, most := asm.MinMax32(as[float32](src))
		return F(least), F(most)
	}
	least, most := asm.MinMax64(as[float64](src))
	return F(least), F(most)
}

// as views s as a slice of To, which must be the underlying type of From.
func as[To, From Float](s []From) []To { return *(*[]To)(unsafe.Pointer(&s)) }
