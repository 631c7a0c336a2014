package cells

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// BufferOverhead is about what the pool needs to keep track of one buffer.
const BufferOverhead = 20 + int64(unsafe.Sizeof([]byte(nil)))

// Overhead returns the bytes that the store holds beside what it has charged. The charge for a live string or
// reference covers its entries.
func (s *Store) Overhead() int64 {
	strings := s.stringIDs.Bytes() + s.strings.Bytes() - int64(s.Strings())*stringCost
	handles := int64(cap(s.handles.places)) * int64(unsafe.Sizeof(place{}))
	refs := s.ids.Bytes() + s.refs.Bytes() + handles - int64(s.References())*refCost
	return s.Pool.Overhead() + max(strings, 0) + max(refs, 0)
}

// Need is the memory for some strings and buffers, in a pool with no spare page. The zero value has none.
type Need struct {
	Strings, Buffers int64
	text             int64 // what the strings are charged
	pool             bufferpool.Tally
}

// Add counts so many copies of the Go value of a field. It stops far above any memory, short of overflow.
func (n *Need) Add(f *schema.Field, p unsafe.Pointer, copies int64) {
	const beyond = 1 << 50
	switch f.Kind {
	case schema.String:
		text := *(*string)(p)
		n.AddStrings(text, min(copies, beyond/int64(len(text)+1)))
	case schema.Slice, schema.SharedSlice:
		size := int64(len(f.SliceBytes(p)))
		n.AddBuffers(size, min(copies, beyond/(size+1)))
	}
}

// AddStrings counts so many copies of a string.
func (n *Need) AddStrings(text string, count int64) {
	if text != "" {
		n.Strings += count
		n.text += count * StringCharge(text)
	}
}

// AddBuffers counts so many buffers of a size.
func (n *Need) AddBuffers(size, count int64) {
	if size > 0 {
		n.Buffers += count
		n.pool.Add(size, count)
	}
}

// Charge returns what an empty store would be charged for the need.
func (n *Need) Charge() int64 { return n.text + n.pool.Size() }

// Lacks returns the charge and the overhead that a need adds at least to what the store has.
func (s *Store) Lacks(n *Need) (charge, overhead int64) {
	return max(n.Charge()-s.Pool.Size(), n.text), max((int64(s.Pool.Len())+n.Buffers)*BufferOverhead-s.Pool.Overhead(), 0)
}

// Shrink gives back the pool's spare pages, and the index of each kind of cell of which none is left.
func (s *Store) Shrink(memory budget.Allocator) {
	s.Pool.Trim()
	if s.Pool.Len() == 0 {
		*s.Pool = *bufferpool.New(memory) // in place, because the relations share it
	}
	if s.Strings() == 0 {
		s.stringIDs, s.strings = slots.Table{}, slots.Paged[string]{}
	}
	if s.References() == 0 {
		s.ids, s.refs, s.handles.places = slots.Table{}, slots.Paged[Ref]{}, nil
	}
}
