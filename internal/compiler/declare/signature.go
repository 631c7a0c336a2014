package declare

import (
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// CorePath is the import path of package core.
const CorePath = "github.com/stoa-ecs/stoa/core"

// IsCore reports whether t is the named type of package core.
func IsCore(t types.Type, name string) bool {
	n, ok := types.Unalias(t).(*types.Named)
	return ok && n.Obj().Name() == name && n.Obj().Pkg() != nil && n.Obj().Pkg().Path() == CorePath
}

// signature fills in the kernel's parameters from sig, which has no type parameters.
func (f *finder) signature(k *ir.Kernel, sig *types.Signature, components map[string]types.Object) {
	declared := k.Scope.Package.Info.Defs[k.Decl.Name].(*types.Func).Signature()
	for i := range sig.Params().Len() {
		v := declared.Params().At(i)
		p := &ir.Param{Var: v, Type: sig.Params().At(i).Type(), Component: components[v.Name()]}
		switch {
		case p.Component != nil:
			k.RowForm = true
			f.checkComponent(p)
		case IsCore(p.Type, "Entity"):
			// The first is the row's own, and any other is the same for all rows.
			k.RowForm, p.Entity = true, !slices.ContainsFunc(k.Params, func(p *ir.Param) bool { return p.Entity })
		case IsCore(p.Type, "Span"):
			f.refuse(v.Pos(), "remove it: in row form the generated function takes the span", "a kernel is written for one row, so it cannot take a span")
		case isWorld(p.Type):
			f.refuse(v.Pos(), "make a core.Lookup, FieldLookup or Adder outside the kernel, and pass that", "a kernel cannot take a world")
		}
		k.Params = append(k.Params, p)
	}
	if k.RowForm {
		f.checkRowResults(declared.Results(), sig.Results())
	}
}

func (f *finder) checkComponent(p *ir.Param) {
	at, name, t := p.Var.Pos(), p.Component.Name(), p.Type
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	if p.Component.Type() == types.Typ[types.Invalid] {
		f.refuse(at, "correct the declaration of "+name+" first", "the type of %s is not known", name)
		return
	}
	def, ok := types.Unalias(p.Component.Type()).(*types.Pointer)
	if !ok || !IsCore(def.Elem(), "Component") && !IsCore(def.Elem(), "Relation") {
		f.refuse(at, "name a package variable that holds the result of core.Define", "%s is of type %s, and no component", name, f.describe(p.Component.Type()))
		return
	}
	if held := types.Unalias(def.Elem()).(*types.Named).TypeArgs().At(0); !types.Identical(held, t) {
		f.refuse(at, "declare it as that type to read it, or as a pointer to that type to write it",
			"%s is bound to %s, a component of type %s", p.Var.Name(), name, f.describe(held))
	}
}

func (f *finder) checkRowResults(declared, results *types.Tuple) {
	for i := range results.Len() {
		t := results.At(i).Type()
		basic, _ := t.Underlying().(*types.Basic)
		isFlag := results.Len() == 1 && basic != nil && basic.Kind() == types.Bool
		if !isFlag && !summable(t) {
			f.refuse(declared.At(i).Pos(), "return numbers or structs of them, which are summed over the span, or one bool, which flags the row",
				"a kernel in row form cannot return a %s here", f.describe(t))
		}
	}
}

func summable(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsInteger|types.IsFloat) != 0
	case *types.Struct:
		for field := range t.Fields() {
			if field.Name() != "_" && !summable(field.Type()) {
				return false
			}
		}
		return true
	}
	return false
}

func isWorld(t types.Type) bool {
	p, ok := t.Underlying().(*types.Pointer)
	return ok && IsCore(p.Elem(), "World")
}
