package core

import (
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Component is the definition of a component with the Go type T. It is immutable, and any number of worlds
// and goroutines can share it.
type Component[T any] struct {
	_   [0]*T
	key uint32 // def.ID; see schema.Value for why Of must not read it through def
	def *schema.Component
}

// Value is a component with its data, on the way into a world.
type Value struct {
	_ [0]func()
	v schema.Value
}

// unwrap views values as what they wrap.
func unwrap(values []Value) []schema.Value { return *(*[]schema.Value)(unsafe.Pointer(&values)) }

// DisabledTag is the type of [Disabled].
type DisabledTag struct{}

// Disabled is a sparse tag that hides an entity from every query that does not name it in [With], [AnyOf]
// or [Optional]. Access by handle ignores it.
var Disabled = Define[DisabledTag](Name("core.Disabled"), Sparse())

// Define defines a component. Each field of T becomes a column, and a struct with no fields is a tag. A field
// is a bool, an integer, a float, an [Entity], or a fixed array or nested struct of those; or a string, a slice
// of those plain types, a [UniqueRef], a [SharedRef] or a slice of SharedRef. Define panics on any other, on
// more than 4,096 fields or 16 MiB, and on an option that does not fit.
func Define[T any](opts ...DefOption) *Component[T] {
	d := newDraft("Define", reflect.TypeFor[T](), opts, "Name", "Default", "Requires", "Enum", "AllowNaN", "Sparse", "Transient")
	d.flatten()
	c := &Component[T]{}
	c.register(d.Component, c)
	return c
}

func (c *Component[T]) register(def *schema.Component, public Def) {
	c.def, c.key = def, publish(def, public)
}

// Go compiles all methods of a generic type for each of its instances, with what they inline. So cold ones only call
// a plain function.
//
//go:noinline
func publish(def *schema.Component, public Def) (id uint32) {
	def.Public = public
	schema.Register(def)
	return def.ID
}

// Name returns the identity in errors and snapshots.
func (c *Component[T]) Name() string { return c.def.Name }

// Fields lists the columns, in the order of the Go type.
func (c *Component[T]) Fields() []FieldInfo { return fieldInfos(c.def) }

func (c *Component[T]) id() uint32 {
	if c == nil || c.key == 0 {
		panic(undefined("Define"))
	}
	return c.key
}

// Of returns v as a value of the component. It does not allocate when the result goes straight to a call.
func (c *Component[T]) Of(v T) Value {
	return Value{v: schema.Value{ID: c.key, Data: unsafe.Pointer(&v)}}
}

// Default returns the component's default value.
func (c *Component[T]) Default() Value { return Value{v: schema.Value{ID: c.key, Data: c.def.Default}} }

// Get returns e's value, put together from its columns. [Field.Get] is faster when one field will do.
// The value is the caller's for good: a slice in it is a copy, which [Field.View] avoids.
func (c *Component[T]) Get(w *World, e Entity) (v T, err error) {
	if rec := w.find(e); rec != nil && w.readable(c.key) && len(c.def.Managed) == 0 {
		if m := w.store.Graph.Tables[rec.Owner].Member(c.key); m != nil {
			m.Read(c.def, int(rec.Index), unsafe.Pointer(&v))
			return v, nil
		}
	}
	m, row, err := w.store.Locate("Get", uint64(e), c.def)
	if m != nil {
		w.store.Cells.LoadRow(c.def, m, row, unsafe.Pointer(&v))
	}
	return v, err
}

// At returns the value in a row of the span. The query must have a [Read], [Write] or [Optional] term for the
// component. Where an optional one is absent, At gives the zero value. A slice in it is a copy, which
// [Field.ViewAt] avoids.
func (c *Component[T]) At(s Span, row int) (v T) {
	if g := s.s.RowGrant("At", c.def, row, false); g.Member != nil {
		s.s.Match.Store.Cells.LoadRow(c.def, g.Member, s.s.Lo()+row, unsafe.Pointer(&v))
	}
	return v
}

// SetAt checks v and writes it to a row of the span. The query must have a [Write] term for the component.
// In a parallel pass, a component with a string, slice or reference is [ErrLocked].
func (c *Component[T]) SetAt(s Span, row int, v T) error {
	return s.s.SetAt(c.def, row, unsafe.Pointer(&v))
}
