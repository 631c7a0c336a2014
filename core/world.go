package core

import (
	"runtime"
	"sync"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/radix"
	"github.com/stoa-ecs/stoa/internal/resources"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// World holds entities and their components. Any number of goroutines may read it at once, by handle and through
// queries, but one that changes it must have it to itself. Worlds are independent of each other. A call that returns
// an error has changed nothing, unless its documentation says otherwise.
//
// Make one with [NewWorld]: a zero World, or a copy of one, panics.
type World struct {
	self     *World // tells a world from a zero value or a copy
	writable *World // self, or nil while the world is halted
	graph    table.Graph
	epoch    uint64 // advances when rows move, and so ends every span
	observed bool   // the journal records, or a component is tracked
	tracking bool   // a component is tracked
	closed   bool
	saving   bool   // Save is calling its writer
	fault    *Error // what poisoned the world

	cells    cells.Store
	links    links.Set
	settling bool // release callbacks are running, or have to wait for the end of a flush
	nextDue  int  // in cells.Due

	pending int         // entities that commands have reserved
	open    []*Commands // the buffers that hold pending entities or references
	era     uint64      // advances when the whole state is replaced

	cursors       cursors.Set
	lineage       snapshot.Lineage
	journal       *Log[Change]
	sharedChanges *Log[RefHandle]

	clock     clock.Clock
	schedule  schedule
	resources resources.Set

	locks    pass.Locks
	readers  sync.Mutex // guards what reads change: the names that are claimed, and queries' tables and cursors
	parallel parallelPass
	pool     *workers.Pool
	sharing  sharing // shared kernels and their executor

	options Options
	account budget.Account
	slabs   budget.Source // of the columns
	heap    *columns.Heap // of the buffers

	// Memory that calls reuse, so that a warm one allocates nothing.
	batchViews    []*match    // by table: what the span of a SpawnBatch may touch
	firstRuns     []table.Run // of the pass that took the first lock
	spareRuns     pass.Spares[table.Run]
	segments      []segment
	key           []schema.Value
	removal       []schema.Value
	doomed        []Entity
	sorter        radix.Sorter
	permuter      table.Permuter
	warmed        byte // keeps the loads of warm from being compiled away
	staged        []stagedCell
	dying         []uint64
	spawns        []uint64
	spareWalk     pass.Spares[uint64]
	forecast      links.Forecast
	forecastBytes int64 // that forecast may hold
	encoder       snapshot.Encoder
	restorer      snapshot.Restorer
}

// NewWorld returns an empty world.
func NewWorld(opts Options) (*World, error) {
	policy := clock.Policy(opts.Time) // with its zeros, which a snapshot may fill
	opts, err := opts.resolve()
	if err != nil {
		return nil, err
	}
	w := &World{options: opts, slabs: columns.NewHeap()}
	w.self, w.writable, w.clock = w, w, clock.New(policy)
	w.account = budget.NewAccount(opts.MemoryLimit, (*accountOwner)(w))
	if opts.Storage == SharedStorage {
		if w.slabs, err = columns.NewMapped(); err != nil {
			return nil, fail(nil, "NewWorld", "no SharedStorage").because(err)
		}
	}
	w.graph = table.NewGraph(budget.Allocator{Source: w.slabs, Account: &w.account})
	w.heap = columns.NewHeap()
	w.cells = cells.NewStore(w.cellMemory(), w.graph.SliceViews())
	w.links = links.NewSet(&w.graph, w.cells.Pool)
	w.pool = workers.New(opts.Workers)
	runtime.AddCleanup(w, (*workers.Pool).Close, w.pool)
	return w, nil
}

// Close stops the workers, frees the world's memory and releases its references. It is idempotent, and is [ErrLocked]
// in a pass or system. A world with local storage may also just be dropped.
func (w *World) Close() error {
	if w.closed {
		return nil
	}
	if err := w.idle("Close"); err != nil {
		return err
	}
	w.pool.Close()
	w.sharing.recall()
	w.voidCommands()
	w.cells.EndAll()
	slabs, account := w.slabs, w.account
	account.Used = 0 // command buffers still have leases in it
	*w = World{
		self: w, epoch: w.epoch + 1, closed: true, options: w.options, account: account,
		cells: cells.Store{Refs: w.cells.Refs}, settling: w.settling, nextDue: w.nextDue,
		journal: w.journal, sharedChanges: w.sharedChanges, clock: w.clock,
	}
	defer w.settle()
	if err := slabs.Close(); err != nil {
		return fail(nil, "Close", "the storage did not close").because(err)
	}
	return nil
}

// Err returns nil while the world is healthy. Otherwise it returns the fault that poisoned it, or [ErrClosed].
func (w *World) Err() error {
	w.mustBeMade()
	switch {
	case w.closed:
		return closed("Err")
	case w.fault != nil:
		return w.fault
	}
	return nil
}

// Len returns the number of live entities, disabled ones included.
func (w *World) Len() int {
	w.mustBeMade()
	return w.graph.Entities.Issued() - w.pending
}

// StructureEpoch returns a counter that advances whenever rows are added, removed or moved. While it stands
// still, every span and view is good.
func (w *World) StructureEpoch() uint64 {
	w.mustBeMade()
	return w.epoch
}

// Shrink gives spare capacity and empty tables back. It moves rows to smaller slabs, and so ends every span. If the
// system refuses one of those, the tables that are left keep their capacity.
func (w *World) Shrink() error {
	if err := w.restructurable("Shrink"); err != nil {
		return err
	}
	before := w.account.Used
	err := w.shrink()
	if err == nil || w.account.Used != before {
		w.epoch++
	}
	if err != nil {
		return outOfMemory("Shrink", 0, err)
	}
	return nil
}

func (w *World) shrink() error {
	w.batchViews, w.spawns = nil, nil
	w.encoder, w.restorer = snapshot.Encoder{}, snapshot.Restorer{}
	if err := w.graph.Shrink(); err != nil {
		return err
	}
	w.graph.ShrinkRecords()
	w.slabs.Trim()
	w.links.Shrink()
	w.cells.Shrink(w.cellMemory())
	w.heap.Trim()
	w.dropScratch()
	w.spareRuns, w.spareWalk = pass.Spares[table.Run]{}, pass.Spares[uint64]{}
	w.firstRuns, w.parallel.starts, w.parallel.buffers, w.parallel.commands = nil, nil, nil, nil
	w.account.Resurvey()
	return nil
}
