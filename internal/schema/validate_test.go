package schema

import (
	"math"
	"reflect"
	"testing"
	"unsafe"
)

// scalarsOf calls visit for each number in v.
func scalarsOf(v reflect.Value, visit func(reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			scalarsOf(v.Field(i), visit)
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			scalarsOf(v.Index(i), visit)
		}
	default:
		visit(v)
	}
}

// gatesEachScalar spoils each number of v in turn. Only floats and the Enum's type are refused.
func gatesEachScalar[T any](t *testing.T, v T, enums ...Enum) {
	for _, allowNaN := range []bool{false, true} {
		c, p := &Component{}, unsafe.Pointer(&v)
		c.Fields, _ = Flatten(reflect.TypeOf(v))
		if unused := c.SetChecks(allowNaN, enums); unused != nil {
			t.Fatalf("%T does not use %v", v, unused)
		}
		scalarsOf(reflect.ValueOf(&v).Elem(), func(x reflect.Value) {
			want := ""
			if x.CanFloat() {
				if x.SetFloat(math.Inf(-1)); !c.Valid(p) {
					t.Errorf("%v is refused", v)
				}
				if x.SetFloat(math.NaN()); !allowNaN {
					want = "the value is NaN"
				}
			} else if x.SetInt(-1); len(enums) > 0 && x.Type() == enums[0].Type {
				want = "-1 is not in the Enum of int16"
			}
			if _, reason := c.Refusal(p); reason != want || c.Valid(p) != (want == "") {
				t.Errorf("%v: got %q, want %q", v, reason, want)
			}
			x.SetZero()
		})
	}
}

func TestGateSeesEveryScalarAndNothingElse(t *testing.T) {
	type cell struct {
		Mode  int16
		Heat  [3]float32
		Count int32
		Mass  float64
	}
	type flat struct {
		A float32
		B int32
		C float64
	}
	gatesEachScalar(t, flat{})
	gatesEachScalar(t, [1]flat{})
	gatesEachScalar(t, [2]cell{})
	gatesEachScalar(t, [5][1]cell{})
	gatesEachScalar(t, struct {
		Grid [2][3]cell
		List [2]flat
		More []cell
	}{More: make([]cell, 3)}, Enum{reflect.TypeFor[int16](), []uint64{0, 7}})
}
