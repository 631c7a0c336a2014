package pairrt

import "unsafe"

// Buffer is an array of plain values whose type only the kernel knows.
type Buffer struct {
	words []uint64 // for their alignment
	size  int      // of an element, in bytes
	count int
}

// BufferOf returns a buffer whose elements are the words themselves.
func BufferOf(words []uint64) Buffer { return Buffer{words, 8, len(words)} }

// Size returns that of an element, in bytes.
func (b *Buffer) Size() int { return b.size }

// Resize makes room for count elements of a size. Their values are unspecified.
func (b *Buffer) Resize(count, size int) {
	if words := (count*size + 7) / 8; words > len(b.words) {
		b.words = make([]uint64, words+words/4)
	}
	b.count, b.size = count, size
}

// View returns the elements, whose type must be T.
func View[T any](b *Buffer) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b.words))), b.count)
}

// Bytes returns the memory of the elements from lo up to hi.
func (b *Buffer) Bytes(lo, hi int) []byte { return bytesOf(b.words)[lo*b.size : hi*b.size] }

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// SizeOf returns the size of a T in bytes.
func SizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// Gather makes b the elements of src at rows.
func (b *Buffer) Gather(src *Buffer, rows []int32) {
	b.Resize(len(rows), src.size)
	switch b.size {
	case 1:
		gather(View[uint8](b), View[uint8](src), rows)
	case 4:
		gather(View[uint32](b), View[uint32](src), rows)
	case 8:
		gather(View[uint64](b), View[uint64](src), rows)
	default:
		for i, row := range rows {
			copy(b.Bytes(i, i+1), src.Bytes(int(row), int(row)+1))
		}
	}
}

// This and scatter are not inlined, so that the loop has the registers to itself.
//
//go:noinline
func gather[T any](dst, src []T, rows []int32) {
	for dst = dst[:len(rows)]; len(rows) >= 4 && len(dst) >= 4; dst, rows = dst[4:], rows[4:] {
		dst[0], dst[1], dst[2], dst[3] = src[rows[0]], src[rows[1]], src[rows[2]], src[rows[3]]
	}
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Scatter is the reverse of [Buffer.Gather].
func (b *Buffer) Scatter(dst *Buffer, rows []int32) {
	switch b.size {
	case 1:
		scatter(View[uint8](dst), View[uint8](b), rows)
	case 4:
		scatter(View[uint32](dst), View[uint32](b), rows)
	case 8:
		scatter(View[uint64](dst), View[uint64](b), rows)
	default:
		for i, row := range rows {
			copy(dst.Bytes(int(row), int(row)+1), b.Bytes(i, i+1))
		}
	}
}

//go:noinline
func scatter[T any](dst, src []T, rows []int32) {
	for src = src[:len(rows)]; len(rows) >= 4 && len(src) >= 4; src, rows = src[4:], rows[4:] {
		dst[rows[0]], dst[rows[1]], dst[rows[2]], dst[rows[3]] = src[0], src[1], src[2], src[3]
	}
	for i, row := range rows {
		dst[row] = src[i]
	}
}
