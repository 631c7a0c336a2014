package pass

import (
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// Owners records which block of a parallel pass writes which memory outside the world.
// It is safe from any goroutine.
type Owners struct {
	mutex sync.Mutex
	taken []extent // in order, and apart from each other
}

// An extent keeps its memory alive, so that no other block gets the same address anew.
type extent struct {
	start unsafe.Pointer
	size  uintptr
	block uint32
}

func (e extent) end() uintptr { return uintptr(e.start) + e.size }

// Take gives the memory of s to a block, and reports false if another has some of it.
// Block 0 stands for one that is not known, and is never the same as another.
func Take[T any](o *Owners, block uint32, s []T) bool {
	var element T
	size := uintptr(len(s)) * unsafe.Sizeof(element)
	return size == 0 || o.take(extent{unsafe.Pointer(unsafe.SliceData(s)), size, block})
}

func (o *Owners) take(e extent) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	lo := sort.Search(len(o.taken), func(i int) bool { return o.taken[i].end() > uintptr(e.start) })
	hi := lo
	for ; hi < len(o.taken) && uintptr(o.taken[hi].start) < e.end(); hi++ {
		other := o.taken[hi]
		if other.block != e.block || e.block == 0 {
			return false
		}
		end := max(e.end(), other.end())
		if uintptr(other.start) < uintptr(e.start) {
			e.start = other.start
		}
		e.size = end - uintptr(e.start)
	}
	o.taken = slices.Replace(o.taken, lo, hi, e)
	return true
}

// release forgets the owners of the memory of s.
func release[T any](o *Owners, s []T) {
	start, size := uintptr(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.taken = slices.DeleteFunc(o.taken, func(e extent) bool { return uintptr(e.start)-start < size })
}

// Reset forgets every owner. No block may be running.
func (o *Owners) Reset() {
	clear(o.taken)
	o.taken = o.taken[:0]
}
