package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

type (
	sharedRef struct {
		_      [0]*int
		Handle SharedHandle
	}
	uniqueRef struct {
		_      [0]*int
		Handle UniqueHandle
	}
)

func TestFlatten(t *testing.T) {
	type point struct{ X, Y int32 }
	type all struct {
		A      uint8
		_      uint8
		At     point
		None   struct{}
		Grid   [2]point
		Name   string
		Path   []point
		Own    uniqueRef
		Mesh   sharedRef
		Meshes []sharedRef
	}
	var v all
	fields, err := Flatten(reflect.TypeFor[all]())
	if err != nil {
		t.Fatal(err)
	}
	type column struct {
		path               string
		kind               Kind
		offset, size, elem uintptr
	}
	var got []column
	for _, f := range fields {
		got = append(got, column{f.Path, f.Kind, f.Offset, f.Size, f.ElemSize})
	}
	if want := []column{
		{"A", Plain, 0, 1, 0}, {"At.X", Plain, 4, 4, 0}, {"At.Y", Plain, 8, 4, 0}, {"Grid", Plain, 12, 16, 0},
		{"Name", String, unsafe.Offsetof(v.Name), 8, 0}, {"Path", Slice, unsafe.Offsetof(v.Path), 8, 8},
		{"Own", Unique, unsafe.Offsetof(v.Own), 8, 0}, {"Mesh", Shared, unsafe.Offsetof(v.Mesh), 8, 0},
		{"Meshes", SharedSlice, unsafe.Offsetof(v.Meshes), 8, 8},
	}; !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestFlattenRefuses(t *testing.T) {
	wide := make([]reflect.StructField, MaxFields+1)
	for i := range wide {
		wide[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[bool]()}
	}
	if _, err := Flatten(reflect.StructOf(wide[1:])); err != nil {
		t.Error(err)
	}
	for typ, want := range map[reflect.Type]string{
		reflect.StructOf(wide):                            `"F4096" is past the limit`,
		reflect.TypeFor[[MaxSize + 1]byte]():              "the most is",
		reflect.TypeFor[struct{ _ *int }]():               `"_" has type *int`,
		reflect.TypeFor[[0]*int]():                        `"[]" has type *int`,
		reflect.TypeFor[complex64]():                      "complex64",
		reflect.TypeFor[[]struct{}]():                     "no size",
		reflect.TypeFor[[2]sharedRef]():                   "not part of an array",
		reflect.TypeFor[[]struct{ In struct{ S any } }](): `"[].In.S"`,
	} {
		if _, err := Flatten(typ); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAccepts(t *testing.T) {
	type metres float32
	type feet float32
	type pair [2]metres
	type path []metres
	for _, c := range []struct {
		field, as any
		want      bool
	}{
		{metres(0), metres(0), true}, {metres(0), float32(0), true}, {pair{}, [2]metres{}, true}, {path{}, []metres{}, true},
		{float32(0), metres(0), false}, {metres(0), feet(0), false}, {metres(0), int32(0), false}, {0, int64(0), false},
		{pair{}, [3]metres{}, false}, {pair{}, [2]float32{}, false}, {path{}, []byte{}, false}, {sharedRef{}, struct{}{}, false},
	} {
		if Accepts(reflect.TypeOf(c.field), reflect.TypeOf(c.as)) != c.want {
			t.Errorf("a %T as a %T: want %v", c.field, c.as, c.want)
		}
	}
}

func TestRunsGoAlongTheLongestArray(t *testing.T) {
	type frame struct {
		Pixels [1 << 16]float32
		Count  int32
	}
	type particle struct {
		At   [2]float32
		Kind int32
	}
	for _, typ := range []reflect.Type{reflect.TypeFor[[2]frame](), reflect.TypeFor[[][2]frame](), reflect.TypeFor[[1 << 16]particle]()} {
		if fields, _ := Flatten(typ); len(fields[0].Runs) != 3 {
			t.Errorf("%v has %d runs, want 3", typ, len(fields[0].Runs))
		}
	}
}
