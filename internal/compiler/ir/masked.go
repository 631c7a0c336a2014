package ir

// Masked describes the second loop over the span that a kernel in row form has. That one runs
// only the rows of a mask, and notes which of them write each watched component.
type Masked struct {
	Watches []Watch

	// Untraced are components that only some rows write, by a way that the portable code cannot
	// follow. They count as written by every row.
	Untraced []*Param
}

// Watch is a component that only some rows write.
type Watch struct {
	Param   *Param
	Through []*Source // each pointer or slice that the source writes it through
}

// IsMask reports whether b holds a bit for each row. Its accesses are of a Bool, at the row's index.
func (b *Buffer) IsMask() bool {
	return b.Origin != nil && (b.Origin.Hidden == Active || b.Origin.Hidden == Written)
}
