package table

import "sync/atomic"

// A view is an ordinary slice, and cannot tell that rows have moved. So in a stoadebug build, whenever rows move
// anywhere, each table that has given out a view goes to a new slab, and its allocator fills the old one with a
// pattern. In other builds all of this compiles to nothing.

// viewFlag says whether a view was given out since rows last moved. Any goroutine may set it.
type viewFlag struct{ flag uint32 }

func (v *viewFlag) set()       { atomic.StoreUint32(&v.flag, 1) }
func (v *viewFlag) take() bool { return atomic.SwapUint32(&v.flag, 0) != 0 }

// viewed is what a graph has given out since rows last moved.
type viewed struct {
	viewFlag
	slices SliceViews
}

// SliceViews returns the views of slice fields, which end with the graph's own.
func (g *Graph) SliceViews() *SliceViews { return &g.viewed.slices }

// NoteView notes that a view of t's rows is given out.
func (t *Table) NoteView() {
	if Debug && t.graph != nil {
		t.viewed.set()
		t.graph.viewed.set()
	}
}

// EndViews ends the views of all tables, when rows have moved. It changes the addresses of columns.
func (g *Graph) EndViews() {
	if !Debug {
		return
	}
	g.viewed.slices.endAll()
	if !g.viewed.take() {
		return
	}
	for _, t := range g.Tables {
		if !t.viewed.take() || t.rows == 0 {
			continue
		}
		if twin, err := g.memory.Twin(t.slab); err == nil {
			t.moveTo(twin, t.rows)
		}
	}
}
