package emit

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// A claimer writes the calls that stop two blocks of a parallel pass from writing the same memory.
type claimer struct {
	*loop
	span  string
	lines []string
}

// claimWrites claims what a kernel in row form may write, beside its components.
func (l *loop) claimWrites(c *code, span string, writes []effects.Place) {
	cl := &claimer{loop: l, span: span}
	for _, place := range writes {
		isShared := slices.ContainsFunc(l.kernel.shared(), func(p *ir.Param) bool { return p.Var == place.Root })
		isGlobal := place.Root.Parent() == place.Root.Pkg().Scope() && !l.Program.Settled(place.Root.Pkg().Path())
		if isShared || isGlobal {
			cl.claim(claimed{l.f.Var(place.Root), place.Root.Name(), nil, isGlobal}, strings.FieldsFunc(place.Path, func(r rune) bool { return r == '.' }))
		}
	}
	for _, line := range cl.lines {
		c.line("%s", line)
	}
}

// A claimed value is a parameter or a package variable, or a part of one.
type claimed struct {
	strict.Value
	name     string
	pointers []string // the conditions under which it can be evaluated
	shared   bool     // it is no part of the wrapper's own copy of a parameter
}

// maxPointers ends the search through a recursive type.
const maxPointers = 3

// claim claims what is at path below v, with the slices in it.
func (cl *claimer) claim(v claimed, path []string) {
	switch t := v.Type.Underlying().(type) {
	case *types.Slice:
		cl.exclusive(v, v.Text)
	case *types.Pointer:
		if len(v.pointers) < maxPointers {
			v.pointers, v.shared = append(slices.Clip(v.pointers), v.Text+" != nil"), true
			v.Value = strict.Value{Text: "(*" + v.Text + ")", Type: t.Elem(), Addressable: true}
			cl.claim(v, path)
		}
	case *types.Struct:
		for i := range t.NumFields() {
			if name := t.Field(i).Name(); name != "_" && (len(path) == 0 || name == path[0]) {
				cl.claim(claimed{cl.Field(v.Value, i), v.name + "." + name, v.pointers, v.shared}, path[min(len(path), 1):])
			}
		}
	default:
		if array, ok := t.(*types.Array); ok && isSlice(array.Elem()) {
			each := cl.f.Local("each")
			cl.add(v, fmt.Sprintf("for _, %s := range %s {\n%s\n}", each, v.Text, cl.call(v, each)))
		} else if v.shared {
			cl.exclusive(v, cl.Runtime("One")+"(&"+v.Text+")")
		}
	}
}

func (cl *claimer) exclusive(v claimed, slice string) { cl.add(v, cl.call(v, slice)) }

func (cl *claimer) call(v claimed, slice string) string {
	return fmt.Sprintf("%s(%s, %q, %s)", cl.core("Exclusive"), cl.span, cl.kernel.Name+": "+v.name, slice)
}

func (cl *claimer) add(v claimed, line string) {
	if len(v.pointers) > 0 {
		line = fmt.Sprintf("if %s {\n%s\n}", strings.Join(v.pointers, " && "), line)
	}
	if !slices.Contains(cl.lines, line) {
		cl.lines = append(cl.lines, line)
	}
}
