// Package pages controls which parts of a large array take physical memory. All of its arrays are free of Go
// pointers.
package pages

import (
	"slices"
	"strings"
	"unsafe"
)

// HugeSize is the usual size of a huge page.
const HugeSize = 2 << 20

// largeSize is where an array starts to be worth a system call. The runtime aligns one this large for any type.
const largeSize = 8 << 10

// Untouched returns size bytes of the Go heap, whose contents are unspecified. make would clear them, and so give
// every page physical memory before it is needed.
func Untouched(size int) []byte {
	if size == 0 {
		return nil
	}
	var b strings.Builder // the one way to get memory from the runtime that it has not cleared
	b.Grow(size)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}

// Move copies src to dst, and discards src as it goes, so that the two together take little more memory than one.
func Move(dst, src []byte) {
	for len(src) > 0 {
		n := min(len(src), Padding(src, HugeSize)+HugeSize)
		copy(dst[:n], src)
		Discard(src[:n])
		dst, src = dst[n:], src[n:]
	}
}

// Resized returns the elements of s in a new array of that capacity, whose spare elements are unspecified. With
// consume, it discards s as Move does.
func Resized[T any](s []T, capacity int, consume bool) []T {
	size := int(unsafe.Sizeof(s[0]))
	if capacity*size < largeSize {
		return append(make([]T, 0, capacity), s...)
	}
	to := Untouched(capacity * size)
	from := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*size)
	used := len(s) * size
	if consume {
		Move(to, from[:used])
		Discard(from[used:])
	} else {
		copy(to, from[:used])
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&to[0])), capacity)[:len(s)]
}

// Padding returns how many bytes of b come before the first address that is a multiple of align.
func Padding(b []byte, align uintptr) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) % align)
}

// Scribble fills memory that is given up in a stoadebug build. A kept view of floats then shows huge negative numbers.
func Scribble(b []byte) {
	for n := copy(b, "\xdb"); n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}

// whole returns the part of b that is whole pages of a size.
func whole(b []byte, size int) []byte {
	b = b[min(Padding(b, uintptr(size)), len(b)):]
	return b[:len(b)/size*size]
}

// GrownToFill is slices.Grow for a caller that appends all n elements at once. It does not clear a large array first.
// Nor does it ask for huge pages, which a virtual machine may have to get from its host at several times the cost.
func GrownToFill[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) || n < len(s) || n < HugeSize/int(unsafe.Sizeof(s[0])) {
		return slices.Grow(s, n)
	}
	return Resized(s, len(s)+n, false)
}
