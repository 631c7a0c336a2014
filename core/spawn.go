package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Spawn makes an entity with the values, and with the defaults of what they require.
func (w *World) Spawn(values ...Value) (Entity, error) { return w.spawnOne(0, unwrap(values)) }

// spawnOne makes a new entity, or gives a pending one its row.
func (w *World) spawnOne(pending Entity, vs []schema.Value) (Entity, error) {
	if !w.halted() && !w.locks.Held() {
		if edge := w.graph.Root.Edge(vs); edge != nil && edge.Direct {
			if t := edge.Dst; t.Len < t.Cap && (pending != 0 || w.graph.Entities.Room() > 0) && edge.Store(t.Len, vs) {
				e, row := uint64(pending), t.Len
				if pending == 0 {
					e = w.graph.Entities.Acquire(t.ID, uint32(row))
					t.Entities[row], t.Len = e, row+1
				} else {
					t.Adopt(e)
					w.pending--
				}
				w.epoch++
				if table.Debug {
					w.graph.EndViews()
				}
				if len(edge.Toggles) > 0 || w.tracking {
					w.finishRow(verbAdd, edge, row)
				} else if w.journal != nil {
					w.journal.ring.PushEach(e, edge.IDs, uint32(ComponentAdded))
				}
				return Entity(e), nil
			}
		}
	}
	t, err := w.spawn("Spawn", 1, pending, vs)
	if err != nil {
		return 0, err
	}
	return Entity(t.Entities[t.Len-1]), nil
}

// SpawnBatch makes n entities with the same values, or none. It returns their rows, in which every component
// can be read and written until rows move.
func (w *World) SpawnBatch(n int, values ...Value) (Span, error) {
	t, err := w.spawn("SpawnBatch", n, 0, unwrap(values))
	if err != nil || n == 0 {
		return Span{}, err
	}
	return w.span(w.batchView(t), table.Run{Lo: uint32(t.Len - n), Hi: uint32(t.Len)}, 0), nil
}

// spawn adds n rows to the end of the table that it returns.
func (w *World) spawn(op string, n int, pending Entity, values []schema.Value) (*table.Table, error) {
	if err := w.restructurable(op); err != nil {
		return nil, err
	}
	if n < 0 {
		return nil, fail(ErrInvalid, op, "the count is negative: %d", n)
	}
	if err := admit(op, 0, values); err != nil {
		return nil, err
	}
	edge, err := w.edge(op, 0, w.graph.Root, values)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, nil
	}
	w.segments = append(w.segments[:0], segment{edge: edge, hi: n, pending: pending})
	defer w.afterBatch()
	return edge.Dst, w.apply(op, verbAdd, 0, values)
}

// batchView returns a match that may write all of a table.
func (w *World) batchView(t *table.Table) *match {
	for len(w.batchViews) <= int(t.ID) {
		w.batchViews = append(w.batchViews, nil)
	}
	m := w.batchViews[t.ID]
	if m == nil || m.table != t {
		m = &match{world: w, table: t}
		for _, c := range t.Components {
			m.allow(c.ID, true)
		}
		w.batchViews[t.ID] = m
	}
	return m
}
