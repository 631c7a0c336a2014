package pages

import (
	"slices"
	"unsafe"
)

// GrownToFill is slices.Grow for a caller that appends all n elements at once. It does not clear a large array first.
// Nor does it ask for huge pages, which a virtual machine may have to get from its host at several times the cost.
func GrownToFill[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) || n < len(s) || n < HugeSize/int(unsafe.Sizeof(s[0])) {
		return slices.Grow(s, n)
	}
	return Resized(s, len(s)+n, false)
}
