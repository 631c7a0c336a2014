// Package asm holds the stock kernels for concrete types, with their AVX2 and
// NEON assembly. Package kernels has the generic forms.
package asm

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

// lanes is the number of rows that the assembly takes at a time.
const lanes = 8

// AddScaled32 sets dst[i] += src[i] * k. The slices are equally long, and either
// the very same or disjoint.
func AddScaled32(dst, src []float32, k float32) {
	kernelrt.SameLen("AddScaled: dst and src", dst, src)
	kernelrt.SameOrDisjoint("AddScaled: dst and src", dst, src)
	kernelrt.RaceRead(src)
	kernelrt.RaceWrite(dst)
	for len(dst) >= lanes && kernelrt.Has(level) {
		n := min(len(dst), kernelrt.Chunk) &^ (lanes - 1)
		addScaled32Chunk(&dst[0], &src[0], n, k)
		dst, src = dst[n:], src[n:]
	}
	addScaledPortable(dst, src, k)
}

// AddScaled64 is [AddScaled32] for float64.
func AddScaled64(dst, src []float64, k float64) {
	kernelrt.SameLen("AddScaled: dst and src", dst, src)
	kernelrt.SameOrDisjoint("AddScaled: dst and src", dst, src)
	kernelrt.RaceRead(src)
	kernelrt.RaceWrite(dst)
	for len(dst) >= lanes && kernelrt.Has(level) {
		n := min(len(dst), kernelrt.Chunk) &^ (lanes - 1)
		addScaled64Chunk(&dst[0], &src[0], n, k)
		dst, src = dst[n:], src[n:]
	}
	addScaledPortable(dst, src, k)
}

//go:noinline
func addScaled32Chunk(dst, src *float32, n int, k float32) { addScaled32SIMD(dst, src, n, k) }

//go:noinline
func addScaled64Chunk(dst, src *float64, n int, k float64) { addScaled64SIMD(dst, src, n, k) }

func addScaledPortable[F float32 | float64](dst, src []F, k F) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] += F(src[i] * k) // the conversion forbids fusing
	}
}
