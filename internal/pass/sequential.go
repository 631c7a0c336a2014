package pass

import (
	"slices"
	"sync"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Count returns the number of rows that a pass would visit now.
func (q *Query) Count() (n int) {
	w := q.mustStart("Count")
	if q.cursor != nil {
		w.Readers.Lock()
		defer w.Readers.Unlock()
	}
	q.each(0, func(s Span) bool {
		n += s.Len()
		return true
	})
	return n
}

// mustStart readies the query for a read that can return no error, and returns its world.
func (q *Query) mustStart(op string) *store.Store {
	w := q.Store()
	if !w.Healthy() {
		q.mustSuitBlocks(op)
	}
	q.refresh()
	return w
}

// mustSuitBlocks panics if the world is closed or poisoned, or if what q yields during the parallel pass could depend on the order of its blocks.
func (q *Query) mustSuitBlocks(op string) {
	if w := q.store; w.Closed() || w.Poisoned() != nil {
		panic(w.Usable(op))
	}
	if q.state.isolated {
		panic(fault.New(fault.ErrIneligible, op, "a shared kernel has only its span's columns, and no other query").Advise("use Query.Parallel").Err())
	}
	if q.cursor != nil {
		panic(fault.New(fault.ErrLocked, op, "the query has a change filter, and a parallel pass is under way").
			Advise("collect what Changed or Added matches before the pass").Err())
	}
	for _, d := range q.Demands {
		if d.Role&Read != 0 && q.store.PassWrites(d.ID) {
			panic(fault.New(fault.ErrLocked, op, "the query reads a component that this parallel pass writes").Of(d.Component).
				Advise("read a copy made before the pass, or write to another component").Err())
		}
	}
}

// walk is the state of one visit to a query's rows.
type walk struct {
	start  table.Stamp // what Query.begin returned, or 0 if the visit leaves the cursor alone
	offset uint32
	masked bool // its spans carry masks
	first  bool // it took the world's first lock, and so may use firstRuns

	// Cursors and the list of what is tracked are common to all readers, so a pass with a change filter holds
	// Store.Readers, except while its caller's code runs.
	readers   *sync.Mutex // nil for any other visit
	unguarded bool
}

func (k *walk) unguard() {
	if k.readers != nil {
		k.unguarded = true
		k.readers.Unlock()
	}
}

// guard undoes unguard, if that has come before.
func (k *walk) guard() {
	if k.unguarded {
		k.readers.Lock()
		k.unguarded = false
	}
}

// Spans is a sequential pass.
func (q *Query) Spans(yield func(Span) bool) {
	q.mustStart("Spans")
	if q.cursor != nil {
		q.passWatching(yield)
		return
	}
	k := walk{first: q.enter(), masked: q.masked}
	defer q.leave(k.first)
	q.visit(&k, yield)
}

func (q *Query) passWatching(yield func(Span) bool) {
	w := q.store
	w.Readers.Lock()
	if err := q.affordMarks("Spans"); err != nil {
		w.Readers.Unlock()
		panic(err)
	}
	start := q.begin()
	if slices.ContainsFunc(q.matches, func(m *Match) bool { return !q.cursor.Quiet(m.Table) }) { // most frames have no news
		q.visitWatching(start, yield)
		return
	}
	q.end(start, true)
	w.Readers.Unlock()
}

// visitWatching goes on with a pass that has begun, ends it, and unlocks Store.Readers.
func (q *Query) visitWatching(start table.Stamp, yield func(Span) bool) {
	w := q.store
	k, complete := walk{start: start, first: q.enter(), readers: &w.Readers, masked: q.masked}, false
	defer func() {
		k.guard() // in case the caller's code has panicked
		q.end(k.start, complete)
		w.Readers.Unlock()
		q.leave(k.first)
	}()
	complete = q.visit(&k, yield)
}

// each yields the matching rows to a function of this package, and reports whether it reached their end.
func (q *Query) each(start table.Stamp, yield func(Span) bool) bool {
	return q.visit(&walk{start: start}, yield)
}

// visit is each for a given walk. It fixes the runs of a table as it enters the table.
func (q *Query) visit(k *walk, yield func(Span) bool) bool {
	if k.masked {
		return q.visitMasked(k, yield)
	}
	for _, m := range q.matches {
		t := m.Table
		if t.Len == 0 {
			continue
		}
		if q.filter.TakesAll(t) {
			if !yield(m.span(table.Run{Hi: uint32(t.Len)}, k.offset)) {
				return false
			}
			k.offset += uint32(t.Len)
		} else if !q.visitRuns(m, k, yield) {
			return false
		}
	}
	return true
}

func (q *Query) visitRuns(m *Match, k *walk, yield func(Span) bool) bool {
	if k.first {
		q.state.firstRuns = q.filter.AppendRuns(q.state.firstRuns[:0], m.Table, q.cursor, k.start)
		return len(q.state.firstRuns) == 0 || k.yieldRuns(m, q.state.firstRuns, yield)
	}
	runs := q.filter.AppendRuns(q.state.spareRuns.Take(), m.Table, q.cursor, k.start)
	more := k.yieldRuns(m, runs, yield)
	q.state.spareRuns.Give(runs)
	return more
}

func (k *walk) yieldRuns(m *Match, runs []table.Run, yield func(Span) bool) bool {
	k.unguard()
	more := true
	for i := 0; more && i < len(runs); i++ {
		more = yield(m.span(runs[i], k.offset))
		k.offset += runs[i].Hi - runs[i].Lo
	}
	k.guard()
	return more
}
