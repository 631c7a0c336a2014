package arrowio

import (
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stoa-ecs/stoa/core"
)

const (
	entityColumn = "entity"
	tickColumn   = "tick"

	// The keys in a column's metadata.
	componentKey = "stoa.component" // the component's name, which may have dots of its own
	optionalKey  = "stoa.optional"  // "true" if null stands for an absent component
)

var entityType = reflect.TypeFor[core.Entity]()

// A column is one field of a component, or says whether an entity has a component with nothing else to write.
type column struct {
	core.FieldInfo
	name  string
	def   core.Def
	field int // in def.Fields, or presence
}

const presence = -1

// handles is the one column with no component.
var handles = column{FieldInfo: core.FieldInfo{Type: entityType}, name: entityColumn}

func columnsOf(def core.Def) []column {
	var columns []column
	for i, f := range def.Fields() {
		if !isReference(f.Kind) && f.Type.Size() > 0 {
			columns = append(columns, column{f, columnName(def.Name(), f.Path), def, i})
		}
	}
	if columns == nil {
		return []column{{core.FieldInfo{Type: reflect.TypeFor[bool]()}, def.Name(), def, presence}}
	}
	return columns
}

func columnName(component, path string) string {
	if path == "" {
		return component
	}
	return component + "." + path
}

func isReference(k core.FieldKind) bool {
	return k == core.UniqueField || k == core.SharedField || k == core.SharedSliceField
}

// varies reports whether the values differ in size.
func (c *column) varies() bool { return c.Kind == core.StringField || c.Kind == core.SliceField }

// elementSize returns the size of an element of a string or a slice.
func (c *column) elementSize() int {
	if c.Kind == core.StringField {
		return 1
	}
	return int(c.Type.Elem().Size())
}

// width returns the bytes that a row takes in a table.
func (c *column) width() int {
	if c.Kind != core.PlainField {
		return 8
	}
	return int(c.Type.Size())
}

func (c *column) problem(kind error, format string, args ...any) *core.Error {
	err := problem(kind, format, args...)
	if c.def != nil {
		err.Component, err.Field = c.def.Name(), c.Path
	}
	return err
}

// clash is the error for a column whose name is taken.
func (c *column) clash() error {
	err := c.problem(core.ErrSchema, "two columns would be named %q", c.name)
	err.Hint = "give the component another core.Name"
	return err
}

func (c *column) arrowField(optional bool) arrow.Field {
	f := arrow.Field{Name: c.name, Type: arrowType(c.Type), Nullable: optional}
	if optional {
		f.Metadata = arrow.NewMetadata([]string{componentKey, optionalKey}, []string{c.def.Name(), "true"})
	} else if c.def != nil {
		f.Metadata = arrow.NewMetadata([]string{componentKey}, []string{c.def.Name()})
	}
	return f
}

func holdsEntities(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array, reflect.Slice:
		return holdsEntities(t.Elem())
	case reflect.Struct:
		for _, f := range members(t) {
			if holdsEntities(f.Type) {
				return true
			}
		}
	}
	return t == entityType
}
