package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestInspect(t *testing.T) {
	odd := core.Define[struct{}](core.Name("z\n\x1b[2J"))
	onWorldsWith(t, core.Options{Workers: 3, MemoryLimit: 1 << 30}, func(r *rig) {
		r.numbered(5, odd.Default(), cFlag.Default())
		s := r.w.Inspect()
		table, printed := s.Tables[len(s.Tables)-1], s.String()
		equal(r, s.Entities, 5)
		equal(r, s.Workers, 3)
		equal(r, s.MemoryLimit, int64(1<<30))
		equal(r, table.Rows, 5)
		equal(r, table.Components, []string{"num", odd.Name()})
		atMost(r, 5, table.Capacity)
		atMost(r, 40, table.Bytes)
		less(r, table.Bytes, s.Bytes)
		r.contains(printed, `num, "z\n\x1b[2J"`)

		table.Components[0] = "changed"
		equal(r, r.w.Inspect().String(), printed)
		r.ok(r.w.Query().Despawn())
		equal(r, s.Tables[len(s.Tables)-1].Rows, 5)
	})
}
