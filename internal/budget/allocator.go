package budget

import (
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pages"
)

// Source is an allocator that can put off giving a slab physical memory, as those of package columns can.
type Source interface {
	columns.Allocator
	AllocLazy(size int) (columns.Slab, error)
	Populate(columns.Slab)
}

// Allocator is a columns.Allocator that charges its slabs to an Account.
type Allocator struct {
	Source
	Account *Account
}

// Alloc implements columns.Allocator.
func (a Allocator) Alloc(size int) (columns.Slab, error) {
	r, err := a.Replacing(size, 0)
	return r.Slab, err
}

// Replacement is a slab that is to take the place of another.
type Replacement struct {
	columns.Slab
	lazy bool // the two do not fit in memory together, so this one gets its pages as the other loses its own
}

// Replacing allocates a slab that is to take the place of one of old bytes, and charges only the difference.
// The caller ends with Replaced or Abandon.
func (a Allocator) Replacing(size, old int) (r Replacement, err error) {
	if err := a.Account.Charge(int64(size - old)); err != nil {
		return r, err
	}
	if r.lazy = pages.CanDiscard && a.Account.Tight(int64(old)); r.lazy {
		r.Slab, err = a.Source.AllocLazy(size)
	} else {
		a.Account.Expect(int64(old))
		r.Slab, err = a.Source.Alloc(size)
	}
	if err != nil {
		a.Account.Credit(int64(size - old))
		return r, err
	}
	a.Account.outgoing += int64(old)
	return r, nil
}

// Twin is Replacing for a slab of the same size, which only the system can refuse.
func (a Allocator) Twin(old columns.Slab) (Replacement, error) {
	slab, err := a.Source.Alloc(len(old.Bytes()))
	if err == nil {
		a.Account.outgoing += int64(len(old.Bytes()))
	}
	return Replacement{Slab: slab}, err
}

// Carry copies a part of the old slab to an offset in the new one. That part is not to be read again.
func (r Replacement) Carry(offset int, part []byte) {
	if r.lazy {
		pages.Move(r.Bytes()[offset:], part)
	} else {
		copy(r.Bytes()[offset:], part)
	}
}

// Replaced frees the slab whose place r has taken.
func (a Allocator) Replaced(r Replacement, old columns.Slab) {
	a.Account.outgoing -= int64(len(old.Bytes()))
	if !r.lazy {
		a.Source.Free(old)
		return
	}
	pages.Discard(old.Bytes())
	a.Source.Free(old)
	a.Source.Trim()
	if !a.Account.Tight(0) {
		a.Source.Populate(r.Slab)
	}
}

// Abandon undoes Replacing.
func (a Allocator) Abandon(r Replacement, old int) {
	a.Free(r.Slab)
	a.Account.Used += int64(old)
	a.Account.outgoing -= int64(old)
}

// Free implements columns.Allocator.
func (a Allocator) Free(slab columns.Slab) {
	a.Account.Credit(int64(len(slab.Bytes())))
	a.Source.Free(slab)
}
