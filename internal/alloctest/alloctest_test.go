package alloctest

import "testing"

var kept *[64]byte

func TestOnlyAllocationsThatComeBackCount(t *testing.T) {
	calls := 0
	stray := func() {
		if calls++; calls == 2 { // the first call that is counted
			kept = new([64]byte)
		}
	}
	if got := PerRun(1, stray); got != 0 || kept == nil {
		t.Errorf("one stray allocation counts as %v, want 0", got)
	}
	if got := PerRun(1, func() { kept = new([64]byte) }); got != 1 {
		t.Errorf("an allocation in each call counts as %v, want 1", got)
	}
}
