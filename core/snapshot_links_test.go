package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

// A list lies in its node, or in a buffer that a restore keeps or replaces, depending on both of its lengths.
func TestRestoreBetweenListsOfAnyLengths(t *testing.T) {
	lengths := []int{0, 1, 2, 3, 9, 300}
	r := newRig(t)
	target, holders := r.spawn(), r.numbered(300, rLikes.Default())
	saved, want := make([]core.Checkpoint, len(lengths)), make([]ents, len(lengths))
	for i, n := range lengths {
		r.ok(r.w.Query(core.With(rLikes)).Put(rLikes.Default()))
		for k := range n {
			want[i] = append(want[i], holders[(k*7+i)%len(holders)])
			r.ok(fLikes.Set(r.w, want[i][k], target))
		}
		r.ok(r.w.Checkpoint(&saved[i]))
	}
	for from := range lengths {
		for to, n := range lengths {
			r.ok(r.w.Restore(&saved[from]))
			r.ok(r.w.Restore(&saved[to]))
			r.ok(r.w.Check())
			equal(t, rLikes.AppendHolders(nil, r.w, target), want[to], "from", lengths[from], "to", n)
			equal(t, r.w.Inspect().Buffers, min(n, 1), "from", lengths[from], "to", n)
		}
	}
}

func TestWarmRollbackOfLinksAllocatesNothing(t *testing.T) {
	r := newRig(t)
	for i, parent := range r.numbered(600) {
		r.numbered(i%4, rChild.Of(edgeTo{parent}))
	}
	var c core.Checkpoint
	equal(t, alloctest.PerRun(3, func() {
		check(r.w.Checkpoint(&c))
		check(r.w.Restore(&c))
	}), 0.0)
}
