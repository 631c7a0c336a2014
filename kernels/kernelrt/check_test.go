package kernelrt

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func panicOf(f func()) (message string) {
	defer func() {
		if p := recover(); p != nil {
			message = fmt.Sprint(p)
		}
	}()
	f()
	return ""
}

// eachRange calls f with every lo and hi from 0 to n, empty ranges included.
func eachRange(n int, f func(lo, hi int)) {
	for hi := range n + 1 {
		for lo := range hi + 1 {
			f(lo, hi)
		}
	}
}

func TestDisjoint(t *testing.T) {
	words := make([]uint32, 4)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 16)
	eachRange(len(words), func(lo, hi int) {
		eachRange(len(bytes), func(from, to int) {
			want := max(4*lo, from) < min(4*hi, to)
			forward := panicOf(func() { Disjoint("k", words[lo:hi], bytes[from:to]) }) != ""
			backward := panicOf(func() { Disjoint("k", bytes[from:to], words[lo:hi]) }) != ""
			if forward != want || backward != want {
				t.Errorf("words %d:%d and bytes %d:%d: panics are %v and %v, want %v", lo, hi, from, to, forward, backward, want)
			}
		})
	})
	Disjoint("k", []bool(nil), []float64(nil))
}

func TestSameOrDisjoint(t *testing.T) {
	s := make([]float64, 8)
	eachRange(len(s), func(lo, hi int) {
		n := hi - lo
		for from := range len(s) - n + 1 {
			want := from != lo && max(lo, from) < min(hi, from+n)
			if got := panicOf(func() { SameOrDisjoint("k", s[lo:hi], s[from:from+n]) }) != ""; got != want {
				t.Errorf("%d elements at %d and %d: panic is %v, want %v", n, lo, from, got, want)
			}
		}
	})
}

func TestMessages(t *testing.T) {
	s := make([]float32, 3)
	for want, f := range map[string]func(){
		"K: a and b have lengths 3 and 2; slices indexed by the row must be equally long":    func() { SameLen("K: a and b", s, s[1:]) },
		"K: a and b overlap; a slice that a kernel writes must share no memory with another": func() { Disjoint("K: a and b", s, s) },
	} {
		if got := panicOf(f); got != want {
			t.Errorf("panic %q, want %q", got, want)
		}
	}
}

func TestChecksDoNotAllocate(t *testing.T) {
	if allocs := alloctest.PerRun(10, func() {
		var a, b [8]float32
		SameLen("k", a[:], b[:])
		Disjoint("k", a[:], b[:])
		SameOrDisjoint("k", a[:], a[:])
	}); allocs != 0 {
		t.Errorf("%v allocations, want none", allocs)
	}
}
