package cmdbuf

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// A shape is what all commands with the same components have in common.
type shape struct {
	key        []schema.Value // the ids, with the address of the default for a value that has no size
	packed     []packedValue  // the values that have a size
	words      int            // that those take
	floats     schema.Floats  // among those
	slowChecks bool           // a value has more checks than those of its floats
	index      uint32
	next       *shape // in its bucket
	follower   *shape // the different shape that was last recorded after this one, or itself; Record tries it before shapeOf

	entities bool // a value may hold handles
	direct   bool // a queue has found the key valid, and that it takes no more than moving a row and copying bytes

	fromRoot, recent *table.Edge // during a flush: that of a spawn, and that of the last other command
}

type packedValue struct {
	*schema.Component
	index, word int     // in the key, and among the packed values
	size        uintptr // a copy of the component's, which saves pack a load
}

// shapes is those of one buffer, so that recording needs nothing of the world.
type shapes struct {
	last    *shape
	all     []*shape
	buckets [16]*shape
}

func (s *shape) has(values []schema.Value) bool {
	if len(s.key) != len(values) {
		return false
	}
	for i := range values {
		if s.key[i].ID != values[i].ID {
			return false
		}
	}
	return true
}

func (set *shapes) shapeOf(values []schema.Value) *shape {
	var hash uint32
	for i := range values {
		hash += values[i].ID
	}
	bucket := &set.buckets[hash%uint32(len(set.buckets))]
	s := *bucket
	for s != nil && !s.has(values) {
		s = s.next
	}
	if s == nil {
		s = newShape(values)
		s.index, s.next = uint32(len(set.all)), *bucket
		*bucket, set.all = s, append(set.all, s)
	}
	if set.last != nil {
		set.last.follower = s
	}
	set.last = s
	return s
}

func newShape(values []schema.Value) *shape {
	s := &shape{key: make([]schema.Value, len(values))}
	s.follower = s
	ids := make([]uint32, len(values))
	for i := range values {
		id := values[i].ID
		s.key[i].ID, ids[i] = id, id
		if id == 0 || id&table.Removed != 0 {
			continue
		}
		c := schema.ByID(id)
		s.key[i].Data = c.Default
		if c.Size > 0 {
			s.packed = append(s.packed, packedValue{c, i, s.words, c.Size})
			s.slowChecks = !s.floats.Add(c, 8*uintptr(s.words)) || s.slowChecks
			s.words = table.PackedWords(ids[:i+1])
			s.entities = s.entities || c.HasEntities
		}
	}
	return s
}

// pack copies the values into the room after the end of words, and reports whether their floats are valid.
func (s *shape) pack(words []uint64, values []schema.Value) bool {
	if s.words == 0 {
		return true
	}
	room := unsafe.Add(unsafe.Pointer(unsafe.SliceData(words)), 8*len(words))
	start := uintptr(0) // not v.word, so that the first stores wait for no load to learn their address
	for i := range s.packed {
		v := &s.packed[i]
		from, to, size := values[v.index].Data, unsafe.Add(room, start), v.size
		start += (size + 7) &^ 7
		offset := uintptr(0)
		for ; offset+8 <= size; offset += 8 {
			*(*[8]byte)(unsafe.Add(to, offset)) = *(*[8]byte)(unsafe.Add(from, offset))
		}
		for ; offset < size; offset++ {
			*(*byte)(unsafe.Add(to, offset)) = *(*byte)(unsafe.Add(from, offset))
		}
	}
	return !s.floats.HasNaN(room)
}

func (s *shape) valid(values []schema.Value) bool {
	return !slices.ContainsFunc(s.packed, func(v packedValue) bool { return !v.Valid(values[v.index].Data) })
}
