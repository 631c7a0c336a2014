package core

import (
	"reflect"

	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/snapshot"
)

// FieldInfo describes one column of a component.
type FieldInfo struct {
	Path string // as FieldOf takes it
	Type reflect.Type
	Kind FieldKind
}

// FieldKind is how a field is stored.
type FieldKind uint8

// The kinds of field.
const (
	PlainField       = FieldKind(schema.Plain)       // a bool, a number, an Entity, or a fixed array of those or of structs of them
	LinkField        = FieldKind(schema.Link)        // the target of a relation
	UniqueField      = FieldKind(schema.Unique)      // a UniqueRef
	SharedField      = FieldKind(schema.Shared)      // a SharedRef
	StringField      = FieldKind(schema.String)      // a string
	SliceField       = FieldKind(schema.Slice)       // a slice of what a plain field can be, or of structs of that
	SharedSliceField = FieldKind(schema.SharedSlice) // a slice of SharedRef
)

//go:noinline
func fieldInfos(c *schema.Component) []FieldInfo {
	infos := make([]FieldInfo, len(c.Fields))
	for i, f := range c.Fields {
		infos[i] = FieldInfo{f.Path, f.Type, FieldKind(f.Kind)}
	}
	return infos
}

// DefInfo describes a definition to code that lacks its Go type. A tag is a definition with no fields.
type DefInfo struct {
	Default                             any // a copy of the default, of the Go type
	Sparse, Transient, Relation, Mirror bool
	// Layout has the path and the type of each field as files spell them, and says whether a tag is sparse. Two
	// processes store a definition alike if they agree on it.
	Layout string
}

// Describe returns what def's name and fields do not tell.
func Describe(def Def) DefInfo {
	c := schemaOf(def)
	return DefInfo{c.CopyOfDefault(), c.Sparse, c.Transient, c.Relation != nil, c.ReadOnly, snapshot.Layout(c)}
}

// Required returns all that adding def adds too, by [Requires] at any depth, sorted by name.
func Required(def Def) []Def { return defsOf(schemaOf(def).Requires) }

// FindDef returns the component or relation that the world has used under a name, or else the only one in the program
// with that name. If there is none, or there are several, it is [ErrSchema].
func (w *World) FindDef(name string) (Def, error) {
	c, err := w.store.FindDef(name)
	if err != nil {
		return nil, err
	}
	return defOf(c), nil
}

// Reads returns the definitions that the query's spans may read, in the order in which its terms first name them, and
// for each whether a match may lack it.
func (q *Query) Reads() (defs []Def, optional []bool) {
	q.q.Store()
	for _, d := range q.q.Demands {
		if d.Role&pass.Read != 0 {
			defs, optional = append(defs, defOf(d.Component)), append(optional, d.Role&pass.With == 0)
		}
	}
	return defs, optional
}

// Bytes is [Field.Read] without the Go type: it returns the memory of the span's rows of a column, to be read only.
// field is an index into def's Fields. For a string or a slice, use [Span.BytesAt].
func (s Span) Bytes(def Def, field int) []byte { return s.s.Bytes(schemaOf(def), field) }

// BytesAt is [Field.ViewAt] without the Go type: it returns the bytes of a row's string, the memory of its slice's
// elements, or that of any other value, to be read only.
func (s Span) BytesAt(def Def, field, row int) []byte { return s.s.BytesAt(schemaOf(def), field, row) }
