package core

import (
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/ring"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file tells the world's observers about writes: the marks that Changed and Added read, and the journal.
// Callers test World.observed first, so that a world with no observer pays one branch.

// Changed matches entities in which any of defs was written or added since the query's last full pass. Two such
// terms mean both. The first pass sees everything, and a query does not see what its own spans marked in a full pass.
//
// [World.Set] and its kin mark one row, and [Field.Mut] marks its whole span, written or not.
func Changed(defs ...Def) Term { return term(roleChanged, defs) }

// Added is [Changed] for components that were added, by a spawn or later.
func Added(defs ...Def) Term { return term(roleAdded, defs) }

func (w *World) observe() {
	w.observed, w.links.Observer = true, (*linkObserver)(w)
}

func (w *World) stamp(author table.Author) table.Stamp { return table.StampOf(w.tick, author) }

// begin starts a pass of a query, and returns what its end needs. The query must have been refreshed.
func (q *Query) begin() table.Stamp {
	if len(q.filter.Changes) == 0 {
		return 0
	}
	return q.beginWatching()
}

func (q *Query) beginWatching() table.Stamp {
	w := q.world
	if q.since.After == 0 {
		// A first pass sees every row, so nothing has to be tracked before it.
		for _, watches := range q.filter.Changes {
			for _, watch := range watches {
				w.graph.Track(watch)
			}
		}
		w.tracking = true
		w.observe()
	}
	w.tick += 2
	start := table.StampOf(w.tick-1, table.Anyone)
	if q.passes++; q.passes == 1 && ^w.authors != 0 {
		q.start, q.author = start, table.Author(bits.TrailingZeros64(^w.authors))
		w.authors |= 1 << q.author
	}
	return start
}

// end ends a pass, and moves the query's cursor if the pass was complete.
func (q *Query) end(start table.Stamp, complete bool) {
	if start != 0 {
		q.endWatching(start, complete)
	}
}

func (q *Query) endWatching(start table.Stamp, complete bool) {
	w := q.world
	if complete {
		q.since = table.Since{After: max(q.since.After, start)}
		if q.author != table.Anyone {
			q.since.OwnEnd, q.since.Author = w.stamp(q.author), q.author
		}
	}
	w.tick++
	if q.passes--; q.passes == 0 {
		w.authors &^= 1 << q.author
		q.author = table.Anyone
	}
}

// mark stamps a component as changed in rows of the span.
func (s Span) mark(c *schema.Component, lo, hi int) {
	switch w, q, t := s.match.world, s.match.query, s.match.table; {
	case q == nil:
		t.Mark(c, false, lo, hi, w.stamp(table.Anyone))
	case q.author == table.Anyone || w.authors == 1<<q.author && w.stamp(0) == q.start+1:
		t.Mark(c, false, lo, hi, w.stamp(q.author))
	default: // another filtered pass has begun since, or is around this one
		t.MarkBeside(c, lo, hi, w.stamp(q.author), q.start)
	}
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
	t, stamp := edge.Dst, w.stamp(table.Anyone)
	for i := range edge.Touches {
		switch touch := &edge.Touches[i]; {
		case edge.Removes():
			if touch.Component == Disabled.def {
				w.markEnabled(t, lo, hi)
			}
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
}

// markEnabled marks all components of the disabled rows, whose changes most queries have passed over.
func (w *World) markEnabled(t *table.Table, lo, hi int) {
	for row, disabled := lo, t.Tag(Disabled.key); row < hi; row++ {
		if disabled.Has(row) {
			t.MarkAll(row, w.stamp(table.Anyone))
		}
	}
}

// noteWrite reports a write to one component of a live entity.
func (w *World) noteWrite(kind ChangeKind, e Entity, c *schema.Component) {
	if w.journal != nil && (kind != ComponentChanged || !c.ReadOnly) {
		w.journal.ring.Push(ring.Record{Handle: uint64(e), Component: c.ID, Kind: uint32(kind)})
	}
	if w.tracking && kind != ComponentRemoved {
		rec := w.find(e)
		w.graph.Tables[rec.Owner].MarkRow(c, kind == ComponentAdded, int(rec.Index), w.stamp(table.Anyone))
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
