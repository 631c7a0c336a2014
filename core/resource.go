package core

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Resource is the definition of a value that a world has at most one of, such as its settings. T is any type.
// A resource's name is apart from those of components.
type Resource[T any] struct {
	_   [0]*T
	def *schema.Component
}

// resource is a world's value of a Resource. The value never moves, whether it is present or not.
type resource struct {
	def     *schema.Component
	value   unsafe.Pointer
	present bool
}

// DefineResource defines a resource. It takes [Name], [Transient] and [Default], which fills the fields that a
// loaded snapshot lacks. No gate checks a resource, so [AllowNaN] is accepted and changes nothing.
func DefineResource[T any](opts ...DefOption) *Resource[T] {
	d := newDraft[T]("DefineResource", opts, "Name", "Transient", "Default", "AllowNaN")
	d.Resource = true
	schema.Register(d.Component)
	return &Resource[T]{def: d.Component}
}

// Get returns the world's value, or [ErrMissing]. The pointer stays good across Set and [World.Restore].
func (r *Resource[T]) Get(w *World) (*T, error) {
	held, err := w.presentResource("Resource.Get", r.def)
	if err != nil {
		return nil, err
	}
	return (*T)(held.value), nil
}

// Set gives the world the resource, or overwrites it.
func (r *Resource[T]) Set(w *World, v T) error {
	const op = "Resource.Set"
	if err := w.usable(op); err != nil {
		return err
	}
	held, err := w.ensureResource(op, r.def)
	if err != nil {
		return err
	}
	*(*T)(held.value), held.present = v, true
	return nil
}

// Remove takes the resource away from the world, or gives [ErrMissing].
func (r *Resource[T]) Remove(w *World) error {
	const op = "Resource.Remove"
	if err := w.usable(op); err != nil {
		return err
	}
	held, err := w.presentResource(op, r.def)
	if err != nil {
		return err
	}
	var zero T
	*(*T)(held.value), held.present = zero, false
	return nil
}

func (w *World) findResource(def *schema.Component) *resource {
	for _, held := range w.resources {
		if held.def == def {
			return held
		}
	}
	return nil
}

func (w *World) presentResource(op string, def *schema.Component) (*resource, error) {
	if held := w.findResource(def); held != nil && held.present {
		return held, nil
	}
	if w.closed {
		return nil, closed(op)
	}
	return nil, fail(ErrMissing, op, "the world does not have the resource").of(def).hint("give it one with Set")
}

// ensureResource returns the world's place for a resource, and ties the name to the definition.
func (w *World) ensureResource(op string, def *schema.Component) (*resource, error) {
	if held := w.findResource(def); held != nil {
		return held, nil
	}
	if slices.ContainsFunc(w.resources, func(held *resource) bool { return held.def.Name == def.Name }) {
		return nil, nameClash(op, def)
	}
	held := &resource{def: def, value: reflect.New(def.Type).UnsafePointer()}
	w.resources = append(w.resources, held)
	slices.SortFunc(w.resources, func(a, b *resource) int { return schema.ByName(a.def, b.def) })
	return held, nil
}
