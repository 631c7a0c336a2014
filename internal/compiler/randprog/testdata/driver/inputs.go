package main

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
)

var specials = []float64{
	math.NaN(), -math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1, -1, 0.5, -2.5, 127.5, -129, 256, 65535.5,
	0x1p31, -0x1p31, 0x1p31 - 128, 0x1p31 - 1, -0x1p31 - 1, 0x1p32, 0x1p32 - 256, 0x1p32 - 1, 3e9, 1e20, 0x1p24 + 1, 1e-40, -1e-310,
	0x1p53 + 2, 0x1p63, -0x1p63, 0x1p63 - 1024, 0x1p64, math.MaxFloat32,
}

// A trial is one input.
type trial struct {
	rows   int
	wild   bool // many values are special or large
	faulty bool // a row or two may panic
}

type source struct {
	*rand.Rand
	trial
}

// fill sets all of v, and gives each slice in it n elements.
func (s source) fill(v reflect.Value, n int) {
	switch v.Kind() {
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			s.fill(v.Index(i), n)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			s.fill(v.Field(i), n)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		s.fill(v.Elem(), n)
	case reflect.Bool:
		v.SetBool(s.IntN(2) == 0)
	case reflect.Float32, reflect.Float64:
		x := float64(s.IntN(161)-80) / 8 * []float64{1, 1, 1.0001}[s.IntN(3)]
		if s.wild && s.IntN(4) == 0 {
			x = specials[s.IntN(len(specials))]
		}
		v.SetFloat(x)
	default:
		x := int64(s.IntN(25) - 8)
		if s.wild && s.IntN(3) == 0 {
			x = []int64{int64(s.Uint64()) >> s.IntN(64), -1 << (v.Type().Bits() - 1), 1<<(v.Type().Bits()-1) - 1, 1<<31 + x, 1<<32 + x}[s.IntN(5)]
		}
		if v.CanInt() {
			v.SetInt(x)
		} else if s.wild {
			v.SetUint(uint64(x))
		} else {
			v.SetUint(uint64(x + 8))
		}
	}
}

// draw returns n int32 from lo to hi.
func (s source) draw(n, lo, hi int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(lo + s.IntN(hi-lo+1))
	}
	return all
}

// argument returns a value for a parameter, by the first word of its name.
func (s source) argument(name string, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch kind, _, _ := strings.Cut(name, "_"); kind {
	case "few":
		v.SetInt(int64(s.IntN(6)))
	case "lo":
		return reflect.ValueOf(s.draw(s.rows, 0, 24))
	case "hi":
		return reflect.ValueOf(s.draw(s.rows, 0, 38))
	case "near":
		return reflect.ValueOf(s.draw(40, 0, 38))
	case "usually":
		all := s.draw(s.rows, 1, 30)
		for i := 0; s.faulty && i < 2; i++ {
			all[s.IntN(s.rows)] = []int32{0, 0, -1, -40, 100000}[s.IntN(5)]
		}
		return reflect.ValueOf(all)
	case "long":
		s.fill(v, s.rows+40)
	case "out":
		s.fill(v, 4*s.rows+64)
	default:
		s.fill(v, s.rows)
	}
	if rows, ok := v.Interface().([]body); ok {
		for i := range rows {
			rows[i].Index = i
		}
	}
	return v
}
