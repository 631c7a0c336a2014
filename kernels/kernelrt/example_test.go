package kernelrt_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// Negate is a wrapper. It sets dst[i] = -src[i].
func Negate(dst, src []float32) {
	kernelrt.SameLen("Negate: dst and src", dst, src)
	kernelrt.Disjoint("Negate: dst and src", dst, src)
	kernelrt.RaceWrite(dst)
	kernelrt.RaceRead(src)
	for len(dst) >= 8 && kernelrt.Has(kernelrt.AVX2) {
		n := min(len(dst), kernelrt.Chunk) &^ 7
		negateChunk(dst[:n], src[:n])
		dst, src = dst[n:], src[n:]
	}
	negatePortable(dst, src)
}

// negateChunk is where a real kernel calls its assembly.
//
//go:noinline
func negateChunk(dst, src []float32) { negatePortable(dst, src) }

func negatePortable(dst, src []float32) {
	for i := range dst {
		dst[i] = -src[i]
	}
}

func Example() {
	src := []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}
	dst := make([]float32, len(src))
	Negate(dst, src)
	fmt.Println(dst)

	defer func() { fmt.Println(recover()) }()
	Negate(src[1:], src[:8])
	// Output:
	// [-1 -2 -3 -4 -5 -6 -7 -8 -9]
	// Negate: dst and src overlap; a slice that a kernel writes must share no memory with another
}
