package columns

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/pages"
)

// The cache of freed slabs holds at most cacheSlabs slabs, and at most cacheFloor bytes plus one part in
// cacheShare of the live bytes. A table that doubles leaves behind as much as it holds, so a looser bound
// would double a world's memory.
const (
	cacheSlabs = 32
	cacheFloor = 1 << 20
	cacheShare = 8
)

// debug makes Free fill a slab with a pattern and retire it, so that a kept view shows itself.
const debug = pages.Debug

// Heap allocates slabs on the Go heap. A view that is kept too long is therefore wrong but memory-safe, and
// the race detector sees it. A bounded cache of freed slabs saves the cost of touching new pages.
type Heap struct {
	cache        [][]byte // oldest first
	cached, live int      // bytes
	closed       bool
}

// NewHeap returns an empty Heap. It needs no Close before it is dropped.
func NewHeap() *Heap { return &Heap{} }

// Alloc implements [Allocator]. It asks for huge pages where whole ones fit, which makes their first touch cheaper.
func (h *Heap) Alloc(size int) (Slab, error) {
	s, err := h.AllocLazy(size)
	h.Populate(s)
	return s, err
}

// Populate does for a slab from [Heap.AllocLazy] what Alloc would have done. It keeps the slab's contents.
func (h *Heap) Populate(s Slab) { pages.Collapse(s.mem) }

// AllocLazy is Alloc for a slab whose pages take no physical memory until they are written.
func (h *Heap) AllocLazy(size int) (Slab, error) {
	if h.closed {
		return Slab{}, errClosed
	}
	if err := checkSize(size); err != nil || size == 0 {
		return Slab{}, err
	}
	mem := h.reuse(size)
	if mem == nil {
		mem = aligned(size)
	}
	h.live += cap(mem)
	return Slab{mem: mem[:size]}, nil
}

// aligned pads an array only if it must. The runtime as good as always aligns a multiple of Align, and padding would
// push a page of 4 KiB into a size class that is a fifth larger.
func aligned(size int) []byte {
	mem := pages.Untouched(roundUp(size, Align))
	if pages.Padding(mem, Align) != 0 {
		mem = pages.Untouched(size + Align - 1)
	}
	return mem[pages.Padding(mem, Align):][:size:size]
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
		pages.Scribble(s.mem)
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
