// Package table stores entities by their set of components. A table keeps all of its columns in one slab, the
// graph finds tables by their components, and an edge caches how a row gets from one table to the next.
//
// Nothing here validates a call. Whatever can fail is a reservation, which the caller commits or aborts.
package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Dormant is the ID of a table that is not part of the world: edges lead to it, but no call has put it to use.
const Dormant = ^uint32(0)

// Table holds the entities that have one set of components, sparse tags aside. Its rows are dense.
type Table struct {
	Len, Cap int      // Cap is 0 while the table is dormant
	Entities []uint64 // Cap long
	ID       uint32   // the place in Graph.Tables
	// Tagged counts the bits that are set in Tags, so that a table without any skips them with one test.
	Tagged int
	// CellsOrLink says that a component has cells or a link, which a row must give up before it goes.
	CellsOrLink bool
	// Level is the rows that the blocks of a top-down pass are running on, and is otherwise empty.
	Level Run

	index   []Member // open addressing by component id; its length is a power of two
	last    *Edge
	edges   []*Edge  // chained buckets by key hash; its length is a power of two
	holes   holes    // all of the columns
	Columns []Column // by component name, then by field
	Tags    []*Tag   // by name
	marks   []*marks

	reshaped  *marks // among marks, once there is any other
	published bool   // to the graph's feeds

	Components []*schema.Component // by name
	graph      *Graph
	edgeCount  int
	planned    []*Edge // the edges whose plans have addresses in the slab
	storage
}

// Member is a component's place in a table.
type Member struct {
	ID      uint32
	Columns []Column // one for each field
}

// Column is one field of every row. Base changes when the table grows; the Column itself never moves.
type Column struct {
	Base   unsafe.Pointer
	Size   uintptr // of an element
	Offset int     // of Base in the table's slab
}

// New returns a dormant table for components that are sorted by name. It belongs to no graph.
func New(components []*schema.Component) *Table {
	t := &Table{ID: Dormant, Components: components, edges: make([]*Edge, 2)}
	t.width = entitySize
	for _, c := range components {
		t.CellsOrLink = t.CellsOrLink || c.CellsOrLink()
		for _, f := range c.Fields {
			t.Columns = append(t.Columns, Column{Size: f.Size})
			t.width += int64(f.Size)
		}
	}
	t.index = make([]Member, 1<<bits.Len(uint(2*len(components))))
	rest := t.Columns
	for _, c := range components {
		i := int(c.ID) & (len(t.index) - 1)
		for t.index[i].ID != 0 {
			i = (i + 1) & (len(t.index) - 1)
		}
		t.index[i], rest = Member{c.ID, rest[:len(c.Fields)]}, rest[len(c.Fields):]
	}
	return t
}

// Member returns the place of a component, or nil if the table lacks it.
func (t *Table) Member(id uint32) *Member {
	for i := uint(id); ; i++ {
		m := &t.index[i&uint(len(t.index)-1)]
		if m.ID == 0 {
			return nil
		}
		if m.ID == id {
			return m
		}
	}
}

// Has reports whether a row has a component or sparse tag.
func (t *Table) Has(row int, id uint32) bool {
	return t.Member(id) != nil || t.Tag(id).Has(row)
}

// At returns the address of a row's element.
func (c *Column) At(row int) unsafe.Pointer { return unsafe.Add(c.Base, uintptr(row)*c.Size) }

// Cell returns the address of a row's element in a column of handles.
func (c *Column) Cell(row int) *uint64 { return (*uint64)(unsafe.Add(c.Base, row*8)) }

// Cells returns the rows from lo up to hi of a column of handles.
func (c *Column) Cells(lo, hi int) []uint64 { return unsafe.Slice(c.Cell(lo), hi-lo) }

// Bytes returns the memory of the rows from lo up to hi.
func (c *Column) Bytes(lo, hi int) []byte {
	return unsafe.Slice((*byte)(c.At(lo)), uintptr(hi-lo)*c.Size)
}

// Store copies the element at p into a row.
func (c *Column) Store(row int, p unsafe.Pointer) { copyElement(c.At(row), p, c.Size) }

// Fill copies the element at p into the rows from lo up to hi.
func (c *Column) Fill(lo, hi int, p unsafe.Pointer) {
	switch few := hi-lo <= fewRows; {
	case hi-lo == 1:
		c.Store(lo, p)
	case few && c.Size == 8:
		fillFew(c.Base, lo, hi, binary.NativeEndian.Uint64((*[8]byte)(p)[:]))
	case few && c.Size == 4:
		fillFew(c.Base, lo, hi, binary.NativeEndian.Uint32((*[4]byte)(p)[:]))
	default:
		c.fillMany(lo, hi, p)
	}
}

func (c *Column) fillMany(lo, hi int, p unsafe.Pointer) {
	dst := c.Bytes(lo, hi)
	done := copy(dst, unsafe.Slice((*byte)(p), c.Size))
	if bytes.Count(dst[:done], []byte{0}) == done {
		clear(dst)
		return
	}
	// The pattern doubles only until it is a page long, so that its source stays in the first cache level.
	for pattern := done; done < len(dst); {
		done += copy(dst[done:], dst[:pattern])
		if pattern < pageSize {
			pattern = done
		}
	}
}

// Read copies a row's fields, none of them managed, into the Go value at p.
func (m *Member) Read(c *schema.Component, row int, p unsafe.Pointer) {
	fields := c.Fields[:len(m.Columns)]
	for i := range m.Columns {
		if col := &m.Columns[i]; col.Size == 8 {
			*(*[8]byte)(unsafe.Add(p, fields[i].Offset)) = *(*[8]byte)(unsafe.Add(col.Base, row*8))
		} else if col.Size == 4 {
			*(*[4]byte)(unsafe.Add(p, fields[i].Offset)) = *(*[4]byte)(unsafe.Add(col.Base, row*4))
		} else if col.Size != 0 {
			copyElement(unsafe.Add(p, fields[i].Offset), col.At(row), col.Size)
		}
	}
}

// Fill copies the plain fields of the Go value at p into the rows from lo up to hi.
func (m *Member) Fill(c *schema.Component, lo, hi int, p unsafe.Pointer) {
	for i := range m.Columns {
		if col := &m.Columns[i]; col.Size != 0 && c.Fields[i].Kind == schema.Plain {
			col.Fill(lo, hi, unsafe.Add(p, c.Fields[i].Offset))
		}
	}
}

// copyElement uses byte arrays, because an element of 8 bytes may be aligned to only 1.
func copyElement(dst, src unsafe.Pointer, size uintptr) {
	switch size {
	case 8:
		*(*[8]byte)(dst) = *(*[8]byte)(src)
	case 4:
		*(*[4]byte)(dst) = *(*[4]byte)(src)
	case 1:
		*(*byte)(dst) = *(*byte)(src)
	default:
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
	}
}

// Prefetch reads a byte of a row's handle and of each of its fields, to bring them into the cache.
func (t *Table) Prefetch(row int) byte {
	sum := byte(t.Entities[row])
	for i := range t.Columns {
		sum += *(*byte)(t.Columns[i].At(row))
	}
	return sum
}

// Borrow makes t, which belongs to no graph, stand for so many rows of another process's table with that slab.
// Only the entities, and the columns that are bound to it, may then be touched.
func (t *Table) Borrow(slab []byte, rows int) {
	t.Len, t.Cap, t.Entities = rows, rows, columns.View[uint64](slab[:rows*entitySize])
}

// Bind points c at so many rows at an offset in a slab. It panics if they do not fit.
func (c *Column) Bind(slab []byte, offset, rows int) {
	c.Base, c.Offset = unsafe.Pointer(unsafe.SliceData(slab[offset:][:rows*int(c.Size)])), offset
}
