package core

import (
	"reflect"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/resources"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Resource is the definition of a value that a world has at most one of, such as its settings. T is any type.
// Snapshots hold one that is made of bools, numbers, built-in references, strings, slices, arrays and structs; and any other if T itself
// declares MarshalBinary and UnmarshalBinary. A resource's name is apart from those of components.
type Resource[T any] struct {
	_   [0]*T
	def *schema.Component
}

// DefineResource defines a resource. It takes [Name], [Transient] and [Default], which fills the fields that a
// loaded snapshot lacks. A resource is not validated, so [AllowNaN] is accepted and changes nothing.
func DefineResource[T any](opts ...DefOption) *Resource[T] {
	d := newDraft("DefineResource", reflect.TypeFor[T](), opts, "Name", "Transient", "Default", "AllowNaN")
	d.MakeResource()
	schema.Register(d.Component)
	return &Resource[T]{def: d.Component}
}

func (r *Resource[T]) schema() *schema.Component {
	if r == nil || r.def == nil {
		panic(undefined("DefineResource"))
	}
	return r.def
}

// Get returns the world's value, or [ErrMissing]. The pointer stays good across Set and [World.Restore],
// which gives the value new slices.
func (r *Resource[T]) Get(w *World) (*T, error) {
	held, err := w.presentResource("Resource.Get", r.schema())
	if err != nil {
		return nil, err
	}
	return (*T)(held.Value), nil
}

// Set gives the world the resource, or overwrites it.
func (r *Resource[T]) Set(w *World, v T) error {
	const op = "Resource.Set"
	if err := w.store.Usable(op); err != nil {
		return err
	}
	held := w.store.Resources.Ensure(r.schema())
	if held == nil {
		return fault.NameClash(op, r.def).Err()
	}
	*(*T)(held.Value), held.Present = v, true
	return nil
}

// Remove takes the resource away from the world, or gives [ErrMissing].
func (r *Resource[T]) Remove(w *World) error {
	const op = "Resource.Remove"
	if err := w.store.Usable(op); err != nil {
		return err
	}
	held, err := w.presentResource(op, r.schema())
	if err != nil {
		return err
	}
	held.Remove()
	return nil
}

func (w *World) presentResource(op string, def *schema.Component) (*resources.Resource, error) {
	w.store.MustBeMade()
	if held := w.store.Resources.Find(def); held != nil && held.Present {
		return held, nil
	}
	if w.store.Closed() {
		return nil, fault.Closed(op).Err()
	}
	return nil, fault.New(ErrMissing, op, "the world does not have the resource").Of(def).Advise("give it one with Set").Err()
}
