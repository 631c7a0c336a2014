package schema

// WithName returns the registered components that have a name. At least one component must have been registered.
func WithName(name string) []*Component { return withName(name, false) }

// ResourcesWithName is WithName for resources.
func ResourcesWithName(name string) []*Component { return withName(name, true) }

func withName(name string, resource bool) (found []*Component) {
	for _, c := range (*registry.all.Load())[1:] {
		if c.Name == name && c.Resource == resource {
			found = append(found, c)
		}
	}
	return found
}
