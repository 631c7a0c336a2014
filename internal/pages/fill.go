package pages

import (
	"slices"
	"unsafe"
)

// WillFill prepares for a write of all of s. A huge page costs far less than a fault on each small one.
func WillFill[T any](s []T) {
	Collapse(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0]))))
}

// GrownToFill is slices.Grow for a caller that appends all n elements at once. It does not clear a large array first.
func GrownToFill[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) || n < len(s) || n < HugeSize/int(unsafe.Sizeof(s[0])) {
		return slices.Grow(s, n)
	}
	s = Resized(s, len(s)+n, false)
	WillFill(s[len(s):cap(s)])
	return s
}
