package schema

import "slices"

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
