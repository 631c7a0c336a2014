// Package asm holds the stock kernels for concrete types, with their AVX2 and
// NEON assembly. Package kernels has the generic forms, and describes them.
package asm

import "math"

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

type float interface{ float32 | float64 }

//stoa:kernel Add32 F=float32 inplace
//stoa:kernel Add64 F=float64 inplace
func add[F float](dst, src []F) {
	for i := range dst {
		dst[i] += src[i]
	}
}

//stoa:kernel Sub32 F=float32 inplace
//stoa:kernel Sub64 F=float64 inplace
func sub[F float](dst, src []F) {
	for i := range dst {
		dst[i] -= src[i]
	}
}

//stoa:kernel Mul32 F=float32 inplace
//stoa:kernel Mul64 F=float64 inplace
func mul[F float](dst, src []F) {
	for i := range dst {
		dst[i] *= src[i]
	}
}

//stoa:kernel Div32 F=float32 inplace
//stoa:kernel Div64 F=float64 inplace
func div[F float](dst, src []F) {
	for i := range dst {
		dst[i] /= src[i]
	}
}

//stoa:kernel AddScaled32 F=float32 inplace
//stoa:kernel AddScaled64 F=float64 inplace
func addScaled[F float](dst, src []F, k F) {
	for i := range dst {
		dst[i] += src[i] * k
	}
}

//stoa:kernel Scale32 F=float32
//stoa:kernel Scale64 F=float64
func scale[F float](dst []F, k F) {
	for i := range dst {
		dst[i] *= k
	}
}

//stoa:kernel Clamp32 F=float32
//stoa:kernel Clamp64 F=float64
func clamp[F float](dst []F, lo, hi F) {
	for i := range dst {
		dst[i] = min(max(dst[i], lo), hi)
	}
}

//stoa:kernel Sum32 F=float32
//stoa:kernel Sum64 F=float64
func sum[F float](src []F) (total F) {
	for _, v := range src {
		total += v
	}
	return total
}

//stoa:kernel Dot32 F=float32
//stoa:kernel Dot64 F=float64
func dot[F float](a, b []F) (total F) {
	for i := range a {
		total += a[i] * b[i]
	}
	return total
}

//stoa:kernel MinMax32 F=float32
//stoa:kernel MinMax64 F=float64
func minMax[F float](src []F) (lo, hi F) {
	lo, hi = F(math.Inf(1)), F(math.Inf(-1))
	for _, v := range src {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}
