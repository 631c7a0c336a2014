package kerneltest

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"
)

// A comparison remembers the pointers that it has followed, so that it ends on a cycle.
type comparison map[[2]unsafe.Pointer]bool

// differ describes the first difference between two addressable values, if there is
// one. It ignores padding, and takes any NaN for any other.
func (c comparison) differ(got, want reflect.Value) string {
	switch t := got.Type(); t.Kind() {
	case reflect.Slice, reflect.Array:
		return c.elements(got, want)
	case reflect.Struct:
		for i := range t.NumField() {
			if d := c.differ(field(got, i), field(want, i)); d != "" && t.Field(i).Name != "_" {
				return fmt.Sprintf("field %s %s", t.Field(i).Name, d)
			}
		}
	case reflect.Pointer, reflect.Interface:
		return c.targets(got, want)
	case reflect.Map:
		return c.entries(got, want)
	case reflect.String:
		if got.String() != want.String() {
			return fmt.Sprintf("is %q, want %q", got, want)
		}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
	default:
		if bitsOf(got) != bitsOf(want) && !(isNaN(got) && isNaN(want)) {
			return fmt.Sprintf("is %v (%#x), want %v (%#x)", got, bitsOf(got), want, bitsOf(want))
		}
	}
	return ""
}

func (c comparison) elements(got, want reflect.Value) string {
	if got.Len() != want.Len() {
		return fmt.Sprintf("has length %d, want %d", got.Len(), want.Len())
	}
	if isFlat(got.Type().Elem()) && bytes.Equal(bytesOf(got), bytesOf(want)) {
		return ""
	}
	for i := range got.Len() {
		if d := c.differ(got.Index(i), want.Index(i)); d != "" {
			return fmt.Sprintf("element %d %s", i, d)
		}
	}
	return ""
}

func (c comparison) targets(got, want reflect.Value) string {
	switch {
	case got.IsNil() && want.IsNil():
		return ""
	case got.IsNil() || want.IsNil() || got.Elem().Type() != want.Elem().Type():
		return fmt.Sprintf("is %#v, want %#v", got, want)
	case got.Kind() == reflect.Interface:
		return c.differ(addressable(got.Elem()), addressable(want.Elem()))
	}
	pair := [2]unsafe.Pointer{got.UnsafePointer(), want.UnsafePointer()}
	if pair[0] == pair[1] || c[pair] {
		return ""
	}
	c[pair] = !isFlat(got.Type().Elem()) // a struct and its first field have one address
	return c.differ(got.Elem(), want.Elem())
}

func (c comparison) entries(got, want reflect.Value) string {
	if got.Len() != want.Len() {
		return fmt.Sprintf("has %d entries, want %d", got.Len(), want.Len())
	}
	for key, value := range want.Seq2() {
		if !want.MapIndex(key).IsValid() {
			continue // a NaN
		}
		other := got.MapIndex(key)
		if !other.IsValid() {
			return fmt.Sprintf("lacks the key %v", key)
		}
		if d := c.differ(addressable(other), addressable(value)); d != "" {
			return fmt.Sprintf("entry %v %s", key, d)
		}
	}
	return ""
}
