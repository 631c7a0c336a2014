package store

import "sync/atomic"

const cacheLine = 64

// Locks counts the passes under way, during which no row may move. The zero value has none.
type Locks struct {
	// Readers on other cores change the count, and would otherwise keep taking its neighbours from each other.
	_     [cacheLine]byte
	count atomic.Int32
	_     [cacheLine]byte
}

// Acquire counts a pass, and reports whether no other was under way. Until that pass calls Release, no other
// gets true, so it can use memory that is set aside for the first pass with no further locking.
func (l *Locks) Acquire() (first bool) { return l.count.Add(1) == 1 }

// Release ends a pass.
func (l *Locks) Release() { l.count.Add(-1) }

// Held reports whether a pass is under way.
func (l *Locks) Held() bool { return l.count.Load() != 0 }
