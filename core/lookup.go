package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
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
	store *store.Store
	dir   *table.Directory
	field Field[F]
}

// In returns a lookup of the component in w.
func (c *Component[T]) In(w *World) Lookup[T] {
	return Lookup[T]{store: &w.store, dir: w.store.Directory(c.id())}
}

// In returns a lookup of the relation in w.
func (r *Relation[T]) In(w *World) Lookup[T] { return r.c.In(w) }

// In returns a lookup of the field in w.
func (f Field[F]) In(w *World) FieldLookup[F] {
	return FieldLookup[F]{&w.store, w.store.Directory(f.def().ID), f}
}

// These let generic code inline the calls in them, as locateBase does.
func findBase(s *store.Store, d *table.Directory, e Entity, field int) (*unsafe.Pointer, uintptr) {
	return s.Graph.Find(d, uint64(e), field)
}
func readable(s *store.Store, d *table.Directory) bool { return s.Readable(d.Component.ID) }
func unwatched(s *store.Store) bool                    { return s.Unwatched() }

// word returns the address of a row's field in a component whose fields all have the type W.
func word[W any](bases *unsafe.Pointer, field, row uintptr) *W {
	return (*W)(unsafe.Add(*(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(bases), field*unsafe.Sizeof(*bases))), row*unsafe.Sizeof(*new(W))))
}

// Get returns e's value, or false if e is zero or dead or lacks the component. A slice in the value is a copy.
// Get panics with [ErrLocked] if a parallel pass is writing that value.
func (l Lookup[T]) Get(e Entity) (v T, ok bool) {
	d, p := l.dir, unsafe.Pointer(&v)
	if d.Word == 0 || !readable(l.store, d) {
		ok = l.store.Look(uint64(e), d.Component, p)
		return v, ok
	}
	bases, row := findBase(l.store, d, e, 0)
	switch {
	case bases == nil:
		return v, false
	case unsafe.Alignof(v) == 8:
		for i := range unsafe.Sizeof(v) / 8 {
			*(*uint64)(unsafe.Add(p, 8*i)) = *word[uint64](bases, i, row)
		}
	default:
		for i := range unsafe.Sizeof(v) / 4 {
			*(*uint32)(unsafe.Add(p, 4*i)) = *word[uint32](bases, i, row)
		}
	}
	return v, true
}

// Set is [World.Set] for the component.
func (l Lookup[T]) Set(e Entity, v T) error {
	d, p := l.dir, unsafe.Pointer(&v)
	if bases, row := findBase(l.store, d, e, 0); bases != nil && unwatched(l.store) && passesWords(d.Check, p, unsafe.Sizeof(v), unsafe.Alignof(v)) {
		for i := range unsafe.Sizeof(v) / unsafe.Alignof(v) {
			if unsafe.Alignof(v) == 8 {
				*word[uint64](bases, i, row) = *(*uint64)(unsafe.Add(p, 8*i))
			} else {
				*word[uint32](bases, i, row) = *(*uint32)(unsafe.Add(p, 4*i))
			}
		}
		return nil
	}
	return l.store.Write(store.Set, uint64(e), []schema.Value{{ID: d.Component.ID, Data: p}})
}

func passesWords(k schema.Check, p unsafe.Pointer, size, word uintptr) bool {
	for at := uintptr(0); at < size && k == schema.CheckFloat; at += word {
		if word == 8 && *(*float64)(unsafe.Add(p, at)) != *(*float64)(unsafe.Add(p, at)) ||
			word == 4 && *(*float32)(unsafe.Add(p, at)) != *(*float32)(unsafe.Add(p, at)) {
			return false
		}
	}
	return k != schema.CheckSlowly
}

// Get is [Lookup.Get] for the field.
func (l FieldLookup[F]) Get(e Entity) (v F, ok bool) {
	base, row := findBase(l.store, l.dir, e, l.field.index())
	if base == nil {
		return v, false
	}
	if l.field.serial() != 0 && readable(l.store, l.dir) {
		return *word[F](base, 0, row), true
	}
	return l.get(e), true
}

func (l FieldLookup[F]) get(e Entity) (v F) {
	l.store.LookField(uint64(e), l.dir.Component, l.field.index(), unsafe.Pointer(&v))
	return v
}

// Gather does a Get of each of the entities into dst and found, and returns how many it found. The others get the
// zero value. Found may be nil, and dst may be entities itself. Gather panics if either is too short.
func (l FieldLookup[F]) Gather(entities []Entity, dst []F, found []bool) (n int) {
	if len(dst) < len(entities) || found != nil && len(found) < len(entities) {
		panic(fault.New(ErrInvalid, "Gather", "dst or found has no room for %d values", len(entities)).In(l.dir.Component, l.field.index()).Err())
	}
	for i, e := range entities {
		v, ok := l.Get(e)
		if dst[i] = v; ok {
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
	base, row := findBase(l.store, l.dir, e, l.field.index())
	if base == nil {
		return nil
	}
	p := word[F](base, 0, row)
	if !unwatched(l.store) || l.field.kind() != schema.Plain || table.Debug {
		l.store.BeforePtr(uint64(e), l.dir.Component, l.field.index())
	}
	return p
}

// ForKernel is for generated code, and may change in any release.
func (l Lookup[T]) ForKernel() (view table.View, ok bool) {
	if l.dir == nil {
		return view, false
	}
	return l.store.View(l.dir, 0, len(l.dir.Component.Fields))
}

// ForKernel is for generated code, and may change in any release.
func (l FieldLookup[F]) ForKernel() (view table.View, ok bool) {
	if l.dir == nil {
		return view, false
	}
	return l.store.View(l.dir, l.field.index(), l.field.index()+1)
}
