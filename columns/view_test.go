package columns

import "testing"

func checkView[T comparable](t *testing.T, value T) {
	t.Helper()
	size := len(Bytes([]T{value}))
	const capacity = 64
	b := mustAlloc(t, NewHeap(), capacity*size).Bytes()
	for _, rows := range []int{0, 1, capacity} {
		// Views at the very end of the slab are the ones that checkptr would refuse.
		v := View[T](b[(capacity-rows)*size:])
		if len(v) != rows || cap(v) != rows {
			t.Fatalf("%T: len %d and cap %d, want %d", value, len(v), cap(v), rows)
		}
		if back := Bytes(v); len(back) != rows*size || cap(back) != rows*size {
			t.Fatalf("%T: %d rows are %d bytes", value, rows, len(back))
		}
		if rows > 0 {
			clear(b)
			v[rows-1] = value
			if got := View[T](b)[capacity-1]; got != value {
				t.Fatalf("read %v, want %v", got, value)
			}
		}
	}
}

func TestViewSharesMemory(t *testing.T) {
	checkView(t, uint8(7))
	checkView(t, 1.5)
	checkView(t, [3]uint16{1, 2, 3})
}

func TestViewOfOddSizes(t *testing.T) {
	b := mustAlloc(t, NewHeap(), 15).Bytes()
	if got := len(View[uint32](b)); got != 3 {
		t.Errorf("15 bytes hold %d uint32, want 3", got)
	}
	if View[struct{}](b) != nil || View[uint64](b[:7]) != nil || View[uint64](nil) != nil {
		t.Error("an empty view is not nil")
	}
}

func TestViewRefusesMisalignment(t *testing.T) {
	b := mustAlloc(t, NewHeap(), 64).Bytes()
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	View[uint32](b[2:])
}
