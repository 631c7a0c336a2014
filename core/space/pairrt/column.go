package pairrt

import (
	"bytes"

	"github.com/stoa-ecs/stoa/core"
)

// Column is a field that a kernel uses, or the handles of the entities.
type Column struct {
	Def  core.Def // nil for the handles
	Size int      // of an element, in bytes

	// Read copies each row of a span to its seat in a buffer. The span must have the component.
	Read func(s core.Span, dst *Buffer, seats []int32)
	// Write copies back, and marks the rows that it changes. It is nil if the kernel only reads.
	Write func(s core.Span, src *Buffer, seats []int32)
}

// Handles is the column of the entities' handles.
func Handles() Column {
	read := func(s core.Span, dst *Buffer, seats []int32) { ToSeats(View[core.Entity](dst), s.Entities(), seats) }
	return Column{Size: SizeOf[core.Entity](), Read: read}
}

// Read is the column of a field that the kernel only reads.
func Read[T any](f core.Field[T]) Column {
	read := func(s core.Span, dst *Buffer, seats []int32) { ToSeats(View[T](dst), f.Read(s), seats) }
	return Column{Def: f.Def(), Size: SizeOf[T](), Read: read}
}

// Write is the column of a field that the kernel may write.
func Write[T any](f core.Field[T]) Column {
	c := Read(f)
	c.Write = func(s core.Span, src *Buffer, seats []int32) {
		if f.Tracked(s) {
			markChanges(f, s, View[T](src), seats)
		}
		fromSeats(f.Unmarked(s), View[T](src), seats)
	}
	return c
}

func markChanges[T any](f core.Field[T], s core.Span, after []T, seats []int32) {
	before := f.Read(s)
	for lo := 0; lo < s.Len(); lo += 64 {
		hi := min(lo+64, s.Len())
		var changed [1]uint64
		for row := lo; row < hi; row++ {
			if !bytes.Equal(bytesOf(before[row:][:1]), bytesOf(after[seats[row]:][:1])) {
				changed[0] |= 1 << (row - lo)
			}
		}
		if changed[0] != 0 {
			f.MarkChanged(s.Slice(lo, hi), changed[:])
		}
	}
}

// stretch is how many rows are copied while the seats of the next are prefetched. Rows that lie anywhere in space have their
// seats in one stream for each block, which is too many for the processor to follow by itself.
const stretch = 256

// ToSeats copies each element of src to its seat in dst.
func ToSeats[T any](dst, src []T, seats []int32) {
	for len(seats) > stretch {
		Prefetch(dst, seats[stretch:min(2*stretch, len(seats))])
		scatter(dst, src, seats[:stretch])
		src, seats = src[stretch:], seats[stretch:]
	}
	scatter(dst, src, seats)
}

func fromSeats[T any](dst, src []T, seats []int32) {
	for len(seats) > stretch {
		Prefetch(src, seats[stretch:min(2*stretch, len(seats))])
		gather(dst, src, seats[:stretch])
		dst, seats = dst[stretch:], seats[stretch:]
	}
	gather(dst, src, seats)
}
