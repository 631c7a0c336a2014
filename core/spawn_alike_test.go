package core_test

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// A batch whose table has room is filled in another way, which depends on its size and on each field's.
func TestSpawnBatchIntoSpareRoom(t *testing.T) {
	type mixed struct {
		Wide   float64
		Narrow int32
		Odd    [3]byte
		None   [0]int
	}
	c := core.Define[mixed](core.Name("alike.mixed"), core.Requires(cNum))
	onWorlds(t, func(r *rig) {
		first := must(r.w.SpawnBatch(200, c.Default())).Entities()[0]
		for n := 1; n < 80; n++ {
			r.ok(r.w.DespawnBatch(r.matches()[1:]))
			r.refuses(core.ErrInvalid, func() error { return errOf(r.w.SpawnBatch(n, c.Of(mixed{Wide: math.NaN()}))) })
			want := mixed{Wide: float64(n), Narrow: int32(-n), Odd: [3]byte{1, 2, byte(n)}}
			s := must(r.w.SpawnBatch(n, c.Of(want)))
			equal(r, s.Len(), n)
			for row := range n {
				equal(r, c.At(s, row), want, "row", row)
				equal(r, cNum.At(s, row), 0, "row", row)
				fNum.Mut(s)[row] = 1
			}
			equal(r, must(c.Get(r.w, first)), mixed{})
		}
	})
}
