package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Lookup is access by handle to one component in one world. It is cheap to make, in a block too, and stays good
// when rows move. A row kernel can take one as a parameter, and call Get in vector code.
type Lookup[T any] struct {
	_     [0]*T
	store *store.Store
	dir   *table.Directory
}

// FieldLookup is a [Lookup] for one field.
type FieldLookup[F any] struct {
	_     [0]*F
	store *store.Store
	dir   *table.Directory
	field lookupField
}

// lookupField is the index of a field, and the same for each fast path unless that is closed to it.
type lookupField struct{ index, read, write uint32 }

// In returns a lookup of the component in w.
func (c *Component[T]) In(w *World) Lookup[T] {
	return Lookup[T]{store: &w.store, dir: w.store.Directory(c.id())}
}

// In returns a lookup of the relation in w.
func (r *Relation[T]) In(w *World) Lookup[T] { return r.c.In(w) }

// In returns a lookup of the field in w.
func (f Field[F]) In(w *World) FieldLookup[F] {
	field := lookupField{uint32(f.index()), table.NoField, table.NoField}
	if f.kind().Viewable() {
		field.read = field.index
	}
	if f.kind() == schema.Plain && !table.Debug {
		field.write = field.index
	}
	return FieldLookup[F]{store: &w.store, dir: w.store.Directory(f.def().ID), field: field}
}

// Go inlines a function literal that is called once at ten times the size of a function, and a function that only
// passes one on is small. So what a method hands to these is inlined into the user's loop, where a call would double
// its cost.
func inlined[R any](f func() R) R                    { return f() }
func inlinedGet[T any](f func() (T, bool)) (T, bool) { return f() }

// These let generic code inline the calls in them, as locateBase does.
func current(s *store.Store, e Entity) bool                         { return s.Graph.Current(uint64(e)) }
func record(s *store.Store, e Entity) *slots.Record                 { return s.Graph.CurrentRecord(uint64(e)) }
func wordsAt(d *table.Directory, i uint64) *unsafe.Pointer          { return d.Words(i) }
func listed(d *table.Directory, r *slots.Record, field uint32) bool { return d.Has(r.Owner, field) }
func entry(d *table.Directory, r *slots.Record, field uint32) *unsafe.Pointer {
	return d.Entry(r.Owner, field)
}
func readable(s *store.Store, d *table.Directory) bool { return s.Readable(d.ID) }
func settled(s *store.Store, r *slots.Record) bool     { return s.OutsideLevel(r) }
func unwatched(s *store.Store) bool                    { return s.Unwatched() }
func loadWord(v unsafe.Pointer, bases *unsafe.Pointer, row uint32, i, size uintptr) {
	table.CopyWord(unsafe.Add(v, i*size), table.Element(bases, i, row, size), size)
}
func storeWord(v unsafe.Pointer, bases *unsafe.Pointer, row uint32, i, size uintptr) {
	table.CopyWord(table.Element(bases, i, row, size), unsafe.Add(v, i*size), size)
}
func element(bases *unsafe.Pointer, r *slots.Record, size uintptr) unsafe.Pointer {
	return table.Element(bases, 0, r.Index, size)
}
func magnitude(v unsafe.Pointer, i, size uintptr) uint64 {
	return table.Magnitude(unsafe.Add(v, i*size), size)
}

// Get returns e's value, or false if e is zero or dead or lacks the component. A slice in the value is a copy.
// Get panics with [ErrLocked] if a parallel pass is writing that value.
func (l Lookup[T]) Get(e Entity) (T, bool) {
	return inlinedGet(func() (none T, ok bool) {
		if !current(l.store, e) {
			return none, false
		}
		var v T
		size, words := unsafe.Alignof(v), unsafe.Sizeof(v)/unsafe.Alignof(v)
		r := record(l.store, e)
		at := uint64(r.Owner) * uint64(words)
		if at >= l.dir.Loadable {
			if l.dir.Word == 0 {
				return l.get(e)
			}
			return none, false
		}
		p, bases, row := unsafe.Pointer(&v), wordsAt(l.dir, at), r.Index
		if *bases == nil {
			return none, false
		}
		if !readable(l.store, l.dir) && !settled(l.store, r) {
			return l.get(e)
		}
		loadWord(p, bases, row, 0, size)
		if words > 1 { // Go unrolls no loop, and most components have few fields
			loadWord(p, bases, row, 1, size)
		}
		if words > 2 {
			loadWord(p, bases, row, 2, size)
		}
		for i := uintptr(3); i < words; i++ {
			loadWord(p, bases, row, i, size)
		}
		return v, true
	})
}

//go:noinline
func (l Lookup[T]) get(e Entity) (v T, ok bool) {
	ok = l.store.Look(uint64(e), l.dir.Component, unsafe.Pointer(&v))
	return v, ok
}

// Set is [World.Set] for the component.
func (l Lookup[T]) Set(e Entity, v T) error {
	return inlined(func() error {
		own := v // only this copy has to be in memory
		p, size, words, limit := unsafe.Pointer(&own), unsafe.Alignof(v), unsafe.Sizeof(v)/unsafe.Alignof(v), l.dir.Limit
		if !current(l.store, e) || !unwatched(l.store) {
			return l.set(e, v)
		}
		r := record(l.store, e)
		at := uint64(r.Owner) * uint64(words)
		if at >= l.dir.Storable || magnitude(p, 0, size) > limit || words > 1 && magnitude(p, 1, size) > limit {
			return l.set(e, v)
		}
		for i := uintptr(2); i < words; i++ {
			if magnitude(p, i, size) > limit {
				return l.set(e, v)
			}
		}
		bases, row := wordsAt(l.dir, at), r.Index
		if *bases == nil {
			return l.set(e, v)
		}
		storeWord(p, bases, row, 0, size)
		if words > 1 {
			storeWord(p, bases, row, 1, size)
		}
		for i := uintptr(2); i < words; i++ {
			storeWord(p, bases, row, i, size)
		}
		return nil
	})
}

//go:noinline
func (l Lookup[T]) set(e Entity, v T) error {
	return l.store.Write(store.Set, uint64(e), []schema.Value{{ID: l.dir.ID, Data: unsafe.Pointer(&v)}})
}

// Get is [Lookup.Get] for the field.
func (l FieldLookup[F]) Get(e Entity) (F, bool) {
	return inlinedGet(func() (none F, ok bool) {
		if !current(l.store, e) {
			return none, false
		}
		if r := record(l.store, e); listed(l.dir, r, l.field.read) {
			if readable(l.store, l.dir) || settled(l.store, r) {
				return *(*F)(element(entry(l.dir, r, l.field.read), r, unsafe.Sizeof(none))), true
			}
		} else if l.field.read != table.NoField {
			return none, false
		}
		var v F
		ok = l.store.LookField(uint64(e), l.dir.Component, int(l.field.index), unsafe.Pointer(&v))
		return v, ok
	})
}

// Gather does a Get of each of the entities into dst and found, and returns how many it found. The others get the
// zero value. Found may be nil, and dst may be entities itself. Gather panics if either is too short.
func (l FieldLookup[F]) Gather(entities []Entity, dst []F, found []bool) (n int) {
	if len(dst) < len(entities) || found != nil && len(found) < len(entities) {
		panic(fault.New(ErrInvalid, "Gather", "dst or found has no room for %d values", len(entities)).In(l.dir.Component, int(l.field.index)).Err())
	}
	for i, e := range entities {
		v, ok := l.Get(e)
		dst[i] = v
		if ok {
			n++
		}
		if found != nil {
			found[i] = ok
		}
	}
	return n
}

// Ptr is [Field.Mut] for one row: it marks the row [Changed], and returns the address of e's field, which is good
// until rows move. That is nil if e is zero or dead or lacks the component. Ptr panics with [ErrLocked] in a parallel
// pass, where an [Adder] serves, and for a field that Mut has no view of.
func (l FieldLookup[F]) Ptr(e Entity) *F {
	return inlined(func() (p *F) {
		if !current(l.store, e) {
			return nil
		}
		if r := record(l.store, e); listed(l.dir, r, l.field.write) {
			if unwatched(l.store) {
				return (*F)(element(entry(l.dir, r, l.field.write), r, unsafe.Sizeof(*p)))
			}
		} else if l.field.write != table.NoField {
			return nil
		}
		return (*F)(l.store.Point(uint64(e), l.dir.Component, int(l.field.index)))
	})
}

// ForKernel is for generated code, and may change in any release.
func (l Lookup[T]) ForKernel() (view table.View, ok bool) {
	return l.store.View(l.dir, 0, schema.MaxFields)
}

// ForKernel is for generated code, and may change in any release.
func (l FieldLookup[F]) ForKernel() (view table.View, ok bool) {
	return l.store.View(l.dir, int(l.field.index), int(l.field.index)+1)
}
