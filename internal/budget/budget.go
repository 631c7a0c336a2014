// Package budget holds a world's memory to its limit.
package budget

import (
	"fmt"

	"github.com/stoa-ecs/stoa/columns"
)

// Account counts the bytes that a world holds.
type Account struct {
	Limit, Used int64

	// Reclaim, if set, is called before a request is refused, and may credit memory that is only cached.
	Reclaim func()
	// Deny, if set, is asked about each request, and makes it fail by returning true. It is a fault point for tests.
	Deny func() bool
}

// Exceeded is the error for a request that does not fit.
type Exceeded struct{ Need, Used, Limit int64 }

func (e Exceeded) Error() string {
	return fmt.Sprintf("%d more bytes are needed, and %d of %d are in use", e.Need, e.Used, e.Limit)
}

// Afford returns an error unless n more bytes fit.
func (a *Account) Afford(n int64) error {
	if n > a.Spare() && a.Reclaim != nil {
		a.Reclaim()
	}
	if n > a.Spare() {
		return Exceeded{n, a.Used, a.Limit}
	}
	return nil
}

// Spare returns the bytes that are left.
func (a *Account) Spare() int64 { return max(a.Limit-a.Used, 0) }

// Charge counts n more bytes, or returns an error and counts nothing. A negative n always fits.
func (a *Account) Charge(n int64) error {
	if a.Deny != nil && a.Deny() {
		return Exceeded{n, a.Used, a.Limit}
	}
	if err := a.Afford(n); err != nil {
		return err
	}
	a.Used += n
	return nil
}

// Credit gives n bytes back.
func (a *Account) Credit(n int64) { a.Used -= n }

// Grow picks the capacity of an array that has so many elements of a size and needs more. It leaves slack,
// so that growth is amortised, but never more than half of what would be left of the limit.
func (a *Account) Grow(have, need, want int, size int64) int {
	slack := (a.Spare() - int64(need-have)*size) / 2 / size
	return need + int(max(min(int64(want-need), slack), 0))
}

// Allocator is a columns.Allocator that charges its slabs to an Account.
type Allocator struct {
	columns.Allocator
	Account *Account
}

// Alloc implements columns.Allocator.
func (a Allocator) Alloc(size int) (columns.Slab, error) { return a.Replacing(size, 0) }

// Replacing allocates a slab that is to take the place of one of old bytes, and charges only the difference.
// The caller ends with Replaced or Abandon.
func (a Allocator) Replacing(size, old int) (columns.Slab, error) {
	if err := a.Account.Charge(int64(size - old)); err != nil {
		return columns.Slab{}, err
	}
	slab, err := a.Allocator.Alloc(size)
	if err != nil {
		a.Account.Credit(int64(size - old))
	}
	return slab, err
}

// Replaced frees the slab whose place another has taken.
func (a Allocator) Replaced(old columns.Slab) { a.Allocator.Free(old) }

// Abandon undoes Replacing.
func (a Allocator) Abandon(slab columns.Slab, old int) {
	a.Free(slab)
	a.Account.Used += int64(old)
}

// Free implements columns.Allocator.
func (a Allocator) Free(slab columns.Slab) {
	a.Account.Credit(int64(len(slab.Bytes())))
	a.Allocator.Free(slab)
}
