package table

import (
	"sync"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pages"
)

// A view is an ordinary slice, and cannot tell that rows have moved. So in a stoadebug build, whenever rows move
// anywhere, each table that has given out a view goes to a new slab, and its allocator fills the old one with a
// pattern. In other builds all of this compiles to nothing.

// viewed is what a graph has given out since rows last moved.
type viewed struct {
	any    atomic.Bool // of a table
	slices SliceViews
}

// SliceViews returns the views of slice fields, which end with the graph's own.
func (g *Graph) SliceViews() *SliceViews { return &g.viewed.slices }

// NoteView notes that a view of t's rows is given out.
func (t *Table) NoteView() {
	if Debug && t.graph != nil {
		t.viewed.Store(true)
		t.graph.viewed.any.Store(true)
	}
}

// EndViews ends the views of all tables, when rows have moved. It changes the addresses of columns.
func (g *Graph) EndViews() {
	if !Debug {
		return
	}
	g.viewed.slices.endAll()
	if !g.viewed.any.Swap(false) {
		return
	}
	for _, t := range g.Tables {
		if !t.viewed.Swap(false) || t.rows == 0 {
			continue
		}
		if twin, err := g.memory.Twin(t.slab); err == nil {
			t.moveTo(twin, t.rows)
		}
	}
}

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
