package budget

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultLimit returns the limit of a world that sets none. It asks the system once.
var DefaultLimit = sync.OnceValue(func() int64 { return limitWithin(memlimit.FromSystem, memlimit.FromCgroup) })

// limitWithin returns the largest limit whose peak fits in what each of the providers allows. One that fails knows
// of no bound: the process is in no cgroup, or the system is one that cannot be asked.
func limitWithin(providers ...memlimit.Provider) int64 {
	const (
		peakFloor = 32 << 20
		unasked   = 4 << 30 // the address space of WebAssembly
	)
	memory := uint64(math.MaxUint64)
	for _, ask := range providers {
		if bytes, err := ask(); err == nil {
			memory = min(memory, bytes)
		}
	}
	if memory > math.MaxInt64 {
		memory = unasked
	}
	memory = min(memory, math.MaxUint)
	return int64(memory-min(peakFloor, memory/2)) / 3 * 2
}
