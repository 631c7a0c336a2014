// Package budget holds a world's memory to its limit, and the process's peak to half as much again.
//
// A world has three kinds of memory:
//   - Charged memory is slabs, records, strings and buffers. A call asks for it first, and can be refused.
//   - Overhead is what follows from that or cannot be refused: tables and edges, tags and marks, and the indexes of
//     cells and links. It is surveyed from time to time, and leaves less of the limit for the rest.
//   - Scratch is what a call needs while it runs, and recorded commands. It has a headroom above the limit, so
//     that a full world can still be sorted and emptied.
//
// What is left of the half is for garbage: see pace.go.
package budget

import (
	"fmt"
	"math"
	"unsafe"
)

const (
	// freeOverhead does not count, so that a small limit is exactly what a world's rows and values may take.
	freeOverhead = 2 << 20
	// The headroom for scratch is one part in scratchShare of the limit, plus scratchFloor.
	scratchShare, scratchFloor = 4, 4 << 20
	// Overhead may pass the limit by one part in overdraftShare, so that a full world can still take a new tag.
	overdraftShare = 8
)

// Account counts the bytes that a world holds. Make one with NewAccount.
type Account struct {
	Limit, Used int64 // of charged memory

	Owner Owner
	// Borrowed says that scratch has grown since Resurvey.
	Borrowed bool
	// Deny, if set, is asked about each charge, and makes it fail by returning true. It is a fault point for tests.
	Deny func() bool

	overhead, scratch int64 // at the last survey
	outgoing          int64 // slabs that are being replaced, and are no longer charged
	leases            *leases
	pacer
}

// Owner is what an Account needs to know of its world.
type Owner interface {
	// Survey returns the overhead and the scratch, leases aside. It must be quick.
	Survey() (overhead, scratch int64)
	// Reclaim is called before a request is refused, and gives up memory that is only kept for reuse.
	Reclaim()
	// Trim empties the caches of the allocators. Unlike Reclaim, it is safe in the middle of any change.
	Trim()
	// Mapped returns the bytes that the world holds outside the Go heap.
	Mapped() int64
}

// NewAccount returns an empty account.
func NewAccount(limit int64, owner Owner) Account {
	return Account{Limit: limit, Owner: owner, leases: new(leases), pacer: pacer{limit: min(limit, math.MaxInt64/4)}}
}

// Exceeded is the error for a request that does not fit.
type Exceeded struct{ Need, Used, Limit int64 }

func (e Exceeded) Error() string {
	return fmt.Sprintf("%d more bytes are needed, and %d of %d are in use", e.Need, e.Used, e.Limit)
}

func (a *Account) exceeded(n int64) error { return Exceeded{n, a.Taken(), a.Limit} }

// Taken returns how much of the limit is in use, going by the last survey.
func (a *Account) Taken() int64 { return a.Used + a.uncharged() }

// Counted returns how much of the limit an overhead takes. It adds an eighth, because overhead grows in steps
// that nobody is asked about.
func Counted(overhead int64) int64 {
	counted := max(overhead-freeOverhead, 0)
	return counted + counted/8
}

// Bytes returns the charged memory and the overhead that counts, as they are now.
func (a *Account) Bytes() int64 {
	overhead, _ := a.Owner.Survey()
	return a.Used + max(overhead-freeOverhead, 0)
}

// uncharged returns what overhead and scratch take of the limit.
func (a *Account) uncharged() int64 { return Counted(a.overhead) + max(-a.headroom(), 0) }

// headroom returns the scratch that can be added without taking any of the limit. It is negative past that point.
func (a *Account) headroom() int64 {
	return a.limit/scratchShare + scratchFloor - a.scratch - a.leases.total.Load()
}

func (a *Account) survey() { a.overhead, a.scratch = a.Owner.Survey() }

func (a *Account) reclaim() {
	a.Owner.Reclaim()
	a.survey()
	if a.headroom() < 0 || a.ScratchRoom() < a.limit/scratchShare {
		a.leases.sweep()
	}
}

// Spare returns the bytes that are left of the limit.
func (a *Account) Spare() int64 { return max(a.Limit-a.Taken(), 0) }

// Afford returns an error unless n more bytes fit.
func (a *Account) Afford(n int64) error { return a.AffordWith(n, 0) }

// AffordWith returns an error unless n more bytes fit, together with more overhead.
func (a *Account) AffordWith(n, overhead int64) error {
	if overhead > 0 {
		a.survey()
	}
	if a.Cost(n, overhead) > a.Spare() {
		a.reclaim()
	}
	if need := a.Cost(n, overhead); need > a.Spare() {
		return a.exceeded(need)
	}
	return nil
}

// Cost returns how much of the limit n more bytes and more overhead would take.
func (a *Account) Cost(n, overhead int64) int64 {
	return n + Counted(a.overhead+overhead) - Counted(a.overhead)
}

// Charge counts n more bytes, or returns an error and counts nothing. A negative n always fits.
func (a *Account) Charge(n int64) error {
	if uint64(n) < uint64(a.due) && n <= a.Limit-a.Used && a.Deny == nil {
		a.Used, a.due = a.Used+n, a.due-n
		return nil
	}
	return a.chargeAfterSurvey(n)
}

func (a *Account) chargeAfterSurvey(n int64) error {
	if a.Deny != nil && a.Deny() {
		return a.exceeded(n)
	}
	a.survey()
	if err := a.Afford(n); err != nil {
		a.due = 0
		return err
	}
	a.pace(max(n, 0))
	a.Used += n
	return nil
}

// Credit gives n bytes back.
func (a *Account) Credit(n int64) { a.Used -= n }

// Expect announces n bytes that are about to be allocated without a charge.
func (a *Account) Expect(n int64) {
	if a.due -= n; a.due <= 0 {
		a.survey()
		a.pace(n)
	}
}

// ScratchRoom returns how much more scratch fits, going by the last survey. It only reads.
func (a *Account) ScratchRoom() int64 {
	return a.headroom() + a.limit - a.Used - Counted(a.overhead)
}

// Borrow returns an error unless n more bytes of scratch fit. If they do, it expects them. A call that adds
// overhead in a world that may be full borrows it too.
func (a *Account) Borrow(n int64) error {
	a.survey()
	if n > a.ScratchRoom() {
		a.reclaim()
		if n > a.ScratchRoom() {
			return a.exceeded(n)
		}
	}
	a.Expect(n)
	a.Borrowed = true
	return nil
}

// AffordOverhead returns an error if overhead has taken the world far past its limit, going by the last survey. A
// call that makes no charge asks before it adds more.
func (a *Account) AffordOverhead() error {
	if counted := Counted(a.overhead); counted > 0 && a.Used+counted > a.limit+a.limit/overdraftShare {
		return a.Afford(1)
	}
	return nil
}

// Resurvey takes note of scratch that has been taken or dropped.
func (a *Account) Resurvey() {
	a.survey()
	a.Borrowed, a.granted, a.due = false, a.granted-a.due, 0
}

// Crowded reports whether scratch should be freed after use, going by the last survey.
func (a *Account) Crowded() bool { return a.Tight(0) || a.headroom() < 0 }

// Room returns s with room for n more elements, or s itself and an error if the scratch does not fit. The Owner's
// survey must count s.
func Room[T any](a *Account, s []T, n int) ([]T, error) {
	if cap(s)-len(s) >= n {
		return s, nil
	}
	capacity, err := a.Capacity(cap(s), len(s)+n, int64(unsafe.Sizeof(s[0])), false)
	if err != nil {
		return s, err
	}
	return append(make([]T, 0, capacity), s...), nil
}

// Capacity picks the capacity of scratch that has room for so many elements of a size and needs more, and borrows the
// memory, unless that is to be taken unasked.
func (a *Account) Capacity(have, need int, size int64, unasked bool) (int, error) {
	capacity := max(need, have+have/2+4)
	if bytes := int64(capacity) * size; bytes > freeLease && !unasked {
		return capacity, a.Borrow(bytes)
	}
	return capacity, nil
}

// Grow picks the capacity of an array that has so many elements of a size and needs more. It leaves slack,
// so that growth is amortised, but never more than half of what would be left of the limit.
func (a *Account) Grow(have, need, want int, size int64) int {
	slack := (a.Spare() - int64(need-have)*size) / 2 / size
	return need + int(max(min(int64(want-need), slack), 0))
}

// BytesOf returns the memory that s holds.
func BytesOf[T any](s []T) int64 { return int64(cap(s)) * int64(unsafe.Sizeof(s[0])) }

// Append is the built-in append for scratch memory, which grows by Room. After an error, it returns s as it was.
func Append[T any](a *Account, s []T, element T) (_ []T, err error) {
	if len(s) == cap(s) {
		if s, err = Room(a, s, 1); err != nil {
			return s, err
		}
	}
	return append(s, element), nil
}
