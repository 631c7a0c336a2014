package core

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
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
func (f fieldRef) serial() uint32     { return uint32(f.packed) }
func (f fieldRef) index() int         { return int(uint16(f.packed >> 32)) }
func (f fieldRef) kind() schema.Kind  { return schema.Kind(f.packed >> 48) }
func (f fieldRef) gate() schema.Check { return schema.Check(f.packed >> 56) }

// Generic code inlines a function of an internal package into a user's package only if an ordinary inlinable
// function here calls it too. These two are that, for Get and Set.
func locateBase(g *table.Graph, e uint64, serial uint32) (unsafe.Pointer, uint32) {
	return g.Locate(e, serial)
}

func (f fieldRef) passes(v unsafe.Pointer, size uintptr) bool { return f.gate().Passes(v, size) }

// FieldOf returns the field of def at a path such as "X" or "Pos.X"; the path is "" for a component that is no
// struct. F is the field's type or its underlying type. FieldOf panics if there is no such field.
func FieldOf[F any](def Def, path string) Field[F] {
	c, want := schemaOf(def), reflect.TypeFor[F]()
	i := c.Field(path)
	if i < 0 || !schema.Accepts(c.Fields[i].Type, want) {
		var fields []string
		for _, f := range c.Fields {
			fields = append(fields, fmt.Sprintf("%q %s", f.Path, f.Type))
		}
		panic(fail(ErrInvalid, "FieldOf", "it has no field %q of type %s", path, want).of(c).
			hint("its fields are [%s]", strings.Join(fields, ", ")))
	}
	return Field[F]{fieldRef: refOf(c, i)}
}

func (f fieldRef) def() *schema.Component {
	if f.component == 0 {
		panic(fail(ErrInvalid, "Field", "the field is zero").hint("make it with core.FieldOf before it is used"))
	}
	return schema.ByID(f.component)
}

// Read returns the span's rows of the column, to be read only. The query must have a [Read], [Write] or
// [Optional] term for the component; where an optional one is absent, the result is nil. The view is good
// until rows move. Strings and slices have no such view: use [Component.At] or [Field.ViewAt].
func (f Field[F]) Read(s Span) []F {
	if g := s.grant(f.component); g != nil && f.index() < len(g.columns) && f.kind().Viewable() {
		return view[F](&g.columns[f.index()], s)
	}
	f.noView("Read", s, false)
	return nil
}

// Mut returns the span's rows of the column, to be written. The query must have a [Write] term for the component.
// Mut marks all of those rows [Changed]. Writes through the view are not checked for NaN or against an [Enum].
// Strings, slices, references and a relation's target have no such view: use [Component.SetAt].
func (f Field[F]) Mut(s Span) []F {
	if g := s.grant(f.component); g != nil && g.write && f.index() < len(g.columns) && f.kind() == schema.Plain {
		if w := s.match.world; w.halted() || w.tracking {
			s.beforeMut(f.component)
		}
		return view[F](&g.columns[f.index()], s)
	}
	f.noView("Mut", s, true)
	return nil
}

func view[F any](c *table.Column, s Span) []F {
	var zero F
	if table.Debug {
		s.match.table.NoteView()
	}
	return unsafe.Slice((*F)(unsafe.Add(c.Base, uintptr(s.rows.Lo)*unsafe.Sizeof(zero))), s.rows.Hi-s.rows.Lo)
}

// noView panics with the reason why the span has no view of the field, unless nil is the right view.
func (f fieldRef) noView(op string, s Span, write bool) {
	c := f.def()
	if !f.kind().Viewable() || write && f.kind() != schema.Plain {
		panic(fail(ErrInvalid, op, "a %s has no such view", c.Fields[f.index()].Type).in(c, f.index()).hint("use the component's At and SetAt"))
	}
	if s.match != nil {
		s.mustGrant(op, c, write)
	}
}

// Get returns e's value of the field. A slice is a copy, which [Field.View] avoids.
func (f Field[F]) Get(w *World, e Entity) (v F, err error) {
	if base, row := locateBase(&w.graph, uint64(e), f.serial()); base != nil && w.readable(f.component) {
		return *(*F)(unsafe.Add(base, uintptr(row)*unsafe.Sizeof(v))), nil
	}
	return f.get(w, e)
}

func (f Field[F]) get(w *World, e Entity) (v F, err error) {
	if rec := w.find(e); rec != nil && w.readable(f.component) {
		if m := w.graph.Tables[rec.Owner].Member(f.component); m != nil {
			return f.load(w, &m.Columns[f.index()], int(rec.Index)), nil
		}
	}
	m, row, err := w.locate("Get", e, f.def())
	if err == nil {
		v = f.load(w, &m.Columns[f.index()], row)
	}
	return v, err
}

func (f Field[F]) load(w *World, column *table.Column, row int) (v F) {
	if f.kind().Viewable() {
		return *(*F)(column.At(row))
	}
	w.cells.Load(&f.def().Fields[f.index()], *column.Cell(row), unsafe.Pointer(&v))
	return v
}

// Set checks v and makes it e's value of the field.
func (f Field[F]) Set(w *World, e Entity, v F) error {
	if rec := w.find(e); rec != nil && !w.halted() && !w.observed && f.passes(unsafe.Pointer(&v), unsafe.Sizeof(v)) {
		if m := w.graph.Tables[rec.Owner].Member(f.component); m != nil {
			*(*F)(unsafe.Add(m.Columns[f.index()].Base, uintptr(rec.Index)*unsafe.Sizeof(v))) = v
			return nil
		}
	}
	return f.set(w, e, unsafe.Pointer(&v))
}

func (f fieldRef) set(w *World, e Entity, v unsafe.Pointer) error {
	const op = "Set"
	c := f.def()
	column, row, err := f.locateForWrite(op, w, e, c, v)
	switch {
	case err != nil:
	case f.kind() == schema.Plain:
		column.Store(row, v)
	case f.kind() == schema.Link:
		err = w.relink(op, e, c, column.Cell(row), *(*uint64)(v))
	default:
		err = w.setCell(op, e, c, f.index(), column.Cell(row), v)
	}
	if err != nil {
		return err
	}
	if w.observed {
		w.noteWrite(ComponentChanged, e, c)
	}
	w.settle()
	return nil
}

// locateForWrite finds the field of e, and puts the Go value at v through the gate.
func (f fieldRef) locateForWrite(op string, w *World, e Entity, c *schema.Component, v unsafe.Pointer) (*table.Column, int, error) {
	rec := w.find(e)
	if rec == nil || w.halted() {
		return nil, 0, w.refuse(op, e)
	}
	m := w.graph.Tables[rec.Owner].Member(c.ID)
	if m == nil {
		return nil, 0, missing(op, e, c)
	}
	if f.kind() == schema.Plain || f.kind() == schema.Slice { // only those hold numbers
		if reason := c.FieldRefusal(f.index(), v); reason != "" {
			return nil, 0, badValue(op, e, c, f.index(), reason)
		}
	}
	return &m.Columns[f.index()], int(rec.Index), nil
}

// Append checks the values and adds them to the end of e's slice, in amortised constant time for each. They may
// be a view of that slice.
func Append[E any](f Field[[]E], w *World, e Entity, values ...E) error {
	return f.append(w, e, unsafe.Pointer(&values))
}

func (f fieldRef) append(w *World, e Entity, values unsafe.Pointer) error {
	const op = "Append"
	c := f.def()
	column, row, err := f.locateForWrite(op, w, e, c, values)
	if err != nil {
		return err
	}
	field := &c.Fields[f.index()]
	cell, err := w.cells.Append(field, *column.Cell(row), field.SliceBytes(values))
	if err != nil {
		return cellError(op, e, c, f.index(), err)
	}
	*column.Cell(row) = cell
	if w.observed {
		w.noteWrite(ComponentChanged, e, c)
	}
	return nil
}

// Gather sets dst[i] to the field of entities[i]. The two may overlap. Slices are copies.
// After an error, dst is as it was.
func (f Field[F]) Gather(w *World, entities []Entity, dst []F) error {
	const op = "Gather"
	c := f.def()
	if len(dst) < len(entities) {
		return fail(ErrInvalid, op, "dst has room for %d of %d values", len(dst), len(entities)).in(c, f.index())
	}
	if err := w.locateAll(op, entities, c); err != nil {
		return err
	}
	// A dst that starts within entities would overwrite handles that have been checked and not yet read.
	if at := uintptr(unsafe.Pointer(unsafe.SliceData(dst))) - uintptr(unsafe.Pointer(unsafe.SliceData(entities))); at != 0 && at/8 < uintptr(len(entities)) {
		entities = slices.Clone(entities)
	}
	records, owner := w.graph.Entities.Records, table.Dormant
	var column *table.Column
	for i, e := range entities {
		rec := &records[e.Slot()]
		if rec.Owner != owner {
			owner, column = rec.Owner, &w.graph.Tables[rec.Owner].Member(c.ID).Columns[f.index()]
		}
		dst[i] = f.load(w, column, int(rec.Index))
	}
	return nil
}
