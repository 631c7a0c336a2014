package columns

import "slices"

// The cache of freed slabs holds at most cacheSlabs slabs, and at most cacheFloor bytes plus one part in
// cacheShare of the live bytes. A table that doubles leaves behind as much as it holds, so a looser bound
// would double a world's memory.
const (
	cacheSlabs = 32
	cacheFloor = 1 << 20
	cacheShare = 8
)

// Heap allocates slabs on the Go heap. A view that is kept too long is therefore wrong but memory-safe, and
// the race detector sees it. A bounded cache of freed slabs saves the cost of touching new pages.
type Heap struct {
	cache        [][]byte // oldest first
	cached, live int      // bytes
	closed       bool
}

// NewHeap returns an empty Heap. It needs no Close before it is dropped.
func NewHeap() *Heap { return &Heap{} }

// Alloc implements [Allocator].
func (h *Heap) Alloc(size int) (Slab, error) {
	if h.closed {
		return Slab{}, errClosed
	}
	if err := checkSize(size); err != nil || size == 0 {
		return Slab{}, err
	}
	mem := h.reuse(size)
	if mem == nil {
		mem = make([]byte, size+Align-1)
		mem = mem[padding(mem, Align):][:size:size]
		adviseHuge(mem)
	}
	h.live += cap(mem)
	return Slab{mem: mem[:size]}, nil
}

// reuse takes the newest cached slab that fits size with at most an eighth to spare.
func (h *Heap) reuse(size int) []byte {
	for i, mem := range slices.Backward(h.cache) {
		if spare := cap(mem) - size; spare >= 0 && spare <= size/8 {
			h.evict(i)
			return mem
		}
	}
	return nil
}

func (h *Heap) evict(i int) {
	h.cached -= cap(h.cache[i])
	h.cache = slices.Delete(h.cache, i, i+1)
}

// Free implements [Allocator].
func (h *Heap) Free(s Slab) {
	if s.mem == nil || h.closed {
		return
	}
	h.live -= cap(s.mem)
	if debug {
		fillFreed(s.mem)
		return
	}
	limit := cacheFloor + h.live/cacheShare
	if cap(s.mem) <= limit {
		h.cache = append(h.cache, s.mem)
		h.cached += cap(s.mem)
	}
	for len(h.cache) > cacheSlabs || h.cached > limit {
		h.evict(0)
	}
}

// Trim leaves the cached slabs to the garbage collector.
func (h *Heap) Trim() { h.cache, h.cached = nil, 0 }

// Close implements [Allocator]. The garbage collector reclaims each slab when its last view is gone.
func (h *Heap) Close() error {
	*h = Heap{closed: true}
	return nil
}
