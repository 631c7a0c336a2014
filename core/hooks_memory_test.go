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
	var entities []core.Entity
	for s := range all.Spans() {
		entities = append(entities, s.Entities()...)
	}
	link := core.DefineRelation[struct{ To core.Entity }](core.Name("hooks.under."+t.Name()), core.Cascade())
	root := r.spawn()
	r.ok(all.Put(link.Of(struct{ To core.Entity }{root})))
	for name, despawn := range map[string]func() error{
		"query":   all.Despawn,
		"batch":   func() error { return r.w.DespawnBatch(entities) },
		"cascade": func() error { return r.w.Despawn(root) },
		"commands": func() error {
			cmd := r.w.NewCommands()
			for _, e := range entities {
				cmd.Spawn() // so that each despawn is a command of its own
				cmd.Despawn(e)
			}
			return errOf(cmd.Flush())
		},
		"blocks": func() error {
			return all.Parallel(func(s core.Span) {
				for _, e := range s.Entities() {
					s.Commands().Despawn(e)
				}
			})
		},
	} {
		t.Log(name)
		r.is(despawn(), core.ErrMemoryLimit, "hooks")
		r.ok(r.w.Check())
		equal(r, r.w.Len(), rows+1)
		equal(r, calls, hooks*rows)
	}

	// An entity that is named many times counts once.
	cmd := r.w.NewCommands()
	for range rows {
		cmd.Despawn(entities[0])
	}
	must(cmd.Flush())
	for rest := entities[1:]; len(rest) > few; rest = rest[few:] {
		r.ok(r.w.DespawnBatch(rest[:few]))
	}
	r.ok(r.w.Despawn(root))
	equal(r, calls, 2*hooks*rows)
	must(r.w.SpawnBatch(few, c.Of(value)))
}

func TestSingleDespawnsNeedNoFreeScratch(t *testing.T) {
	type load struct {
		Wide [5000]byte
		Long []byte
	}
	c, value := core.Define[load](core.Name("hooks.load")), load{Long: make([]byte, 5000)}
	r, calls := newRigWith(t, core.Options{MemoryLimit: 4 << 20}), 0
	c.OnRemove(r.w, func(core.Entity, load) { calls++ })
	var entities []core.Entity
	for e, err := r.w.Spawn(c.Of(value)); err == nil; e, err = r.w.Spawn(c.Of(value)) {
		entities = append(entities, e)
	}
	cmd := r.w.NewCommands()
	for range 1 << 20 { // these are never refused, and so use up all scratch
		cmd.Despawn(entities[0])
	}
	r.is(r.w.DespawnBatch(entities), core.ErrMemoryLimit, "hooks")
	for _, e := range entities {
		r.ok(r.w.Despawn(e))
	}
	equal(r, calls, len(entities))
	cmd.Discard()
}

// The despawn fits as the world is before the flush, and not with what the flush gives the entity.
func TestADespawnThatOutgrowsItsRoomInAFlushPoisons(t *testing.T) {
	c := core.Define[[]byte](core.Name("hooks.late"))
	r := newRigWith(t, core.Options{MemoryLimit: 8 << 20})
	for range 16 {
		c.OnRemove(r.w, func(core.Entity, []byte) { t.Error("a hook was called") })
	}
	e, cmd := r.spawn(), r.w.NewCommands()
	cmd.Put(e, c.Of(make([]byte, 1<<20)))
	cmd.Despawn(e)
	r.is(errOf(cmd.Flush()), core.ErrMemoryLimit, "command 1")
	r.is(r.w.Despawn(e), core.ErrPoisoned)
	r.ok(r.w.Reset())
}
