package core

// Clone copies e and all that a despawn of e would take along, or nothing, and returns the copy of e. Links and
// [Entity] fields that point inside that tree point at the copies, whose holders keep their order. Those that point
// outside it stay, so the copy of a child has the same parent. The overrides are put on the copy of e as they are.
//
// A [Disabled] e is a template: no copy is disabled, unless an override is Disabled. Otherwise each copy has the
// sparse tags of its original. Strings and slices are copied, and a [SharedRef] gains a count. A [UniqueRef] that is
// not overridden is [ErrInvalid] if it is set. In a [Transient] component it always is, so that a replay has the same result.
func (w *World) Clone(e Entity, overrides ...Value) (Entity, error) {
	clone, err := w.store.Clone(uint64(e), unwrap(overrides), Disabled.def)
	return Entity(clone), err
}
