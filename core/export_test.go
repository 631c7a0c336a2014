package core

// DenyMemory asks deny about each request for memory that counts toward the limit, and fails the request if it
// returns true. A nil deny ends that.
func (w *World) DenyMemory(deny func() bool) { w.store.Account.Deny = deny }

// AgeEntity gives a live entity another generation, and returns its new handle. Nothing may refer to it.
func (w *World) AgeEntity(e Entity, generation uint32) Entity {
	rec := w.find(e)
	rec.Generation = generation
	aged := Entity(generation)<<32 | Entity(e.Slot())
	w.store.Graph.Tables[rec.Owner].Entities[rec.Index] = uint64(aged)
	return aged
}

// AdvanceTick moves the counter of change marks on.
func (w *World) AdvanceTick(by uint64) { w.store.Graph.Tick += by }

// LinksClimbed counts the links that searches for a cycle have followed.
func (w *World) LinksClimbed() int { return w.store.Links.Climbed }

// Scratch returns the bytes that the world keeps for its next calls, and counts toward its limit.
func (w *World) Scratch() int64 {
	_, scratch := w.store.Account.Owner.Survey()
	return scratch
}
