package schema

// WithName returns the registered components that have a name. At least one component must have been registered.
func WithName(name string) (found []*Component) {
	for _, c := range (*registry.all.Load())[1:] {
		if c.Name == name {
			found = append(found, c)
		}
	}
	return found
}
