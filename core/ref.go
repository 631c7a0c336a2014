package core

import (
	"reflect"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// UniqueRef is a handle to a Go value that has one owner, for what a column cannot hold. The zero value is unset.
// In another world, and after [World.Reset], it is [ErrStale].
//
// Storing it in a field, or recording it in a command, hands it to the world. The world releases it when it is
// overwritten, removed or despawned, or when the command is skipped or discarded. Storing it in a second field
// or row is [ErrInvalid].
type UniqueRef[T any] struct {
	_      [0]*T
	handle schema.UniqueHandle
}

// NewUniqueRef returns a reference to payload. If onRelease is not nil, it runs once after the reference is
// released, when the outermost call or pass has ended. It may call the world.
func NewUniqueRef[T any](w *World, payload T, onRelease func(T)) (UniqueRef[T], error) {
	ref := cells.Ref{Payload: payload, Type: (*T)(nil), Unique: true}
	if onRelease != nil {
		ref.OnRelease = func() { onRelease(payload) }
	}
	h, err := w.newRef("NewUniqueRef", ref)
	return UniqueRef[T]{handle: schema.UniqueHandle(h)}, err
}

// Get returns the payload.
func (r UniqueRef[T]) Get(w *World) (T, error) {
	return payloadOf[T](w, "UniqueRef.Get", uint64(r.handle), true)
}

// Release ends a reference that the caller still owns. One that the world has been handed is [ErrInvalid].
func (r UniqueRef[T]) Release(w *World) error {
	const op = "UniqueRef.Release"
	ref, err := w.refToChange(op, uint64(r.handle), true, (*T)(nil))
	if err != nil {
		return err
	}
	if ref.Held > 0 {
		return fault.New(ErrInvalid, op, "the world owns the reference").Advise("overwrite or remove the field that holds it").Err()
	}
	w.store.Cells.End(uint64(r.handle))
	w.store.Settle()
	return nil
}

// SharedRef is a counted handle to a Go value. The zero value is unset. It starts with a count of 1, the
// caller's, and each field, element or command that holds it adds one. In another world, and after [World.Reset],
// it is [ErrStale] unless it is built-in.
type SharedRef[T any] struct {
	_      [0]*T
	handle schema.SharedHandle
}

// RefHandle is a [SharedRef] without its type. A built-in one is its slot. Any other is a number that the
// process never uses again, and that can differ from run to run.
type RefHandle uint64

// Released is a shared reference whose count has reached zero.
type Released struct {
	Handle  RefHandle
	Payload any
}

func sharedRef[T any](h uint64) SharedRef[T] { return SharedRef[T]{handle: schema.SharedHandle(h)} }

// NewSharedRef returns a new reference to payload, which must not be nil.
func NewSharedRef[T any](w *World, payload T) (SharedRef[T], error) {
	h, err := w.newRef("NewSharedRef", cells.Ref{Payload: payload, Type: (*T)(nil), Kept: 1})
	return sharedRef[T](h), err
}

// Intern returns the reference that it last returned for this pointer, without retaining it again, or a new one
// if that has been released.
func Intern[T any](w *World, payload *T) (SharedRef[*T], error) {
	if h := w.store.Cells.Interned(payload); h != 0 {
		return sharedRef[*T](h), nil
	}
	h, err := w.newRef("Intern", cells.Ref{Payload: payload, Type: (**T)(nil), Kept: 1, Interned: true})
	return sharedRef[*T](h), err
}

// BuiltinRef returns the reference to a static asset that the application keeps, in a slot from 1 to 1,023. It
// panics on any other. Fields hold it uncounted, it is the same in every world, and snapshots can save it. Get,
// Retain, Release and MarkChanged give [ErrBuiltin]: look the asset up by its Handle.
func BuiltinRef[T any](slot uint32) SharedRef[T] {
	if !builtin(uint64(slot)) {
		panic(fault.New(ErrInvalid, "BuiltinRef", "slot %d is not from 1 to %d", slot, schema.BuiltinSlots-1).Err())
	}
	return sharedRef[T](uint64(slot))
}

func builtin(h uint64) bool { return h > 0 && h < schema.BuiltinSlots }

// SharedRefOf returns the reference with a handle. It is [ErrInvalid] if the payload is not a T.
func SharedRefOf[T any](w *World, h RefHandle) (SharedRef[T], error) {
	if !builtin(uint64(h)) {
		if _, err := w.findRef("SharedRefOf", uint64(h), false, (*T)(nil)); err != nil {
			return SharedRef[T]{}, err
		}
	}
	return sharedRef[T](uint64(h)), nil
}

// Handle returns the reference without its type.
func (r SharedRef[T]) Handle() RefHandle { return RefHandle(r.handle) }

// Get returns the payload.
func (r SharedRef[T]) Get(w *World) (T, error) {
	return payloadOf[T](w, "SharedRef.Get", uint64(r.handle), false)
}

// Retain adds a count for the caller. It never revives a reference.
func (r SharedRef[T]) Retain(w *World) error {
	ref, err := w.refToChange("SharedRef.Retain", uint64(r.handle), false, (*T)(nil))
	if err == nil {
		ref.Kept++
	}
	return err
}

// Release gives up one of the caller's counts; a field's is [ErrInvalid]. The last release calls nothing. With
// [Options.KeepReleased] it leaves the payload for [World.DrainReleased].
func (r SharedRef[T]) Release(w *World) (last bool, err error) {
	const op = "SharedRef.Release"
	ref, err := w.refToChange(op, uint64(r.handle), false, (*T)(nil))
	if err != nil {
		return false, err
	}
	if ref.Kept == 0 {
		return false, fault.New(ErrInvalid, op, "all %d counts belong to fields and commands", ref.Held).Advise("release only what you made or retained").Err()
	}
	ref.Kept--
	if last = ref.Kept+ref.Held == 0; last {
		w.store.Cells.End(uint64(r.handle))
	}
	return last, nil
}

// Count returns the reference's count, or 0 if it is built-in or not live.
func (r SharedRef[T]) Count(w *World) int {
	w.store.MustBeMade()
	if ref := w.store.Cells.Find(uint64(r.handle)); ref != nil && !ref.Unique && ref.Type == any((*T)(nil)) {
		return ref.Kept + ref.Held
	}
	return 0
}

// DrainReleased appends all the shared references that have ended since its last call, oldest first, so that their
// payloads' owners can clean up. It panics unless the world has [Options.KeepReleased]. In a parallel pass it
// appends nothing, and leaves them for a later call.
func (w *World) DrainReleased(dst []Released) []Released {
	w.store.MustBeMade()
	if !w.options.KeepReleased {
		panic(fault.New(ErrInvalid, "DrainReleased", "the world keeps no released references").Advise("set Options.KeepReleased for NewWorld").Err())
	}
	if !w.store.InParallel() {
		w.store.Cells.Drain(func(r cells.Released) { dst = append(dst, Released{RefHandle(r.Handle), r.Payload}) })
	}
	return dst
}

func (w *World) newRef(op string, ref cells.Ref) (uint64, error) {
	if err := w.store.UsableWhileSaving(op); err != nil {
		return 0, err
	}
	if !ref.Unique && isNil(ref.Payload) {
		return 0, fault.New(ErrInvalid, op, "the payload is nil").Advise("the zero SharedRef stands for none").Err()
	}
	ref.Drained = !ref.Unique && w.options.KeepReleased
	h, err := w.store.Cells.New(ref)
	return h, fault.OutOfMemory(op, 0, err).Err()
}

func isNil(payload any) bool {
	switch v := reflect.ValueOf(payload); v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan:
		return v.IsNil()
	}
	return false
}

func payloadOf[T any](w *World, op string, h uint64, unique bool) (payload T, err error) {
	ref, err := w.findRef(op, h, unique, (*T)(nil))
	if err == nil {
		payload, _ = ref.Payload.(T) // fails only for a nil interface, which is T's zero value
	}
	return payload, err
}

// findRef returns the record of a live reference to the type that pointer points to.
func (w *World) findRef(op string, h uint64, unique bool, pointer any) (*cells.Ref, error) {
	w.store.MustBeMade()
	ref := w.store.Cells.Find(h)
	switch {
	case builtin(h):
		return nil, fault.New(ErrBuiltin, op, "slot %d names an asset that the application keeps", h).Advise("look it up by its Handle").Err()
	case w.store.Closed():
		return nil, fault.Closed(op).Err()
	case ref == nil:
		return nil, fault.New(ErrStale, op, "%v", cells.ErrStale).Err()
	case ref.Unique != unique || ref.Type != pointer:
		return nil, fault.New(ErrInvalid, op, "the handle names another kind of reference, to a %s", reflect.TypeOf(ref.Type).Elem()).Err()
	}
	return ref, nil
}

func (w *World) refToChange(op string, h uint64, unique bool, pointer any) (*cells.Ref, error) {
	ref, err := w.findRef(op, h, unique, pointer)
	if err != nil {
		return nil, err
	}
	return ref, w.store.UsableWhileSaving(op)
}
