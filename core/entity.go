package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/slots"
)

// Entity is a generational handle. The zero value is no entity. A handle means nothing in another world.
type Entity uint64

// Slot returns the entity's slot. Live entities have distinct slots, counted from 0, and a dead entity's is reused.
func (e Entity) Slot() uint32 { return uint32(e) }

// Generation tells apart the entities that have used one slot.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

func asHandles(entities []Entity) []uint64 { return *(*[]uint64)(unsafe.Pointer(&entities)) }

func asEntities(handles []uint64) []Entity { return *(*[]Entity)(unsafe.Pointer(&handles)) }

// String returns the slot and the generation, as in "7v2".
func (e Entity) String() string { return slots.Format(uint64(e)) }

// Alive reports whether e is a live entity.
func (w *World) Alive(e Entity) bool {
	w.store.MustBeMade()
	return w.find(e) != nil
}

func (w *World) find(e Entity) *slots.Record { return w.store.Find(uint64(e)) }

// Has reports whether e is alive and has the component.
func (w *World) Has(e Entity, def Def) bool {
	w.store.MustBeMade()
	rec := w.find(e)
	return rec != nil && w.store.Graph.Tables[rec.Owner].Has(int(rec.Index), idOf(def))
}

// Components returns all that e has, sparse tags included, sorted by name.
func (w *World) Components(e Entity) ([]Def, error) {
	w.store.MustBeMade()
	rec := w.find(e)
	if rec == nil {
		return nil, w.store.Stale("Components", uint64(e)).Err()
	}
	return defsOf(w.store.Graph.Tables[rec.Owner].AppendComponents(nil, int(rec.Index))), nil
}
