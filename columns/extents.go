package columns

import "math/bits"

// extent is a range of the memory file, either all free or one slab.
type extent struct {
	offset     int64
	mem        []byte  // the capacity runs to the end of the mapping
	prev, next *extent // neighbours in the same mapping
	place      int     // index in its bin, or inUse
}

const inUse = -1

// extents finds room in the file's mappings in constant time. Free extents lie in bins by size, and merge
// with their free neighbours.
type extents struct {
	bins [binCount][]*extent
	used map[int64]*extent // by offset
}

const (
	binCount = 4 * 64
	// probes is how many extents to try in a size's own bin, where not all are large enough.
	probes = 8
)

// binOf gives each doubling four bins. The size is at least Align.
func binOf(size int) int {
	top := bits.Len(uint(size)) - 1
	return 4*top + size>>(top-2)&3
}

// add makes a new mapping available.
func (x *extents) add(offset int64, mem []byte) { x.shelve(&extent{offset: offset, mem: mem}) }

func (x *extents) shelve(e *extent) {
	bin := &x.bins[binOf(len(e.mem))]
	e.place = len(*bin)
	*bin = append(*bin, e)
}

func (x *extents) unshelve(e *extent) {
	bin := &x.bins[binOf(len(e.mem))]
	last := len(*bin) - 1
	moved := (*bin)[last]
	(*bin)[e.place], moved.place = moved, e.place
	(*bin)[last], *bin = nil, (*bin)[:last]
	e.place = inUse
}

// find returns a free extent of at least size bytes, or nil.
func (x *extents) find(size int) *extent {
	for _, bin := range x.bins[binOf(size):] {
		for i := len(bin) - 1; i >= max(0, len(bin)-probes); i-- {
			if len(bin[i].mem) >= size {
				return bin[i]
			}
		}
	}
	return nil
}

// take puts the first size bytes of the free extent e to use. The size is a multiple of Align.
func (x *extents) take(e *extent, size int) {
	x.unshelve(e)
	if len(e.mem) > size {
		rest := &extent{offset: e.offset + int64(size), mem: e.mem[size:], prev: e, next: e.next}
		if rest.next != nil {
			rest.next.prev = rest
		}
		e.mem, e.next = e.mem[:size], rest
		x.shelve(rest)
	}
	if x.used == nil {
		x.used = map[int64]*extent{}
	}
	x.used[e.offset] = e
}

// release frees an extent that is in use.
func (x *extents) release(e *extent) {
	delete(x.used, e.offset)
	if next := e.next; next != nil && next.place != inUse {
		x.unshelve(next)
		e.absorbNext()
	}
	if prev := e.prev; prev != nil && prev.place != inUse {
		x.unshelve(prev)
		prev.absorbNext()
		e = prev
	}
	x.shelve(e)
}

func (e *extent) absorbNext() {
	e.mem = e.mem[:len(e.mem)+len(e.next.mem)]
	if e.next = e.next.next; e.next != nil {
		e.next.prev = e
	}
}
