package pairrt

import "unsafe"

// Prefetch asks the processor to bring the elements at some rows into its cache, and does not wait for them.
func Prefetch[T any](values []T, rows []int32) {
	prefetch(unsafe.Pointer(unsafe.SliceData(values)), SizeOf[T](), rows)
}

// Prefetch is the function of that name, for a buffer.
func (b *Buffer) Prefetch(rows []int32) {
	prefetch(unsafe.Pointer(unsafe.SliceData(b.words)), b.size, rows)
}

// prefetch expects rows that share cache lines, so of small elements it takes a sample, which has about four to a line.
func prefetch(base unsafe.Pointer, size int, rows []int32) {
	step := 1
	if size <= 8 {
		step = 2
	}
	if size <= 4 {
		step = 4
	}
	prefetchEvery(base, size, rows, step)
}
