package pages

import (
	"bytes"
	"slices"
	"testing"
)

func TestCollapseKeepsTheContents(t *testing.T) {
	want := slices.Repeat([]byte{1, 2, 3}, 2*HugeSize)
	b := slices.Clone(want)
	if Collapse(b); !bytes.Equal(b, want) {
		t.Error("the bytes changed")
	}
}

func TestDisablesHuge(t *testing.T) {
	for godebug, want := range map[string]bool{
		"": false, "disablethp=1": true, "a=1,disablethp=1,b=0": true, "disablethp=1,disablethp=0": false, "xdisablethp=1": false,
	} {
		if got := disablesHuge(godebug); got != want {
			t.Errorf("%q: got %v, want %v", godebug, got, want)
		}
	}
}
