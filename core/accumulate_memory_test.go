package core_test

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestAccumulateCountsItsCopiesAndShrinkFreesThem(t *testing.T) {
	const rows, cells = 1 << 20, 1 << 17 // eight copies of 1 MiB
	accumulate := func(w *core.World) error {
		must(w.SpawnBatch(rows))
		return core.Accumulate(w.Query(core.Grain(128)), make([]int64, cells), func(core.Span, []int64) {})
	}
	roomy := must(core.NewWorld(core.Options{Workers: 2}))
	defer roomy.Close()
	check(accumulate(roomy))
	if got := roomy.Scratch(); got < 8*8*cells {
		t.Errorf("got %d bytes of scratch, want at least %d", got, 8*8*cells)
	}
	check(roomy.Shrink())
	equal(t, roomy.Scratch(), 0, "scratch after Shrink")

	full := must(core.NewWorld(core.Options{MemoryLimit: 21 << 20, Workers: 2}))
	defer full.Close()
	must(full.SpawnBatch(rows))
	q, ran := full.Query(core.Grain(128)), false
	if err := core.Accumulate(q, make([]int64, cells), func(core.Span, []int64) {}); err != nil {
		t.Fatalf("copies within the headroom: got %v, want no error", err)
	}
	cmd := full.NewCommands()
	check(full.Shrink())
	for range 1 << 19 {
		cmd.Despawn(0) // takes half of the headroom
	}
	err := core.Accumulate(q, make([]int64, cells), func(core.Span, []int64) { ran = true })
	equal(t, []bool{errors.Is(err, core.ErrMemoryLimit), ran}, []bool{true, false}, "refused, and ran")
	cmd.Discard()
	check(full.Check())
}
