package core

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Field is one column of a component, with elements of type F.
type Field[F any] struct {
	_ [0]*F
	fieldRef
}

// fieldRef is packed into two words, so that it and a Span are both passed in registers.
type fieldRef struct {
	component uint32
	packed    uint64
}

func refOf(c *schema.Component, field int) fieldRef {
	f := &c.Fields[field]
	packed := uint64(field)<<32 | uint64(f.Kind)<<48 | uint64(c.CheckOf(field))<<56
	if f.Kind.Viewable() {
		packed |= uint64(f.Serial)
	}
	return fieldRef{c.ID, packed}
}

// serial is 0 if the column does not hold the field's Go value.
func (f fieldRef) serial() uint32      { return uint32(f.packed) }
func (f fieldRef) index() int          { return int(uint16(f.packed >> 32)) }
func (f fieldRef) kind() schema.Kind   { return schema.Kind(f.packed >> 48) }
func (f fieldRef) check() schema.Check { return schema.Check(f.packed >> 56) }

// Generic code inlines a function of an internal package into a user's package only if an ordinary inlinable
// function here calls it too. These wrappers exist for that, and keep calls out of Get, Set, Read and Mut.
func locateBase(g *table.Graph, e uint64, serial uint32) (unsafe.Pointer, uint32) {
	return g.Locate(e, serial)
}

func (w *World) readable(id uint32) bool { return w.store.Readable(id) }

func (w *World) unwatched() bool { return w.store.Unwatched() }

func (f fieldRef) passes(v unsafe.Pointer, size uintptr) bool { return f.check().Passes(v, size) }

// FieldOf returns the field of def at a path such as "X" or "Pos.X"; the path is "" for a component that is no
// struct. F is the field's type or its underlying type. FieldOf panics if there is no such field.
func FieldOf[F any](def Def, path string) Field[F] {
	return Field[F]{fieldRef: findField(schemaOf(def), path, reflect.TypeFor[F]())}
}

func findField(c *schema.Component, path string, want reflect.Type) fieldRef {
	i := c.Field(path)
	if i < 0 || !schema.Accepts(c.Fields[i].Type, want) {
		var fields []string
		for _, f := range c.Fields {
			fields = append(fields, fmt.Sprintf("%q %s", f.Path, f.Type))
		}
		panic(fault.New(ErrInvalid, "FieldOf", "it has no field %q of type %s", path, want).Of(c).
			Advise("its fields are [%s]", strings.Join(fields, ", ")).Err())
	}
	return refOf(c, i)
}

func (f fieldRef) def() *schema.Component {
	if f.component == 0 {
		panic(fault.New(ErrInvalid, "Field", "the field is zero").Advise("make it with core.FieldOf before it is used").Err())
	}
	return schema.ByID(f.component)
}

// Def returns the component that the field is part of.
func (f Field[F]) Def() Def { return defOf(f.def()) }

// Read returns the span's rows of the column, to be read only. The query must have a [Read], [Write] or
// [Optional] term for the component; where an optional one is absent, the result is nil. The view is good
// until rows move. Strings and slices have no such view: use [Component.At] or [Field.ViewAt].
func (f Field[F]) Read(s Span) []F {
	if g := s.grant(f.component); g != nil && f.index() < len(g.Columns) && f.kind().Viewable() {
		return view[F](&g.Columns[f.index()], s)
	}
	f.noView("Read", s, false)
	return nil
}

// Mut returns the span's rows of the column, to be written. The query must have a [Write] term for the component.
// Mut marks all of those rows [Changed]. Writes through the view are not checked for NaN or against an [Enum].
// Strings, slices, references and a relation's target have no such view: use [Component.SetAt].
func (f Field[F]) Mut(s Span) []F {
	if g := s.grant(f.component); g != nil && g.Write && f.index() < len(g.Columns) && f.kind() == schema.Plain {
		if s.watched() {
			s.s.BeforeMut(f.component)
		}
		return view[F](&g.Columns[f.index()], s)
	}
	f.noView("Mut", s, true)
	return nil
}

func view[F any](c *table.Column, s Span) []F {
	var zero F
	if table.Debug {
		s.s.Match.Table.NoteView()
	}
	// The rows are within the column, so the checks of unsafe.Slice would only slow a pass over small tables down.
	header := struct {
		first    unsafe.Pointer
		len, cap int
	}{unsafe.Add(c.Base, uintptr(s.s.Rows.Lo)*unsafe.Sizeof(zero)), s.s.Len(), s.s.Len()}
	return *(*[]F)(unsafe.Pointer(&header))
}

// noView panics with the reason why the span has no view of the field, unless nil is the right view.
func (f fieldRef) noView(op string, s Span, write bool) {
	c := f.def()
	if !f.kind().Viewable() || write && f.kind() != schema.Plain {
		panic(fault.New(ErrInvalid, op, "a %s has no such view", c.Fields[f.index()].Type).In(c, f.index()).Advise("use the component's At and SetAt").Err())
	}
	if s.s.Match != nil {
		s.s.MustGrant(op, c, write)
	}
}

// Get returns e's value of the field. A slice is a copy, which [Field.View] avoids.
func (f Field[F]) Get(w *World, e Entity) (F, error) {
	return inlinedRead(func() (F, error) {
		if base, row := locateBase(&w.store.Graph, uint64(e), f.serial()); base != nil && w.readable(f.component) {
			return *(*F)(unsafe.Add(base, uintptr(row)*unsafe.Sizeof(*new(F)))), nil
		}
		return f.get(w, e)
	})
}

// inlinedRead gets a fast path into the user's loop: Go inlines a literal that is called once at ten times the size
// of a function.
func inlinedRead[F any](read func() (F, error)) (F, error) { return read() }

func (f Field[F]) get(w *World, e Entity) (v F, err error) {
	if rec := w.find(e); rec != nil && w.readable(f.component) {
		if m := w.store.Graph.Tables[rec.Owner].Member(f.component); m != nil {
			return f.load(&w.store, &m.Columns[f.index()], int(rec.Index)), nil
		}
	}
	m, row, err := w.store.Locate("Get", uint64(e), f.def())
	if err == nil {
		v = f.load(&w.store, &m.Columns[f.index()], row)
	}
	return v, err
}

func (f Field[F]) load(st *store.Store, column *table.Column, row int) (v F) {
	if f.kind().Viewable() {
		return *(*F)(column.At(row))
	}
	st.Cells.Load(&f.def().Fields[f.index()], *column.Cell(row), unsafe.Pointer(&v))
	return v
}

// Set checks v and makes it e's value of the field.
func (f Field[F]) Set(w *World, e Entity, v F) error {
	if rec := w.find(e); rec != nil && w.unwatched() && f.passes(unsafe.Pointer(&v), unsafe.Sizeof(v)) {
		if m := w.store.Graph.Tables[rec.Owner].Member(f.component); m != nil {
			*(*F)(unsafe.Add(m.Columns[f.index()].Base, uintptr(rec.Index)*unsafe.Sizeof(v))) = v
			return nil
		}
	}
	return f.set(w, e, unsafe.Pointer(&v))
}

func (f fieldRef) set(w *World, e Entity, v unsafe.Pointer) error {
	return w.store.SetField(uint64(e), f.def(), f.index(), v)
}

// Append checks the values and adds them to the end of e's slice, in amortised constant time for each. They may
// be a view of that slice.
func Append[E any](f Field[[]E], w *World, e Entity, values ...E) error {
	return w.store.AppendField(uint64(e), f.def(), f.index(), unsafe.Pointer(&values))
}

// Gather sets dst[i] to the field of entities[i]. The two may overlap. Slices are copies.
// After an error, dst is as it was.
func (f Field[F]) Gather(w *World, entities []Entity, dst []F) error {
	const op = "Gather"
	c := f.def()
	if len(dst) < len(entities) {
		return fault.New(ErrInvalid, op, "dst has room for %d of %d values", len(dst), len(entities)).In(c, f.index()).Err()
	}
	if err := w.store.LocateAll(op, asHandles(entities), c); err != nil {
		return err
	}
	// A dst that starts within entities would overwrite handles that have been checked and not yet read.
	if at := uintptr(unsafe.Pointer(unsafe.SliceData(dst))) - uintptr(unsafe.Pointer(unsafe.SliceData(entities))); at != 0 && at/8 < uintptr(len(entities)) {
		entities = slices.Clone(entities)
	}
	records, owner := w.store.Graph.Entities.Records, table.Dormant
	var column *table.Column
	for i, e := range entities {
		rec := &records[e.Slot()]
		if rec.Owner != owner {
			owner, column = rec.Owner, &w.store.Graph.Tables[rec.Owner].Member(c.ID).Columns[f.index()]
		}
		dst[i] = f.load(&w.store, column, int(rec.Index))
	}
	return nil
}

// View is [Field.Get] without the copy of a slice. The slice is the world's own memory, to be read only, and is good
// until rows move or the field is written.
func (f Field[F]) View(w *World, e Entity) (v F, err error) {
	m, row, err := w.store.Locate("View", uint64(e), f.def())
	if err == nil {
		v = f.viewRow(&w.store, &m.Columns[f.index()], row)
	}
	return v, err
}

// ViewAt is [Field.View] for a row of the span. The query must have a [Read], [Write] or [Optional] term for the
// component. Where an optional one is absent, ViewAt gives the zero value.
func (f Field[F]) ViewAt(s Span, row int) (v F) {
	if g := s.s.RowGrant("ViewAt", f.def(), row, false); g.Member != nil {
		v = f.viewRow(s.s.Match.Store, &g.Columns[f.index()], s.s.Lo()+row)
	}
	return v
}

func (f Field[F]) viewRow(st *store.Store, column *table.Column, row int) (v F) {
	if f.kind().Viewable() {
		return f.load(st, column, row)
	}
	st.Cells.View(&f.def().Fields[f.index()], *column.Cell(row), unsafe.Pointer(&v))
	return v
}
