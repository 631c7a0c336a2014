// Package schema describes components: how a Go type flattens into columns, which values are valid, and the
// process-wide registry that gives each definition its id. Reflection is used here, once, and nowhere after.
package schema

import (
	"cmp"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Component is a definition. It is immutable once registered.
type Component struct {
	ID      uint32 // from 1
	Name    string
	Type    reflect.Type
	Size    uintptr        // of Type
	Managed []int          // the fields whose Kind is managed
	Fields  []Field        // in declaration order; none for a tag
	Default unsafe.Pointer // a value of Type

	Requires    []*Component // transitive, sorted by name
	Relation    *Relation    // nil for any other component
	ReadOnly    bool         // a relation's mirror
	Resource    bool         // no component, but a resource
	Opaque      *FieldError  // why a resource has no Fields, and cannot be saved
	Pointers    bool         // it is a resource that has pointers and can be saved
	HasEntities bool         // a field holds handles of entities
	Sparse      bool
	Transient   bool
	Public      Named // the value that users hold for this definition
	validator
}

// Named is what this package knows of a public definition.
type Named interface{ Name() string }

// Value is a component's id and a pointer to one of its Go values. It holds no pointer to the definition,
// because escape analysis would then move the value to the heap.
type Value struct {
	ID   uint32
	Data unsafe.Pointer
}

// Field returns the index of the field with the path, or -1.
func (c *Component) Field(path string) int {
	return slices.IndexFunc(c.Fields, func(f Field) bool { return f.Path == path })
}

// CopyOfDefault returns the default of a component, with slices of its own.
func (c *Component) CopyOfDefault() any {
	v := reflect.New(c.Type)
	v.Elem().Set(reflect.NewAt(c.Type, c.Default).Elem())
	c.CloneSlices(v.UnsafePointer())
	return v.Elem().Interface()
}

// CloneSlices gives the Go value at p copies of its slices.
func (c *Component) CloneSlices(p unsafe.Pointer) {
	for _, f := range c.Fields {
		if field := reflect.NewAt(f.Type, unsafe.Add(p, f.Offset)).Elem(); field.Kind() == reflect.Slice {
			field.Set(reflect.AppendSlice(reflect.Zero(f.Type), field))
		}
	}
}

// Require adds others, and all that they require, to c.Requires.
func (c *Component) Require(others ...*Component) {
	for _, o := range others {
		c.Requires = append(append(c.Requires, o), o.Requires...)
	}
	slices.SortFunc(c.Requires, ByName)
	c.Requires = slices.Compact(c.Requires)
}

// ByName orders components by name. Ids only break ties, which no one world has.
func ByName(a, b *Component) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) }

var registry = struct {
	sync.Mutex
	fields uint32
	byName map[identity][]*Component
	all    atomic.Pointer[[]*Component] // by id; only ever appended to, so readers need no lock
}{byName: map[identity][]*Component{}}

// Register gives c its id, and its fields their serial numbers.
func Register(c *Component) {
	registry.Lock()
	defer registry.Unlock()
	all := []*Component{nil}
	if p := registry.all.Load(); p != nil {
		all = *p
	}
	c.ID = uint32(len(all))
	for i := range c.Fields {
		registry.fields++
		c.Fields[i].Serial = registry.fields
	}
	name := identity{c.Name, c.Resource}
	registry.byName[name] = append(registry.byName[name], c)
	all = append(all, c)
	registry.all.Store(&all)
}

// ByID returns a registered component, or nil for id 0. At least one must have been registered.
func ByID(id uint32) *Component { return (*registry.all.Load())[id] }

// identity is a name among the components, or among the resources.
type identity struct {
	name     string
	resource bool
}

// WithName returns the registered components that have a name.
func WithName(name string) []*Component { return lookup(identity{name, false}) }

// ResourcesWithName is WithName for resources.
func ResourcesWithName(name string) []*Component { return lookup(identity{name, true}) }

func lookup(name identity) []*Component {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.byName[name])
}
