package budget

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/stoa-ecs/stoa/columns"
)

// owner is a world that reports what it is told to.
type owner struct {
	overhead, scratch int64
	reclaim           func()
}

func (o *owner) Survey() (overhead, scratch int64) { return o.overhead, o.scratch }
func (o *owner) Trim()                             {}
func (o *owner) Mapped() int64                     { return 0 }

func (o *owner) Reclaim() {
	if o.reclaim != nil {
		o.reclaim()
	}
}

func account(limit int64, o *owner) *Account {
	a := NewAccount(limit, o)
	return &a
}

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
		var o owner
		a := account(100, &o)
		a.Used, a.Deny = c.used, func() bool { return c.deny }
		o.reclaim = func() { a.Credit(c.reclaimed) }
		if err := a.Charge(c.n); err != c.err || a.Used != c.want {
			t.Errorf("%s: %d used and error %v, want %d and %v", name, a.Used, err, c.want, c.err)
		}
	}
}

func TestGrowLeavesHalfOfWhatIsLeft(t *testing.T) {
	for spare, want := range map[int64]int{1 << 20: 200, 10 + 2*50: 106, 10 + 2*500: 151, 10: 101, 0: 101} {
		if got := account(spare, new(owner)).Grow(100, 101, 200, 10); got != want {
			t.Errorf("with %d bytes spare, grew to %d, want %d", spare, got, want)
		}
	}
}

func TestAllocatorChargesWhatItHolds(t *testing.T) {
	a := Allocator{columns.NewHeap(), account(100, new(owner))}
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
	a.Replaced(smaller, old)
	want("Replaced", 20, err == nil)
	a.Free(smaller.Slab)
	want("Free", 0, a.Close() == nil)
	_, err = a.Alloc(1)
	want("Alloc that the allocator refuses", 0, err != nil)
}

func TestOverheadAndScratchTakeFromTheLimit(t *testing.T) {
	const limit, mib = 64 << 20, 1 << 20
	for name, c := range map[string]struct {
		owner
		want int64
	}{
		"a little overhead":         {owner{overhead: freeOverhead}, limit},
		"more overhead":             {owner{overhead: freeOverhead + 8*mib}, limit - 9*mib},
		"scratch in the headroom":   {owner{scratch: 20 * mib}, limit},
		"scratch past the headroom": {owner{scratch: 26 * mib}, limit - 6*mib},
	} {
		a := account(limit, &c.owner)
		if a.Resurvey(); a.Spare() != c.want {
			t.Errorf("%s: %d bytes are spare, want %d", name, a.Spare(), c.want)
		}
	}
}

func TestALeaseEndsWithItsHolder(t *testing.T) {
	a := account(64<<20, new(owner))
	all := a.ScratchRoom()
	kept := &Lease{Account: a}
	kept.Add(all / 4)
	(&Lease{Account: a}).Add(all / 2)
	if err := (&Lease{Account: a}).Afford(all / 2); err != nil {
		t.Errorf("a dropped lease still counts: %v", err)
	}
	if err := (&Lease{Account: a}).Afford(all); err == nil {
		t.Error("a lease that is kept does not count")
	}
	runtime.KeepAlive(kept)
}

func TestTheDefaultLimitLeavesRoomForThePeak(t *testing.T) {
	const mib = 1 << 20
	gives := func(bytes uint64) func() (uint64, error) { return func() (uint64, error) { return bytes, nil } }
	fails := func() (uint64, error) { return 0, errors.ErrUnsupported }
	for name, c := range map[string]struct{ got, want int64 }{
		"in a cgroup":      {limitWithin(gives(2048*mib), gives(332*mib)), 200 * mib},
		"in a larger one":  {limitWithin(gives(332*mib), gives(2048*mib)), 200 * mib},
		"in none":          {limitWithin(gives(332*mib), fails), 200 * mib},
		"in a tiny cgroup": {limitWithin(gives(332*mib), gives(24*mib)), 8 * mib},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
	if got := DefaultLimit(); got < 1<<22 || got > 1<<50 {
		t.Errorf("the default is %d bytes", got)
	}
}
