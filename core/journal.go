package core

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/ring"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
)

const (
	defaultJournalCapacity = 1 << 16
	maxJournalCapacity     = 1 << 26
	sharedChangesCapacity  = 4096
)

// Log is a bounded ring of records that any number of readers follow, each with its own cursor. A cursor is the
// sequence number of the last record that its reader has seen. A log belongs to its world's goroutine.
type Log[R any] struct {
	ring   ring.Ring
	decode func(sequence uint64, r ring.Record) R
}

// Cursor returns the cursor of a reader that has seen every record so far.
func (l *Log[R]) Cursor() uint64 { return l.ring.Cursor() }

// Oldest returns the lowest cursor that ReadAfter accepts: the one just before the oldest record that is kept.
func (l *Log[R]) Oldest() uint64 { return l.ring.Oldest() }

// ReadAfter appends every record after the cursor to dst, and returns the cursor to go on from. It consumes
// nothing. If any of those records has been overwritten it appends none, and returns the latest cursor with
// [ErrOverflow]: the reader then rebuilds from the world. A cursor from the future is [ErrInvalid].
func (l *Log[R]) ReadAfter(cursor uint64, dst []R) (records []R, next uint64, err error) {
	const op = "ReadAfter"
	next = l.Cursor()
	switch {
	case cursor > next:
		return dst, cursor, fault.New(ErrInvalid, op, "cursor %d is past the last record, %d", cursor, next).Err()
	case cursor < l.Oldest():
		return dst, next, fault.New(ErrOverflow, op, "cursor %d is before the oldest that can be read, %d", cursor, l.Oldest()).
			Advise("rebuild from the world, and go on from the cursor returned").Err()
	}
	dst = slices.Grow(dst, int(next-cursor))
	older, newer := l.ring.After(cursor)
	for _, part := range [...][]ring.Record{older, newer} {
		for _, r := range part {
			cursor++
			dst = append(dst, l.decode(cursor, r))
		}
	}
	return dst, next, nil
}

// ChangeKind is what a [Change] reports.
type ChangeKind uint8

// The kinds of change.
const (
	ComponentAdded   = ChangeKind(store.ComponentAdded)   // by a spawn or an add, one record for each component
	ComponentChanged = ChangeKind(store.ComponentChanged) // by a write by handle, or by the death of a link's target
	ComponentRemoved = ChangeKind(store.ComponentRemoved)
	DerivedChanged   = ChangeKind(store.DerivedChanged) // by World.SetDerived
	EntityRemoved    = ChangeKind(store.EntityRemoved)  // the one record of a despawn
)

// String returns the name of the constant.
func (k ChangeKind) String() string {
	if names := [...]string{"ComponentAdded", "ComponentChanged", "ComponentRemoved", "DerivedChanged", "EntityRemoved"}; int(k-1) < len(names) {
		return names[k-1]
	}
	return fmt.Sprintf("ChangeKind(%d)", uint8(k))
}

// Change is a record of the journal.
type Change struct {
	Sequence  uint64 // from 1
	Kind      ChangeKind
	Entity    Entity
	Component Def // nil for EntityRemoved
}

// Journal returns the log of changes to entities, which records from the first call of Journal on. Writes
// through spans are not in it: read those with [Changed]. A relation's mirror is recorded when it comes and goes.
// The first call panics in a parallel pass.
func (w *World) Journal() *Log[Change] {
	if w.journal == nil {
		w.mustNotBeParallel("Journal")
		w.journal = &Log[Change]{ring.New(w.options.JournalCapacity), decodeChange}
		w.store.StartJournal(&w.journal.ring)
	}
	return w.journal
}

func decodeChange(sequence uint64, r ring.Record) Change {
	change := Change{Sequence: sequence, Kind: ChangeKind(r.Kind), Entity: Entity(r.Handle)}
	if r.Component != 0 {
		change.Component = defOf(schema.ByID(r.Component))
	}
	return change
}

// SharedChanges returns the log of [SharedRef.MarkChanged], which keeps 4,096 records from the first call of
// SharedChanges on. The first call panics in a parallel pass.
func (w *World) SharedChanges() *Log[RefHandle] {
	if w.sharedChanges == nil {
		w.mustNotBeParallel("SharedChanges")
		w.sharedChanges = &Log[RefHandle]{ring.New(sharedChangesCapacity), func(_ uint64, r ring.Record) RefHandle { return RefHandle(r.Handle) }}
		w.store.SharedChanges = &w.sharedChanges.ring
	}
	return w.sharedChanges
}

// MarkChanged tells the readers of [World.SharedChanges] that the payload has changed.
func (r SharedRef[T]) MarkChanged(w *World) error {
	_, err := w.refToChange("SharedRef.MarkChanged", uint64(r.handle), false, (*T)(nil))
	if err == nil && w.sharedChanges != nil {
		w.sharedChanges.ring.Push(ring.Record{Handle: uint64(r.handle)})
	}
	return err
}

func (w *World) mustNotBeParallel(op string) {
	w.store.MustBeMade()
	if w.store.InParallel() {
		panic(w.store.Usable(op))
	}
}
