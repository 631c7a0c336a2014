package pages

import (
	"slices"
	"testing"
)

func TestResizedKeepsTheElements(t *testing.T) {
	for _, n := range []int{0, 5, HugeSize + 3} {
		for _, consume := range []bool{false, true} {
			s := make([][3]uint32, n, n+9)
			for i := range s {
				s[i] = [3]uint32{1, uint32(i), 2}
			}
			want := slices.Clone(s)
			if got := Resized(s, n+100, consume); !slices.Equal(got, want) || cap(got) != n+100 {
				t.Errorf("%d elements, consume %v: got %d with room for %d, or other values", n, consume, len(got), cap(got))
			}
		}
	}
}

func TestDiscardLeavesTheNeighboursAlone(t *testing.T) {
	b := slices.Repeat([]byte{7}, 1<<20)
	const lo, hi = 100_001, 900_001
	Discard(b[lo:hi])
	if slices.Contains(b[:lo], 0) || slices.Contains(b[hi:], 0) {
		t.Error("bytes outside the range were cleared")
	}
}
