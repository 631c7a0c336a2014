package core

import "github.com/stoa-ecs/stoa/internal/store"

// OnAdd has f called for each entity that gains the component, by any call or command, with the value that it got.
// Overwriting a value is no gain. [World.Restore], [World.Load], [World.Reset] and [World.Close] call no hook.
//
// Calls are made in the order of the changes, when the outermost call or pass has ended; a system or a frame is no
// such call. So the entity may have changed or died by then. A hook may use the world, and the calls that it causes
// come after those that are waiting. If it panics, the rest are still made, and then the panic goes on.
//
// After stop, f is not called again, even for changes that have happened. OnAdd and stop panic in a parallel pass.
func (c *Component[T]) OnAdd(w *World, f func(Entity, T)) (stop func()) {
	return store.SetHook(&w.store, "OnAdd", schemaOf(c), false, f)
}

// OnRemove is [Component.OnAdd] for each entity that loses the component or is despawned with it. f gets the value as
// it was, in a cascade with its links, and the value's references are released only after f has returned.
// A despawn whose values for hooks do not fit in scratch memory is [ErrMemoryLimit], and ends no entity.
func (c *Component[T]) OnRemove(w *World, f func(Entity, T)) (stop func()) {
	return store.SetHook(&w.store, "OnRemove", schemaOf(c), true, f)
}

// OnAdd is [Component.OnAdd]. Retargeting calls no hook.
func (r *Relation[T]) OnAdd(w *World, f func(Entity, T)) (stop func()) { return r.c.OnAdd(w, f) }

// OnRemove is [Component.OnRemove]. A link that becomes zero calls no hook, since the holder keeps the component.
func (r *Relation[T]) OnRemove(w *World, f func(Entity, T)) (stop func()) { return r.c.OnRemove(w, f) }
