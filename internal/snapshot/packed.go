package snapshot

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// This file handles the resources that have pointers. A checkpoint holds one packed, which is how a file has its
// fields, and each restore unpacks a value that shares no memory with any other.

// Packed is the bytes of each resource that is saved, from Savable until they are copied or written. One without
// pointers has none.
type Packed [][]byte

// fieldTypes has what fieldType has returned for each field, so that a warm call allocates nothing.
var fieldTypes sync.Map

// fieldType is typeOf for a field of a component or a resource.
func fieldType(f *schema.Field) string {
	text, known := fieldTypes.Load(f)
	if !known {
		text = shapeType(cmp.Or(f.Shape, &schema.Shape{Flat: f}))
		fieldTypes.Store(f, text)
	}
	return text.(string)
}

func shapeType(s *schema.Shape) string {
	switch s.Kind {
	case schema.FlatShape:
		return typeOf(s.Flat)
	case schema.StringShape:
		return "string"
	case schema.SliceShape:
		return "[]" + shapeType(s.Elem)
	case schema.ArrayShape:
		return fmt.Sprintf("[%d]%s", s.Type.Len(), shapeType(s.Elem))
	case schema.StructShape:
		var members []string
		for _, m := range s.Members {
			members = append(members, m.Name+" "+shapeType(m.Shape))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return "binary"
}

// packer appends values. It goes on after a refusal, and keeps the last.
type packer struct {
	data    []byte
	oneNaN  bool
	refusal *fault.Report
}

// field packs one field of the resource's value at p, and returns any refusal.
func (k *packer) field(def *schema.Component, field int, p unsafe.Pointer) *fault.Report {
	if k.values(def.Fields[field].Shape, unsafe.Add(p, def.Fields[field].Offset), 1); k.refusal != nil {
		k.refusal.In(def, field)
	}
	return k.refusal
}

// values packs n values that follow each other from p on.
func (k *packer) values(s *schema.Shape, p unsafe.Pointer, n int) {
	size := s.Type.Size()
	if s.Kind == schema.FlatShape {
		k.flat(s.Flat, unsafe.Slice((*byte)(p), uintptr(n)*size))
		return
	}
	for i := range uintptr(n) {
		switch p := unsafe.Add(p, i*size); s.Kind {
		case schema.StringShape:
			k.data = appendText(k.data, *(*string)(p))
		case schema.SliceShape:
			elements := *(*[]byte)(p) // the length counts elements
			k.data = le.AppendUint64(k.data, uint64(len(elements)))
			k.values(s.Elem, unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
		case schema.ArrayShape:
			k.values(s.Elem, p, s.Type.Len())
		case schema.StructShape:
			for _, m := range s.Members {
				k.values(m.Shape, unsafe.Add(p, m.Offset), 1)
			}
		default:
			data, err := marshaler(s, p).MarshalBinary()
			if err != nil {
				k.refusal = fault.New(fault.ErrInvalid, "", "its MarshalBinary failed").Because(err)
			}
			k.data = append(le.AppendUint64(k.data, uint64(len(data))), data...)
		}
	}
}

func (k *packer) flat(f *schema.Field, elements []byte) {
	if f.Kind != schema.Plain && impossible(f, elements) != "" {
		k.refusal = fault.New(fault.ErrInvalid, "", liveReference).Advise(transientResource)
	}
	k.data = appendElements(k.data, f, elements, k.oneNaN)
}

func marshaler(s *schema.Shape, p unsafe.Pointer) schema.Marshaler {
	return reflect.NewAt(s.Type, p).Interface().(schema.Marshaler)
}

// unpackField reads one field of the resource's value at p, which is zero.
func (f *frameReader) unpackField(def *schema.Component, field int, p unsafe.Pointer) {
	if f.err != nil {
		return
	}
	f.unpack(def.Fields[field].Shape, unsafe.Add(p, def.Fields[field].Offset), 1)
	if f.err != nil && f.err.Kind == fault.ErrCorrupt {
		f.err = corrupt("in field %q of %q, %s", def.Fields[field].Path, def.Name, f.err.Detail)
	} else if f.err != nil && f.err.Kind == fault.ErrSchema {
		f.err.Of(def)
	}
}

// unpack reads n values into zeroed memory from p on.
func (f *frameReader) unpack(s *schema.Shape, p unsafe.Pointer, n int) {
	size := s.Type.Size()
	if s.Kind == schema.FlatShape {
		elements := unsafe.Slice((*byte)(p), uintptr(n)*size)
		f.read(elements)
		if reason := impossible(s.Flat, elements); reason != "" {
			f.fail(corrupt("%s", reason))
		}
		return
	}
	for i := uintptr(0); i < uintptr(n) && f.err == nil; i++ {
		switch p := unsafe.Add(p, i*size); s.Kind {
		case schema.StringShape:
			text := f.unpackText()
			*(*string)(p) = unsafe.String(unsafe.SliceData(text), len(text))
		case schema.SliceShape:
			f.unpackSlice(s.Elem, reflect.NewAt(s.Type, p).Elem())
		case schema.ArrayShape:
			f.unpack(s.Elem, p, s.Type.Len())
		case schema.StructShape:
			for _, m := range s.Members {
				f.unpack(m.Shape, unsafe.Add(p, m.Offset), 1)
			}
		default:
			if data := f.unpackText(); f.err == nil {
				if err := marshaler(s, p).UnmarshalBinary(data); err != nil {
					f.fail(mismatch("", "", "its UnmarshalBinary failed").Because(err))
				}
			}
		}
	}
}

// step returns how many of the elements that are left to make room for. A count is believed only as far as bytes have
// arrived.
func (f *frameReader) step(left uint64, size uintptr) int {
	ahead := max(2*f.taken, int64(len(f.rest)), maxFrame)
	return int(min(left, uint64(ahead)/uint64(size)+1, math.MaxInt32))
}

func (f *frameReader) unpackText() (text []byte) {
	for left := f.u64(); left > 0 && f.err == nil; {
		n := f.step(left, 1)
		text, left = slices.Grow(text, n)[:len(text)+n], left-uint64(n)
		f.read(text[len(text)-n:])
	}
	return text
}

func (f *frameReader) unpackSlice(elem *schema.Shape, slice reflect.Value) {
	for left := f.u64(); left > 0 && f.err == nil; {
		have, n := slice.Len(), f.step(left, elem.Type.Size())
		slice.Grow(n)
		slice.SetLen(have + n)
		f.unpack(elem, slice.Index(have).Addr().UnsafePointer(), n)
		left -= uint64(n)
	}
}

// unpacked returns a pointer to a new value of a resource, from all of its fields in order.
func unpacked(def *schema.Component, packed []byte) (reflect.Value, *fault.Report) {
	value, in := reflect.New(def.Type), frameReader{rest: packed}
	for field := range def.Fields {
		in.unpackField(def, field, value.UnsafePointer())
	}
	return value, in.err
}

// resourceValue reads a resource. The fields that the file lacks get a copy of their default.
func (d *decoder) resourceValue(def definition) reflect.Value {
	value := reflect.New(def.Type)
	for _, field := range def.fields {
		d.unpackField(def.Component, field, value.UnsafePointer())
	}
	for field, f := range def.Fields {
		if slices.Contains(def.fields, field) {
			continue
		}
		if f.Shape.Kind == schema.FlatShape { // it may be a live reference, which packing would refuse
			copy(valueBytes(def.Component, value.UnsafePointer())[f.Offset:][:f.Size], valueBytes(def.Component, def.Default)[f.Offset:])
			continue
		}
		var k packer
		if refusal := k.field(def.Component, field, def.Default); refusal != nil {
			refusal.Kind = fault.ErrSchema
			d.fail(refusal)
		}
		in := frameReader{rest: k.data, err: d.err}
		in.unpackField(def.Component, field, value.UnsafePointer())
		d.fail(in.err)
	}
	return value
}
