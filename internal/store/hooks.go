package store

import (
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// A hook's calls take their turn in Cells.Due, among the release callbacks. Each hook keeps its own arguments, in the
// same order, because only it knows their Go type.

// hooks is the hooks of a store, and what their waiting calls share.
type hooks struct {
	onAdd, onRemove [][]hook // by component, in the order they were set
	removalHooks    int
	waiting         int // calls that have not begun
	void            int // how many of the first of those are not to be made

	// From nextPin on, the references in the values of the calls that have not ended. Each counts as a holder.
	pins    []uint64
	nextPin int

	expecting []hook // those that have expected calls and not yet made room

	hookBytes int64 // that the hooks hold for arguments, with the elements of their slices
	hooksGrew bool  // since the last call ended
}

type hook interface {
	// enqueue queues a call with the value in a row. m is nil for a sparse tag.
	enqueue(e uint64, m *table.Member, row int)
	// expect notes that n more calls are about to be queued, and returns the size of their arguments.
	expect(n int) int64
	// makeRoom takes the memory for the arguments of the expected calls, and forgets their number. With unasked, the
	// memory limit has no say.
	makeRoom(unasked bool) error
	// trim frees the memory for arguments, unless a call is waiting.
	trim()
}

type typedHook[E ~uint64, T any] struct {
	store     *Store
	component *schema.Component
	f         func(E, T) // nil once it is stopped
	calls     []call[T]
	next      int
	expected  int
	run       func() // callNext, bound once so that queueing it allocates nothing
}

type call[T any] struct {
	value  T
	entity uint64
	pins   int
}

// SetHook has f called for each value of a component that a row gains, or loses, until stop is called.
func SetHook[E ~uint64, T any](s *Store, op string, c *schema.Component, removal bool, f func(E, T)) (stop func()) {
	if f == nil {
		panic(fault.New(fault.ErrInvalid, op, "the function is nil").Of(c).Err())
	}
	h := &typedHook[E, T]{store: s, component: c, f: f}
	h.run = h.callNext
	s.editHooks(op, c, removal, func(list []hook) []hook { return append(list, h) })
	return func() {
		s.editHooks("stop", c, removal, func(list []hook) []hook {
			return slices.DeleteFunc(list, func(other hook) bool { return other == hook(h) })
		})
		h.f = nil
		h.trim()
	}
}

func (s *Store) editHooks(op string, c *schema.Component, removal bool, edit func([]hook) []hook) {
	s.MustBeMade()
	if s.InParallel() {
		panic(fault.New(fault.ErrLocked, op, "a parallel pass is under way").Of(c).Advise("set and stop hooks outside it").Err())
	}
	if s.Closed() {
		return
	}
	lists, id := &s.onAdd, c.ID
	if removal {
		lists, id = &s.onRemove, c.ID|table.Removed
	}
	*lists = append(*lists, make([][]hook, max(int(c.ID)+1-len(*lists), 0))...)
	before := len((*lists)[c.ID])
	(*lists)[c.ID] = edit((*lists)[c.ID])
	after := len((*lists)[c.ID])
	if removal {
		s.removalHooks += after - before
	}
	if (before > 0) != (after > 0) {
		s.Graph.SetHooked(id, after > 0)
	}
}

func hooksOf(lists [][]hook, id uint32) []hook {
	if int(id) < len(lists) {
		return lists[id]
	}
	return nil
}

func (h *typedHook[E, T]) expect(n int) int64 {
	if h.expected == 0 && n > 0 {
		h.store.expecting = append(h.store.expecting, h)
	}
	h.expected += n
	return int64(n) * int64(unsafe.Sizeof(h.calls[0]))
}

func (h *typedHook[E, T]) makeRoom(unasked bool) (err error) {
	s, before := h.store, budget.BytesOf(h.calls)
	h.calls, err = queueRoom(&s.Account, h.calls, h.expected, unasked)
	h.expected = 0
	if grown := budget.BytesOf(h.calls) - before; grown > 0 {
		s.hookBytes, s.hooksGrew = s.hookBytes+grown, true
	}
	return err
}

func (h *typedHook[E, T]) enqueue(e uint64, m *table.Member, row int) {
	s, c, n := h.store, h.component, len(h.calls)
	h.calls = h.calls[:n+1]
	next := &h.calls[n]
	next.entity = e
	if m != nil {
		s.Cells.LoadRow(c, m, row, unsafe.Pointer(&next.value))
	}
	if len(c.Managed) > 0 {
		next.pins = s.pin(c, unsafe.Pointer(&next.value))
		s.hookBytes += elementBytes(c, unsafe.Pointer(&next.value))
	}
	s.Cells.Due = append(s.Cells.Due, h.run)
	s.waiting++
}

func (h *typedHook[E, T]) callNext() {
	s, next := h.store, h.calls[h.next]
	s.hookBytes -= elementBytes(h.component, unsafe.Pointer(&h.calls[h.next].value))
	h.calls[h.next] = call[T]{}
	if h.next++; h.next == len(h.calls) {
		h.calls, h.next = h.calls[:0], 0
	}
	s.waiting--
	if next.pins > 0 {
		defer s.unpin(next.pins)
	}
	if h.f == nil {
		h.trim()
	}
	if s.void > 0 {
		s.void--
	} else if h.f != nil {
		h.f(E(next.entity), next.value)
	}
}

func (h *typedHook[E, T]) trim() {
	if len(h.calls) == 0 {
		h.store.hookBytes -= budget.BytesOf(h.calls)
		h.calls = nil
	}
}

// pin keeps the references in the Go value at p alive, and returns their number.
func (s *Store) pin(c *schema.Component, p unsafe.Pointer) int {
	before := len(s.pins)
	for _, i := range c.Managed {
		f := &c.Fields[i]
		for _, h := range f.References(unsafe.Add(p, f.Offset)) {
			if ref := s.Cells.Find(h); ref != nil {
				ref.Held++
				s.pins = append(s.pins, h)
			}
		}
	}
	return len(s.pins) - before
}

// unpin gives up the oldest n pins.
func (s *Store) unpin(n int) {
	for _, h := range s.pins[s.nextPin:][:n] {
		s.Cells.Drop(h)
	}
	if s.nextPin += n; s.nextPin == len(s.pins) {
		s.pins, s.nextPin = s.pins[:0], 0
	}
}

// appendPins appends the pins, but for those that a Reset has ended.
func (s *Store) appendPins(holds []uint64) []uint64 {
	for _, h := range s.pins[s.nextPin:] {
		if s.Cells.Find(h) != nil {
			holds = append(holds, h)
		}
	}
	return holds
}

// voidHooks cancels the waiting calls, when the state that they tell of is gone.
func (s *Store) voidHooks() { s.void = s.waiting }

// trimHooks frees the memory that no waiting call uses.
func (s *Store) trimHooks() {
	for _, lists := range [...][][]hook{s.onAdd, s.onRemove} {
		for _, list := range lists {
			for _, h := range list {
				h.trim()
			}
		}
	}
	if len(s.Cells.Due) == 0 && len(s.pins) == 0 {
		s.Cells.Due, s.pins = nil, nil
	}
}
