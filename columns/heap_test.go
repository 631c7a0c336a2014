package columns

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/pages"
)

func TestHeapModel(t *testing.T) {
	h := NewHeap()
	testAllocator(t, h, func(live []Slab) {
		inUse, cached := 0, 0
		for _, s := range live {
			inUse += cap(s.mem)
		}
		for _, mem := range h.cache {
			cached += cap(mem)
		}
		if h.live != inUse || h.cached != cached {
			t.Fatalf("counted %d live and %d cached bytes, want %d and %d", h.live, h.cached, inUse, cached)
		}
		if len(h.cache) > cacheSlabs || cached > cacheFloor+inUse/cacheShare {
			t.Fatalf("%d slabs of %d bytes cached beside %d live", len(h.cache), cached, inUse)
		}
	})
}

func TestHeapFree(t *testing.T) { testFree(t, NewHeap()) }

func TestHeapTrimEmptiesTheCache(t *testing.T) {
	h := NewHeap()
	old := mustAlloc(t, h, 1000)
	h.Free(old)
	h.Trim()
	if &mustAlloc(t, h, 1000).Bytes()[0] == &old.Bytes()[0] {
		t.Error("a slab was reused after Trim")
	}
}

func TestHeapLargeSlab(t *testing.T) {
	const size = 5<<20 + 1 // covers a whole huge page at any address
	if b := mustAlloc(t, NewHeap(), size).Bytes(); len(b) != size || pages.Padding(b, Align) != 0 {
		t.Errorf("%d bytes at %p", len(b), b)
	}
}
