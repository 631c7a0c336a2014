package declare

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A word is part of a directive, between spaces.
type word struct {
	text string
	pos  token.Pos
}

func splitWords(c *ast.Comment) (words []word) {
	offset := 0
	for text := range strings.FieldsSeq(c.Text) {
		offset += strings.Index(c.Text[offset:], text)
		words = append(words, word{text, c.Pos() + token.Pos(offset)})
		offset += len(text)
	}
	return words
}

// bind reads the words after a kernel's name, and returns the variable of the
// component that each parameter is bound to.
func (f *finder) bind(k *ir.Kernel, file *ast.File, sig *types.Signature, words []word) map[string]types.Object {
	components, bound := map[string]types.Object{}, map[string]bool{}
	typeParams := slices.Collect(sig.TypeParams().TypeParams())
	for _, w := range words {
		name, value, _ := strings.Cut(w.text, "=")
		generic := slices.IndexFunc(typeParams, func(p *types.TypeParam) bool { return p.Obj().Name() == name })
		switch {
		case w.text == "inplace":
			k.InPlace = true
			continue
		case name == "" || value == "":
			f.refuse(w.pos, "write param=Component or TypeParam=type, with no spaces", "%q is no binding", w.text)
		case bound[name]:
			f.refuse(w.pos, "bind each parameter and each component once", "%q repeats an earlier binding", w.text)
		case generic >= 0:
			if t := f.typeArgument(w, value); t != nil {
				k.Scope.TypeArgs[typeParams[generic]] = t
			}
		case !hasParam(sig, name):
			f.refuse(w.pos, "bind one of its parameters", "%s has no parameter %q", k.Decl.Name.Name, name)
		default:
			obj := f.component(file, w, value)
			if obj != nil && slices.Contains(slices.Collect(maps.Values(components)), obj) {
				remedy := "bind each parameter and each component once"
				if f.directive == fingerprint.PairDirective {
					remedy = "write " + otherWord + " before the neighbour's bindings"
				}
				f.refuse(w.pos, remedy, "%q repeats an earlier binding", w.text)
			}
			components[name] = obj
		}
		bound[name] = true
	}
	return components
}

func hasParam(sig *types.Signature, name string) bool {
	return name != "_" && slices.ContainsFunc(slices.Collect(sig.Params().Variables()), func(v *types.Var) bool { return v.Name() == name })
}

func (f *finder) typeArgument(w word, text string) types.Type {
	tv, err := types.Eval(f.prog.Fset, f.prog.Root.Types, w.pos, "*new("+text+")")
	if err == nil {
		tv, err = types.Eval(f.prog.Fset, f.prog.Root.Types, w.pos, text)
	}
	if err != nil || !tv.IsType() {
		f.refuse(w.pos, "name a type that this file can name, such as float32", "%q is no type", text)
		return nil
	}
	return tv.Type
}

// instantiate returns the kernel's signature with its type arguments filled in, or nil.
func (f *finder) instantiate(k *ir.Kernel, sig *types.Signature, c *ast.Comment) *types.Signature {
	var args []types.Type
	for p := range sig.TypeParams().TypeParams() {
		if k.Scope.TypeArgs[p] == nil {
			f.refuse(c.Pos(), "give it after the kernel's name, as in "+p.Obj().Name()+"=float32", "the type parameter %s of %s has no type", p.Obj().Name(), k.Decl.Name.Name)
		}
		args = append(args, k.Scope.TypeArgs[p])
	}
	if len(args) == 0 {
		return sig
	}
	if slices.Contains(args, nil) {
		return nil
	}
	instance, err := types.Instantiate(nil, sig, args, true)
	if bad, ok := errors.AsType[*types.ArgumentError](err); ok {
		p := sig.TypeParams().At(bad.Index)
		f.refuse(c.Pos(), "give a type that satisfies "+f.describe(p.Constraint()), "%s cannot be %s", p.Obj().Name(), f.describe(args[bad.Index]))
		return nil
	}
	return instance.(*types.Signature)
}

// component resolves Name or pkg.Name as file sees it, or returns nil.
func (f *finder) component(file *ast.File, w word, name string) types.Object {
	first, member, qualified := strings.Cut(name, ".")
	obj := f.findName(file, first)
	if obj == nil && qualified {
		f.refuse(w.pos, "import it here, with the name _ if nothing else uses it", "this file imports no package %s", first)
		return nil
	}
	if pkg, ok := obj.(*types.PkgName); ok && token.IsExported(member) {
		obj, qualified = pkg.Imported().Scope().Lookup(member), false
	}
	if _, ok := obj.(*types.Var); !ok || qualified {
		f.refuse(w.pos, "name a package variable that holds the result of core.Define", "%q is no package variable", name)
		return nil
	}
	return obj
}

// findName resolves a name as file sees it, or returns nil. A blank import answers to
// its package's name, because Go does not count a directive as a use of an import.
func (f *finder) findName(file *ast.File, name string) types.Object {
	info := f.prog.Root.Info
	if _, obj := info.Scopes[file].LookupParent(name, token.NoPos); obj != nil {
		return obj
	}
	for _, spec := range file.Imports {
		if pkg, ok := info.Defs[spec.Name].(*types.PkgName); ok && pkg.Name() == "_" && pkg.Imported().Name() == name {
			return pkg
		}
	}
	return nil
}
