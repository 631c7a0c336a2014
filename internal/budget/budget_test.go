package budget

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/columns"
)

func TestCharge(t *testing.T) {
	for name, c := range map[string]struct {
		used, n, reclaimed, want int64
		deny                     bool
		err                      error
	}{
		"to the limit":         {used: 60, n: 40, reclaimed: 10, want: 100},
		"past it":              {used: 60, n: 41, want: 60, err: Exceeded{41, 60, 100}},
		"far past it":          {used: 60, n: math.MaxInt64, want: 60, err: Exceeded{math.MaxInt64, 60, 100}},
		"after reclaiming":     {used: 60, n: 45, reclaimed: 10, want: 95},
		"negative, when above": {used: 120, n: -5, want: 115},
		"denied":               {used: 60, n: 1, deny: true, want: 60, err: Exceeded{1, 60, 100}},
	} {
		a := &Account{Limit: 100, Used: c.used, Deny: func() bool { return c.deny }}
		a.Reclaim = func() { a.Credit(c.reclaimed) }
		if err := a.Charge(c.n); err != c.err || a.Used != c.want {
			t.Errorf("%s: %d used and error %v, want %d and %v", name, a.Used, err, c.want, c.err)
		}
	}
}

func TestGrowLeavesHalfOfWhatIsLeft(t *testing.T) {
	for spare, want := range map[int64]int{1 << 20: 200, 10 + 2*50: 106, 10 + 2*500: 151, 10: 101, 0: 101} {
		if got := (&Account{Limit: spare}).Grow(100, 101, 200, 10); got != want {
			t.Errorf("with %d bytes spare, grew to %d, want %d", spare, got, want)
		}
	}
}

func TestAllocatorChargesWhatItHolds(t *testing.T) {
	a := Allocator{columns.NewHeap(), &Account{Limit: 100}}
	want := func(step string, used int64, ok bool) {
		t.Helper()
		if a.Account.Used != used || !ok {
			t.Fatalf("%s: %d bytes used, want %d; as expected otherwise: %v", step, a.Account.Used, used, ok)
		}
	}
	old, err := a.Alloc(60)
	want("Alloc", 60, err == nil)
	_, err = a.Alloc(60)
	want("Alloc past the limit", 60, err != nil)
	larger, err := a.Replacing(90, 60)
	want("Replacing", 90, err == nil)
	a.Abandon(larger, 60)
	want("Abandon", 60, true)
	smaller, err := a.Replacing(20, 60)
	a.Replaced(old)
	want("Replaced", 20, err == nil)
	a.Free(smaller)
	want("Free", 0, a.Close() == nil)
	_, err = a.Alloc(1)
	want("Alloc that the allocator refuses", 0, err != nil)
}

func TestMachineMemory(t *testing.T) {
	if bytes, err := MachineMemory(); err != nil || bytes < 1<<26 || bytes > 1<<50 {
		t.Errorf("%d bytes, error %v", bytes, err)
	}
}
