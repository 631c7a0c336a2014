package kerneltest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// A layout locates the numbers and bools within a value.
type layout struct {
	size   int
	leaves []leaf
}

type leaf struct {
	kind         reflect.Kind
	offset, size int
}

func layoutOf(t reflect.Type) (layout, error) {
	l := layout{size: int(t.Size())}
	err := l.add(t, 0)
	return l, err
}

func (l *layout) add(t reflect.Type, offset int) error {
	switch kind := t.Kind(); {
	case kind >= reflect.Bool && kind <= reflect.Float64:
		l.leaves = append(l.leaves, leaf{kind, offset, int(t.Size())})
	case kind == reflect.Array:
		for i := range t.Len() {
			if err := l.add(t.Elem(), offset+i*int(t.Elem().Size())); err != nil {
				return err
			}
		}
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if err := l.add(f.Type, offset+int(f.Offset)); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("%v is not a bool, an integer, a float, or a struct or array of those", t)
	}
	return nil
}

// fill sets every leaf of the values in data from next.
func (l layout) fill(data []byte, next func(reflect.Kind) float64) {
	for at := 0; at < len(data); at += l.size {
		for _, f := range l.leaves {
			f.store(data[at+f.offset:], next(f.kind))
		}
	}
}

// compare returns the first leaf that differs. Padding is ignored.
func (l layout) compare(got, want []byte) error {
	if bytes.Equal(got, want) {
		return nil
	}
	for at := 0; at < len(got); at += l.size {
		for _, f := range l.leaves {
			g, w := f.load(got[at+f.offset:]), f.load(want[at+f.offset:])
			if g != w && !(math.IsNaN(f.number(g)) && math.IsNaN(f.number(w))) {
				return fmt.Errorf("element %d is %v (%#x), want %v (%#x)", at/l.size, f.number(g), g, f.number(w), w)
			}
		}
	}
	return nil
}

func (f leaf) store(b []byte, v float64) {
	var bits uint64
	switch f.kind {
	case reflect.Float32:
		bits = uint64(math.Float32bits(float32(v)))
	case reflect.Float64:
		bits = math.Float64bits(v)
	case reflect.Bool:
		if v != 0 {
			bits = 1
		}
	default:
		bits = uint64(int64(v))
	}
	switch f.size {
	case 1:
		b[0] = byte(bits)
	case 2:
		binary.NativeEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.NativeEndian.PutUint32(b, uint32(bits))
	default:
		binary.NativeEndian.PutUint64(b, bits)
	}
}

func (f leaf) load(b []byte) uint64 {
	switch f.size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.NativeEndian.Uint16(b))
	case 4:
		return uint64(binary.NativeEndian.Uint32(b))
	}
	return binary.NativeEndian.Uint64(b)
}

// number returns the value that bits stand for.
func (f leaf) number(bits uint64) float64 {
	switch {
	case f.kind == reflect.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case f.kind == reflect.Float64:
		return math.Float64frombits(bits)
	case f.kind >= reflect.Int && f.kind <= reflect.Int64:
		unused := 64 - 8*f.size
		return float64(int64(bits<<unused) >> unused)
	}
	return float64(bits)
}
