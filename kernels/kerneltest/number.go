package kerneltest

import (
	"math"
	"reflect"
	"unsafe"
)

// isNumber reports whether a kind is bool, an integer or a float.
func isNumber(kind reflect.Kind) bool { return reflect.Bool <= kind && kind <= reflect.Float64 }

func isFloat(kind reflect.Kind) bool { return kind == reflect.Float32 || kind == reflect.Float64 }

// store sets the number of some kind and size that is at p. A bool is true unless x is 0.
func store(p unsafe.Pointer, kind reflect.Kind, size uintptr, x float64) {
	switch {
	case kind == reflect.Float32:
		*(*float32)(p) = float32(x)
	case kind == reflect.Float64:
		*(*float64)(p) = x
	case kind == reflect.Bool:
		*(*bool)(p) = x != 0
	case size == 1:
		*(*int8)(p) = int8(int64(x))
	case size == 2:
		*(*int16)(p) = int16(int64(x))
	case size == 4:
		*(*int32)(p) = int32(int64(x))
	default:
		*(*int64)(p) = int64(x)
	}
}

// bitsOf returns the bits of a number that is addressable.
func bitsOf(v reflect.Value) uint64 {
	switch p := v.Addr().UnsafePointer(); v.Type().Size() {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

func isNaN(v reflect.Value) bool { return v.CanFloat() && math.IsNaN(v.Float()) }

// isFlat reports whether t is a number, or a struct or an array of those.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isFlat(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return isNumber(t.Kind())
}

// field returns a field of an addressable struct, which can be set even if it is unexported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

// addressable returns a shallow copy of v.
func addressable(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

// bytesOf returns the memory of a slice's elements, or of any other value that is addressable.
func bytesOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}
