package kerneltest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"unsafe"
)

// A shape is a type, in which each slice and each number has a place in a [recipe].
// The elements of one slice or array share theirs.
type shape struct {
	typ    reflect.Type
	kind   reflect.Kind
	size   uintptr
	flat   bool
	choice int
	many   bool // it is inside a slice, a map or a long array
	offset uintptr
	parts  []*shape // the fields, the element, or the element and the key; none if it stays zero
}

// isOpaque reports whether t is a struct that random contents would break, such as a lock.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.Contains([]string{"sync", "sync/atomic", "os", "time", "testing"}, t.PkgPath())
}

// shapeOf returns the shape of t, and adds its choices to the harness. Around lists the types that t is in.
func (h *harness) shapeOf(t reflect.Type, many bool, around []reflect.Type) *shape {
	s := &shape{typ: t, kind: t.Kind(), size: t.Size(), flat: isFlat(t), many: many}
	if slices.Contains(around, t) || isOpaque(t) {
		return s
	}
	around = append(slices.Clip(around), t)
	if s.kind == reflect.Slice || isNumber(s.kind) {
		s.choice, h.choices = len(h.choices), append(h.choices, s)
	}
	switch s.kind {
	case reflect.Struct:
		for f := range t.Fields() {
			part := h.shapeOf(f.Type, many, around)
			part.offset, s.parts = f.Offset, append(s.parts, part)
		}
	case reflect.Array:
		s.parts = []*shape{h.shapeOf(t.Elem(), many || t.Len() > 4, around)}
	case reflect.Pointer:
		s.parts = []*shape{h.shapeOf(t.Elem(), many, around)}
	case reflect.Slice:
		s.parts = []*shape{h.shapeOf(t.Elem(), true, around)}
	case reflect.Map:
		s.parts = []*shape{h.shapeOf(t.Elem(), true, around), h.shapeOf(t.Key(), true, around)}
	}
	return s
}

func (s *shape) holdsChannel() bool {
	return s.kind == reflect.Chan || slices.ContainsFunc(s.parts, (*shape).holdsChannel)
}

// A drawer makes the values of one trial.
type drawer struct {
	*rand.Rand
	trial
	recipe recipe
	bounds bool                          // every int is taken for a loop bound, even in a slice
	values func(*rand.Rand, int) float64 // from Options.Values, for the present argument
}

// draw sets the zero value at p, which is element i of whatever holds it.
func (d *drawer) draw(s *shape, p unsafe.Pointer, i int) {
	if isNumber(s.kind) {
		store(p, s.kind, s.size, d.number(s, i))
		return
	}
	v := reflect.NewAt(s.typ, p).Elem()
	switch {
	case s.kind == reflect.String:
		v.SetString("abc"[:d.IntN(4)])
	case s.kind == reflect.Func:
		v.Set(reflect.MakeFunc(s.typ, func([]reflect.Value) (zeros []reflect.Value) {
			for t := range s.typ.Outs() {
				zeros = append(zeros, reflect.Zero(t))
			}
			return zeros
		}))
	case len(s.parts) == 0:
	case s.kind == reflect.Struct:
		for _, f := range s.parts {
			if f.size > 0 {
				d.draw(f, unsafe.Add(p, f.offset), i)
			}
		}
	case s.kind == reflect.Array:
		d.elements(s.parts[0], p, v.Len())
	case s.kind == reflect.Slice:
		d.slice(s, v, d.length(s))
	case s.kind == reflect.Pointer:
		v.Set(d.value(s.parts[0], i).Addr())
	case s.kind == reflect.Map:
		v.Set(reflect.MakeMap(s.typ))
		for n := range 8 {
			if key := d.value(s.parts[1], n); key.Equal(key) {
				v.SetMapIndex(key, d.value(s.parts[0], n))
			}
		}
	}
}

func (d *drawer) value(s *shape, i int) reflect.Value {
	p := reflect.New(s.typ)
	d.draw(s, p.UnsafePointer(), i)
	return p.Elem()
}

func (d *drawer) slice(s *shape, v reflect.Value, n int) {
	v.Set(reflect.MakeSlice(s.typ, n, n))
	d.elements(s.parts[0], v.UnsafePointer(), n)
}

// elements draws n values. A long run of numbers repeats, with a period that is odd.
func (d *drawer) elements(s *shape, p unsafe.Pointer, n int) {
	size, period := int(s.size), n
	if size == 0 {
		return
	}
	if s.flat {
		period = min(n, max(3, 16<<10/size)|1)
	}
	for i := range period {
		d.draw(s, unsafe.Add(p, i*size), i)
	}
	all := unsafe.Slice((*byte)(p), n*size)
	for done := period * size; done < len(all); done *= 2 {
		copy(all[done:], all[:done])
	}
}
