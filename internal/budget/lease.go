package budget

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/stoa-ecs/stoa/internal/pages"
)

// freeLease is what one holder may have without being counted, so that small ones cost the account nothing.
const freeLease = 4 << 10

// exactSize is where an array starts to grow with regard to what is left. A smaller one doubles, because its old
// copies stay until they are collected.
const exactSize = 64 << 10

// A Lease counts scratch whose holder the world does not keep, such as a command buffer. It ends when the holder is
// collected. Different leases of an account can be used at once, while the world itself stands still.
type Lease struct {
	Account *Account // if nil, nothing is counted or refused
	bytes   int64
	entry   *leaseEntry // made when bytes first passes freeLease
}

type leaseEntry struct{ bytes *atomic.Int64 }

// leases is all of an account's.
type leases struct {
	total atomic.Int64

	mutex   sync.Mutex
	all     []weakLease
	checked int64 // total, when the collector last ran to find those that have ended
}

type weakLease struct {
	entry weak.Pointer[leaseEntry]
	bytes *atomic.Int64
}

// Add counts n more bytes, or fewer, whether they fit or not.
func (l *Lease) Add(n int64) {
	l.bytes += n
	if l.Account == nil || l.entry == nil && l.bytes <= freeLease {
		return
	}
	all := l.Account.leases
	if l.entry == nil {
		l.entry = all.enter()
	}
	all.total.Add(l.bytes - l.entry.bytes.Swap(l.bytes))
}

// Set counts n bytes in all, whether they fit or not.
func (l *Lease) Set(n int64) {
	if n != l.bytes {
		l.Add(n - l.bytes)
	}
}

// Counts reports whether the lease has ever been large enough to count.
func (l *Lease) Counts() bool { return l.entry != nil }

// Afford returns an error unless n more bytes fit.
func (l *Lease) Afford(n int64) error {
	a := l.Account
	if a == nil || l.bytes+n <= freeLease || n <= a.ScratchRoom() {
		return nil
	}
	a.leases.sweep()
	if n > a.ScratchRoom() {
		return a.exceeded(n)
	}
	return nil
}

// Extend returns s, whose elements hold no pointers, with room for n more. It counts them whether they fit or not.
// Nothing may point into s.
func Extend[T any](l *Lease, s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	size, slack := int64(unsafe.Sizeof(s[0])), int64(max(cap(s), 4))
	if l.Counts() && slack*size >= exactSize {
		slack = max(min(slack, l.Account.ScratchRoom()/4/size), slack/8)
	}
	capacity := max(len(s)+n, cap(s)+int(slack))
	l.Add(int64(capacity-cap(s)) * size)
	return pages.Resized(s, capacity, true)
}

func (ls *leases) enter() *leaseEntry {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	if len(ls.all) == cap(ls.all) {
		ls.dropEnded()
		ls.all = slices.Grow(ls.all, len(ls.all))
	}
	entry := &leaseEntry{new(atomic.Int64)}
	ls.all = append(ls.all, weakLease{weak.Make(entry), entry.bytes})
	return entry
}

// sweep ends the leases whose holders were dropped. It runs the collector to find them only if the total has changed
// by much since it last did, so that one refusal after another is quick.
func (ls *leases) sweep() {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	ls.dropEnded()
	if total := ls.total.Load(); total > ls.checked+ls.checked/8+lookFloor {
		runtime.GC()
		ls.dropEnded()
		ls.checked = ls.total.Load()
	}
}

// prune ends the leases whose holders have been collected.
func (ls *leases) prune() {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	ls.dropEnded()
}

func (ls *leases) dropEnded() {
	ls.all = slices.DeleteFunc(ls.all, func(l weakLease) bool {
		ended := l.entry.Value() == nil
		if ended {
			ls.total.Add(-l.bytes.Load())
		}
		return ended
	})
	ls.checked = min(ls.checked, ls.total.Load())
}
