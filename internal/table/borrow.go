package table

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
)

// Borrow makes t, which belongs to no graph, stand for so many rows of another process's table with that slab.
// Only the entities, and the columns that are bound to it, may then be touched.
func (t *Table) Borrow(slab []byte, rows int) {
	t.Len, t.Cap, t.Entities = rows, rows, columns.View[uint64](slab[:rows*entitySize])
}

// Bind points c at so many rows at an offset in a slab. It panics if they do not fit.
func (c *Column) Bind(slab []byte, offset, rows int) {
	c.Base, c.Offset = unsafe.Pointer(unsafe.SliceData(slab[offset:][:rows*int(c.Size)])), offset
}
