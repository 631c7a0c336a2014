package columns

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/pages"
)

func mustAlloc(t *testing.T, a Allocator, size int) Slab {
	t.Helper()
	s, err := a.Alloc(size)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func filledWith(b []byte, v byte) bool { return bytes.Count(b, []byte{v}) == len(b) }

// testAllocator checks the Allocator contract. In its model every live slab keeps the byte that it was
// filled with, so an overlap shows. It calls check after each operation.
func testAllocator(t *testing.T, a Allocator, check func(live []Slab)) {
	for _, size := range []int{-1, math.MaxInt} {
		if _, err := a.Alloc(size); err == nil {
			t.Errorf("Alloc(%d) succeeded", size)
		}
	}
	if s := mustAlloc(t, a, 0); s.Bytes() != nil {
		t.Error("Alloc(0) is not the zero Slab")
	}
	a.Free(Slab{})

	rng := rand.New(rand.NewPCG(1, 2))
	var live []Slab
	var fills []byte
	free := func(i int) {
		if !filledWith(live[i].Bytes(), fills[i]) {
			t.Fatalf("a live slab of %d bytes was overwritten", len(live[i].Bytes()))
		}
		a.Free(live[i])
		live, fills = slices.Delete(live, i, i+1), slices.Delete(fills, i, i+1)
	}
	steps := 2000
	if testing.Short() {
		steps = 400
	}
	for step := range steps {
		switch op := rng.IntN(100); {
		case op < 2:
			a.Trim()
		case op < 48 && len(live) > 0:
			free(rng.IntN(len(live)))
		default:
			size := 1 + rng.IntN(1<<rng.IntN(21))
			s := mustAlloc(t, a, size)
			b := s.Bytes()
			if len(b) != size || cap(b) != size || pages.Padding(b, Align) != 0 {
				t.Fatalf("Alloc(%d): len %d, cap %d, at %p", size, len(b), cap(b), b)
			}
			fill := byte(1 + step%200)
			copy(b, bytes.Repeat([]byte{fill}, size))
			live, fills = append(live, s), append(fills, fill)
		}
		check(live)
	}
	for len(live) > 1 {
		free(0)
		check(live)
	}

	for range 2 {
		if err := a.Close(); err != nil {
			t.Fatal(err)
		}
	}
	a.Free(live[0])
	a.Trim()
	if _, err := a.Alloc(1); err == nil {
		t.Error("Alloc succeeded after Close")
	}
}

// testFree checks that a freed slab is reused, or in a stoadebug build filled and retired.
func testFree(t *testing.T, a Allocator) {
	old := mustAlloc(t, a, 1000)
	a.Free(old)
	reused := &mustAlloc(t, a, 1000).Bytes()[0] == &old.Bytes()[0]
	if reused == debug {
		t.Errorf("reused is %v with debug %v", reused, debug)
	}
	if debug && !filledWith(old.Bytes(), 0xDB) {
		t.Error("the freed slab does not hold the pattern")
	}
}
