package strict

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A Value is an expression of generated code.
type Value struct {
	Text        string // a primary expression
	Type        types.Type
	Addressable bool
}

// Open returns v such that indexing it, or selecting any field, gives what the rest
// of generated code expects: a mirror wherever a type cannot be named.
func (f *File) Open(v Value) string {
	t, isPointer := pointee(v.Type)
	switch {
	case !f.sealed(t):
		return v.Text
	case isPointer:
		return fmt.Sprintf("%s[%s](%s)", f.Runtime("View"), f.mirror(t), v.Text)
	}
	return f.reinterpret(v, f.mirror(t))
}

// reinterpret returns the memory of v as another type with the same layout.
func (f *File) reinterpret(v Value, as string) string {
	if v.Addressable {
		return fmt.Sprintf("(*%s[%s](&%s))", f.Runtime("View"), as, v.Text)
	}
	return fmt.Sprintf("%s[%s](%s)", f.Runtime("Cast"), as, v.Text)
}

// Field selects field i of a struct, or of the one that v points to.
func (f *File) Field(v Value, i int) Value {
	field, text := fieldOf(v.Type, i), v.Text
	if !f.visible(field) || !f.Nameable(field.Type()) {
		text = f.Open(v)
	}
	_, isPointer := pointee(v.Type)
	return Value{text + "." + field.Name(), types.Unalias(field.Type()), v.Addressable || isPointer}
}

// Convert returns a conversion of text to t.
func (f *File) Convert(t types.Type, text string) string {
	name := f.Type(t)
	if strings.HasPrefix(name, "*") || strings.HasPrefix(name, "<-") || strings.HasPrefix(name, "func(") {
		name = "(" + name + ")"
	}
	return name + "(" + text + ")"
}

// An entry is the value that a literal gives to the field at the end of a path.
type entry struct {
	path []int
	text string
}

// composite copies a literal, which has its type written out unless that is implied.
func (f *Func) composite(e *ast.CompositeLit) string {
	t, isPointer := pointee(f.TypeOf(e)) // an element of type *T may be written without its &T
	var inside string
	if _, ok := t.Underlying().(*types.Struct); ok {
		inside = f.fields(t, f.entries(t, e))
	} else {
		const perLine = 8
		var lines []string
		for some := range slices.Chunk(e.Elts, perLine) {
			lines = append(lines, join(some, f.Expr))
		}
		if inside = strings.Join(lines, ",\n"); len(lines) > 1 {
			inside = "\n" + inside + ",\n"
		}
	}
	switch {
	case isPointer && f.sealed(t):
		return fmt.Sprintf("%s[%s](&%s{%s})", f.Runtime("View"), f.Type(t), f.mirror(t), inside)
	case e.Type == nil && !f.sealed(t):
		return "{" + inside + "}"
	}
	return f.literal(t, inside)
}

func (f *File) literal(t types.Type, inside string) string {
	if f.sealed(t) && inside != "" {
		return fmt.Sprintf("%s[%s](%s{%s})", f.Runtime("Cast"), f.Type(t), f.mirror(t), inside)
	}
	return f.Type(t) + "{" + inside + "}"
}

func (f *Func) entries(t types.Type, e *ast.CompositeLit) (all []entry) {
	for i, value := range e.Elts {
		path := []int{i}
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			_, path, _ = types.LookupFieldOrMethod(t, true, f.Package.Types, pair.Key.(*ast.Ident).Name)
			value = pair.Value
		}
		all = append(all, entry{path, f.Expr(value)})
	}
	return all
}

// fields writes the inside of a struct literal. A promoted key goes into a literal of
// the embedded struct, since a mirror promotes nothing.
func (f *File) fields(t types.Type, entries []entry) string {
	var order []int
	groups := map[int][]entry{}
	for _, e := range entries {
		if groups[e.path[0]] == nil {
			order = append(order, e.path[0])
		}
		groups[e.path[0]] = append(groups[e.path[0]], entry{e.path[1:], e.text})
	}
	var all []string
	for _, i := range order {
		field, text := fieldOf(t, i), groups[i][0].text
		if len(groups[i][0].path) > 0 {
			text = f.literal(field.Type(), f.fields(field.Type(), groups[i]))
		}
		if field.Name() == "_" {
			return join(entries, func(e entry) string { return e.text }) // only a literal without keys can set it
		}
		all = append(all, field.Name()+": "+text)
	}
	return strings.Join(all, ", ")
}
