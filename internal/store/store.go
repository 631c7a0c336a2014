// Package store owns the rows of a world, and every change to them.
//
// A change is validated, then reserves its memory, and only then commits, so one that fails has changed nothing.
// apply.go does that for any number of rows. write.go and spawn.go have fast paths for one row that needs neither
// memory nor a lookup. mode.go says what is allowed when, and events.go tells the observers what has happened.
package store

import (
	"sync"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/resources"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// Store is the rows of one world, and all that goes with them. Other packages read its exported parts directly,
// and change rows only through its methods.
type Store struct {
	state
	Graph     table.Graph
	Cells     cells.Store
	Links     links.Set
	Resources resources.Set
	Clock     clock.Clock
	Cursors   cursors.Set
	Account   budget.Account
	Slabs     budget.Source // of the columns
	Pool      *workers.Pool

	Locks        Locks
	Readers      sync.Mutex // guards what reads change: the names that are claimed, and queries' tables and cursors
	Pending      int        // handles that commands have reserved
	Placeholders uint64     // the numbers that the spawns of blocks have used up

	// The layers above, which the world sets. Both may be nil.
	Commands Commands
	Passes   Scratch

	observers
	heap    *columns.Heap // of the buffers
	lineage snapshot.Lineage
	scratch
}

// Commands is what a store needs to know of the commands that are recorded and not yet applied.
type Commands interface {
	// Reserved appends the handles of their spawns, in order, and the references that they hold.
	Reserved(spawns, holds []uint64) (_, _ []uint64)
	// Void takes all of that back, and makes the commands stale.
	Void()
	// Waiting reports whether any are recorded, and neither flushed, discarded nor stale.
	Waiting() bool
}

// Init readies a zero Store, which must not move afterwards.
func (s *Store) Init(slabs budget.Source, memoryLimit int64, time clock.Policy, threads int) {
	s.state.init(s)
	s.Slabs, s.heap, s.Clock, s.Pool = slabs, columns.NewHeap(), clock.New(time), workers.New(threads)
	s.Account = budget.NewAccount(memoryLimit, (*accountOwner)(s))
	s.Graph = table.NewGraph(budget.Allocator{Source: slabs, Account: &s.Account})
	s.Cells = cells.NewStore(s.cellMemory(), s.Graph.SliceViews())
	s.Links = links.NewSet(&s.Graph, s.Cells.Pool)
}

// Close frees the memory of an idle store, and ends its references. The caller settles.
func (s *Store) Close() error {
	s.Pool.Close()
	s.voidCommands()
	s.voidHooks()
	s.trimHooks()
	s.onAdd, s.onRemove = nil, nil
	s.Cells.EndAll()
	slabs, account, epoch := s.Slabs, s.Account, s.epoch
	account.Used = 0 // command buffers still have leases in it
	*s = Store{Account: account, Cells: cells.Store{Refs: s.Cells.Refs}, Clock: s.Clock, observers: s.observers}
	s.markClosed(epoch)
	if err := slabs.Close(); err != nil {
		return fault.New(nil, "Close", "the storage did not close").Because(err).Err()
	}
	return nil
}

func (s *Store) voidCommands() {
	if s.Commands != nil {
		s.Commands.Void()
	}
}
