package table

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// A Directory has the addresses of one component's columns in every table, for lookups. The graph keeps it up to
// date from its first use on, so a read by handle is three dependent loads: the record, the address and the value.
type Directory struct {
	bases     []unsafe.Pointer // by table, and then by field; nil where the table lacks the component
	fields    uint64
	ID        uint32 // of Component
	Component *schema.Component

	// Word is 4 or 8 if the Go value is just an array of plain fields of that size, and otherwise 0.
	Word uintptr
	// Limit is the greatest Magnitude that each of those fields may have, or 0 if they need another check.
	Limit uint64
	// Loadable and Storable are the number of entries if Word, or Limit, is not 0, and otherwise 0. So one comparison
	// tells both that a table has entries and that the fast path is open.
	Loadable, Storable uint64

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
	d.Word, d.Limit = wordsOf(c)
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

func wordsOf(c *schema.Component) (word uintptr, limit uint64) {
	if len(c.Fields) == 0 {
		return 0, 0
	}
	word, check := c.Fields[0].Size, c.CheckOf(0)
	for i, f := range c.Fields {
		if f.Kind.Managed() || f.Size != word || uintptr(f.Type.Align()) != word {
			return 0, 0
		}
		if c.CheckOf(i) != check {
			check = schema.CheckSlowly
		}
	}
	if word < 4 || uintptr(c.Type.Align()) != word || c.Size != word*uintptr(len(c.Fields)) {
		return 0, 0
	}
	if check == schema.CheckSlowly {
		return word, 0
	}
	return word, limitOf(check, word)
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

// outdate follows every change of d.bases.
func (d *Directory) outdate() {
	if d.Word != 0 {
		d.Loadable = uint64(len(d.bases))
	}
	if d.Limit != 0 {
		d.Storable = d.Loadable
	}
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

// CurrentRecord returns the record of a handle that is Current, with no bounds check.
func (g *Graph) CurrentRecord(e uint64) *slots.Record {
	return (*slots.Record)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(g.Entities.Records)), uintptr(uint32(e))*unsafe.Sizeof(slots.Record{})))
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

// Words is Entry for the first field of a table, given its ID times the number of fields, which must be below Loadable.
func (d *Directory) Words(at uint64) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(d.bases)), uintptr(at)*unsafe.Sizeof(d.bases[0])))
}

// Magnitude returns the bits of a word without its sign, moved up by one. It has 8 aligned bytes if that is the size, and
// otherwise 4.
func Magnitude(p unsafe.Pointer, size uintptr) uint64 {
	if size == 8 {
		return *(*uint64)(p) << 1
	}
	return uint64(*(*uint32)(p) << 1)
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
