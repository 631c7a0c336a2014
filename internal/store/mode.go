package store

import (
	"slices"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/fault"
)

// The bits of the mode word. In mode 0 a write has nothing to refuse and nobody to tell.
const (
	closed = 1 << iota
	poisoned
	saving   // Save is calling its writer
	parallel // a parallel pass is being cut, or its blocks run
	journaling
	tracking // change marks are kept

	halted   = closed | poisoned | saving | parallel
	observed = journaling | tracking
)

// state says what a store allows now. Only this file changes it.
type state struct {
	self *Store // tells a store from a zero value or a copy
	// A goroutine that only reads may start a parallel pass or the keeping of marks, so every change of the mode is
	// atomic, and so is what readers ask. A writer is alone or in a block, and its ordinary loads optimise better.
	mode    uint32
	epoch   uint64
	inFrame bool
	byLevel bool // a parallel pass runs level by level
	poison  error

	// A parallel pass that only reads leaves these alone, since other goroutines may be loading them.
	unwritten   *Store // self, or nil while a parallel pass writes components
	writtenBits uint64 // of written, which saves a read by handle a load
	written     *Writes
}

// Writes is a set of components. The zero value is empty.
type Writes struct {
	ids  []uint32
	bits uint64 // one for each id, modulo 64
}

// Add includes a component.
func (w *Writes) Add(id uint32) { w.ids, w.bits = append(w.ids, id), w.bits|1<<(id&63) }

// Empty reports whether the set has no component.
func (w *Writes) Empty() bool { return w.bits == 0 }

func (st *state) init(s *Store) { st.self, st.unwritten = s, s }

// InitDetached readies a zero Store for a worker process. It has no rows, and is in a parallel pass for ever.
func (s *Store) InitDetached() {
	s.init(s)
	s.mode = parallel
}

func (s *Store) markClosed(epoch uint64) {
	s.init(s)
	s.mode = closed
	s.epoch = epoch + 1
}

// Epoch returns a counter that advances when rows move, which ends every span.
func (s *Store) Epoch() uint64 { return s.epoch }

func (s *Store) rowsMoved() { s.epoch++ }

// EndSpans advances the epoch of a detached store, between jobs.
func (s *Store) EndSpans() { s.rowsMoved() }

func (s *Store) is(bits uint32) bool { return atomic.LoadUint32(&s.mode)&bits != 0 }

func (s *Store) observed() bool { return s.mode&observed != 0 }

// Closed reports whether Close has run.
func (s *Store) Closed() bool { return s.is(closed) }

// InParallel reports whether a parallel pass is under way.
func (s *Store) InParallel() bool { return s.is(parallel) }

// Tracking reports whether writes have to mark their rows.
func (s *Store) Tracking() bool { return s.is(tracking) }

// Halted reports whether no write is allowed. That includes a zero Store, and a copy of one.
func (s *Store) Halted() bool { return s.self != s || s.mode&halted != 0 }

// Unwatched reports whether a value may be written in place with no further ado.
func (s *Store) Unwatched() bool { return s.self == s && s.mode == 0 }

// GuardsSpans reports whether a write through a span has to be checked or marked.
func (s *Store) GuardsSpans() bool { return s.mode&(halted|tracking) != 0 }

// Healthy reports whether the store is neither closed, poisoned nor in a parallel pass.
func (s *Store) Healthy() bool { return !s.is(closed | poisoned | parallel) }

// Locked reports whether a pass of any kind is under way, during which no row may move.
func (s *Store) Locked() bool { return s.Locks.Held() || s.is(parallel) }

// Readable reports whether a read by handle can skip the checks of Locate.
func (s *Store) Readable(id uint32) bool {
	return s.unwritten == s || s.self == s && s.writtenBits>>(id&63)&1 == 0
}

// PassWrites reports whether a parallel pass is under way that writes a component.
func (s *Store) PassWrites(id uint32) bool {
	return s.written != nil && slices.Contains(s.written.ids, id)
}

// MustBeMade panics if s is a zero Store or a copy of one.
func (s *Store) MustBeMade() {
	if s.self != s {
		panic(notMade())
	}
}

func notMade() error { return fault.NotMade("World", "core.NewWorld").Err() }

func (s *Store) observe(observer uint32) {
	atomic.OrUint32(&s.mode, observer)
	s.Links.Observer = (*linkObserver)(s)
}

func (s *Store) beginSaving() { atomic.OrUint32(&s.mode, saving) }

func (s *Store) endSaving() { atomic.AndUint32(&s.mode, ^uint32(saving)) }

// SetInFrame notes that systems start or cease to run.
func (s *Store) SetInFrame(on bool) { s.inFrame = on }

// BeginParallel starts a parallel pass, unless the store is halted. Of several goroutines, only one succeeds.
func (s *Store) BeginParallel(op string) error {
	for {
		mode := atomic.LoadUint32(&s.mode)
		if s.self != s || mode&halted != 0 {
			return s.whyHalted(op, mode).Err()
		}
		if atomic.CompareAndSwapUint32(&s.mode, mode, mode|parallel) {
			return nil
		}
	}
}

// DeclareWrites refuses reads by handle of some components, until the parallel pass ends.
func (s *Store) DeclareWrites(w *Writes) { s.unwritten, s.written, s.writtenBits = nil, w, w.bits }

// EndParallel ends what BeginParallel began.
func (s *Store) EndParallel() {
	if s.unwritten == nil {
		s.unwritten, s.writtenBits, s.written = s, 0, nil
	}
	atomic.AndUint32(&s.mode, ^uint32(parallel))
}

// Poison records a fault that may have left a partial write, and returns the error for it.
func (s *Store) Poison(op string, cause error) error {
	if s.poison == nil {
		s.poison = fault.Wrap(fault.ErrPoisoned, op, cause).Err()
		atomic.OrUint32(&s.mode, poisoned)
	}
	return s.poison
}

// Poisoned returns the fault that poisoned the store, or nil.
func (s *Store) Poisoned() error { return s.poison }

func (s *Store) heal() {
	s.poison = nil
	atomic.AndUint32(&s.mode, ^uint32(poisoned))
}
