package slots

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The slots start near their last generation, so that many retire.
func TestTableAgreesWithAModel(t *testing.T) {
	var table Table
	for slot := range uint32(40) {
		table.Acquire(0, 0)
		table.Records[slot].Generation = math.MaxUint32 - slot%4
	}
	var live, free, dead []uint64
	for slot, r := range table.Records {
		live = append(live, Handle(uint32(slot), r.Generation))
	}
	random, fresh := rand.New(rand.NewPCG(1, 2)), uint32(len(live))
	for step := range uint32(1000) {
		n, inBulk := random.IntN(8), random.IntN(2) == 0
		if random.IntN(2) == 0 {
			got, next := make([]uint64, n), table.Next()
			if inBulk {
				table.Resize(len(table.Records)+n, false)
				if table.Room() != n+len(free) {
					t.Fatalf("room for %d, want %d", table.Room(), n+len(free))
				}
				table.AcquireRun(got, step, 5)
			}
			for i := range got {
				if !inBulk {
					got[i] = table.Acquire(step, 5+uint32(i))
				}
				want := Handle(fresh, 1)
				if last := len(free) - 1; last >= 0 {
					want, free = free[last], free[:last]
				} else {
					fresh++
				}
				if r := table.Find(want); got[i] != want || got[0] != next || r == nil || r.Owner != step || r.Index != 5+uint32(i) {
					t.Fatalf("issued %#x with the record %v, want %#x", got[i], r, want)
				}
			}
			live = append(live, got...)
		} else {
			random.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
			ending := live[:min(n, len(live))]
			if inBulk {
				table.ReleaseAll(ending)
			}
			for _, h := range ending {
				if !inBulk {
					table.Release(Slot(h))
				}
				if Generation(h) != math.MaxUint32 {
					free = append(free, Handle(Slot(h), Generation(h)+1))
				}
			}
			dead, live = append(dead, ending...), live[len(ending):]
		}
		if err := table.Check(); err != nil || table.Issued() != len(live) {
			t.Fatalf("%d issued, want %d: %v", table.Issued(), len(live), err)
		}
	}
	for _, h := range slices.Concat(dead, free, []uint64{0, Handle(fresh, 1)}) {
		if table.Find(h) != nil || table.FindPending(h) != nil {
			t.Fatalf("%#x is found", h)
		}
	}
}

func TestPendingHandlesAreLiveOncePlaced(t *testing.T) {
	var table Table
	h := table.Acquire(Pending, 9)
	if table.Find(h) != nil || table.FindPending(h).Index != 9 || !strings.Contains(table.Describe(h), "pending") {
		t.Errorf("before Place: %s", table.Describe(h))
	}
	table.Place([]uint64{h}, 3, 4)
	if table.FindPending(h) != nil || *table.Find(h) != (Record{1, 3, 4}) {
		t.Errorf("after Place: %v", table.Records)
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, damage := range map[string]func([]Record){
		"generation 0":    func(r []Record) { r[2].Generation = 0 },
		"lost slot":       func(r []Record) { r[2].Owner = Free },
		"uncounted":       func(r []Record) { r[2].Owner = Retired },
		"cut list":        func(r []Record) { r[1].Index = 0 },
		"looped list":     func(r []Record) { r[0].Index = 2 },
		"list to a live":  func(r []Record) { r[1].Index = 3 },
		"list to nowhere": func(r []Record) { r[1].Index = 99 },
	} {
		var table Table
		handles := []uint64{table.Acquire(0, 0), table.Acquire(0, 0), table.Acquire(0, 0)}
		table.ReleaseAll(handles[:2])
		if damage(table.Records); table.Check() == nil {
			t.Errorf("%s: Check passes", name)
		}
	}
}

func TestPlaceNumbersEveryHandleAndNoOther(t *testing.T) {
	for n := range 20 {
		var table Table
		handles := make([]uint64, 20)
		for i := range handles {
			handles[19-i] = table.Acquire(1, 99)
		}
		table.Place(handles[:n], 5, 100)
		for i, h := range handles {
			want := Record{1, 1, 99}
			if i < n {
				want = Record{1, 5, uint32(100 + i)}
			}
			if got := *table.Find(h); got != want {
				t.Errorf("handle %d of %d has the record %v, want %v", i, n, got, want)
			}
		}
	}
}
