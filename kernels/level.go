package kernels

import (
	"github.com/stoa-ecs/stoa/kernels/internal/cpu"
	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// Level is an instruction set that kernels are written for. It prints as
// "portable", "avx2", "avx512" or "neon".
type Level = kernelrt.Level

// The levels. Each gives the same bits as the others.
const (
	Portable = kernelrt.Portable // plain Go, on every platform
	AVX2     = kernelrt.AVX2     // amd64 with AVX2 and FMA3
	AVX512   = kernelrt.AVX512   // AVX2 with AVX-512 F, VL, DQ, BW and CD
	NEON     = kernelrt.NEON     // arm64
)

// Active returns the level that kernels run at: the best available one, unless
// the STOA_CPU environment variable or [Force] chose another.
func Active() Level { return cpu.Active() }

// Has reports whether code written for l may run now. A wrapper asks this
// instead of comparing with [Active], so that a later level keeps it fast.
func Has(l Level) bool { return kernelrt.Has(l) }

// Available returns the levels that this CPU and build can run, from Portable
// to the best.
func Available() []Level { return cpu.Available() }

// Force makes l the active level of the whole process, until restore is called.
// It fails, and changes nothing, if l is not available.
func Force(l Level) (restore func(), err error) { return cpu.Force(l) }
