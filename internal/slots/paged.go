package slots

import "unsafe"

const pageLength = 64

// Paged holds a value for each slot of a Table. It grows by pages, because the copy that grows a slice needs as
// much memory again, and values with pointers cannot be discarded during the copy. The zero value is empty.
type Paged[T any] struct{ pages []*[pageLength]T }

// At returns the value of a slot that Cover has been given. The pointer stays good.
func (p *Paged[T]) At(slot uint32) *T { return &p.pages[slot/pageLength][slot%pageLength] }

// Cover makes sure that a slot and all before it have values.
func (p *Paged[T]) Cover(slot uint32) {
	for uint(slot/pageLength) >= uint(len(p.pages)) {
		p.pages = append(p.pages, new([pageLength]T))
	}
}

// Bytes returns the memory that p holds. The Go heap rounds a page with pointers up by an eighth at most.
func (p *Paged[T]) Bytes() int64 {
	return int64(len(p.pages))*int64(unsafe.Sizeof(*p.pages[0]))*9/8 + int64(cap(p.pages))*int64(unsafe.Sizeof(p.pages[0]))
}
