package bufferpool

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

var errRefused = errors.New("refused")

// dirtyHeap hands out slabs that are not zero, counts them, and fails on demand.
type dirtyHeap struct {
	columns.Allocator
	bytes  int64
	allocs int
	refuse bool
}

func newPool() (*Pool, *dirtyHeap) {
	h := &dirtyHeap{Allocator: columns.NewHeap()}
	return New(h), h
}

func (h *dirtyHeap) Alloc(size int) (columns.Slab, error) {
	if h.refuse {
		return columns.Slab{}, errRefused
	}
	s, err := h.Allocator.Alloc(size)
	copy(s.Bytes(), bytes.Repeat([]byte{0xAA}, size))
	h.bytes, h.allocs = h.bytes+int64(size), h.allocs+1
	return s, err
}

func (h *dirtyHeap) Free(s columns.Slab) {
	h.bytes -= int64(len(s.Bytes()))
	h.Allocator.Free(s)
}

func TestPoolAgreesWithAModel(t *testing.T) {
	p, heap := newPool()
	random, model, dead := rand.New(rand.NewPCG(1, 2)), map[ID][]byte{}, []ID{0}
	var live []ID
	view := func(id ID) []byte {
		b, err := p.Bytes(id)
		if err != nil || !bytes.Equal(b, model[id]) || cap(b) != len(b) || uintptr(unsafe.Pointer(unsafe.SliceData(b)))%16 != 0 {
			t.Fatalf("buffer %#x of %d bytes at %p differs from its model of %d: %v", id, len(b), b, len(model[id]), err)
		}
		return b
	}
	scribble := func(id ID) {
		model[id] = bytes.Repeat([]byte{byte(1 + random.IntN(255))}, copy(view(id), model[id]))
		b, _ := p.Bytes(id)
		copy(b, model[id])
	}
	for range 4000 {
		size, at := 1<<random.IntN(1+random.IntN(21))+random.IntN(3)-1, random.IntN(len(live)+1)
		heap.refuse = random.IntN(8) == 0
		var err error
		switch roll := random.IntN(10); {
		case at == len(live) || roll < 3:
			var id ID
			if id, err = p.Alloc(size); err == nil {
				live, model[id] = append(live, id), make([]byte, size)
				scribble(id)
			}
		case roll < 6:
			id := live[at]
			if err = p.Resize(id, size); err == nil {
				model[id] = append(model[id], make([]byte, size)...)[:size]
			} else if size <= len(model[id]) {
				t.Fatalf("shrinking failed: %v", err)
			}
			scribble(id)
		case roll < 9:
			view(live[at])
			if err := p.Release(live[at]); err != nil {
				t.Fatal(err)
			}
			dead, live = append(dead, live[at]), slices.Delete(live, at, at+1)
		default:
			p.Trim()
		}
		if err != nil && (!heap.refuse || !errors.Is(err, errRefused)) || p.Len() != len(live) || p.Size() != heap.bytes {
			t.Fatalf("%d of %d buffers, %d of %d bytes, error %v", p.Len(), len(live), p.Size(), heap.bytes, err)
		}
		stale := dead[random.IntN(len(dead))]
		if _, err := p.Bytes(stale); err != ErrStale || p.Resize(stale, 1) != ErrStale || p.Release(stale) != ErrStale {
			t.Fatalf("the stale id %#x is accepted", stale)
		}
	}
	heap.refuse = false
	for _, id := range live {
		view(id)
		p.Release(id)
	}
	if p.Trim(); p.Len() != 0 || heap.bytes != 0 {
		t.Errorf("an empty pool has %d buffers and %d bytes", p.Len(), heap.bytes)
	}
}

func TestOnlyClassesAreKeptOnRelease(t *testing.T) {
	for size, kept := range map[int]int64{256 << 10: 256 << 10, 256<<10 + 1: 0, 128<<10 + 1: 256 << 10} {
		p, _ := newPool()
		id, err := p.Alloc(size)
		if err := errors.Join(err, p.Release(id)); err != nil || p.Size() != kept {
			t.Errorf("after a buffer of %d bytes the pool keeps %d, want %d: %v", size, p.Size(), kept, err)
		}
	}
}

func TestGrowthIsAmortised(t *testing.T) {
	p, heap := newPool()
	id, err := p.Alloc(0)
	for size := 0; err == nil && size < 4<<20; size += 16 {
		err = p.Resize(id, size)
	}
	if err != nil || heap.allocs > 25 {
		t.Errorf("%d slabs, error %v", heap.allocs, err)
	}
}

func TestNegativeSizes(t *testing.T) {
	p, _ := newPool()
	id, _ := p.Alloc(3)
	if _, err := p.Alloc(-1); err == nil || p.Resize(id, -1) == nil {
		t.Error("a negative size is accepted")
	}
	if b, err := p.Bytes(id); len(b) != 3 || p.Len() != 1 {
		t.Errorf("%d buffers, and the first is %v, %v", p.Len(), b, err)
	}
}

func TestWarmPoolAllocatesNothing(t *testing.T) {
	p, _ := newPool()
	if n := alloctest.PerRun(10, func() {
		id, err := p.Alloc(10)
		if err != nil || p.Resize(id, 100_000) != nil || p.Release(id) != nil {
			t.Fatal("a call failed")
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
