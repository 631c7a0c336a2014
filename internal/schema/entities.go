package schema

import (
	"reflect"
	"unsafe"
)

// FindEntities notes which scalars of c's fields have the type of an entity's handle.
func (c *Component) FindEntities(entity reflect.Type) {
	for i := range c.Fields {
		f := &c.Fields[i]
		for _, r := range f.Runs {
			if r.Type == entity {
				f.Entities = append(f.Entities, r)
				c.HasEntities = true
			}
		}
	}
}

// MapEntities replaces each handle in the Go value at p, links and the elements of arrays and slices included.
func (c *Component) MapEntities(p unsafe.Pointer, to func(uint64) uint64) {
	for i := range c.Fields {
		f := &c.Fields[i]
		for _, r := range f.Entities {
			first, size := unsafe.Add(p, f.Offset), f.Size
			end := size
			if f.Kind == Slice {
				elements := f.SliceBytes(first)
				first, size, end = unsafe.Pointer(unsafe.SliceData(elements)), f.ElemSize, uintptr(len(elements))
			}
			for element := uintptr(0); element < end; element += size {
				for j := range r.Count {
					h := (*uint64)(unsafe.Add(first, element+r.Offset+j*r.Stride))
					*h = to(*h)
				}
			}
		}
	}
}

// Words returns the 8-byte words that a Go value of c takes.
func (c *Component) Words() int { return int(c.Size+7) / 8 }
