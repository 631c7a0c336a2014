package schema

import (
	"fmt"
	"reflect"
)

// The limits of one component.
const (
	MaxSize   = 1 << 24 // bytes
	MaxFields = 1 << 12
)

// Field is one column of a component.
type Field struct {
	Serial uint32 // from 1, and unique in the process
	Path   string
	Type   reflect.Type
	Offset uintptr // in the component's Go value
	Size   uintptr // of an element of the column
	Kind   Kind
	// Runs are the scalars of the column's element, or for a Slice those of the slice's element.
	Runs     []Run
	Entities []Run   // those of Runs that hold handles of entities
	ElemSize uintptr // of a slice's element
	Shape    *Shape  // of a resource's field
}

// Run is a series of scalars of one type at a fixed distance. The bytes that no run covers are padding.
type Run struct {
	Type                  reflect.Type
	Offset, Count, Stride uintptr
}

// FieldError says why a field cannot be stored.
type FieldError struct{ Path, Reason string }

func (e *FieldError) Error() string { return fmt.Sprintf("field %q %s", e.Path, e.Reason) }

// Flatten returns the columns of a type. Nested structs flatten, and anything else is one column.
func Flatten(t reflect.Type) ([]Field, *FieldError) { return flattenWith(t, column) }

// leaf describes a field that does not flatten.
type leaf func(t reflect.Type, path string) (Field, *FieldError)

func flattenWith(t reflect.Type, describe leaf) ([]Field, *FieldError) {
	if t.Size() > MaxSize {
		return nil, &FieldError{"", fmt.Sprintf("takes %d bytes, and the most is %d", t.Size(), MaxSize)}
	}
	return flatten(nil, t, "", 0, describe)
}

func flatten(fields []Field, t reflect.Type, path string, offset uintptr, describe leaf) ([]Field, *FieldError) {
	if t.Kind() != reflect.Struct || kindOf(t) != Plain {
		if len(fields) == MaxFields {
			return nil, &FieldError{path, fmt.Sprintf("is past the limit of %d fields", MaxFields)}
		}
		f, err := describe(t, path)
		f.Offset = offset
		return append(fields, f), err
	}
	for sf := range t.Fields() {
		more, err := flatten(fields, sf.Type, join(path, sf.Name), offset+sf.Offset, describe)
		if err != nil {
			return nil, err
		}
		if sf.Name != "_" {
			fields = more
		}
	}
	return fields, nil
}

func column(t reflect.Type, path string) (Field, *FieldError) {
	f := Field{Path: path, Type: t, Kind: kindOf(t), Size: 8}
	var err *FieldError
	switch f.Kind {
	case Plain:
		f.Size = t.Size()
		f.Runs, err = scalars(t, path)
	case Slice:
		if f.ElemSize = t.Elem().Size(); f.ElemSize == 0 {
			return f, &FieldError{path, "is a slice of elements that have no size"}
		}
		f.Runs, err = scalars(t.Elem(), path+"[]")
	case SharedSlice:
		f.ElemSize = 8
	}
	return f, err
}

// scalars lists the runs of a plain type, and refuses any other.
func scalars(t reflect.Type, path string) ([]Run, *FieldError) {
	switch k := t.Kind(); {
	case kindOf(t) != Plain:
		return nil, &FieldError{path, fmt.Sprintf("has type %s, which can be a field but not part of an array or slice", t)}
	case k >= reflect.Bool && k <= reflect.Float64:
		return []Run{{t, 0, 1, t.Size()}}, nil
	case k == reflect.Array:
		runs, err := scalars(t.Elem(), path+"[]")
		return repeat(runs, uintptr(t.Len()), t.Elem().Size()), err
	case k == reflect.Struct:
		var runs []Run
		for sf := range t.Fields() {
			inner, err := scalars(sf.Type, join(path, sf.Name))
			if err != nil {
				return nil, err
			}
			for _, r := range inner {
				r.Offset += sf.Offset
				if sf.Name != "_" {
					runs = append(runs, r)
				}
			}
		}
		return runs, nil
	}
	return nil, &FieldError{path, fmt.Sprintf("has type %s, which a column cannot hold", t)}
}

// repeat returns the runs of n elements of a size, given those of one. Where a run does not carry on into
// the next element, the new ones go along whichever is longer, that run or the array.
func repeat(runs []Run, n, size uintptr) []Run {
	var out []Run
	for _, r := range runs {
		switch {
		case n == 0:
		case r.Count*r.Stride == size:
			out = append(out, Run{r.Type, r.Offset, r.Count * n, r.Stride})
		case n < r.Count:
			for i := range n {
				out = append(out, Run{r.Type, r.Offset + i*size, r.Count, r.Stride})
			}
		default:
			for i := range r.Count {
				out = append(out, Run{r.Type, r.Offset + i*r.Stride, n, size})
			}
		}
	}
	return out
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// Accepts reports whether a field of type t may be viewed as a value of type as: t itself, or the type that
// underlies it.
func Accepts(t, as reflect.Type) bool {
	if t == as {
		return true
	}
	if t.Kind() != as.Kind() || as.PkgPath() != "" {
		return false
	}
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == as.Len() && t.Elem() == as.Elem()
	case reflect.Slice:
		return t.Elem() == as.Elem()
	}
	return t.Kind() != reflect.Struct
}
