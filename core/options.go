package core

import (
	"cmp"
	"runtime"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
)

// maxWorkers bounds Options.Workers, far above any machine's cores.
const maxWorkers = 4096

// Storage says where a world keeps its columns.
type Storage int

const (
	// LocalStorage is the Go heap. A view that is kept too long is wrong, but memory-safe.
	LocalStorage Storage = iota
	// SharedStorage is one mapped memory file, which worker processes can map too. It needs [World.Close].
	SharedStorage
)

// Options configure a world. The zero value is ready to use.
type Options struct {
	Workers int     // threads of a parallel pass, the caller's included, up to 4,096; 0 is GOMAXPROCS
	Storage Storage // LocalStorage or SharedStorage

	// MemoryLimit bounds the bytes of all that grows with the world's entities and tables. On Linux, the world adds at
	// most 1.5 times as much, plus 32 MiB, to the peak of its process. 0 is the largest limit for which that fits in the
	// machine's memory and in the cgroup's.
	MemoryLimit int64

	JournalCapacity int // records, up to 67,108,864; 0 is 65,536
	Time            TimePolicy

	// KeepReleased keeps the payload of each [SharedRef] that ends, until [World.DrainReleased] takes it.
	KeepReleased bool

	// Profile times each system for Inspect, and gives it the label "system" in CPU profiles and a region in
	// execution traces, on the workers too. A frame then clears the caller's own profile labels.
	Profile bool
}

// resolve checks the options and fills in their defaults.
func (o Options) resolve() (Options, error) {
	const op = "NewWorld"
	switch {
	case o.Workers < 0 || o.Workers > maxWorkers:
		return o, fault.New(ErrInvalid, op, "Workers is %d, not from 0 to %d", o.Workers, maxWorkers).Err()
	case o.Storage != LocalStorage && o.Storage != SharedStorage:
		return o, fault.New(ErrInvalid, op, "Storage is %d, not LocalStorage or SharedStorage", o.Storage).Err()
	case o.MemoryLimit < 0:
		return o, fault.New(ErrInvalid, op, "MemoryLimit is negative: %d", o.MemoryLimit).Err()
	case o.JournalCapacity < 0 || o.JournalCapacity > maxJournalCapacity:
		return o, fault.New(ErrInvalid, op, "JournalCapacity is %d, not from 0 to %d", o.JournalCapacity, maxJournalCapacity).Err()
	}
	if _, err := clock.Policy(o.Time).Resolve(); err != nil { // its zeros stay, for a snapshot to fill
		return o, fault.New(ErrInvalid, op, "in Time, %v", err).Err()
	}
	o.JournalCapacity = cmp.Or(o.JournalCapacity, defaultJournalCapacity)
	o.Workers = cmp.Or(o.Workers, min(runtime.GOMAXPROCS(0), maxWorkers))
	if o.MemoryLimit == 0 {
		o.MemoryLimit = budget.DefaultLimit()
	}
	return o, nil
}
