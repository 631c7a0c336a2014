package schema

// Addable reports whether any sum is a value of a number field, NaN aside. That rules out an Enum and a relation's target.
func (c *Component) Addable(field int) bool {
	return c.CheckOf(field) != CheckSlowly
}
