package core_test

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestInspect(t *testing.T) {
	odd := core.Define[struct{}](core.Name("z\n\x1b[2J"))
	onWorldsWith(t, core.Options{Workers: 3, MemoryLimit: 1 << 30}, func(r *rig) {
		r.numbered(5, odd.Default(), cFlag.Default())
		s := r.w.Inspect()
		table, printed := s.Tables[len(s.Tables)-1], s.String()
		r.same(s.Entities, 5, s.Workers, 3, s.MemoryLimit, int64(1<<30), table.Rows, 5, table.Components, []string{"num", odd.Name()})
		r.same(table.Capacity >= 5 && table.Bytes >= 40 && s.Bytes > table.Bytes, true, strings.Contains(printed, `num, "z\n\x1b[2J"`), true)

		table.Components[0] = "changed"
		r.same(r.w.Inspect().String(), printed)
		r.ok(r.w.Query().Despawn())
		r.same(s.Tables[len(s.Tables)-1].Rows, 5)
	})
}
