// Package bufferpool stores byte buffers of any length behind generational ids, so that a column can refer to
// variable-length data without holding a Go pointer.
//
// Buffers of up to 256 KiB come in size classes, the powers of two from 16 bytes, and are reused. A larger one
// has storage of its own, which is dropped when it is released.
package bufferpool

import (
	"errors"
	"fmt"
	"math"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// ID names a buffer until it is released. The zero ID names none.
type ID uint64

// ErrStale is the error for an ID that was released or never issued.
var ErrStale = errors.New("bufferpool: stale id")

// Pool is a set of buffers. It belongs to one goroutine at a time, but any number may call Bytes at once.
type Pool struct {
	allocator columns.Allocator
	ids       slots.Table         // Owner is the class, and Index the block in it
	buffers   slots.Paged[[]byte] // by slot; the capacity is the block's size
	classes   [classCount]class
	large     map[uint32]columns.Slab // by slot
	size      int64
}

// New returns an empty pool that takes its memory from a.
func New(a columns.Allocator) *Pool { return &Pool{allocator: a} }

// Len returns the number of live buffers.
func (p *Pool) Len() int { return p.ids.Issued() }

// Size returns the bytes that the pool has taken from its allocator.
func (p *Pool) Size() int64 { return p.size }

// Overhead returns the bytes of the Go heap in which the pool keeps track of its buffers. Most of them stay when
// buffers are released, for the next ones.
func (p *Pool) Overhead() int64 {
	bytes := p.ids.Bytes() + p.buffers.Bytes()
	for i := range p.classes {
		c := &p.classes[i]
		bytes += int64(cap(c.pages))*pageRecordSize + int64(cap(c.free)+cap(c.holes))*4
	}
	return bytes
}

// Alloc returns a new buffer of so many zero bytes, aligned to 16 bytes or more.
func (p *Pool) Alloc(size int) (ID, error) {
	if p.ids.Room() == 0 && len(p.ids.Records) >= slots.Max {
		return 0, fmt.Errorf("bufferpool: a pool holds at most %d buffers", slots.Max)
	}
	b, err := p.take(size)
	if err != nil {
		return 0, err
	}
	clear(b.bytes[:size])
	p.ids.MakeRoom()
	id := p.ids.Acquire(0, 0)
	p.buffers.Cover(slots.Slot(id))
	p.install(slots.Slot(id), b, size)
	return ID(id), nil
}

// Bytes returns a view of a buffer, with its capacity equal to its length. The view is good until the buffer
// is resized or released.
func (p *Pool) Bytes(id ID) ([]byte, error) {
	if p.ids.Find(uint64(id)) == nil {
		return nil, ErrStale
	}
	b := *p.buffers.At(uint32(id))
	return b[:len(b):len(b)], nil
}

// Resize changes a buffer's length, and keeps its id and contents. New bytes are zero. Growing a little at a
// time takes amortised constant time, and shrinking never fails.
func (p *Pool) Resize(id ID, size int) error {
	if p.ids.Find(uint64(id)) == nil {
		return ErrStale
	}
	slot := slots.Slot(uint64(id))
	old := *p.buffers.At(slot)
	if size >= 0 && size <= cap(old) {
		*p.buffers.At(slot) = old[:size]
	} else {
		room := size
		if size > maxBlock && cap(old) < math.MaxInt/2 {
			room = max(size, cap(old)+cap(old)/2)
		}
		b, err := p.take(room)
		if err != nil {
			return err
		}
		copy(b.bytes, old)
		p.giveBack(slot)
		p.install(slot, b, size)
	}
	clear((*p.buffers.At(slot))[min(len(old), size):])
	return nil
}

// Release ends a buffer. It allocates nothing.
func (p *Pool) Release(id ID) error {
	if p.ids.Find(uint64(id)) == nil {
		return ErrStale
	}
	slot := slots.Slot(uint64(id))
	p.giveBack(slot)
	*p.buffers.At(slot) = nil
	p.ids.Release(slot)
	return nil
}

func (p *Pool) install(slot uint32, b block, size int) {
	r := &p.ids.Records[slot]
	r.Owner, r.Index, *p.buffers.At(slot) = b.class, b.number, b.bytes[:size]
	if b.class == classLarge {
		if p.large == nil {
			p.large = map[uint32]columns.Slab{}
		}
		p.large[slot] = b.slab
	}
}
