// Package asm holds the stock kernels for concrete types, with their AVX2 and
// NEON assembly. Package kernels has the generic forms, and describes them.
package asm

import "math"

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

type float interface{ float32 | float64 }

func add[F float](dst, src []F) {
	for i := range dst {
		dst[i] += src[i]
	}
}

//stoa:kernel Add32
func add32(dst, src []float32) { add(dst, src) }

//stoa:kernel Add64
func add64(dst, src []float64) { add(dst, src) }

func sub[F float](dst, src []F) {
	for i := range dst {
		dst[i] -= src[i]
	}
}

//stoa:kernel Sub32
func sub32(dst, src []float32) { sub(dst, src) }

//stoa:kernel Sub64
func sub64(dst, src []float64) { sub(dst, src) }

func mul[F float](dst, src []F) {
	for i := range dst {
		dst[i] *= src[i]
	}
}

//stoa:kernel Mul32
func mul32(dst, src []float32) { mul(dst, src) }

//stoa:kernel Mul64
func mul64(dst, src []float64) { mul(dst, src) }

func div[F float](dst, src []F) {
	for i := range dst {
		dst[i] /= src[i]
	}
}

//stoa:kernel Div32
func div32(dst, src []float32) { div(dst, src) }

//stoa:kernel Div64
func div64(dst, src []float64) { div(dst, src) }

func addScaled[F float](dst, src []F, k F) {
	for i := range dst {
		dst[i] += src[i] * k
	}
}

//stoa:kernel AddScaled32
func addScaled32(dst, src []float32, k float32) { addScaled(dst, src, k) }

//stoa:kernel AddScaled64
func addScaled64(dst, src []float64, k float64) { addScaled(dst, src, k) }

func scale[F float](dst []F, k F) {
	for i := range dst {
		dst[i] *= k
	}
}

//stoa:kernel Scale32
func scale32(dst []float32, k float32) { scale(dst, k) }

//stoa:kernel Scale64
func scale64(dst []float64, k float64) { scale(dst, k) }

func clamp[F float](dst []F, lo, hi F) {
	for i := range dst {
		dst[i] = min(max(dst[i], lo), hi)
	}
}

//stoa:kernel Clamp32
func clamp32(dst []float32, lo, hi float32) { clamp(dst, lo, hi) }

//stoa:kernel Clamp64
func clamp64(dst []float64, lo, hi float64) { clamp(dst, lo, hi) }

func sum[F float](src []F) (total F) {
	for _, v := range src {
		total += v
	}
	return total
}

//stoa:kernel Sum32
func sum32(src []float32) (total float32) { return sum(src) }

//stoa:kernel Sum64
func sum64(src []float64) (total float64) { return sum(src) }

func dot[F float](a, b []F) (total F) {
	for i := range a {
		total += a[i] * b[i]
	}
	return total
}

//stoa:kernel Dot32
func dot32(a, b []float32) (total float32) { return dot(a, b) }

//stoa:kernel Dot64
func dot64(a, b []float64) (total float64) { return dot(a, b) }

func minMax[F float](src []F) (lo, hi F) {
	lo, hi = F(math.Inf(1)), F(math.Inf(-1))
	for _, v := range src {
		lo, hi = min(lo, v), max(hi, v)
	}
	return lo, hi
}

//stoa:kernel MinMax32
func minMax32(src []float32) (lo, hi float32) { return minMax(src) }

//stoa:kernel MinMax64
func minMax64(src []float64) (lo, hi float64) { return minMax(src) }
