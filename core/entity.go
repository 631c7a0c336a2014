package core

import (
	"fmt"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/slots"
)

// Entity is a generational handle. The zero value is no entity. A handle means nothing in another world.
type Entity uint64

// Slot returns the entity's slot. Live entities have distinct slots, counted from 0, and a dead entity's is reused.
func (e Entity) Slot() uint32 { return uint32(e) }

// Generation tells apart the entities that have used one slot.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

// String returns the slot and the generation, as in "7v2".
func (e Entity) String() string {
	if e == 0 {
		return "none"
	}
	return fmt.Sprintf("%dv%d", e.Slot(), e.Generation())
}

func asEntities(handles []uint64) []Entity { return *(*[]Entity)(unsafe.Pointer(&handles)) }

// Alive reports whether e is a live entity.
func (w *World) Alive(e Entity) bool {
	w.mustBeMade()
	return w.find(e) != nil
}

func (w *World) find(e Entity) *slots.Record { return w.graph.Entities.Find(uint64(e)) }

// Has reports whether e is alive and has the component.
func (w *World) Has(e Entity, def Def) bool {
	w.mustBeMade()
	rec := w.find(e)
	return rec != nil && w.graph.Tables[rec.Owner].Has(int(rec.Index), idOf(def))
}

// Components returns all that e has, sparse tags included, sorted by name.
func (w *World) Components(e Entity) ([]Def, error) {
	w.mustBeMade()
	rec := w.find(e)
	if rec == nil {
		return nil, w.stale("Components", e)
	}
	var defs []Def
	for _, c := range w.graph.Tables[rec.Owner].AppendComponents(nil, int(rec.Index)) {
		defs = append(defs, defOf(c))
	}
	return defs, nil
}
