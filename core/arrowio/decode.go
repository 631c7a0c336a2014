package arrowio

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// A decoder writes n values of an array, from lo on, to the start of dst, laid out as a Go slice of them.
type decoder func(dst []byte, a arrow.ArrayData, lo, n int) *refusal

// newDecoder returns the decoder from an Arrow type to a Go type with no pointers. It refuses nulls at any depth.
func newDecoder(t reflect.Type, from arrow.DataType) (decoder, error) {
	decode, err := valueDecoder(t, from)
	if err != nil {
		return nil, err
	} else if decode == nil {
		return nil, mismatch(t, from)
	}
	return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
		if r := firstNull(a, lo, n); r != nil || n == 0 {
			return r
		}
		return decode(dst, a, lo, n)
	}, nil
}

func mismatch(t reflect.Type, from arrow.DataType) error {
	return fmt.Errorf("%v cannot be read as %v", from, t)
}

// valueDecoder returns nil where the types are of different sorts. Its decoder is given no nulls.
func valueDecoder(t reflect.Type, from arrow.DataType) (decoder, error) {
	switch {
	case from.ID() == arrow.NULL: // such as the elements of lists that are all empty
		return func([]byte, arrow.ArrayData, int, int) *refusal { return nil }, nil
	case from.ID() == arrow.DICTIONARY:
		return dictionaryDecoder(t, from.(*arrow.DictionaryType))
	case isNumber(t):
		return numberDecoder(t, from), nil
	case t.Kind() == reflect.Bool && from.ID() == arrow.BOOL:
		return decodeBools, nil
	case t.Kind() == reflect.Array && elementType(from) != nil:
		return arrayDecoder(t, from)
	case t.Kind() == reflect.Struct && from.ID() == arrow.STRUCT:
		return structDecoder(t, from.(*arrow.StructType))
	}
	return nil, nil
}

func decodeBools(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
	bits := bufferOf(a, 1)
	for i := range dst[:n] {
		at := uint(lo + i)
		dst[i] = bits[at/8] >> (at % 8) & 1
	}
	return nil
}

func dictionaryDecoder(t reflect.Type, from *arrow.DictionaryType) (decoder, error) {
	decode, err := newDecoder(t, from.ValueType)
	size := int(t.Size())
	return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
		for i := range n {
			values, k := lookUp(a, lo+i)
			if r := decode(dst[i*size:], values, k, 1); r != nil {
				return r.at(lo + i)
			}
		}
		return nil
	}, err
}

func arrayDecoder(t reflect.Type, from arrow.DataType) (decoder, error) {
	decode, err := newDecoder(t.Elem(), elementType(from))
	length, size := t.Len(), int(t.Size())
	if fixed, ok := from.(*arrow.FixedSizeListType); ok {
		if int(fixed.Len()) != length {
			return nil, mismatch(t, from)
		}
		return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
			r := decode(dst, a.Children()[0], lo*length, n*length)
			if r != nil {
				r.index /= length
			}
			return r
		}, err
	}
	return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
		for i := range n {
			elements, first, count := listAt(a, lo+i)
			if count != length {
				return refuse(lo+i, "a list of %d does not fit in %v", count, t)
			}
			if r := decode(dst[i*size:], elements, first, count); r != nil {
				return r.at(lo + i)
			}
		}
		return nil
	}, err
}

// structDecoder reads the structs in an array or a slice. Those have no default, so all of their fields must be there.
func structDecoder(t reflect.Type, from *arrow.StructType) (decoder, error) {
	fields, children := members(t), from.Fields()
	if len(fields) != len(children) {
		return nil, mismatch(t, from)
	}
	places, decoders := make([]int, len(fields)), make([]decoder, len(fields))
	for i, f := range fields {
		place := slices.IndexFunc(children, func(c arrow.Field) bool { return c.Name == f.Name })
		if place < 0 {
			place = slices.IndexFunc(children, func(c arrow.Field) bool { return strings.EqualFold(c.Name, f.Name) })
		}
		if place < 0 || slices.Contains(places[:i], place) {
			return nil, mismatch(t, from)
		}
		var err error
		if decoders[i], err = newDecoder(f.Type, children[place].Type); err != nil {
			return nil, err
		}
		places[i] = place
	}
	stride := int(t.Size())
	step := max(1, 16<<10/stride)
	var scratch []byte
	return func(dst []byte, a arrow.ArrayData, lo, n int) *refusal {
		if scratch == nil {
			scratch = make([]byte, step*stride)
		}
		for done := 0; done < n; done += step {
			count := min(step, n-done)
			for i, f := range fields {
				if r := decoders[i](scratch, a.Children()[places[i]], lo+done, count); r != nil {
					return r
				}
				size := int(f.Type.Size())
				for k := range count {
					copy(dst[(done+k)*stride+int(f.Offset):], scratch[k*size:][:size])
				}
			}
		}
		return nil
	}, nil
}

// view returns the bytes of all of an array's values if they are a Go slice of t already, and otherwise nil.
func view(t reflect.Type, a arrow.ArrayData) []byte {
	var data []byte
	switch id := a.DataType().ID(); {
	case mayHaveNulls(a):
	case isNumber(t) && id == inMemory(t):
		data = bufferOf(a, 1)
	case t.Kind() == reflect.Array && id == arrow.FIXED_SIZE_LIST:
		data = view(t.Elem(), a.Children()[0])
	}
	if len(data) == 0 || reflect.ValueOf(data).Pointer()%uintptr(t.Align()) != 0 {
		return nil
	}
	return data[:a.Len()*int(t.Size())]
}

func isTrue(a arrow.ArrayData, i int) bool { return bitutil.BitIsSet(bufferOf(a, 1), i) }
