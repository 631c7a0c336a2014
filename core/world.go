package core

import (
	"runtime"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// World holds entities and their components. Any number of goroutines may read it at once, by handle and through
// queries, but one that changes it must have it to itself. Worlds are independent of each other. A call that returns
// an error has changed nothing, unless its documentation says otherwise.
//
// Make one with [NewWorld]: a zero World, or a copy of one, panics.
type World struct {
	store    store.Store
	commands cmdbuf.Set
	passes   pass.State
	schedule schedule
	sharing  sharing // shared kernels and their executor
	options  Options

	journal       *Log[Change]
	sharedChanges *Log[RefHandle]
	removal       []schema.Value // the memory of a long key
}

// NewWorld returns an empty world.
func NewWorld(opts Options) (*World, error) {
	opts, err := opts.resolve()
	if err != nil {
		return nil, err
	}
	var slabs budget.Source = columns.NewHeap()
	if opts.Storage == SharedStorage {
		if slabs, err = columns.NewMapped(); err != nil {
			return nil, fault.New(nil, "NewWorld", "no SharedStorage").Because(err).Err()
		}
	}
	w := &World{options: opts}
	w.store.Init(slabs, opts.MemoryLimit, clock.Policy(opts.Time), opts.Workers)
	w.commands.Init(&w.store)
	w.passes.Init(&w.store, &w.commands, opts.Workers, opts.Storage == SharedStorage)
	if opts.Profile {
		w.passes.Task = (*profiledPass)(w)
	}
	runtime.AddCleanup(w, (*workers.Pool).Close, w.store.Pool)
	return w, nil
}

// Close stops the workers, frees the world's memory and releases its references. It is idempotent, and is [ErrLocked]
// in a pass or system. A world with local storage may also just be dropped.
func (w *World) Close() error {
	if w.store.Closed() {
		return nil
	}
	if err := w.store.Idle("Close"); err != nil {
		return err
	}
	for _, pool := range w.sharing.pools {
		pool.Forget(w.store.Slabs.(*columns.Mapped))
	}
	w.passes.DropScratch(true)
	w.schedule, w.sharing = schedule{}, sharing{}
	defer w.store.Settle()
	return w.store.Close()
}

// Err returns nil while the world is healthy. Otherwise it returns the fault that poisoned it, or [ErrClosed].
func (w *World) Err() error {
	w.store.MustBeMade()
	if w.store.Closed() {
		return fault.Closed("Err").Err()
	}
	return w.store.Poisoned()
}

// Len returns the number of live entities, disabled ones included.
func (w *World) Len() int {
	w.store.MustBeMade()
	return w.store.Graph.Entities.Issued() - w.store.Pending
}

// StructureEpoch returns a counter that advances whenever rows are added, removed or moved. While it stands
// still, every span and view is good.
func (w *World) StructureEpoch() uint64 {
	w.store.MustBeMade()
	return w.store.Epoch()
}

// Shrink gives spare capacity and empty tables back. It moves rows to smaller slabs, and so ends every span. If the
// system refuses one of those, the tables that are left keep their capacity.
func (w *World) Shrink() error { return w.store.Shrink() }

// Check walks every invariant of the world, and returns [ErrCorrupt] with the first that is broken. That includes a
// NaN, or a value outside its [Enum], that came through a view or from a file; the error names the entity and the field.
// Check takes time in proportion to the world's size, and is meant for tests.
func (w *World) Check() error { return w.store.Check() }
