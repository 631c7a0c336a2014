package store

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/snapshot"
)

// extent is the addresses from lo up to hi.
type extent struct{ lo, hi uintptr }

func extentOf(b []byte) extent {
	lo := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return extent{lo, lo + uintptr(len(b))}
}

func (a extent) overlaps(b extent) bool { return a.lo < b.hi && b.lo < a.hi }

// apartFromTables returns r, or a copy if it refers to the store's own columns, which the call may free or write before
// it has read them.
func (s *Store) apartFromTables(op string, r *snapshot.Rows) (*snapshot.Rows, *fault.Report) {
	all, bytes := extent{lo: ^uintptr(0)}, int64(0)
	for _, loan := range r.Loans {
		e := extentOf(loan)
		all, bytes = extent{min(all.lo, e.lo), max(all.hi, e.hi)}, bytes+int64(len(loan))
	}
	for i := 0; i < len(s.Graph.Tables) && bytes > 0; i++ {
		slab := extentOf(s.Graph.Tables[i].Slab().Bytes())
		if slab.overlaps(all) && slices.ContainsFunc(r.Loans, func(loan []byte) bool { return slab.overlaps(extentOf(loan)) }) {
			if err := s.Account.Borrow(bytes); err != nil {
				return nil, fault.OutOfMemory(op, 0, err)
			}
			return r.WithoutLoans(), nil
		}
	}
	return r, nil
}
