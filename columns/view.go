package columns

import "unsafe"

// View returns b as a slice of as many whole values of T as fit, with its capacity equal to its length.
// T must hold no pointers. The view is nil if no value fits or T has no size. View panics if b is not
// aligned for T.
func View[T any](b []byte) []T {
	var zero T
	size := unsafe.Sizeof(zero)
	if size == 0 || uintptr(len(b)) < size {
		return nil
	}
	p := unsafe.Pointer(unsafe.SliceData(b))
	if uintptr(p)%unsafe.Alignof(zero) != 0 {
		panic("columns.View: the bytes are not aligned for the element type")
	}
	return unsafe.Slice((*T)(p), uintptr(len(b))/size)
}

// Bytes returns the memory of s, with its capacity equal to its length. T must hold no pointers.
func Bytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(zero))
}
