package ir

// Masked describes a further loop over the span, of a kernel in row form, that runs only the rows
// of a mask. Each such kernel has one without Watches. If only some rows write a component, it has
// another for when that is tracked, which notes those rows.
type Masked struct {
	Watches []Watch

	// InGo are the inner loops that do without their vector code, which would write unseen by the Watches.
	InGo []*Site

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
