package snapshot

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Layout describes how a component is laid out in a file.
func Layout(c *schema.Component) string {
	if c.Sparse {
		return "sparse"
	}
	fields := make([]string, len(c.Fields))
	for i := range c.Fields {
		fields[i] = strings.TrimSpace(c.Fields[i].Path + " " + typeOf(&c.Fields[i]))
	}
	return strings.Join(fields, "; ")
}

// typeOf describes how a field is laid out in a file. It names no Go type, so types can be renamed.
func typeOf(f *schema.Field) string {
	switch f.Kind {
	case schema.Link:
		return "link"
	case schema.Unique:
		return "unique"
	case schema.Shared:
		return "shared"
	case schema.String:
		return "string"
	case schema.SharedSlice:
		return "[]shared"
	case schema.Slice:
		return "[]" + plainType(f.Type.Elem())
	}
	return plainType(f.Type)
}

func plainType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), plainType(t.Elem()))
	case kind == reflect.Struct:
		var fields []string
		for f := range t.Fields() {
			if f.Name != "_" {
				fields = append(fields, fmt.Sprintf("%s %s@%d", f.Name, plainType(f.Type), f.Offset))
			}
		}
		return fmt.Sprintf("{%s}%d", strings.Join(fields, ","), t.Size())
	case kind >= reflect.Int && kind <= reflect.Int64:
		return fmt.Sprint("int", t.Bits())
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		return fmt.Sprint("uint", t.Bits())
	}
	return t.Kind().String()
}

func isFloat(r schema.Run) bool {
	return r.Type.Kind() == reflect.Float32 || r.Type.Kind() == reflect.Float64
}

// needsTidying reports whether elements of a field may differ from what tidy makes of them.
func needsTidying(f *schema.Field, elements []byte, oneNaN bool) bool {
	var covered, floats, skew uintptr // floats has the bit of each size; skew is 0 if all of them are aligned
	for _, r := range f.Runs {
		covered += r.Count * r.Type.Size()
		if isFloat(r) {
			floats, skew = floats|r.Type.Size(), skew|(r.Offset|r.Stride|uintptr(f.ElementSize()))%r.Type.Size()
		}
	}
	switch {
	case int(covered) < f.ElementSize() && (f.Kind == schema.Plain || f.Kind == schema.Slice):
		return true
	case !oneNaN || floats == 0:
		return false
	case skew != 0 || len(elements) < 8:
		return true
	}
	// Looking at the other scalars as floats too can only raise a false alarm.
	return floats&4 != 0 && schema.HasNaN(elements, 4) || floats&8 != 0 && schema.HasNaN(elements, 8)
}

// eachScalar visits the memory of each scalar of a run, in all of the elements, by its offset.
func eachScalar(r schema.Run, elementSize, total int, visit func(offset int)) {
	for element := 0; element < total; element += elementSize {
		for i := range r.Count {
			visit(element + int(r.Offset+i*r.Stride))
		}
	}
}

// tidy copies elements to dst with zeros for padding, and with oneNaN the same bits for every NaN.
func tidy(dst []byte, f *schema.Field, elements []byte, oneNaN bool) {
	clear(dst)
	for _, r := range f.Runs {
		size, float := int(r.Type.Size()), oneNaN && isFloat(r)
		eachScalar(r, f.ElementSize(), len(elements), func(at int) {
			scalar := dst[at:][:size]
			copy(scalar, elements[at:])
			if float && size == 4 && math.IsNaN(float64(math.Float32frombits(le.Uint32(scalar)))) {
				le.PutUint32(scalar, 0x7fc0<<16)
			} else if float && size == 8 && math.IsNaN(math.Float64frombits(le.Uint64(scalar))) {
				le.PutUint64(scalar, 0x7ff8<<48)
			}
		})
	}
}

// impossible says why no world could have written these elements of a field, or returns "". NaNs and values
// outside an Enum are possible, because writes through views are not checked.
func impossible(f *schema.Field, elements []byte) (reason string) {
	switch f.Kind {
	case schema.Unique, schema.Shared, schema.SharedSlice:
		for at := 0; at < len(elements); at += 8 {
			if h := le.Uint64(elements[at:]); schema.Counted(h) || f.Kind == schema.Unique && h != 0 {
				return "a reference is not built-in"
			}
		}
	}
	for _, r := range f.Runs {
		if r.Type.Kind() == reflect.Bool && !onlyBits(elements) {
			eachScalar(r, f.ElementSize(), len(elements), func(at int) {
				if elements[at] > 1 {
					reason = "a bool is neither 0 nor 1"
				}
			})
		}
	}
	return reason
}

// onlyBits reports whether every byte is 0 or 1.
func onlyBits(b []byte) bool {
	var all uint64
	for ; len(b) >= 8; b = b[8:] {
		all |= le.Uint64(b)
	}
	for _, x := range b {
		all |= uint64(x)
	}
	return all&^0x0101010101010101 == 0
}
