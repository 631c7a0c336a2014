package core

import (
	"bytes"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Despawn ends an entity, and the holders of its [Cascade] relations. The last row of its table takes its place.
func (w *World) Despawn(e Entity) error {
	rec := w.find(e)
	if rec == nil || w.halted() {
		return w.refuse("Despawn", e)
	}
	if w.locks.Held() {
		return rowsLocked("Despawn", e)
	}
	w.epoch++
	w.destroy(e, rec)
	w.settle()
	return nil
}

// entangled reports whether rows of t may have cells, links or holders.
func (w *World) entangled(t *table.Table) bool {
	return t.Special || t.Tagged > 0 && len(w.links.Indexes) > 0
}

// destroy ends a live entity.
func (w *World) destroy(e Entity, rec *slots.Record) {
	t := w.graph.Tables[rec.Owner]
	if w.entangled(t) {
		w.destroyEntangled(e)
		return
	}
	w.noteDeath(e)
	t.Remove(int(rec.Index))
	w.graph.Entities.Release(e.Slot())
}

// longQueue is how many entities of a cascade may be done and still take room in its queue.
const longQueue = 1024

// destroyEntangled works through a cascade as a queue, so that its depth costs no stack.
func (w *World) destroyEntangled(first Entity) {
	w.dying = append(w.dying[:0], uint64(first))
	for i := 0; i < len(w.dying); i++ {
		if i >= longQueue && 2*i >= len(w.dying) { // a chain then needs no memory for its length
			w.dying, i = append(w.dying[:0], w.dying[i:]...), 0
			w.account.Borrowed = true
		}
		e := Entity(w.dying[i])
		rec := w.find(e)
		if rec == nil {
			continue // a second cascade has reached it
		}
		w.dying = w.links.Sever(uint64(e), w.dying)
		t, row := w.graph.Tables[rec.Owner], int(rec.Index)
		for _, c := range t.Components {
			if len(c.Managed) > 0 {
				w.cells.ReleaseRow(c, t.Member(c.ID), row)
			}
		}
		w.noteDeath(e)
		t.Remove(row)
		w.graph.Entities.Release(e.Slot())
	}
}

// DespawnBatch despawns all of the entities in order, or none. One that is listed twice is [ErrStale]. The
// slice may be a span's own [Span.Entities].
func (w *World) DespawnBatch(entities []Entity) error {
	const op = "DespawnBatch"
	if err := w.usable(op); err != nil || len(entities) == 0 {
		return err
	}
	t := w.tailOf(entities)
	if t == nil {
		if err := w.allLiveOnce(op, entities); err != nil {
			return err
		}
	}
	if w.locks.Held() {
		return rowsLocked(op, 0)
	}
	w.epoch++
	if t != nil && !w.entangled(t) {
		w.truncate(t, t.Len-len(entities))
	} else {
		w.doomed = w.doomed[:0]
		w.doom(entities)
		w.destroyAll(w.doomed)
		w.afterBatch()
	}
	w.settle()
	return nil
}

// tailOf returns the table whose last rows are exactly the entities, or nil.
func (w *World) tailOf(entities []Entity) *table.Table {
	if rec := w.find(entities[0]); rec != nil {
		if t := w.graph.Tables[rec.Owner]; bytes.Equal(columns.Bytes(t.Entities[rec.Index:t.Len]), columns.Bytes(entities)) {
			return t
		}
	}
	return nil
}

func (w *World) allLiveOnce(op string, entities []Entity) (err error) {
	const seen = 1 << 31 // no row number has this bit
	marked := 0
	for _, e := range entities {
		rec := w.find(e)
		if rec == nil {
			err = w.stale(op, e)
			break
		}
		if rec.Index&seen != 0 {
			err = fail(ErrStale, op, "the entity is listed twice").at(e)
			break
		}
		rec.Index |= seen
		marked++
	}
	for _, e := range entities[:marked] {
		w.graph.Entities.Records[e.Slot()].Index &^= seen
	}
	return err
}

// truncate ends the entities of t, which is not entangled, from row first on, in order.
func (w *World) truncate(t *table.Table, first int) {
	w.noteDeaths(asEntities(t.Entities[first:t.Len]))
	w.graph.Entities.ReleaseAll(t.Entities[first:t.Len])
	t.RemoveRange(first, t.Len)
}

// doom adds entities to w.doomed. That is never refused, so the list grows without holding two copies of itself.
func (w *World) doom(entities []Entity) {
	if need := len(w.doomed) + len(entities); need > cap(w.doomed) {
		w.account.Expect(int64(need) * int64(unsafe.Sizeof(Entity(0))))
		w.doomed, w.account.Borrowed = pages.Resized(w.doomed, max(need, 2*cap(w.doomed)), true), true
	}
	w.doomed = append(w.doomed, entities...)
}

// destroyAll ends those of the entities that are still alive when their turn comes.
func (w *World) destroyAll(entities []Entity) {
	for _, e := range entities {
		if rec := w.find(e); rec != nil {
			w.destroy(e, rec)
		}
	}
}
