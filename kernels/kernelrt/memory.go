package kernelrt

import "unsafe"

// View returns p as a pointer to another type, which must have the same layout.
// Generated code reaches the unexported fields of another package's struct with it.
func View[To, From any](p *From) *To { return (*To)(unsafe.Pointer(p)) }

// Cast is [View] for a value.
func Cast[To, From any](v From) To { return *(*To)(unsafe.Pointer(&v)) }

// Address returns a pointer to a copy of v.
func Address[T any](v T) *T { return &v }

// One returns the slice whose only element is *p, which must not be nil.
func One[T any](p *T) []T { return (*[1]T)(unsafe.Pointer(p))[:] }

// Apart reports whether a and b share no memory.
func Apart[A, B any](a []A, b []B) bool {
	gap := uintptr(unsafe.Pointer(unsafe.SliceData(a))) - uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return gap >= uintptr(len(b))*unsafe.Sizeof(b[0]) && -gap >= uintptr(len(a))*unsafe.Sizeof(a[0]) || len(a) == 0 || len(b) == 0
}

// Cover returns the least slice that holds the elements of both a and b. It returns nil
// unless their capacities end at the same element, as those of two sub-slices of one slice do.
func Cover[E any](a, b []E) []E {
	if cap(a) < cap(b) {
		a, b = b, a
	}
	start := cap(a) - cap(b)
	if cap(b) == 0 || &a[:cap(a)][start] != unsafe.SliceData(b) {
		return nil
	}
	return a[:max(len(a), start+len(b))]
}

// Try calls f, and reports whether it returned without a panic. Generated code tries
// what it evaluates ahead of a loop, since the loop itself might never get to it.
func Try(f func()) (ok bool) {
	defer func() {
		if !ok {
			_ = recover() // the loop meets the same panic at the right row, if at any
		}
	}()
	f()
	return true
}
