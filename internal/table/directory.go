package table

import (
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
	d := &Directory{Component: c, fields: uint64(len(c.Fields))}
	d.Word, d.Check = wordsOf(c)
	for _, t := range g.Tables {
		d.enter(t)
	}
	set.all = append(set.all, d)
	last := slices.MaxFunc(set.all, func(a, b *Directory) int { return int(a.Component.ID) - int(b.Component.ID) })
	byID := make([]*Directory, last.Component.ID+1)
	for _, d := range set.all {
		byID[d.Component.ID] = d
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
	m := t.Member(d.Component.ID)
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

// Find returns the address of an entry of d: that of a field in the table of e. The entries of the later fields
// follow it. It is nil if e is not live, or lacks the component.
func (g *Graph) Find(d *Directory, e uint64, field int) (base *unsafe.Pointer, row uintptr) {
	if records := g.Entities.Records; uint(uint32(e)) < uint(len(records)) {
		r := &records[uint32(e)] // the Owner of a slot that is not live is past every table
		if i := uint64(r.Owner)*d.fields + uint64(field); i < uint64(len(d.bases)) && r.Generation == uint32(e>>32) && d.bases[i] != nil {
			return &d.bases[i], uintptr(r.Index)
		}
	}
	return nil, 0
}
