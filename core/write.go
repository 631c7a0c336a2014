package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Spawn makes an entity with the values, and with the defaults of what they require.
func (w *World) Spawn(values ...Value) (Entity, error) {
	e, err := w.store.Spawn(unwrap(values))
	return Entity(e), err
}

// SpawnBatch makes n entities with the same values, or none. It returns their rows, in which every component
// can be read and written until rows move. Hooks run before it returns, with these values. The span follows the rows
// if hooks move them all alike, and is stale if they part or reorder them.
func (w *World) SpawnBatch(n int, values ...Value) (Span, error) {
	t, err := w.store.SpawnRows("SpawnBatch", n, &store.Batch{Values: unwrap(values)})
	if err != nil || n == 0 {
		return Span{}, err.Err()
	}
	return Span{s: w.passes.Spawned(t, n)}, nil
}

// Add gives e components that it does not have, and the defaults of what they require, in one move.
// A [Relation] that e has is retargeted, unless it is [NoReparent].
func (w *World) Add(e Entity, values ...Value) error {
	return w.store.Write(store.Add, uint64(e), unwrap(values))
}

// Set overwrites components that e has.
func (w *World) Set(e Entity, values ...Value) error {
	return w.store.Write(store.Set, uint64(e), unwrap(values))
}

// Put sets the components that e has, and adds the others.
func (w *World) Put(e Entity, values ...Value) error {
	return w.store.Write(store.Put, uint64(e), unwrap(values))
}

// Remove takes components that e has away from it. What they require stays.
func (w *World) Remove(e Entity, defs ...Def) error {
	var few [4]schema.Value
	return w.store.Write(store.Remove, uint64(e), w.removalKey(few[:0], defs))
}

// removalKey returns the key of an edge that takes defs away, in few if they fit.
func (w *World) removalKey(few []schema.Value, defs []Def) []schema.Value {
	if len(defs) > cap(few) && !w.store.Halted() {
		w.removal = appendRemovals(w.removal[:0], defs)
		return w.removal
	}
	return appendRemovals(few, defs)
}

func appendRemovals(key []schema.Value, defs []Def) []schema.Value {
	for _, def := range defs {
		key = append(key, schema.Value{ID: idOf(def) | table.Removed})
	}
	return key
}

// SetDerived is [World.Set] for values that are computed from others, such as a world transform. It writes
// [DerivedChanged] to the journal and marks no row, so the system that derives them does not wake itself.
func (w *World) SetDerived(e Entity, values ...Value) error {
	return w.store.Write(store.Derive, uint64(e), unwrap(values))
}

// Despawn ends an entity, and the holders of its [Cascade] relations. The last row of its table takes its place.
func (w *World) Despawn(e Entity) error { return w.store.Despawn(uint64(e)) }

// DespawnBatch despawns all of the entities in order, or none. One that is listed twice is [ErrStale]. The
// slice may be a span's own [Span.Entities].
func (w *World) DespawnBatch(entities []Entity) error {
	return w.store.DespawnBatch(asHandles(entities))
}

// Exchange is [World.Remove] and [World.Add] in one move, of which both happen or neither. What it removes is gone
// even if a value requires it. A component that is both removed and given is [ErrInvalid].
func (w *World) Exchange(e Entity, remove []Def, add ...Value) error {
	var few [4]schema.Value
	return w.store.Exchange(uint64(e), w.removalKey(few[:0], remove), unwrap(add))
}
