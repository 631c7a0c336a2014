package ring

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRingAgreesWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, capacity := range []int{1, 4, 7} {
		r, cursor := New(capacity), uint64(0)
		var kept []Record
		for range 500 {
			if r.Capacity() != capacity || r.Cursor() != cursor || r.Oldest() != cursor-uint64(len(kept)) {
				t.Fatalf("cursors %d to %d, want the %d before %d", r.Oldest(), r.Cursor(), len(kept), cursor)
			}
			for i := range len(kept) + 1 {
				if got := slices.Concat(r.After(r.Oldest() + uint64(i))); !slices.Equal(got, kept[i:]) {
					t.Fatalf("got %v, want %v", got, kept[i:])
				}
			}
			if random.IntN(20) == 0 {
				lost := 1 + random.Uint64N(1<<33)
				r.Lose(lost)
				cursor, kept = cursor+lost, nil
			} else {
				cursor++
				record := Record{cursor, random.Uint32(), random.Uint32()}
				r.Push(record)
				kept = append(kept[max(len(kept)+1-capacity, 0):], record)
			}
		}
	}
}
