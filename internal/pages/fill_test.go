package pages

import (
	"slices"
	"testing"
)

func TestGrownToFill(t *testing.T) {
	const large = HugeSize / 4
	for _, n := range []int{0, 5, large} {
		old := []uint64{1, 2, 3}
		if s := GrownToFill(old, n); !slices.Equal(s, []uint64{1, 2, 3}) || !slices.Equal(s, old) || cap(s)-len(s) < n {
			t.Errorf("growing by %d gives %v with a capacity of %d, and leaves %v", n, s, cap(s), old)
		}
	}
	long := make([]uint64, 8*large)
	if s := GrownToFill(long, large); cap(s) == len(long)+large {
		t.Error("a long slice gets no slack, so that repeated calls would take quadratic time")
	}
}
