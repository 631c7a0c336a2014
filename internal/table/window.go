package table

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// A Window shows vector code one field of every table as a single array, which a gather can index. That array
// runs from the lowest of the columns to the end of the highest, over whatever memory lies between them. Its
// elements are as large as the field's alignment. The kernel compiler knows the exported fields.
type Window struct {
	// Memory has the array's address and number of elements. It is nil if there is no column, or if an int32
	// cannot index the array. Go code must not index it.
	Memory []byte
	Starts []int32 // by table: the index of row 0, or -1

	size    uintptr  // of the field
	columns []extent // in the order of their addresses
}

type extent struct {
	lo, hi uintptr
	table  uint32
}

func (w *Window) bytes() int64 { return budget.BytesOf(w.Starts) + budget.BytesOf(w.columns) }

// A View is a lookup, for one call of vector code. The kernel compiler knows its exported names.
type View struct {
	Records []slots.Record

	// The loop itself writes Len rows of a table from Lo on, so it leaves to Go a row that looks one of them up.
	Table, Lo, Len uint32

	// If a pass writes the component level by level, LevelStarts has the first row of the level for each
	// table, and a row that looks up that one or a later one is left to Go too.
	LevelStarts []uint32

	windows []Window
}

// noLevel excludes no row. It is not empty, because vector code may refuse to gather from an empty array.
var noLevel = []uint32{math.MaxUint32}

// SetLevel sets t.Level, for views too.
func (t *Table) SetLevel(rows Run) {
	set := &t.graph.directories
	for len(set.levelStarts) <= int(t.ID) {
		set.levelStarts = append(set.levelStarts, math.MaxUint32)
	}
	if t.Level, set.levelStarts[t.ID] = rows, rows.Lo; rows.Lo == rows.Hi {
		set.levelStarts[t.ID] = math.MaxUint32
	}
}

// View returns a view of the fields from lo up to hi, which is good until rows move. It is safe among readers.
func (g *Graph) View(d *Directory, lo, hi int, byLevel bool) View {
	if !d.current.Load() {
		g.openWindows(d)
	}
	v := View{Records: g.Entities.Records, LevelStarts: noLevel, windows: d.windows[lo:hi]}
	if byLevel {
		v.LevelStarts = g.directories.levelStarts
	}
	return v
}

// Window returns that of one of the view's fields.
func (v *View) Window(field int) *Window { return &v.windows[field] }

func (g *Graph) openWindows(d *Directory) {
	g.directories.mutex.Lock()
	defer g.directories.mutex.Unlock()
	if d.current.Load() {
		return // another reader was first
	}
	if d.windows == nil {
		d.windows = make([]Window, d.fields)
	}
	for field := range d.windows {
		d.windows[field].open(g, d, field)
	}
	d.current.Store(true)
}

//go:nocheckptr
func (w *Window) open(g *Graph, d *Directory, field int) {
	f, fields := &d.Component.Fields[field], int(d.fields)
	*w = Window{Starts: w.Starts[:0], columns: w.columns[:0], size: f.Size}
	var first unsafe.Pointer
	var end uintptr
	for id := range len(d.bases) / fields {
		w.Starts = append(w.Starts, -1)
		if base := d.bases[id*fields+field]; base != nil {
			column := extent{uintptr(base), uintptr(base) + uintptr(g.Tables[id].Cap)*f.Size, uint32(id)}
			if first == nil || column.lo < uintptr(first) {
				first = base
			}
			w.columns, end = append(w.columns, column), max(end, column.hi)
		}
	}
	slices.SortFunc(w.columns, func(a, b extent) int { return cmp.Compare(a.lo, b.lo) })
	element := uintptr(f.Type.Align())
	if length := (end - uintptr(first)) / element; length <= math.MaxInt32 {
		w.Memory = unsafe.Slice((*byte)(first), length)
		for _, column := range w.columns {
			w.Starts[column.table] = int32((column.lo - uintptr(first)) / element)
		}
	}
}

// Avoid notes that the loop reads a window, and writes so many bytes at p. It reports false if the view cannot
// describe the rows that are both read and written.
func (v *View) Avoid(w *Window, p unsafe.Pointer, bytes uintptr) bool {
	at := uintptr(p)
	i := sort.Search(len(w.columns), func(i int) bool { return w.columns[i].hi > at })
	if i == len(w.columns) || w.columns[i].lo > at || bytes == 0 {
		return true
	}
	column := w.columns[i]
	lo, hi := uint32((at-column.lo)/w.size), uint32((at+bytes-column.lo+w.size-1)/w.size)
	if v.Len > 0 {
		if v.Table != column.table {
			return false
		}
		lo, hi = min(lo, v.Lo), max(hi, v.Lo+v.Len)
	}
	v.Table, v.Lo, v.Len = column.table, lo, hi-lo
	return true
}
