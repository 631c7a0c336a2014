package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// The rows fit the limit, but not together with a copy for each of eight hooks.
func TestValuesThatWaitForHooksAreHeldToTheLimit(t *testing.T) {
	t.Run("columns", func(t *testing.T) {
		hooksAtTheLimit(t, core.Define[[1000]byte](core.Name("hooks.wide")), [1000]byte{})
	})
	t.Run("slices", func(t *testing.T) {
		hooksAtTheLimit(t, core.Define[[]byte](core.Name("hooks.long")), make([]byte, 1000))
	})
}

func hooksAtTheLimit[T any](t *testing.T, c *core.Component[T], value T) {
	const hooks, rows, few = 8, 3000, 100
	r, calls := newRigWith(t, core.Options{MemoryLimit: 8 << 20}), 0
	for range hooks {
		c.OnAdd(r.w, func(core.Entity, T) { calls++ })
		c.OnRemove(r.w, func(core.Entity, T) { calls++ })
	}
	r.is(errOf(r.w.SpawnBatch(rows, c.Of(value))), core.ErrMemoryLimit, "hooks")
	equal(r, r.w.Len(), 0)
	for range rows / few {
		must(r.w.SpawnBatch(few, c.Of(value)))
	}
	equal(r, calls, hooks*rows)

	all := r.w.Query(core.With(c))
	r.is(all.Remove(c), core.ErrMemoryLimit, "hooks")
	equal(r, all.Count(), rows)
	r.ok(all.Despawn())
	equal(r, calls, 2*hooks*rows)
	must(r.w.SpawnBatch(few, c.Of(value)))
}
