// Package cpu detects the levels that can run, and holds the active one.
package cpu

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"sync/atomic"
)

// Level is an instruction set that kernels are written for.
type Level int

// The levels. Each gives the same bits as the others.
const (
	Portable Level = iota // plain Go, on every platform
	AVX2                  // amd64 with AVX2 and FMA3
	NEON                  // arm64
	AVX512                // AVX2 with AVX-512 F, VL, DQ, BW and CD
)

// String returns the name that STOA_CPU accepts: "portable", "avx2", "avx512" or "neon".
func (l Level) String() string {
	switch l {
	case Portable:
		return "portable"
	case AVX2:
		return "avx2"
	case AVX512:
		return "avx512"
	case NEON:
		return "neon"
	}
	return fmt.Sprintf("Level(%d)", int(l))
}

// Runnable has a bit for each level whose code may run now. The highest is the
// active level.
var Runnable atomic.Uint32

func init() {
	l, err := choose(os.Getenv("STOA_CPU"), Available())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	Runnable.Store(l.implied())
}

// implied returns the set of levels whose code may run while l is active.
func (l Level) implied() uint32 {
	if l == AVX512 {
		return AVX2.implied() | 1<<l
	}
	return 1<<Portable | 1<<l
}

// choose returns the level called name, or the best one if name is empty.
func choose(name string, available []Level) (Level, error) {
	if name == "" {
		return available[len(available)-1], nil
	}
	for _, l := range available {
		if l.String() == name {
			return l, nil
		}
	}
	return 0, fmt.Errorf("stoa: STOA_CPU=%q is not a level that this CPU and build can run; unset it or use one of %v", name, available)
}

// Active returns the level that kernels run at: the best available one, unless
// the STOA_CPU environment variable or [Force] chose another.
func Active() Level { return Level(bits.Len32(Runnable.Load()) - 1) }

// Available returns the levels that this CPU and build can run, from Portable
// to the best.
func Available() []Level {
	var levels []Level
	for set := detect().implied(); set != 0; set &= set - 1 {
		levels = append(levels, Level(bits.TrailingZeros32(set)))
	}
	return levels
}

// Force makes l the active level of the whole process, until restore is called.
// It fails, and changes nothing, if l is not available. Kernels that are running
// meanwhile give the same results.
func Force(l Level) (restore func(), err error) {
	if available := Available(); !slices.Contains(available, l) {
		return nil, fmt.Errorf("stoa: cannot force level %v: this CPU and build can run %v", l, available)
	}
	old := Runnable.Swap(l.implied())
	return func() { Runnable.Store(old) }, nil
}
