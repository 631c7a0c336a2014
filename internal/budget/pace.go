package budget

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// The garbage collector lets a heap grow to twice its live size, and keeps freed pages for a while. A world near its
// limit cannot afford that, so its account watches the process as the world allocates, and collects in time. It
// leaves the collector's settings alone, because they are the program's.

const (
	// The account looks at the process whenever one part in lookShare of the limit has been allocated, but no more
	// often than every lookFloor bytes.
	lookShare, lookFloor = 64, 1 << 20
	// Garbage may take one part in garbageShare of the limit, plus garbageFloor, and half of that when scratch is above
	// the limit.
	garbageShare, garbageFloor = 8, 3 << 20
	// A process that is larger than minorShare times the limit, plus minorFloor, is mostly something else. It would pay
	// much for a collection and gain little.
	minorShare, minorFloor = 4, 64 << 20
)

type pacer struct {
	limit    int64 // the world's, even while Account.Limit is lifted
	due      int64 // bytes that may be allocated until the next survey
	granted  int64 // what due started from
	unlooked int64 // bytes allocated since the last look at the process
	others   int64 // what the rest of the program held after the last collection
	heldThen int64 // what the world held then
}

// held returns all that the world is known to hold.
func (a *Account) held() int64 {
	return a.Used + a.outgoing + a.overhead + a.scratch + a.leases.total.Load()
}

// Tight reports whether the world is too near its limit to hold n more bytes even briefly. An array that grows is
// then discarded while it is copied.
func (a *Account) Tight(n int64) bool {
	return a.held()+n > a.limit+garbageFloor
}

// pace follows a survey, when n bytes are about to be allocated.
func (a *Account) pace(n int64) {
	step := max(a.limit/lookShare, lookFloor)
	if a.unlooked += max(a.granted-a.due, 0) + n; a.unlooked >= step {
		a.unlooked = 0
		a.collectIfCrowded(n)
	}
	// A byte that is charged can bring several of overhead, so surveys come closer together toward the limit.
	a.due = min(step, max(a.Spare()-n, 0)/16)
	a.granted = a.due
}

func (a *Account) collectIfCrowded(n int64) {
	held := a.held()
	if held+n < a.limit/4 {
		return
	}
	if held+n > a.heldThen+a.limit/4 {
		a.others = 0 // it may have included what the world was about to drop
	}
	taken := resident() + a.Owner.Mapped()
	ceiling := max(a.limit+a.limit/garbageShare, held+a.limit/garbageShare/2) + garbageFloor + a.others + a.others/4
	if taken+n <= ceiling || taken/minorShare > a.limit+minorFloor/minorShare {
		return
	}
	a.Owner.Trim()
	debug.FreeOSMemory()
	a.leases.prune()
	held = a.held()
	a.others, a.heldThen = max(resident()+a.Owner.Mapped()-held, 0), held+n
}

// resident returns the memory that the Go runtime has taken from the system and not given back.
func resident() int64 {
	meter.Lock()
	defer meter.Unlock()
	metrics.Read(meter.samples[:])
	return int64(meter.samples[0].Value.Uint64() - meter.samples[1].Value.Uint64())
}

// meter is shared, so that a look allocates nothing.
var meter = struct {
	sync.Mutex
	samples [2]metrics.Sample
}{samples: [2]metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}}
