package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Put is [World.Put] on every match, or on none. It moves whole runs of rows at a time.
func (q *Query) Put(values ...Value) error {
	const op = "Query.Put"
	if err := q.owner().usable(op); err != nil {
		return err
	}
	if err := admit(op, 0, unwrap(values)); err != nil {
		return err
	}
	return q.apply(op, verbPut, unwrap(values))
}

// Remove takes defs away from every match that has them, or from none.
func (q *Query) Remove(defs ...Def) error {
	const op = "Query.Remove"
	if err := q.owner().usable(op); err != nil {
		return err
	}
	var few [4]schema.Value
	return q.apply(op, verbRemove, q.world.removalKey(few[:0], defs))
}

func (q *Query) apply(op string, v verb, key []schema.Value) error {
	q.refresh()
	if err := q.affordMarks(op); err != nil {
		return err
	}
	start := q.begin()
	err := q.applyToMatches(start, op, v, key)
	q.end(start, err == nil)
	q.world.afterBatch()
	return q.world.settled(err)
}

func (q *Query) applyToMatches(start table.Stamp, op string, v verb, key []schema.Value) (err error) {
	w := q.world
	w.segments = w.segments[:0]
	q.each(start, func(s Span) bool {
		err = w.plan(op, 0, s.match.table, s.rows, key)
		return err == nil
	})
	if err != nil {
		return err
	}
	if len(w.segments) == 0 {
		if _, err := w.edge(op, 0, w.graph.Root, key); err != nil {
			return err // a bad key is refused even when nothing matches
		}
		return nil
	}
	return w.apply(op, v, 0, key)
}

// Despawn despawns every match.
func (q *Query) Despawn() error {
	w := q.owner()
	if err := w.restructurable("Query.Despawn"); err != nil {
		return err
	}
	q.refresh()
	start, changed := q.begin(), false
	w.doomed = w.doomed[:0]
	q.each(start, func(s Span) bool {
		if t := s.match.table; s.Len() == t.Len && len(w.doomed) == 0 && !w.entangled(t) {
			w.truncate(t, 0)
		} else {
			w.doom(s.Entities())
		}
		changed = true
		return true
	})
	w.destroyAll(w.doomed)
	q.end(start, true)
	w.afterBatch()
	if changed {
		w.epoch++
	}
	w.settle()
	return nil
}
