package kernels

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/asm"
)

// Float is any floating-point type, named or not.
type Float interface{ ~float32 | ~float64 }

// AddScaled sets dst[i] += src[i] * k. The product is rounded before the sum.
func AddScaled[F Float](dst, src []F, k F) {
	if unsafe.Sizeof(k) == 4 {
		asm.AddScaled32(as[float32](dst), as[float32](src), float32(k))
	} else {
		asm.AddScaled64(as[float64](dst), as[float64](src), float64(k))
	}
}

// as views s as a slice of To, which must be the underlying type of From.
func as[To, From Float](s []From) []To { return *(*[]To)(unsafe.Pointer(&s)) }
