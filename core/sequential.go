package core

import (
	"iter"

	"github.com/stoa-ecs/stoa/internal/table"
)

// Spans returns a sequential pass over the matching rows. It yields no empty span. While it runs, calls that
// would move rows give [ErrLocked]; writes to values, sparse toggles and nested passes work.
//
// It panics if the world is closed or poisoned, or is too full to start keeping marks for a change filter.
// During a parallel pass it works, from any block, but panics if the
// query has a change filter or reads a component that the pass writes.
func (q *Query) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) { q.pass(yield) }
}

// Count returns the number of rows that a pass would visit now, and leaves the cursor of a change filter
// alone. It panics where [Query.Spans] does.
func (q *Query) Count() (n int) {
	w := q.mustStart("Count")
	if q.cursor != nil {
		w.readers.Lock()
		defer w.readers.Unlock()
	}
	q.each(0, func(s Span) bool {
		n += s.Len()
		return true
	})
	return n
}

// AppendEntities makes a pass that appends the matching entities to dst. It panics where [Query.Spans] does.
func (q *Query) AppendEntities(dst []Entity) []Entity {
	for s := range q.Spans() {
		dst = append(dst, s.Entities()...)
	}
	return dst
}

// mustStart readies the query for a read that can return no error, and returns its world.
func (q *Query) mustStart(op string) *World {
	w := q.owner()
	if w.closed || w.fault != nil {
		panic(w.usable(op))
	}
	if w.parallel.taken.Load() {
		q.mustSuitBlocks(op)
	}
	q.refresh()
	return w
}

// mustSuitBlocks panics if what q yields during the parallel pass could depend on the order of its blocks.
func (q *Query) mustSuitBlocks(op string) {
	p := &q.world.parallel
	if p.isolated {
		panic(fail(ErrIneligible, op, "a shared kernel has only its span's columns, and no other query").hint("use Query.Parallel"))
	}
	if q.cursor != nil {
		panic(fail(ErrLocked, op, "the query has a change filter, and a parallel pass is under way").
			hint("collect what Changed or Added matches before the pass"))
	}
	for _, d := range q.demands {
		if d.role&roleRead != 0 && p.writes(d.ID) {
			panic(fail(ErrLocked, op, "the query reads a component that this parallel pass writes").of(d.Component).
				hint("read a copy made before the pass, or write to another component"))
		}
	}
}

// walk is the state of one visit to a query's rows.
type walk struct {
	start  table.Stamp // what Query.begin returned, or 0 if the visit leaves the cursor alone
	offset uint32
	first  bool // it took the world's first lock, and so may use firstRuns

	// Cursors and the list of what is tracked are common to all readers, so a pass with a change filter holds
	// World.readers, except while its caller's code runs.
	guarded bool
}

func (q *Query) pass(yield func(Span) bool) {
	w := q.mustStart("Spans")
	if q.cursor != nil {
		q.passWatching(yield)
		return
	}
	k := walk{first: w.locks.Acquire()}
	defer w.endPass()
	q.visit(&k, yield)
}

func (q *Query) passWatching(yield func(Span) bool) {
	w := q.world
	w.readers.Lock()
	if err := q.affordMarks("Spans"); err != nil {
		w.readers.Unlock()
		panic(err)
	}
	start := q.begin()
	if !q.quiet() {
		q.visitWatching(start, yield)
		return
	}
	q.end(start, true)
	w.readers.Unlock()
}

// quiet reports whether a query with a change filter is sure to yield nothing, as it is in most frames.
func (q *Query) quiet() bool {
	for _, m := range q.matches {
		if !q.cursor.Quiet(m.table) {
			return false
		}
	}
	return true
}

// visitWatching goes on with a pass that has begun, ends it, and unlocks World.readers.
func (q *Query) visitWatching(start table.Stamp, yield func(Span) bool) {
	w := q.world
	k, complete := walk{start: start, first: w.locks.Acquire(), guarded: true}, false
	defer func() {
		if !k.guarded { // the caller's code has panicked
			w.readers.Lock()
		}
		q.end(k.start, complete)
		w.readers.Unlock()
		w.endPass()
	}()
	complete = q.visit(&k, yield)
}

func (w *World) endPass() {
	w.locks.Release()
	w.settle()
}

// each yields the matching rows to a function of this package, and reports whether it reached their end.
func (q *Query) each(start table.Stamp, yield func(Span) bool) bool {
	return q.visit(&walk{start: start}, yield)
}

// visit is each for a given walk. It fixes the runs of a table as it enters the table.
func (q *Query) visit(k *walk, yield func(Span) bool) bool {
	w := q.world
	for _, m := range q.matches {
		t := m.table
		if t.Len == 0 {
			continue
		}
		if q.filter.Plain(t) {
			if !yield(w.span(m, table.Run{Hi: uint32(t.Len)}, k.offset)) {
				return false
			}
			k.offset += uint32(t.Len)
		} else if !q.visitRuns(m, k, yield) {
			return false
		}
	}
	return true
}

func (q *Query) visitRuns(m *match, k *walk, yield func(Span) bool) bool {
	w := q.world
	if k.first {
		w.firstRuns = q.filter.AppendRuns(w.firstRuns[:0], m.table, q.cursor, k.start)
		return len(w.firstRuns) == 0 || k.yieldRuns(m, w.firstRuns, yield)
	}
	runs := q.filter.AppendRuns(w.spareRuns.Take(), m.table, q.cursor, k.start)
	more := k.yieldRuns(m, runs, yield)
	w.spareRuns.Give(runs)
	return more
}

func (k *walk) yieldRuns(m *match, runs []table.Run, yield func(Span) bool) bool {
	w, guarded := m.world, k.guarded
	if guarded {
		k.guarded = false
		w.readers.Unlock()
	}
	more := true
	for i := 0; more && i < len(runs); i++ {
		more = yield(w.span(m, runs[i], k.offset))
		k.offset += runs[i].Hi - runs[i].Lo
	}
	if guarded {
		w.readers.Lock()
		k.guarded = true
	}
	return more
}
