// Package cells keeps what the managed fields of components stand for: strings, slices and references. A
// column holds only a cell, a handle of 8 bytes that is 0 for an empty or unset value.
//
// A write first acquires the cells for all of its inputs, which can fail and be undone, and only then releases
// the old ones, which cannot fail.
package cells

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// stringCost is what a string is charged on top of its bytes: its header and its record.
const stringCost = 16 + slots.RecordSize

// Store is the managed data of one world.
type Store struct {
	Pool *bufferpool.Pool
	Refs

	views     *table.SliceViews
	stringIDs slots.Table
	strings   slots.Paged[string] // by slot; immutable, so they are shared with the caller and not copied
}

// NewStore returns an empty store that charges the allocator's account.
func NewStore(memory budget.Allocator, views *table.SliceViews) Store {
	return Store{Pool: bufferpool.New(memory), Refs: Refs{account: memory.Account}, views: views}
}

// Strings returns the number of live strings.
func (s *Store) Strings() int { return s.stringIDs.Issued() }

// StringCharge returns what a string is charged.
func StringCharge(text string) int64 {
	if text == "" {
		return 0
	}
	return int64(len(text)) + stringCost
}

// Acquire returns the cell for the Go value of a field, which is to be stored at a place.
func (s *Store) Acquire(f *schema.Field, p unsafe.Pointer, place Place) (uint64, error) {
	switch f.Kind {
	case schema.String:
		return s.NewString(*(*string)(p))
	case schema.Unique, schema.Shared:
		h := *(*uint64)(p)
		return h, s.Hold(h, f.Kind == schema.Unique, place)
	}
	return s.Append(f, 0, f.SliceBytes(p))
}

// NewString returns the cell for a string.
func (s *Store) NewString(text string) (uint64, error) {
	if text == "" {
		return 0, nil
	}
	if err := s.account.Charge(StringCharge(text)); err != nil {
		return 0, err
	}
	s.stringIDs.MakeRoom()
	cell := s.stringIDs.Acquire(0, 0)
	s.strings.Cover(slots.Slot(cell))
	*s.strings.At(slots.Slot(cell)) = text
	return cell, nil
}

// Append adds elements to the slice in a cell, and returns the cell that now holds it. They may be a view of
// that slice. After an error the slice is as it was.
func (s *Store) Append(f *schema.Field, cell uint64, elements []byte) (uint64, error) {
	if len(elements) == 0 {
		return cell, nil
	}
	var refs []uint64
	if f.Kind == schema.SharedSlice {
		refs = columns.View[uint64](elements)
	}
	for i, h := range refs {
		if err := s.Hold(h, false, Place{}); err != nil {
			s.unholdAll(refs[:i])
			return 0, err
		}
	}
	old, id := s.Bytes(cell), bufferpool.ID(cell)
	var err error
	if cell == 0 {
		id, err = s.Pool.Alloc(len(elements))
	} else {
		err = s.Pool.Resize(id, len(old)+len(elements))
	}
	if err != nil {
		s.unholdAll(refs)
		return 0, err
	}
	grown := s.Bytes(uint64(id))
	if at := uintptr(unsafe.Pointer(&elements[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(old))); at < uintptr(len(old)) {
		elements = grown[at:][:len(elements)] // the old block may be gone
	}
	copy(grown[len(old):], elements)
	s.views.End(cell)
	return uint64(id), nil
}

func (s *Store) unholdAll(refs []uint64) {
	for _, h := range refs {
		s.Unhold(h)
	}
}

// Undo reverses Acquire. A unique reference goes back to the caller.
func (s *Store) Undo(f *schema.Field, cell uint64) {
	if f.Kind == schema.Unique {
		s.Unhold(cell)
	} else {
		s.Release(f, cell)
	}
}

// Release gives up a cell that a row held.
func (s *Store) Release(f *schema.Field, cell uint64) {
	if cell == 0 {
		return
	}
	switch f.Kind {
	case schema.String:
		slot := slots.Slot(cell)
		s.account.Credit(StringCharge(*s.strings.At(slot)))
		*s.strings.At(slot) = ""
		s.stringIDs.Release(slot)
	case schema.Unique, schema.Shared:
		s.Drop(cell)
	case schema.SharedSlice:
		for _, h := range columns.View[uint64](s.Bytes(cell)) {
			s.Drop(h)
		}
		fallthrough
	default:
		s.views.End(cell)
		_ = s.Pool.Release(bufferpool.ID(cell)) // the cell of a row is live
	}
}

// ReleaseRow gives up the cells that a row has for a component.
func (s *Store) ReleaseRow(c *schema.Component, m *table.Member, row int) {
	for _, i := range c.Managed {
		s.Release(&c.Fields[i], *m.Columns[i].Cell(row))
	}
}

// String returns the string in a cell.
func (s *Store) String(cell uint64) string {
	if cell == 0 {
		return ""
	}
	return *s.strings.At(slots.Slot(cell))
}

// Bytes returns a view of the slice in a cell.
func (s *Store) Bytes(cell uint64) []byte {
	b, _ := s.Pool.Bytes(bufferpool.ID(cell)) // only the zero cell has no buffer
	return b
}

// Contents returns the bytes of the string, or the elements of the slice, in a cell. They must not be written.
func (s *Store) Contents(kind schema.Kind, cell uint64) []byte {
	if kind != schema.String {
		return s.Bytes(cell)
	}
	text := s.String(cell)
	return unsafe.Slice(unsafe.StringData(text), len(text))
}

// ViewBytes is Contents for a user, whose view of a slice a stoadebug build ends.
func (s *Store) ViewBytes(kind schema.Kind, cell uint64) []byte {
	if kind == schema.String {
		return s.Contents(kind, cell)
	}
	return slices.Clip(s.views.Of(cell, s.Bytes(cell)))
}

// Handles returns a view of the references that a cell of a kind holds. Strings and other slices hold none.
func (s *Store) Handles(kind schema.Kind, cell *uint64) []uint64 {
	switch kind {
	case schema.Unique, schema.Shared:
		return unsafe.Slice(cell, 1)
	case schema.SharedSlice:
		return columns.View[uint64](s.Bytes(*cell))
	}
	return nil
}

// FirstCounted finds a reference that is not built-in in a component of the rows from lo up to hi. The row is -1 if
// there is none.
func (s *Store) FirstCounted(c *schema.Component, t *table.Table, lo, hi int) (field, row int) {
	for i := 0; i < len(c.Managed) && s.References() > 0; i++ {
		field, row = c.Managed[i], -1
		switch cells := t.Member(c.ID).Columns[field].Cells(lo, hi); c.Fields[field].Kind {
		case schema.Unique, schema.Shared:
			row = slices.IndexFunc(cells, schema.Counted)
		case schema.SharedSlice:
			row = slices.IndexFunc(cells, func(cell uint64) bool {
				return slices.ContainsFunc(columns.View[uint64](s.Bytes(cell)), schema.Counted)
			})
		}
		if row >= 0 {
			return field, lo + row
		}
	}
	return 0, -1
}

// Load sets the Go value of a field, at p, to what a cell stands for. It shares no memory that the store can change.
func (s *Store) Load(f *schema.Field, cell uint64, p unsafe.Pointer) {
	switch f.Kind {
	case schema.String:
		*(*string)(p) = s.String(cell)
	case schema.Slice, schema.SharedSlice:
		stored := s.Bytes(cell)
		// Elements hold no pointers, and words are aligned for any of them.
		own := columns.Bytes(make([]uint64, (len(stored)+7)/8))
		f.SetSlice(p, own[:copy(own, stored)])
	default:
		*(*uint64)(p) = cell
	}
}

// View is Load, except that a slice is a view of the pool.
func (s *Store) View(f *schema.Field, cell uint64, p unsafe.Pointer) {
	if f.Kind == schema.Slice || f.Kind == schema.SharedSlice {
		f.SetSlice(p, s.views.Of(cell, s.Bytes(cell)))
	} else {
		s.Load(f, cell, p)
	}
}

// LoadRow puts together the Go value, at p, that a row has for a component.
func (s *Store) LoadRow(c *schema.Component, m *table.Member, row int, p unsafe.Pointer) {
	if len(c.Managed) == 0 {
		m.Read(c, row, p)
		return
	}
	for i := range c.Fields {
		if f := &c.Fields[i]; f.Kind.Managed() {
			s.Load(f, *m.Columns[i].Cell(row), unsafe.Add(p, f.Offset))
		} else if f.Size > 0 {
			copy(unsafe.Slice((*byte)(unsafe.Add(p, f.Offset)), f.Size), m.Columns[i].Bytes(row, row+1))
		}
	}
}
