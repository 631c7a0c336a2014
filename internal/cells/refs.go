package cells

import (
	"errors"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// refCost is the bytes charged for a reference's record and handle. Its payload is the application's.
const refCost = 160

// ErrTaken is the error for a unique reference that is wanted in a second place.
var ErrTaken = errors.New("the UniqueRef is stored in another field or row, or recorded in a command")

// ErrStale is the error for a reference that is not live.
var ErrStale = errors.New("the reference is unset or released, or is from another world or from before a Reset")

// Place is a field of an entity.
type Place struct {
	Entity uint64
	Field  *schema.Field
}

// Ref is the record of a reference.
type Ref struct {
	Payload   any
	Type      any    // a nil pointer to the payload's type, which compares without reflection
	OnRelease func() // of a unique reference; may be nil
	Unique    bool
	Interned  bool
	Drained   bool   // the last release of this shared reference waits for Drain
	Kept      int    // the caller's counts of a shared reference
	Held      int    // fields, elements and commands
	place     Place  // of a unique reference while it is held
	handle    uint64 // 0 in a record that is free
}

// Released is the last release of a shared reference.
type Released struct {
	Handle  uint64
	Payload any
}

// Refs is the references of one world.
type Refs struct {
	// Due is the release callbacks that have yet to run, in order.
	Due []func()

	account  *budget.Account
	handles  handles
	ids      slots.Table // of the records
	refs     slots.Paged[Ref]
	interned map[any]uint64
	released []Released
}

// References returns the number of live references.
func (r *Refs) References() int { return r.ids.Issued() }

// New issues a handle for a record.
func (r *Refs) New(ref Ref) (uint64, error) {
	if err := r.account.Charge(refCost); err != nil {
		return 0, err
	}
	r.ids.MakeRoom()
	id := r.ids.Acquire(0, 0)
	r.refs.Cover(slots.Slot(id))
	h := r.handles.issue(slots.Slot(id))
	ref.handle = h
	*r.refs.At(slots.Slot(id)) = ref
	if ref.Interned {
		if r.interned == nil {
			r.interned = map[any]uint64{}
		}
		r.interned[ref.Payload] = h
	}
	return h, nil
}

// Interned returns the live handle that was interned for a pointer, or 0.
func (r *Refs) Interned(pointer any) uint64 { return r.interned[pointer] }

// Find returns the record of a live reference, or nil.
func (r *Refs) Find(h uint64) *Ref {
	if record, live := r.handles.find(h); live {
		return r.refs.At(record)
	}
	return nil
}

// Hold counts a field, element or command that holds a reference. A unique one can be held for only one place,
// but there any number of times. Zero and built-in handles are not counted.
func (r *Refs) Hold(h uint64, unique bool, place Place) error {
	if h < schema.BuiltinSlots {
		return nil
	}
	ref := r.Find(h)
	switch {
	case ref == nil || ref.Unique != unique:
		return ErrStale
	case unique && ref.Held > 0 && ref.place != place:
		return ErrTaken
	case unique:
		ref.place = place
	}
	ref.Held++
	return nil
}

// Pin adds a hold on a reference of either kind, wherever it is. Like Drop, it passes over one that is not live.
func (r *Refs) Pin(h uint64) {
	if ref := r.Find(h); ref != nil {
		ref.Held++
	}
}

// Unhold reverses Hold, and ends no reference.
func (r *Refs) Unhold(h uint64) {
	if ref := r.Find(h); ref != nil {
		ref.Held--
	}
}

// Drop gives up one hold, and ends the reference if nothing else keeps it.
func (r *Refs) Drop(h uint64) {
	if ref := r.Find(h); ref != nil {
		if ref.Held--; ref.Held+ref.Kept == 0 {
			r.End(h)
		}
	}
}

// End ends a live reference, and queues its callback or its payload.
func (r *Refs) End(h uint64) {
	record, _ := r.handles.find(h)
	ref := r.refs.At(record)
	switch {
	case ref.OnRelease != nil:
		r.Due = append(r.Due, ref.OnRelease)
	case ref.Drained:
		r.released = append(r.released, Released{h, ref.Payload})
	}
	if ref.Interned {
		delete(r.interned, ref.Payload)
	}
	*ref = Ref{}
	r.handles.release(h)
	r.ids.Release(record)
	r.account.Credit(refCost)
}

// EndAll ends every reference in the order of their records, whatever holds it.
func (r *Refs) EndAll() {
	for i := range uint32(len(r.ids.Records)) {
		if h := r.refs.At(i).handle; h != 0 {
			r.End(h)
		}
	}
	r.ids = slots.Table{Records: r.ids.Records[:0]}
}

// Drain hands over the last releases of shared references, oldest first.
func (r *Refs) Drain(take func(Released)) {
	for _, released := range r.released {
		take(released)
	}
	clear(r.released)
	r.released = r.released[:0]
}
