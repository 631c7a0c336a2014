package kernelrt

import "github.com/stoa-ecs/stoa/kernels/internal/cpu"

// Level is an instruction set that kernels are written for. It prints as the name
// that STOA_CPU accepts: "portable", "avx2", "avx512" or "neon".
type Level = cpu.Level

// The levels. Each gives the same bits as the others.
const (
	Portable = cpu.Portable // plain Go, on every platform
	AVX2     = cpu.AVX2     // amd64 with AVX2 and FMA3
	AVX512   = cpu.AVX512   // AVX2 with AVX-512 F, VL, DQ, BW and CD
	NEON     = cpu.NEON     // arm64
)

// Has reports whether code written for l may run now. A wrapper asks this
// instead of comparing with the active level, so that it stays fast under a later
// level that includes l.
func Has(l Level) bool { return cpu.Runnable.Load()&(1<<uint(l)) != 0 }

// Runnable returns the levels at which generated assembly may run now, with bit 1<<l for level l.
// Under the race detector there are none.
func Runnable() uint32 {
	if Race {
		return 0
	}
	return cpu.Runnable.Load()
}
