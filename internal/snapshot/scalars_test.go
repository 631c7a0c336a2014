package snapshot

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stoa-ecs/stoa/internal/schema"
)

func fieldOf[T any](t *testing.T) *schema.Field {
	fields, err := schema.Flatten(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	return &fields[0]
}

func TestTypeOf(t *testing.T) {
	type level uint16
	for want, f := range map[string]*schema.Field{
		"uint16":        fieldOf[level](t),
		"[2][0]float32": fieldOf[[2][0]float32](t),
		"[]{a bool@0,B [2]uint16@4}8": fieldOf[[]struct {
			a bool
			_ int16
			B [2]level
		}](t),
	} {
		if got := typeOf(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The quick look may skip tidy only where that would change nothing, and must skip it for floats with no NaN.
func TestNeedsTidying(t *testing.T) {
	type mixed struct {
		A float64
		B float32
		C int32
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, f := range []*schema.Field{
		fieldOf[float32](t), fieldOf[float64](t), fieldOf[[3]float32](t), fieldOf[[]struct{ X, Y, Z float32 }](t), fieldOf[[2]mixed](t),
	} {
		changed := 0
		for range 500 {
			elements := make([]byte, (2+random.IntN(40))*f.ElementSize())
			if needsTidying(f, elements, true) {
				t.Fatalf("%s: zeros need tidying", f.Type)
			}
			// The high half of a NaN, an infinity or the largest number of either size, and a low half.
			at := 4 * random.IntN(len(elements)/4)
			high := []uint32{0x7f800000, 0x7f800001, 0x7f7fffff, 0x7ff00000, 0x7fefffff, 0x7fffffff}[random.IntN(6)]
			le.PutUint32(elements[max(at-4, 0):], random.Uint32N(2))
			le.PutUint32(elements[at:], high|random.Uint32N(2)<<31)
			tidied := make([]byte, len(elements))
			if tidy(tidied, f, elements, true); !bytes.Equal(tidied, elements) {
				if changed++; !needsTidying(f, elements, true) {
					t.Fatalf("%s: the NaN in %x is missed", f.Type, elements)
				}
			}
		}
		if changed == 0 {
			t.Errorf("%s: no NaN was tried", f.Type)
		}
	}
}
