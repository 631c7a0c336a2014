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
		switch f := &c.Fields[i]; {
		case len(f.Entities) == 0:
		case f.Kind == Slice:
			f.MapEntities(f.SliceBytes(unsafe.Add(p, f.Offset)), to)
		default:
			f.MapEntities(unsafe.Slice((*byte)(unsafe.Add(p, f.Offset)), f.Size), to)
		}
	}
}

// MapEntities replaces each handle in values as they are stored: rows of a column, or the elements of a slice.
func (f *Field) MapEntities(stored []byte, to func(uint64) uint64) {
	first, size := unsafe.Pointer(unsafe.SliceData(stored)), uintptr(f.ElementSize())
	for _, r := range f.Entities {
		for element := uintptr(0); element < uintptr(len(stored)); element += size {
			for j := range r.Count {
				h := (*uint64)(unsafe.Add(first, element+r.Offset+j*r.Stride))
				*h = to(*h)
			}
		}
	}
}

// Words returns the 8-byte words that a Go value of c takes.
func (c *Component) Words() int { return int(c.Size+7) / 8 }
