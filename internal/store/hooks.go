package store

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// A hook's calls take their turn in Cells.Due, among the release callbacks. Each hook keeps its own arguments, in the
// same order, because only it knows their Go type.

// hooks is the hooks of a store, and what their waiting calls share.
type hooks struct {
	onAdd, onRemove [][]*hook // by component, in the order they were set
	everyHook       []*hook   // those, and any that is stopped and has calls waiting
	removalHooks    int
	waiting         int // calls that have not begun
	void            int // how many of the first of those are not to be made

	// A call holds the references in its value until it has ended. These are those of the call under way, whose
	// value the hook may change.
	pins []uint64

	expecting []*hook // those that have expected calls and not yet made room
	hookBytes int64   // that the hooks hold for arguments, with the elements of their slices
	hooksGrew bool    // since the last call ended
}

// A hook is not generic, because Go would compile its methods for every component of a program, with hooks or not.
type hook struct {
	store     *Store
	component *schema.Component
	run       func() // callNext, bound once so that queueing it allocates nothing

	// deliver takes the value out of a call, and calls the user's function. It is nil once the hook is stopped.
	deliver func(e uint64, value unsafe.Pointer)

	calls        reflect.Value  // a []call[T], as long as its capacity
	first        unsafe.Pointer // of calls
	size         uintptr        // of a call
	room         int            // the length of calls
	next, queued int
	expected     int
}

// A call gives the queue its layout, and the collector the places of its pointers. The fields are reached by hook.at.
type call[T any] struct {
	Value  T
	Entity uint64
}

// SetHook has f called for each value of a component that a row gains, or loses, until stop is called.
func SetHook[E ~uint64, T any](s *Store, op string, c *schema.Component, removal bool, f func(E, T)) (stop func()) {
	return s.setHook(op, c, removal, f == nil, (*[]call[T])(nil), func(e uint64, value unsafe.Pointer) {
		var v T
		v, *(*T)(value) = *(*T)(value), v
		f(E(e), v)
	})
}

func (s *Store) setHook(op string, c *schema.Component, removal, isNil bool, calls any, deliver func(uint64, unsafe.Pointer)) (stop func()) {
	if isNil {
		panic(fault.New(fault.ErrInvalid, op, "the function is nil").Of(c).Err())
	}
	t := reflect.TypeOf(calls).Elem()
	h := &hook{store: s, component: c, deliver: deliver, calls: reflect.New(t).Elem(), size: t.Elem().Size()}
	h.run = h.callNext
	s.editHooks(op, c, removal, func(list []*hook) []*hook { return append(list, h) })
	s.everyHook = append(slices.DeleteFunc(s.everyHook, func(h *hook) bool { return h.deliver == nil && h.queued == 0 }), h)
	return func() {
		s.editHooks("stop", c, removal, func(list []*hook) []*hook {
			return slices.DeleteFunc(list, func(other *hook) bool { return other == h })
		})
		h.deliver = nil
		h.trim()
	}
}

func (s *Store) editHooks(op string, c *schema.Component, removal bool, edit func([]*hook) []*hook) {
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
	*lists = append(*lists, make([][]*hook, max(int(c.ID)+1-len(*lists), 0))...)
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

func hooksOf(lists [][]*hook, id uint32) []*hook {
	if int(id) < len(lists) {
		return lists[id]
	}
	return nil
}

// at returns the parts of a call.
func (h *hook) at(i int) (value unsafe.Pointer, entity *uint64) {
	if i >= h.room {
		panic("store: no room was made for a hook's call")
	}
	value = unsafe.Add(h.first, uintptr(i)*h.size)
	return value, (*uint64)(unsafe.Add(value, h.size-unsafe.Sizeof(*entity)))
}

// makeRoom takes the memory for the arguments of the expected calls, and forgets their number. With unasked, the
// memory limit has no say.
func (h *hook) makeRoom(unasked bool) error {
	s, need := h.store, h.queued+h.expected
	if h.expected = 0; need <= h.room {
		return nil
	}
	room, err := s.Account.Capacity(h.room, need, int64(h.size), unasked)
	if err != nil {
		return err
	}
	grown := reflect.MakeSlice(h.calls.Type(), room, room)
	reflect.Copy(grown, h.calls)
	h.calls.Set(grown)
	s.hookBytes, s.hooksGrew = s.hookBytes+int64(room-h.room)*int64(h.size), true
	h.first, h.room = grown.UnsafePointer(), room
	return nil
}

// enqueue queues a call with the value in a row. m is nil for a sparse tag.
func (h *hook) enqueue(e uint64, m *table.Member, row int) {
	s, c := h.store, h.component
	value, entity := h.at(h.queued)
	h.queued++
	*entity = e
	if m != nil {
		s.Cells.LoadRow(c, m, row, value)
	}
	c.EachReference(value, s.Cells.Pin)
	s.hookBytes += elementBytes(c, value)
	s.Cells.Due = append(s.Cells.Due, h.run)
	s.waiting++
}

func (h *hook) callNext() {
	value, entity := h.at(h.next)
	s, wanted := h.store, h.store.void == 0 && h.deliver != nil
	s.hookBytes -= elementBytes(h.component, value)
	h.component.EachReference(value, func(ref uint64) { s.pins = append(s.pins, ref) })
	defer s.unpin()
	if !wanted {
		h.calls.Index(h.next).SetZero()
	}
	if h.next++; h.next == h.queued {
		h.next, h.queued = 0, 0
	}
	s.waiting--
	s.void = max(s.void-1, 0)
	if wanted {
		h.deliver(*entity, value)
	} else if h.deliver == nil {
		h.trim()
	}
}

// trim frees the memory for arguments, unless a call is waiting.
func (h *hook) trim() {
	if h.queued == 0 {
		h.store.hookBytes -= int64(h.room) * int64(h.size)
		h.calls.SetZero()
		h.first, h.room = nil, 0
	}
}

// unpin gives up the references of a call that has ended.
func (s *Store) unpin() {
	for _, ref := range s.pins {
		s.Cells.Drop(ref)
	}
	s.pins = s.pins[:0]
}

// appendPins appends the references that calls hold, but for those that a Reset has ended.
func (s *Store) appendPins(holds []uint64) []uint64 {
	pins := slices.Clone(s.pins)
	for _, h := range s.everyHook {
		for i := h.next; i < h.queued; i++ {
			value, _ := h.at(i)
			h.component.EachReference(value, func(ref uint64) { pins = append(pins, ref) })
		}
	}
	return append(holds, slices.DeleteFunc(pins, func(ref uint64) bool { return s.Cells.Find(ref) == nil })...)
}

// voidHooks cancels the waiting calls, when the state that they tell of is gone.
func (s *Store) voidHooks() { s.void = s.waiting }

// trimHooks frees the memory that no waiting call uses.
func (s *Store) trimHooks() {
	for _, h := range s.everyHook {
		h.trim()
	}
	if len(s.Cells.Due) == 0 && len(s.pins) == 0 {
		s.Cells.Due, s.pins = nil, nil
	}
}
