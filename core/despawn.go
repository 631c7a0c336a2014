package core

import (
	"bytes"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Despawn ends an entity. The last row of its table takes its place.
func (w *World) Despawn(e Entity) error {
	rec := w.find(e)
	if rec == nil || w.halted {
		return w.refuse("Despawn", e)
	}
	if w.locks > 0 {
		return rowsLocked("Despawn", e)
	}
	w.epoch++
	w.destroy(e, rec)
	return nil
}

// destroy ends a live entity.
func (w *World) destroy(e Entity, rec *slots.Record) {
	w.graph.Tables[rec.Owner].Remove(int(rec.Index))
	w.graph.Entities.Release(e.Slot())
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
	if w.locks > 0 {
		return rowsLocked(op, 0)
	}
	w.epoch++
	if t != nil {
		w.truncate(t, t.Len-len(entities))
	} else {
		w.doomed = append(w.doomed[:0], entities...)
		w.destroyAll(w.doomed)
	}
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

// truncate ends the entities of t from row first on, in order.
func (w *World) truncate(t *table.Table, first int) {
	w.graph.Entities.ReleaseAll(t.Entities[first:t.Len])
	t.RemoveRange(first, t.Len)
}

// destroyAll ends those of the entities that are still alive when their turn comes.
func (w *World) destroyAll(entities []Entity) {
	for _, e := range entities {
		if rec := w.find(e); rec != nil {
			w.destroy(e, rec)
		}
	}
}
