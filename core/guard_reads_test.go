package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestACopiedWorldHasNoClocksResourcesOrCounts(t *testing.T) {
	score := core.DefineResource[int]()
	onWorlds(t, func(r *rig) {
		ref := must(core.NewSharedRef(r.w, 1))
		r.ok(score.Set(r.w, 1))
		for _, w := range []*core.World{{}, copyOf(r.w)} {
			for _, call := range []func(){
				func() { w.Time() }, func() { w.FixedTime() }, func() { w.StructureEpoch() },
				func() { score.Get(w) }, func() { ref.Count(w) },
			} {
				r.panics(core.ErrInvalid, call, "core.NewWorld")
			}
		}
	})
}

func TestGoroutinesCheckAtOnce(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(2, cPos.Default())
		r.numbered(2, cVel.Default(), cLabel.Default())
		r.together(2, func() int {
			if err := r.w.Check(); err != nil {
				r.Error(err)
				return 0
			}
			return sumOfNums(r.w.Query(core.Read(cNum)))
		})
	})
}
