package store

import (
	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/radix"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Scratch is a layer above the store that keeps memory for its next call.
type Scratch interface {
	// ScratchBytes returns what counts toward the limit.
	ScratchBytes() int64
	// DropScratch frees that, and with all the rest too.
	DropScratch(all bool)
}

// scratch is the memory that calls reuse, so that a warm one allocates nothing.
type scratch struct {
	reclaimable
	counted
	key         []schema.Value
	exchangeKey []schema.Value
	spawns      []uint64
	lost        []*schema.Component
	encoder     snapshot.Encoder
	packed      snapshot.Packed
	restorer    snapshot.Restorer
	prefetched  byte // keeps the loads of prefetch from being compiled away
}

// reclaimable can be dropped whenever memory is asked for, because no call that uses it does so.
type reclaimable struct {
	sorter        radix.Sorter
	permuter      table.Permuter
	forecast      links.Forecast
	forecastBytes int64 // that forecast may hold
}

// counted can be dropped between calls.
type counted struct {
	segments               []segment
	staged                 []stagedCell
	targets, doomed, dying []uint64
	leveller               leveller
	cloner                 cloner
	importer               importer
	assigner               assigner
	family, upcoming       slots.Roster
}

// MayCloseCycle reports whether making the links in order could close a cycle.
func (s *Store) MayCloseCycle(queued []links.Queued) bool {
	return len(queued) > 0 && s.forecast.Needed(&s.Links, queued)
}

// Forecast starts a forecast from the present state, which may grow by what so many commands need.
func (s *Store) Forecast(commands int) (*links.Forecast, error) {
	if bytes := int64(commands) * links.ForecastBytes; bytes > s.forecastBytes {
		if err := s.Account.Borrow(bytes); err != nil {
			return nil, err
		}
		s.forecastBytes = bytes
	}
	s.forecast.Start(&s.Links)
	return &s.forecast, nil
}

// roomFor empties a scratch slice and gives it room for n elements, unless there is an error already.
func roomFor[T any](s *Store, scratch *[]T, n int, err *error) {
	if *err == nil {
		*scratch, *err = budget.Room(&s.Account, (*scratch)[:0], n)
	}
}

// emptyRoster readies a roster for n handles.
func (s *Store) emptyRoster(roster *slots.Roster, n int) error {
	if roster.Reset(); n <= cap(roster.List) {
		return nil
	}
	return s.Account.Borrow(int64(n) * slots.RosterBytes)
}

// enrol makes a roster the list of some handles.
func (s *Store) enrol(op string, roster *slots.Roster, handles []uint64) *fault.Report {
	if err := s.emptyRoster(roster, len(handles)); err != nil {
		return fault.OutOfMemory(op, 0, err)
	}
	roster.List = append(roster.List, handles...)
	return nil
}

// accountOwner is a store as a budget.Owner.
type accountOwner Store

func (o *accountOwner) Trim() {
	o.Slabs.Trim()
	o.heap.Trim()
}

func (o *accountOwner) Mapped() int64 {
	if m, ok := o.Slabs.(*columns.Mapped); ok {
		return m.Resident()
	}
	return 0
}

func (s *Store) cellMemory() budget.Allocator {
	return budget.Allocator{Source: s.heap, Account: &s.Account}
}

// AfterBatch follows a call that may have needed much scratch memory. A world that is short of memory does not
// keep it for the next call.
func (s *Store) AfterBatch() {
	if s.Account.Borrowed {
		s.settleScratch()
	}
}

func (o *accountOwner) Survey() (overhead, scratch int64) {
	overhead = o.Graph.Overhead() + o.Graph.DirectoryBytes() + o.Cells.Overhead() + o.Links.Overhead() + o.lineage.Bytes()
	scratch = o.sorter.Bytes() + o.permuter.Bytes() + o.forecastBytes + budget.BytesOf(o.segments) + budget.BytesOf(o.staged) +
		budget.BytesOf(o.targets) + budget.BytesOf(o.doomed) + budget.BytesOf(o.dying) + o.leveller.bytes() +
		o.cloner.bytes() + o.importer.bytes() + o.assigner.bytes() + o.family.Bytes() + o.upcoming.Bytes() +
		o.hookBytes + budget.BytesOf(o.Cells.Due) + budget.BytesOf(o.pins)
	if o.Passes != nil {
		scratch += o.Passes.ScratchBytes()
	}
	return overhead, scratch
}

func (o *accountOwner) Reclaim() {
	o.Cells.Pool.Trim()
	o.Graph.Reclaim()
	o.reclaimable = reclaimable{}
}

func (s *Store) settleScratch() {
	s.Account.Resurvey()
	if s.Account.Crowded() {
		s.dropScratch(false)
	}
}

func (s *Store) dropScratch(all bool) {
	s.reclaimable, s.counted = reclaimable{}, counted{}
	s.Links.Watch(nil, nil)
	s.trimHooks()
	if s.Passes != nil {
		s.Passes.DropScratch(all)
	}
	s.Account.Resurvey()
}

// Shrink gives spare capacity, empty tables and scratch back.
func (s *Store) Shrink() error {
	if err := s.Restructurable("Shrink"); err != nil {
		return err
	}
	before := s.Account.Used
	err := s.shrink()
	if err == nil || s.Account.Used != before {
		s.rowsMoved()
	}
	return fault.OutOfMemory("Shrink", 0, err).Err()
}

func (s *Store) shrink() error {
	s.scratch = scratch{}
	s.dropScratch(true)
	if err := s.Graph.Shrink(); err != nil {
		return err
	}
	s.Graph.ShrinkRecords()
	s.Slabs.Trim()
	s.Links.Shrink()
	s.Cells.Shrink(s.cellMemory())
	s.heap.Trim()
	s.Account.Resurvey()
	return nil
}
