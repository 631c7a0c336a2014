package space

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

// vector is the most elements that compress takes at a time.
const vector = 16

func wholeVectors(n int) int { return (n + vector - 1) &^ (vector - 1) }

// compress copies the elements of src whose flag is 1 to the start of dst, and returns how many they are. The flags are
// 0 or 1, and a whole number of vectors. It may overwrite any of dst, which like src is at least as long as the flags.
func compress[T uint32 | float32 | float64](dst, src []T, flags []uint8) (n int) {
	dst, src = dst[:len(flags)], src[:len(flags)]
	if !hasCompress() {
		for i, flag := range flags {
			dst[n] = src[i]
			n += int(flag)
		}
		return n
	}
	for lo := 0; lo < len(flags); lo += kernelrt.Chunk {
		n += compressChunk(&dst[n], &src[lo], flags[lo:min(lo+kernelrt.Chunk, len(flags))])
	}
	return n
}
