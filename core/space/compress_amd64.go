//go:build !purego

package space

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func hasCompress() bool { return !kernelrt.Race && kernelrt.Has(kernelrt.AVX2) }

// compressChunk is not inlined, so that the runtime can preempt between chunks.
//
//go:noinline
func compressChunk[T uint32 | float32 | float64](dst, src *T, flags []uint8) int {
	to, from := unsafe.Pointer(dst), unsafe.Pointer(src)
	switch wide, masks := unsafe.Sizeof(*dst) == 8, kernelrt.Has(kernelrt.AVX512); {
	case wide && masks:
		return compress64AVX512(to, from, flags)
	case masks:
		return compress32AVX512(to, from, flags)
	case wide:
		return compress64AVX2(to, from, flags, &setBits)
	}
	return compress32AVX2(to, from, flags, &setBits)
}

// setBits lists, for each byte, the numbers of the bits that it has set.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		list := table[mask][:0]
		for bit := range uint8(8) {
			if mask>>bit&1 != 0 {
				list = append(list, bit)
			}
		}
	}
	return table
}()

//go:noescape
func compress32AVX512(dst, src unsafe.Pointer, flags []uint8) int

//go:noescape
func compress64AVX512(dst, src unsafe.Pointer, flags []uint8) int

//go:noescape
func compress32AVX2(dst, src unsafe.Pointer, flags []uint8, table *[256][8]uint8) int

//go:noescape
func compress64AVX2(dst, src unsafe.Pointer, flags []uint8, table *[256][8]uint8) int
