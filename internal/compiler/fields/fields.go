// Package fields takes a component or a result apart, as package core does to make columns.
package fields

import (
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A Leaf is a field that is no struct, or the whole of a type that is none.
type Leaf struct {
	Path    string
	Indices []int // of the fields that lead to it
	Type    types.Type
}

// IsRef reports whether t is one of the references of package core, which are columns though they are structs.
func IsRef(t types.Type) bool {
	return declare.IsCore(t, "UniqueRef") || declare.IsCore(t, "SharedRef")
}

// IsTarget reports whether a leaf of what p holds is the target of a relation.
func IsTarget(p *ir.Param, leaf Leaf) bool {
	return p.Component != nil && declare.IsCore(leaf.Type, "Entity") &&
		declare.IsCore(types.Unalias(p.Component.Type()).(*types.Pointer).Elem(), "Relation")
}

// Leaves returns the leaves of t in order.
func Leaves(t types.Type) (all []Leaf) {
	s, ok := t.Underlying().(*types.Struct)
	if !ok || IsRef(t) {
		return []Leaf{{Type: t}}
	}
	for i := range s.NumFields() {
		if s.Field(i).Name() == "_" {
			continue
		}
		for _, inner := range Leaves(s.Field(i).Type()) {
			all = append(all, Leaf{Dotted(s.Field(i).Name(), inner.Path), slices.Insert(inner.Indices, 0, i), inner.Type})
		}
	}
	return all
}

// Dotted returns the expression for what is at path in a variable.
func Dotted(name, path string) string { return strings.TrimSuffix(name+"."+path, ".") }

// Held returns the type of a parameter's component, and whether the kernel may write it.
func Held(p *ir.Param) (t types.Type, writable bool) {
	if pointer, ok := types.Unalias(p.Type).(*types.Pointer); ok {
		return pointer.Elem(), true
	}
	return p.Type, false
}
