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

// Need is a lower bound on the memory for a batch of cells.
type Need struct{ strings, elements, buffers int64 }

// Add counts so many copies of the Go value of a field. The sums stop far above any memory, short of overflow.
func (n *Need) Add(f *schema.Field, p unsafe.Pointer, copies int64) {
	const beyond = 1 << 60
	size, sum := int64(0), &n.strings
	switch f.Kind {
	case schema.String:
		size = StringCharge(*(*string)(p))
	case schema.Slice, schema.SharedSlice:
		size, sum = int64(len(f.SliceBytes(p))), &n.elements
		if size > 0 {
			size, n.buffers = max(size, bufferpool.MinBlock), n.buffers+copies
		}
	}
	if size > (beyond-*sum)/copies {
		*sum = beyond
	} else {
		*sum += size * copies
	}
}

// AddBuffers counts buffers that others take from the pool, with so many bytes in all.
func (n *Need) AddBuffers(buffers, bytes int64) {
	n.buffers += buffers
	n.elements += bytes
}

// Lacks returns the charge and the overhead that a need adds at least to what the store has.
func (s *Store) Lacks(n Need) (charge, overhead int64) {
	return n.strings + max(n.elements-s.Pool.Size(), 0), max((int64(s.Pool.Len())+n.buffers)*BufferOverhead-s.Pool.Overhead(), 0)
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
