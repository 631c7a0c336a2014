package core

import "github.com/stoa-ecs/stoa/internal/schema"

// Exchange is [World.Remove] and [World.Add] in one move, of which both happen or neither. What it removes is gone
// even if a value requires it. A component that is both removed and given is [ErrInvalid].
func (w *World) Exchange(e Entity, remove []Def, add ...Value) error {
	var few [4]schema.Value
	return w.store.Exchange(uint64(e), w.removalKey(few[:0], remove), unwrap(add))
}
