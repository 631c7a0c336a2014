// Package pass visits a world's rows: it compiles queries, hands out spans with the right to their columns, and cuts
// and runs the blocks of parallel passes. Any number of goroutines that only read may use it at once.
package pass

import (
	"sync"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// State is what the passes over one world share, and the one parallel pass that it can have under way.
type State struct {
	store    *store.Store
	commands *cmdbuf.Set
	Shared   bool // the columns are in shared storage
	Threads  int
	Task     workers.Task // what the threads run: the state itself, or something around it
	room     []Span       // all the memory of Spans, for prefetch
	_        [64]byte     // the fields above seldom change, and so stay in every thread's cache

	// From Cut until the pass ends.
	query       *Query      // nil for For
	start       table.Stamp // for query.end
	Spans       []Span
	Starts      []int // block i is Spans[Starts[i]:Starts[i+1]]
	Blocks      int
	rows, grain int
	leftOut     int // the rows of its blocks that masks leave out
	masks       []*mask
	isolated    bool // a shared kernel runs, which may ask for neither Commands nor a sparse tag

	// The work is one of these.
	run  func(Span)
	work Work
	loop func(lo, hi int)

	owners Owners       // of the slices that blocks write
	failed atomic.Int64 // the lowest block that has failed plus 1, or 0
	mutex  sync.Mutex   // guards fault, and changes of failed
	fault  error

	sums sums // what adders have logged

	// Memory that passes reuse, so that a warm one allocates nothing.
	batchViews    []*Match    // by table: what the span of a SpawnBatch may touch
	firstRuns     []table.Run // of the pass that took the first lock
	spareRuns     Spares[table.Run]
	spareMasks    Spares[*mask]
	Walks         Spares[uint64] // for those who walk a relation
	descent       descent
	accumulations []interface{ bytes() int64 } // an *accumulation for each type
}

// Work is a parallel pass's function, for one that needs the place of each span in State.Spans.
type Work interface{ RunSpan(i int, s Span) }

// Init readies a zero State, and makes it known to the store.
func (p *State) Init(s *store.Store, commands *cmdbuf.Set, threads int, shared bool) {
	p.store, p.commands, p.Threads, p.Shared, p.Task = s, commands, threads, shared, p
	s.Passes = p
}

// NewDetached returns the state of a worker process, which runs the blocks of another process's shared kernels.
func NewDetached() *State {
	p := &State{store: new(store.Store), Shared: true, isolated: true}
	p.store.InitDetached()
	return p
}

// Adopt starts a job of a detached state, and ends the spans of the one before.
func (p *State) Adopt(q *Query) {
	p.query = q
	p.store.EndSpans()
}

// BlockSpan returns a span of a block, counted from 0.
func (m *Match) BlockSpan(block int, rows table.Run, offset uint32) Span {
	s := m.span(rows, offset)
	s.Origin.Block = uint32(block + 1)
	return s
}

// Shared reports whether the span's columns are in shared storage.
func (s Span) Shared() bool {
	s, _ = s.Whole("Shared")
	return s.Match != nil && s.Match.state.Shared
}

// ScratchBytes implements store.Scratch.
func (p *State) ScratchBytes() int64 {
	bytes := budget.BytesOf(p.Spans) + p.descent.bytes()
	for _, a := range p.accumulations {
		bytes += a.bytes()
	}
	return bytes
}

// DropScratch implements store.Scratch.
func (p *State) DropScratch(all bool) {
	p.sums.drop(all)
	p.Spans, p.room, p.accumulations = nil, nil, nil
	p.descent = descent{}
	if all {
		p.Starts, p.batchViews, p.firstRuns = nil, nil, nil
		p.spareRuns, p.Walks = Spares[table.Run]{}, Spares[uint64]{}
		p.masks, p.spareMasks = nil, Spares[*mask]{}
		p.commands.DropBlocks()
	}
}
