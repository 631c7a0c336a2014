package table

import "sync/atomic"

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
