package store

import "github.com/stoa-ecs/stoa/internal/schema"

// Exchange is Write for an Add and a Remove in one move. removals has the ids with table.Removed.
func (s *Store) Exchange(e uint64, removals, values []schema.Value) error {
	rec := s.Find(e)
	if rec == nil || s.Halted() {
		return s.refuse(Exchange.String(), e)
	}
	key := s.exchangeKey[:0] // ids alone, since a pointer here would move the caller's value to the heap
	for _, v := range values {
		key = append(key, schema.Value{ID: v.ID})
	}
	for _, v := range removals {
		key = append(key, schema.Value{ID: v.ID})
	}
	s.exchangeKey = key
	if edge := s.Graph.Tables[rec.Owner].Edge(key); edge != nil && edge.Direct && len(edge.Toggles) == 0 {
		fits := !edge.Present && misfit(Remove, edge.Losses, edge.Src, int(rec.Index)) == nil
		if dst := edge.Dst; fits && dst != edge.Src && dst.Len < dst.Cap && !s.Locks.Held() && edge.Store(dst.Len, values) {
			row := edge.Move(rec)
			s.rowsMoved()
			s.finishRow(Exchange, edge, row)
			return nil
		}
	}
	err := s.writeKey(Exchange, e, rec, key, values)
	s.Settle()
	return err.Err()
}
