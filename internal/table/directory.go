package table

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// A Directory has the addresses of one component's columns in every table, for lookups. The graph keeps it up to
// date from its first use on, so a read by handle is three dependent loads: the record, the address and the value.
type Directory struct {
	bases     []unsafe.Pointer // by table, and then by field; nil where the table lacks the component
	fields    uint64
	ID        uint32 // of Component
	Component *schema.Component

	// Word is 4 or 8 if the Go value is just an array of plain fields of that size, and otherwise 0.
	Word  uintptr
	Check schema.Check // the quick test that all of those fields share

	windows []Window    // by field
	current atomic.Bool // windows agrees with bases
}

// directories is a graph's. Goroutines that only read the world may add to it.
type directories struct {
	byID  atomic.Pointer[[]*Directory] // replaced, and never changed
	mutex sync.Mutex
	all   []*Directory

	levelStarts []uint32 // by table: Level.Lo, or the largest number if Level is empty
}

// Directory returns the directory of a component, or nil if it has none yet.
func (g *Graph) Directory(id uint32) *Directory {
	if byID := g.directories.byID.Load(); byID != nil && uint(id) < uint(len(*byID)) {
		return (*byID)[id]
	}
	return nil
}

// EnsureDirectory returns the directory of a component. It is safe among readers.
func (g *Graph) EnsureDirectory(c *schema.Component) *Directory {
	set := &g.directories
	set.mutex.Lock()
	defer set.mutex.Unlock()
	if d := g.Directory(c.ID); d != nil {
		return d
	}
	d := &Directory{ID: c.ID, Component: c, fields: uint64(len(c.Fields))}
	d.Word, d.Check = wordsOf(c)
	for _, t := range g.Tables {
		d.enter(t)
	}
	set.all = append(set.all, d)
	last := slices.MaxFunc(set.all, func(a, b *Directory) int { return int(a.ID) - int(b.ID) })
	byID := make([]*Directory, last.ID+1)
	for _, d := range set.all {
		byID[d.ID] = d
	}
	set.byID.Store(&byID)
	return d
}

func wordsOf(c *schema.Component) (word uintptr, check schema.Check) {
	if len(c.Fields) == 0 {
		return 0, schema.CheckSlowly
	}
	word, check = c.Fields[0].Size, c.CheckOf(0)
	for i, f := range c.Fields {
		if f.Kind.Managed() || f.Size != word || uintptr(f.Type.Align()) != word {
			return 0, schema.CheckSlowly
		}
		if c.CheckOf(i) != check {
			check = schema.CheckSlowly
		}
	}
	if word < 4 || uintptr(c.Type.Align()) != word || c.Size != word*uintptr(len(c.Fields)) {
		return 0, schema.CheckSlowly
	}
	return word, check
}

// enter records the columns of t, which is part of the world.
func (d *Directory) enter(t *Table) {
	m := t.Member(d.ID)
	if m == nil {
		return
	}
	first := int(t.ID) * len(m.Columns)
	if lack := first + len(m.Columns) - len(d.bases); lack > 0 {
		d.bases = append(d.bases, make([]unsafe.Pointer, lack)...)
	}
	for i, column := range m.Columns {
		d.bases[first+i] = column.Base
	}
	d.outdate()
}

func (d *Directory) outdate() {
	if d.current.Swap(false) {
		for i := range d.windows {
			d.windows[i].Memory = nil // which would keep an old slab alive
		}
	}
}

// forgetBases forgets the address of every column, before the tables get new IDs.
func (g *Graph) forgetBases() {
	clear(g.bases[:])
	for _, d := range g.directories.all {
		clear(d.bases)
		d.bases = d.bases[:0]
		d.outdate()
	}
}

// DirectoryBytes returns the overhead of the directories.
func (g *Graph) DirectoryBytes() (n int64) {
	set := &g.directories
	set.mutex.Lock()
	defer set.mutex.Unlock()
	for _, d := range set.all {
		n += int64(cap(d.bases)) * 8
		for i := range d.windows {
			n += d.windows[i].bytes()
		}
	}
	return n
}

// Current reports whether e's slot has e's generation. The slot may still be free or pending, in which case its
// Owner is past every table.
func (g *Graph) Current(e uint64) bool {
	records, slot := g.Entities.Records, uint(uint32(e))
	return slot < uint(len(records)) && records[slot].Generation == uint32(e>>32)
}

// NoField is a field of which no table has a column.
const NoField = math.MaxUint32

// Has reports whether there is such a table, with a column for the field.
func (d *Directory) Has(table, field uint32) bool {
	i := uint64(table)*d.fields + uint64(field)
	return i < uint64(len(d.bases)) && d.bases[i] != nil
}

// Entry returns where d has the address of such a column. The entries of the later fields follow it.
func (d *Directory) Entry(table, field uint32) *unsafe.Pointer {
	return &d.bases[uint64(table)*d.fields+uint64(field)]
}

// Element returns the address of a row in the column that is so many after an entry.
func Element(entry *unsafe.Pointer, after uintptr, row uint32, size uintptr) unsafe.Pointer {
	return unsafe.Add(*(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(entry), after*unsafe.Sizeof(entry))), uintptr(row)*size)
}

// CopyWord copies 8 aligned bytes if that is the size, and otherwise 4.
func CopyWord(dst, src unsafe.Pointer, size uintptr) {
	if size == 8 {
		*(*uint64)(dst) = *(*uint64)(src)
	} else {
		*(*uint32)(dst) = *(*uint32)(src)
	}
}
