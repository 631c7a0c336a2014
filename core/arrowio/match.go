package arrowio

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stoa-ecs/stoa/core"
)

// An input is a column of a file, and the field that it fills.
type input struct {
	column
	index  int     // in the file
	label  string  // as the file spells it
	decode decoder // of the values, or of a slice's elements; nil for strings and tags
}

// A part is a component that Read gives to rows.
type part struct {
	def      core.Def
	inputs   []*input
	width    int64      // of a row in a table
	implied  []core.Def // what it requires, but for the other parts, of which the file decides
	optional bool       // Write marked all of its columns
}

// A matching pairs the columns of a file with fields.
type matching struct {
	inputs  []*input // all of them
	parts   []*part
	handles *input // nil unless the file has them and some field needs them
}

// fold gives the same text for names that differ only by case.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// names finds fields by the names of columns.
type names struct {
	exact   map[string]*column
	folded  map[string][]*column
	defs    []core.Def      // short names first
	written map[string]bool // the components that Write put in the file
}

func newNames(schema *arrow.Schema, defs []core.Def, columns []column) (*names, error) {
	n := &names{map[string]*column{}, map[string][]*column{}, slices.Clone(defs), map[string]bool{}}
	slices.SortStableFunc(n.defs, func(a, b core.Def) int { return len(a.Name()) - len(b.Name()) })
	for i := range columns {
		c := &columns[i]
		if n.exact[c.name] != nil {
			return nil, c.clash()
		}
		n.exact[c.name], n.folded[fold(c.name)] = c, append(n.folded[fold(c.name)], c)
	}
	for _, f := range schema.Fields() {
		n.written[writtenFor(f)] = true
	}
	return n, nil
}

// writtenFor returns the component of which Write made a column, unless the column has been renamed since.
func writtenFor(f arrow.Field) string {
	if owner, _ := f.Metadata.GetValue(componentKey); f.Name == owner || strings.HasPrefix(f.Name, owner+".") {
		return owner
	}
	return ""
}

// foreign reports whether Write made a column for another component, and gave def columns of its own. So "a.b.X"
// is not taken for a field of "a", nor "Pos.X" for one of "pos".
func (n *names) foreign(f arrow.Field, def core.Def) bool {
	owner := writtenFor(f)
	if def == nil {
		return owner != ""
	}
	return n.written[def.Name()] && owner != def.Name() && (owner != "" || f.Name == entityColumn || f.Name == tickColumn)
}

// find returns nil for an extra column.
func (n *names) find(f arrow.Field) (*column, error) {
	if c := n.exact[f.Name]; c != nil && !n.foreign(f, c.def) {
		return c, nil
	}
	name := fold(f.Name)
	alike := slices.DeleteFunc(slices.Clone(n.folded[name]), func(c *column) bool { return n.foreign(f, c.def) })
	if len(alike) > 1 {
		return nil, problem(core.ErrSchema, "column %q could be %q or %q: spell it as one of them", f.Name, alike[0].name, alike[1].name)
	} else if len(alike) == 1 {
		return alike[0], nil
	}
	for _, def := range slices.Backward(n.defs) {
		if strings.HasPrefix(name, fold(def.Name())+".") && !n.foreign(f, def) {
			err := problem(core.ErrSchema, "column %q names no field that a file can fill", f.Name)
			err.Component, err.Hint = def.Name(), "the component's columns are "+listColumns(def)
			return nil, err
		}
	}
	return nil, nil
}

func listColumns(def core.Def) string {
	const most = 12
	var quoted []string
	for i, c := range columnsOf(def) {
		if i == most {
			return strings.Join(quoted, ", ") + " and more"
		}
		quoted = append(quoted, strconv.Quote(c.name))
	}
	return strings.Join(quoted, ", ")
}

func widthOf(def core.Def) (width int64) {
	for _, f := range def.Fields() {
		width += int64((&column{FieldInfo: f}).width())
	}
	return width
}

func match(schema *arrow.Schema, defs []core.Def) (*matching, error) {
	m, parts := &matching{}, map[core.Def]*part{}
	var columns []column
	for _, def := range defs {
		if parts[def] == nil {
			parts[def] = &part{def: def, width: widthOf(def), optional: true}
			m.parts, columns = append(m.parts, parts[def]), append(columns, columnsOf(def)...)
		}
	}
	if slices.ContainsFunc(columns, func(c column) bool { return holdsEntities(c.Type) }) {
		columns = slices.Insert(columns, 0, handles)
	}
	n, err := newNames(schema, defs, columns)
	if err != nil {
		return nil, err
	}
	filled := map[*column]*input{}
	for i, f := range schema.Fields() {
		c, err := n.find(f)
		if err != nil {
			return nil, err
		} else if c == nil {
			continue
		}
		if other := filled[c]; other != nil {
			return nil, c.problem(core.ErrSchema, "columns %q and %q are for one field", other.label, f.Name)
		}
		in := &input{column: *c, index: i, label: f.Name}
		if err := in.accept(f.Type); err != nil {
			return nil, c.problem(core.ErrSchema, "column %q: %v", f.Name, err)
		}
		filled[c], m.inputs = in, append(m.inputs, in)
		if c.def == nil {
			m.handles = in
			continue
		}
		mark, _ := f.Metadata.GetValue(optionalKey)
		p := parts[c.def]
		p.inputs, p.optional = append(p.inputs, in), p.optional && mark == "true"
	}
	for _, p := range m.parts {
		p.implied = slices.DeleteFunc(core.Required(p.def), func(def core.Def) bool { return parts[def] != nil })
		if p.inputs == nil {
			err := problem(core.ErrSchema, "the file has no column for the component")
			err.Component, err.Hint = p.def.Name(), "its columns are "+listColumns(p.def)
			return nil, err
		}
	}
	return m, nil
}

// accept checks the type of the column, and chooses its decoder.
func (in *input) accept(from arrow.DataType) (err error) {
	switch {
	case in.field == presence && (from.ID() == arrow.BOOL || from.ID() == arrow.NULL):
	case in.Kind == core.StringField && isText(from):
	case in.Kind == core.SliceField && elementType(from) != nil:
		in.decode, err = newDecoder(in.Type.Elem(), elementType(from))
	case in.field == presence || in.varies():
		err = mismatch(in.Type, from)
	default:
		in.decode, err = newDecoder(in.Type, from)
	}
	return err
}
