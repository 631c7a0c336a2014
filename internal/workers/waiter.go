package workers

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// spinTime is about what it costs to park a goroutine and wake it again on another thread.
	spinTime = 100 * time.Microsecond
	// yieldTime bounds how long a spinner keeps other goroutines off its processor.
	yieldTime = 25 * time.Microsecond
	// pollsPerClock keeps reading the clock a small part of spinning.
	pollsPerClock = 1024
)

var origin = time.Now()

// spin polls ready for a short while, and reports whether it came true. A crowded spinner, one of more than
// there are processors, yields between polls, because it may be in the way of the goroutine it waits for.
func spin(crowded bool, ready func() bool) bool {
	polls := pollsPerClock
	if crowded {
		polls = 1
	}
	var start, yielded time.Duration
	for round := 0; ; round++ {
		for range polls {
			if ready() {
				return true
			}
		}
		now := time.Since(origin)
		switch {
		case round == 0:
			start, yielded = now, now
		case now-start > spinTime || round > maxRounds:
			return false
		case crowded || now-yielded > yieldTime:
			runtime.Gosched()
			yielded = now
		}
	}
}

// maxRounds ends a spin under a clock that is coarse or stands still.
const maxRounds = 1000

// waiter lets one goroutine sleep until others have made a condition true.
type waiter struct {
	parked atomic.Bool
	signal chan struct{} // of capacity 1; whoever else clears parked sends once
}

// park sleeps unless ready is true. It may return before ready is true.
func (w *waiter) park(ready func() bool) {
	w.parked.Store(true)
	if ready() && w.parked.CompareAndSwap(true, false) {
		return
	}
	<-w.signal
}

// wake ends a park, and reports whether there was one. Call it after making the condition true.
func (w *waiter) wake() bool {
	if !w.parked.Load() || !w.parked.CompareAndSwap(true, false) {
		return false
	}
	w.signal <- struct{}{}
	return true
}
