package table

import (
	"sync"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pages"
)

// SliceViews ends the views of slice fields in a stoadebug build, where each is a copy that can be filled with a
// pattern. In other builds it does nothing.
type SliceViews struct {
	mutex  sync.Mutex        // for readers; one that ends a view has the world to itself
	copies map[uint64][]byte // by cell
}

// Of returns the view of the bytes that a cell stands for. Any goroutine may call it.
func (v *SliceViews) Of(cell uint64, stored []byte) []byte {
	if !Debug || len(stored) == 0 {
		return stored
	}
	return v.copyOf(cell, stored)
}

func (v *SliceViews) copyOf(cell uint64, stored []byte) []byte {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.copies[cell] == nil {
		if v.copies == nil {
			v.copies = map[uint64][]byte{}
		}
		view := columns.Bytes(make([]uint64, (len(stored)+7)/8)) // words are aligned for any element
		v.copies[cell] = view[:copy(view, stored)]
	}
	return v.copies[cell]
}

// End ends the view of a cell that is written or released.
func (v *SliceViews) End(cell uint64) {
	if Debug {
		pages.Scribble(v.copies[cell])
		delete(v.copies, cell)
	}
}

func (v *SliceViews) endAll() {
	for cell := range v.copies {
		v.End(cell)
	}
	v.copies = nil
}
