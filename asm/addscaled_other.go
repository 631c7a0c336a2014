//go:build purego || !(amd64 || arm64)

package asm

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

const level = kernelrt.Portable

func addScaled32SIMD(dst, src *float32, n int, k float32) {
	addScaledPortable(unsafe.Slice(dst, n), unsafe.Slice(src, n), k)
}

func addScaled64SIMD(dst, src *float64, n int, k float64) {
	addScaledPortable(unsafe.Slice(dst, n), unsafe.Slice(src, n), k)
}
