package core

import (
	"github.com/stoa-ecs/stoa/internal/ring"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file tells the world's observers about writes: the marks that Changed and Added read, and the journal.
// Callers test World.observed first, so that a world with no observer pays one branch.

// Changed matches entities in which any of defs was written or added since the query's last full pass. Two such
// terms mean both. The first pass sees everything, and a query does not see what its own spans marked in a full pass.
// An entity that the query's other terms leave out is seen when it comes to match.
//
// Snapshots hold what a query has yet to see if a [FixedUpdate] system has used it. Any other query sees everything
// after [World.Restore] or [World.Load].
//
// [World.Set] and its kin mark one row, and [Field.Mut] marks its whole span, written or not.
func Changed(defs ...Def) Term { return term(roleChanged, defs) }

// Added is [Changed] for components that were added, by a spawn or later.
func Added(defs ...Def) Term { return term(roleAdded, defs) }

func (w *World) observe() {
	w.observed, w.links.Observer = true, (*linkObserver)(w)
}

// observeMarks makes writes mark their rows, if the graph has begun to keep marks.
func (w *World) observeMarks() {
	if !w.tracking && w.graph.Tracking() {
		w.tracking = true
		w.observe()
	}
}

// begin starts a pass of a query, and returns what each and end need. The query must have been refreshed.
func (q *Query) begin() table.Stamp {
	if q.cursor == nil {
		return 0
	}
	return q.beginWatching()
}

func (q *Query) beginWatching() table.Stamp {
	start := q.cursor.Begin()
	q.world.observeMarks()
	return start
}

// end ends a pass, and moves the query's cursor if the pass was complete.
func (q *Query) end(start table.Stamp, complete bool) {
	if start != 0 {
		q.cursor.End(complete)
		if complete {
			q.world.cursors.Passed(q.reader, q.world.clock.Tick)
		}
	}
}

// mark stamps a component as changed in rows of the span.
func (s Span) mark(c *schema.Component, lo, hi int) {
	var cursor *table.Cursor
	if q := s.match.query; q != nil {
		cursor = q.cursor
	}
	cursor.Mark(s.match.table, c, lo, hi)
}

// noteRows reports what an edge does to rows of its Dst. They are in place, and their sparse tags are as before.
func (w *World) noteRows(v verb, edge *table.Edge, lo, hi int) {
	if v == verbSetAt {
		return
	}
	if w.journal != nil {
		w.journalRows(v, edge, lo, hi)
	}
	if w.tracking && v != verbDerive {
		w.markRows(edge, lo, hi)
	}
}

func (w *World) journalRows(v verb, edge *table.Edge, lo, hi int) {
	log, t := &w.journal.ring, edge.Dst
	// What to write for a component that the row lacked, and for one that it had.
	lacked, had := ComponentAdded, ComponentChanged
	if v == verbDerive {
		had = DerivedChanged
	} else if v == verbRemove {
		lacked, had = 0, ComponentRemoved
	}
	if hi-lo > 1 && w.overflows(edge, lo, hi, lacked != 0) {
		return
	}
	for row := lo; row < hi; row++ {
		for i := range edge.Touches {
			touch, kind := &edge.Touches[i], lacked
			if touch.Had || touch.Sparse && t.Tag(touch.ID).Has(row) {
				if kind = had; touch.Value < 0 {
					continue
				}
			}
			if kind != 0 {
				log.Push(ring.Record{Handle: t.Entities[row], Component: touch.ID, Kind: uint32(kind)})
			}
		}
	}
}

// overflows only counts the records of a batch, and reports true, if they are more than the journal holds.
func (w *World) overflows(edge *table.Edge, lo, hi int, gives bool) bool {
	var records int64
	for _, touch := range edge.Touches {
		having := 0
		if touch.Had {
			having = hi - lo
		} else if touch.Sparse {
			having = edge.Dst.Tag(touch.ID).CountIn(lo, hi)
		}
		if touch.Value >= 0 {
			records += int64(having)
		}
		if gives {
			records += int64(hi - lo - having)
		}
	}
	return w.journal.loses(records)
}

func (w *World) markRows(edge *table.Edge, lo, hi int) {
	t, stamp := edge.Dst, w.graph.Now()
	for i := 0; i < len(edge.Touches) && !edge.Removes(); i++ {
		switch touch := &edge.Touches[i]; {
		case !touch.Sparse && hi-lo == 1:
			t.MarkRow(touch.Component, !touch.Had, lo, stamp)
		case !touch.Sparse:
			t.Mark(touch.Component, !touch.Had, lo, hi, stamp)
		default:
			for row, tag := lo, t.EnsureTag(touch.Component); row < hi; row++ {
				if had := tag.Has(row); !had || touch.Value >= 0 {
					t.MarkRow(touch.Component, !had, row, stamp)
				}
			}
		}
	}
	if edge.Src != t || len(edge.Toggles) > 0 {
		t.MarkReshaped(lo, hi)
	}
}

// noteWrite reports a write to one component of a live entity.
func (w *World) noteWrite(kind ChangeKind, e Entity, c *schema.Component) {
	if w.journal != nil && (kind != ComponentChanged || !c.ReadOnly) {
		w.journal.ring.Push(ring.Record{Handle: uint64(e), Component: c.ID, Kind: uint32(kind)})
	}
	if !w.tracking {
		return
	}
	rec := w.find(e)
	t, row := w.graph.Tables[rec.Owner], int(rec.Index)
	if kind != ComponentRemoved {
		t.MarkRow(c, kind == ComponentAdded, row, w.graph.Now())
	}
	if kind != ComponentChanged {
		t.MarkReshaped(row, row+1)
	}
}

func (w *World) noteDeath(e Entity) {
	if w.journal != nil {
		w.journal.ring.Push(ring.Record{Handle: uint64(e), Kind: uint32(EntityRemoved)})
	}
}

func (w *World) noteDeaths(entities []Entity) {
	if w.journal != nil && !w.journal.loses(int64(len(entities))) {
		for _, e := range entities {
			w.noteDeath(e)
		}
	}
}

// linkObserver is a world as a links.Observer.
type linkObserver World

func (o *linkObserver) Changed(e uint64, c *schema.Component, had, has bool) {
	kind := ComponentChanged
	if !had {
		kind = ComponentAdded
	} else if !has {
		kind = ComponentRemoved
	}
	(*World)(o).noteWrite(kind, Entity(e), c)
}
