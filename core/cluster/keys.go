package cluster

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"strings"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// sweepKeys returns a hash of each run's parameters and of the result's fields. A result in a file counts only under the same key.
func sweepKeys[P, R any](params []P) ([]uint64, error) {
	var result strings.Builder
	if err := describeResult(&result, reflect.TypeFor[R](), "R", map[reflect.Type]bool{}); err != nil {
		return nil, err
	}
	keys := make([]uint64, len(params))
	for i, p := range params {
		if path, t := findAddress(reflect.ValueOf(p)); t != nil {
			return nil, errs.Invalid("Sweep", "use a name or a number that stands for it", "the parameter P%s is a %v, which ranks and files cannot compare", path, t)
		}
		hash := fnv.New64a()
		fmt.Fprintf(hash, "%#v\n%s", p, &result)
		keys[i] = hash.Sum64()
	}
	return keys, nil
}

// findAddress returns the path and the type of a part of v that would print as an address, or a nil type.
func findAddress(v reflect.Value) (path string, t reflect.Type) {
	if !v.IsValid() || v.CanInterface() && v.Type().Implements(reflect.TypeFor[fmt.GoStringer]()) {
		return "", nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Func, reflect.Chan:
		return "", v.Type()
	case reflect.Interface:
		return findAddress(v.Elem())
	case reflect.Array, reflect.Slice, reflect.Map:
		for key, element := range v.Seq2() {
			if path, t = findAddress(key); t != nil {
				return " key" + path, t
			}
			if path, t = findAddress(element); t != nil {
				return "[]" + path, t
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if path, t = findAddress(value); t != nil {
				return "." + field.Name + path, t
			}
		}
	}
	return "", nil
}

// describeResult lists the fields of a type, and refuses one that gob would drop.
func describeResult(out io.Writer, t reflect.Type, path string, seen map[reflect.Type]bool) error {
	fmt.Fprintln(out, path, t.Kind())
	methods := reflect.PointerTo(t)
	if seen[t] || methods.Implements(reflect.TypeFor[gob.GobEncoder]()) || methods.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.UnsafePointer, reflect.Func, reflect.Chan, reflect.Interface:
		return errs.Invalid("Sweep", "return plain data", "the result %s is a %v, which cannot be sent or stored", path, t)
	case reflect.Map:
		if err := describeResult(out, t.Key(), path+" key", seen); err != nil {
			return err
		}
		fallthrough
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return describeResult(out, t.Elem(), path+"[]", seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return errs.Invalid("Sweep", "export it", "the result %s.%s is not exported, and would be lost on its way", path, field.Name)
			}
			if err := describeResult(out, field.Type, path+"."+field.Name, seen); err != nil {
				return err
			}
		}
	}
	return nil
}
