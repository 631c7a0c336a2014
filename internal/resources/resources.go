// Package resources holds a world's one value of each resource.
package resources

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Resource is the place for one value. The value never moves, whether it is present or not.
type Resource struct {
	Def     *schema.Component
	Value   unsafe.Pointer
	Present bool
}

// Remove makes the resource absent, and its value zero.
func (r *Resource) Remove() {
	reflect.NewAt(r.Def.Type, r.Value).Elem().SetZero()
	r.Present = false
}

// Set is the places of a world, sorted by name. A place ties its name to its definition.
type Set []*Resource

// Find returns the place of a resource, or nil.
func (s Set) Find(def *schema.Component) *Resource {
	for _, r := range s {
		if r.Def == def {
			return r
		}
	}
	return nil
}

// search returns where the place with a name is or belongs, and whether it is there.
func (s Set) search(name string) (at int, found bool) {
	return slices.BinarySearchFunc(s, name, func(r *Resource, name string) int { return strings.Compare(r.Def.Name, name) })
}

// Named returns the definition that has a name here, or nil.
func (s Set) Named(name string) *schema.Component {
	if at, found := s.search(name); found {
		return s[at].Def
	}
	return nil
}

// Ensure is Find, but makes the place if there is none. It returns nil if another definition has the name.
func (s *Set) Ensure(def *schema.Component) *Resource {
	r := s.Find(def)
	if r == nil {
		if at, taken := s.search(def.Name); !taken {
			r = &Resource{Def: def, Value: reflect.New(def.Type).UnsafePointer()}
			*s = slices.Insert(*s, at, r)
		}
	}
	return r
}

// Saved yields the resources that are present and not transient.
func (s Set) Saved() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for _, r := range s {
			if r.Present && !r.Def.Transient && !yield(r) {
				return
			}
		}
	}
}
