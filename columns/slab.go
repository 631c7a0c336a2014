// Package columns provides the raw memory under a world's columns: aligned slabs of bytes, typed views of
// them, and the allocators that slabs come from.
//
// The garbage collector does not scan a slab, so a slab must never hold a Go pointer.
package columns

import (
	"errors"
	"fmt"
	"math"
)

// Align is the alignment of every slab in bytes: a cache line, which is enough for any vector load.
const Align = 64

// maxSlab is beyond any machine's memory, and small enough that rounding a size up cannot overflow.
const maxSlab = min(math.MaxInt/2, 1<<45)

var errClosed = errors.New("columns: the allocator is closed")

// Slab is a block of bytes from an [Allocator]. The zero Slab is empty.
type Slab struct {
	mem    []byte // the capacity is all that the allocator set aside
	offset int64
}

// Bytes returns the slab's memory. It starts on a multiple of [Align], and its length and capacity are the
// size that was asked for. It is good until the slab is freed.
func (s Slab) Bytes() []byte { return s.mem[:len(s.mem):len(s.mem)] }

// Offset returns the slab's place in its allocator's memory file, or 0 for a slab on the Go heap.
func (s Slab) Offset() int64 { return s.offset }

// Allocator is a source of slabs. It belongs to one goroutine at a time.
type Allocator interface {
	// Alloc returns a slab of size bytes, whose contents are unspecified. A size of 0 gives the zero Slab.
	// After an error the allocator and its slabs are still good.
	Alloc(size int) (Slab, error)
	// Free takes back a slab that Alloc returned, once. It ignores the zero Slab.
	Free(Slab)
	// Trim gives spare memory back to the system.
	Trim()
	// Close frees every slab and makes later calls of Alloc fail. It is idempotent.
	Close() error
}

func checkSize(size int) error {
	if size < 0 || size > maxSlab {
		return fmt.Errorf("columns: a slab of %d bytes is outside the range 0 to %d", size, maxSlab)
	}
	return nil
}
