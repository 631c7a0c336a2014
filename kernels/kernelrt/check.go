package kernelrt

import (
	"fmt"
	"unsafe"
)

// The checks panic with values, and format nothing themselves: a call would
// use up their inlining budget and make the wrapper spill its registers.

type lengthError struct {
	what string
	a, b int
}

func (e lengthError) Error() string {
	return fmt.Sprintf("%s have lengths %d and %d; slices indexed by the row must be equally long", e.what, e.a, e.b)
}

type overlapError string

func (e overlapError) Error() string {
	return string(e) + " overlap; a slice that a kernel writes must share no memory with another"
}

// SameLen panics unless a and b are equally long. The message starts with what,
// which names the kernel and both slices, such as "Integrate: x and vx".
func SameLen[A, B any](what string, a []A, b []B) {
	if len(a) != len(b) {
		panic(lengthError{what, len(a), len(b)})
	}
}

// Disjoint panics if a and b share any memory. A wrapper calls it for each pair
// of slices of which one is written. See [SameLen] for what.
func Disjoint[A, B any](what string, a []A, b []B) {
	// No address is turned back into a pointer. Calls for several pairs share the ends.
	p, q := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	if p < q+uintptr(len(b))*unsafe.Sizeof(b[0]) && q < p+uintptr(len(a))*unsafe.Sizeof(a[0]) && len(a) != 0 && len(b) != 0 {
		panic(overlapError(what))
	}
}

// SameOrDisjoint is [Disjoint] for two equally long slices that may also be the
// very same slice, which is safe where row i reads and writes only element i.
func SameOrDisjoint[E any](what string, a, b []E) {
	size := uintptr(len(a)) * unsafe.Sizeof(a[0])
	p, q := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	if p < q+size && q < p+size && p != q {
		panic(overlapError(what))
	}
}
