package core

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Def is any component, relation or mirror. Only this package implements it.
type Def interface {
	// Name returns the identity in errors and snapshots.
	Name() string
	// Fields lists the columns, in the order of the Go type.
	Fields() []FieldInfo
	id() uint32
}

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// DefOption is an option of a definition.
type DefOption struct {
	name  string
	apply func(*draft)
}

// draft is a definition while its options are applied.
type draft struct {
	op string
	*schema.Component
	explicitDefault bool
	allowNaN        bool
	enums           []schema.Enum
	relation        schema.Relation
}

// Name sets the identity in errors and snapshots. By default it is "pkg.Type".
func Name(name string) DefOption {
	return DefOption{"Name", func(d *draft) {
		if name == "" {
			panic(d.bad("the name is empty").Err())
		}
		d.Name = name
	}}
}

// Default sets the value that a component has where none is given. By default it is the zero value.
func Default[T any](v T) DefOption {
	return DefOption{"Default", func(d *draft) {
		if t := reflect.TypeFor[T](); t != d.Type {
			panic(d.bad("Default is given a %s, not a %s", t, d.Type).Err())
		}
		own := v
		d.Default, d.explicitDefault = unsafe.Pointer(&own), true
	}}
}

// Requires makes adding the component add these too, with all that they require, in the same move. Those
// that the call gives no value get their default. They can be removed again.
func Requires(defs ...Def) DefOption {
	return DefOption{"Requires", func(d *draft) {
		for _, def := range defs {
			c := schemaOf(def)
			if c.ReadOnly {
				panic(d.bad("it requires the mirror %q, which only its relation can add", c.Name).Err())
			}
			d.Require(c)
		}
	}}
}

// Enum makes every field and element of type E hold one of these values.
func Enum[E Integer](values ...E) DefOption {
	return DefOption{"Enum", func(d *draft) {
		t := reflect.TypeFor[E]()
		if len(values) == 0 || slices.ContainsFunc(d.enums, func(e schema.Enum) bool { return e.Type == t }) {
			panic(d.bad("the Enum of %s is empty or given twice", t).Advise("list all of its values in one Enum").Err())
		}
		enum := schema.Enum{Type: t}
		for _, v := range values {
			enum.Values = append(enum.Values, schema.LoadBits(unsafe.Pointer(&v), t.Size()))
		}
		slices.Sort(enum.Values)
		d.enums = append(d.enums, enum)
	}}
}

// AllowNaN lets the component's floats be NaN.
func AllowNaN() DefOption { return DefOption{"AllowNaN", func(d *draft) { d.allowNaN = true }} }

// Sparse makes a tag a bit in each row, so that it toggles without moving the row. Queries on it yield runs
// of rows, and short runs defeat SIMD: prefer an ordinary tag for the filter of a hot pass.
func Sparse() DefOption { return DefOption{"Sparse", func(d *draft) { d.Sparse = true }} }

// Transient leaves the values of a component or resource out of snapshots and the hash. That an entity has the
// component is still saved. A relation cannot be transient.
func Transient() DefOption { return DefOption{"Transient", func(d *draft) { d.Transient = true }} }

func (d *draft) bad(format string, args ...any) *fault.Report {
	return fault.New(ErrInvalid, d.op, format, args...).Of(d.Component)
}

// newDraft applies the options, and panics on one that is not among those allowed.
func newDraft(op string, t reflect.Type, opts []DefOption, allowed ...string) *draft {
	d := &draft{op: op, Component: &schema.Component{Name: t.String(), Type: t, Size: t.Size(), Default: reflect.New(t).UnsafePointer()}}
	for _, opt := range opts {
		if !slices.Contains(allowed, opt.name) {
			panic(d.bad("the option %q does not apply here", opt.name).Advise("%s takes %v", op, allowed).Err())
		}
		opt.apply(d)
	}
	return d
}

// flatten works out the columns and their checks.
func (d *draft) flatten() {
	var bad *schema.FieldError
	if d.Fields, bad = schema.Flatten(d.Type); bad != nil {
		err := d.bad("it %s", bad.Reason).Advise("columns hold no Go pointers: keep the value behind a core.UniqueRef or core.SharedRef")
		err.Field = bad.Path
		panic(err.Err())
	}
	if d.Sparse && len(d.Fields) > 0 {
		panic(d.bad("only a tag can be Sparse").Advise("use a struct with no fields").Err())
	}
	d.FindEntities(reflect.TypeFor[Entity]())
	if t := d.SetChecks(d.allowNaN, d.enums); t != nil {
		panic(d.bad("no field has the Enum's type %s", t).Advise("give the Enum's values the field's type").Err())
	}
	if field, reason := d.Refusal(d.Default); field >= 0 && d.explicitDefault {
		panic(d.bad("in the Default, %s", reason).In(d.Component, field).Err())
	}
	for i, f := range d.Fields {
		if f.Kind.Managed() {
			d.Managed = append(d.Managed, i)
		}
		if slices.ContainsFunc(f.References(unsafe.Add(d.Default, f.Offset)), schema.Counted) {
			panic(d.bad("the Default holds a live reference, which belongs to one world").In(d.Component, i).
				Advise("leave it unset, or use core.BuiltinRef").Err())
		}
	}
	d.CloneSlices(d.Default)
}

func idOf(def Def) uint32 {
	if def == nil {
		panic(undefined("Define"))
	}
	return def.id()
}

//go:noinline
func undefined(maker string) error {
	return fault.New(ErrInvalid, "Def", "the definition is nil or zero").Advise("make it with core.%s before it is used", maker).Err()
}

func schemaOf(def Def) *schema.Component { return schema.ByID(idOf(def)) }

func defOf(c *schema.Component) Def { return c.Public.(Def) }

func defsOf(components []*schema.Component) (defs []Def) {
	for _, c := range components {
		defs = append(defs, defOf(c))
	}
	return defs
}
