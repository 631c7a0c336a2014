package schema

import (
	"reflect"
	"unsafe"
)

// Kind is how a field is stored.
type Kind uint8

// The kinds of field. The column of any but Plain holds a handle of 8 bytes.
const (
	Plain Kind = iota
	Link       // the target of a relation
	Unique
	Shared
	String
	Slice
	SharedSlice
)

// Managed reports whether the column holds a cell that has to be acquired and released.
func (k Kind) Managed() bool { return k >= Unique }

// Viewable reports whether the column holds the field's Go value.
func (k Kind) Viewable() bool { return k < String }

// The second field of a reference's struct has one of these types, which is how Flatten knows it.
type (
	UniqueHandle uint64
	SharedHandle uint64
)

// BuiltinSlots is the end of the built-in references. Theirs are the handles from 1, with generation 0.
const BuiltinSlots = 1024

// Counted reports whether a reference is set and not built-in.
func Counted(h uint64) bool { return h >= BuiltinSlots }

func kindOf(t reflect.Type) Kind {
	switch t.Kind() {
	case reflect.String:
		return String
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct && kindOf(t.Elem()) == Shared {
			return SharedSlice
		}
		return Slice
	case reflect.Struct:
		if t.NumField() == 2 && t.Field(1).Type == reflect.TypeFor[UniqueHandle]() {
			return Unique
		}
		if t.NumField() == 2 && t.Field(1).Type == reflect.TypeFor[SharedHandle]() {
			return Shared
		}
	}
	return Plain
}

// SliceBytes returns the memory of the elements of a slice field, whose Go value is at p.
func (f *Field) SliceBytes(p unsafe.Pointer) []byte {
	s := *(*[]byte)(p) // the length counts elements
	return unsafe.Slice(unsafe.SliceData(s), uintptr(len(s))*f.ElemSize)
}

// ElementSize returns the size of what Runs describe: an element of the slice, or else of the column.
func (f *Field) ElementSize() int {
	if f.ElemSize > 0 {
		return int(f.ElemSize)
	}
	return int(f.Size)
}

// SetSlice makes the Go value of a slice field, at p, a view of the elements in b. An empty one is nil.
func (f *Field) SetSlice(p unsafe.Pointer, b []byte) {
	if len(b) == 0 {
		b = nil
	}
	n := uintptr(len(b)) / f.ElemSize
	*(*[]byte)(p) = b[:n:n]
}

// References returns the handles in the Go value of a field, at p, as a view. Other kinds of field have none.
func (f *Field) References(p unsafe.Pointer) []uint64 {
	switch f.Kind {
	case Unique, Shared:
		return unsafe.Slice((*uint64)(p), 1)
	case SharedSlice:
		return *(*[]uint64)(p)
	}
	return nil
}

// EachReference visits the References of all fields in the Go value at p.
func (c *Component) EachReference(p unsafe.Pointer, visit func(h uint64)) {
	for _, i := range c.Managed {
		for _, h := range c.Fields[i].References(unsafe.Add(p, c.Fields[i].Offset)) {
			visit(h)
		}
	}
}

// Relation is what makes a component a relation.
type Relation struct {
	Target                                      int // the field
	Mirror                                      *Component
	Cascade, AllowSelf, AllowCycles, NoReparent bool
}

// Target returns the address of the link in a relation's Go value, at p.
func (c *Component) Target(p unsafe.Pointer) *uint64 {
	return (*uint64)(unsafe.Add(p, c.Fields[c.Relation.Target].Offset))
}

// CellsOrLink reports whether writing the component takes more than copying bytes.
func (c *Component) CellsOrLink() bool { return len(c.Managed) > 0 || c.Relation != nil }
