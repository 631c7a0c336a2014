//go:build !purego && (amd64 || arm64)

package asm

// n is a positive multiple of lanes.

//go:noescape
func addScaled32SIMD(dst, src *float32, n int, k float32)

//go:noescape
func addScaled64SIMD(dst, src *float64, n int, k float64)
