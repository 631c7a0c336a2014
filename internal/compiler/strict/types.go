package strict

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// parts returns the types that are written out where t is.
func parts(t types.Type) (all []types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for f := range t.Fields() {
			all = append(all, f.Type())
		}
	case *types.Signature:
		for v := range t.Params().Variables() {
			all = append(all, v.Type())
		}
		for v := range t.Results().Variables() {
			all = append(all, v.Type())
		}
	case *types.Interface:
		for m := range t.Methods() {
			all = append(all, m.Type())
		}
	}
	return all
}

// key identifies t. A package that is read both from its source and from export data
// gives two types for each of its own, which types.Identical tells apart.
func key(t types.Type) string {
	var head string
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		if head = t.Obj().Name(); isLocal(t.Obj()) {
			head = fmt.Sprintf("%p", t.Obj())
		} else if pkg := t.Obj().Pkg(); pkg != nil {
			head = pkg.Path() + "." + head
		}
	case *types.Array:
		head = fmt.Sprint(t.Len())
	case *types.Pointer:
		head = "*"
	case *types.Slice:
		head = "[]"
	case *types.Struct:
		for i := range t.NumFields() {
			head += fmt.Sprintf("%s %v %q;", t.Field(i).Id(), t.Field(i).Embedded(), t.Tag(i))
		}
	default:
		head = t.String()
	}
	return head + keys(parts(t))
}

func keys(list []types.Type) string {
	var all []string
	for _, t := range list {
		all = append(all, key(t))
	}
	return "[" + strings.Join(all, ",") + "]"
}

// findAliases returns the aliases that the root package has, or imports.
func findAliases(prog *load.Program) map[string]*types.TypeName {
	aliases := map[string]*types.TypeName{}
	for _, pkg := range append([]*types.Package{prog.Root.Types}, prog.Root.Types.Imports()...) {
		for _, name := range pkg.Scope().Names() {
			obj, _ := pkg.Scope().Lookup(name).(*types.TypeName)
			if obj == nil || !obj.Exported() && pkg != prog.Root.Types {
				continue
			}
			if alias, ok := obj.Type().(*types.Alias); ok && alias.TypeParams().Len() == 0 && aliases[key(alias)] == nil {
				aliases[key(alias)] = obj
			}
		}
	}
	return aliases
}

// visible reports whether the root package can select a field or a method.
func (f *File) visible(obj types.Object) bool {
	return obj.Exported() || obj.Pkg() == nil || obj.Pkg().Path() == f.prog.Root.Types.Path()
}

// accessible reports whether the root package can name an object of a package.
func (f *File) accessible(obj types.Object) bool {
	if obj.Pkg() == nil {
		return true
	}
	// This is Go's rule for internal packages.
	path := obj.Pkg().Path()
	i := strings.LastIndex("/"+path+"/", "/internal/")
	importable := i < 0 || i > 0 && strings.HasPrefix(f.prog.Root.Types.Path()+"/", path[:i])
	return f.visible(obj) && importable && !isLocal(obj)
}

// Nameable reports whether [File.Type] gives t itself, and not a type with the same layout.
func (f *File) Nameable(t types.Type) bool { return f.spellable(t) || f.aliases[key(t)] != nil }

// spellable reports whether t can be written without an alias for the whole of it.
func (f *File) spellable(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if !f.accessible(t.Obj()) {
			return false
		}
	case *types.Struct:
		for field := range t.Fields() {
			if !f.visible(field) || field.Embedded() && !f.embeddable(field) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(parts(t), func(t types.Type) bool { return !f.Nameable(t) })
}

// embeddable reports whether a field keeps its name if only its type is written.
func (f *File) embeddable(field *types.Var) bool {
	t, _ := pointee(field.Type())
	if basic, ok := t.(*types.Basic); ok {
		return basic.Name() == field.Name()
	}
	named, ok := t.(*types.Named)
	return ok && f.spellable(t) && named.Obj().Name() == field.Name()
}

// sealed reports whether a value of t is the real thing, but holds something that the package cannot name.
func (f *File) sealed(t types.Type) bool { return f.Nameable(t) && !f.spellable(t.Underlying()) }

// Object returns the qualified name of an accessible object of a package.
func (f *File) Object(obj types.Object) string {
	switch {
	case obj.Pkg() == nil:
		if own := f.prog.Root.Types.Scope().Lookup(obj.Name()); own != nil {
			f.Refuse(own.Pos(), "rename it", "the package declares its own %s, and generated code needs Go's", obj.Name())
		}
	case obj.Pkg().Path() != f.prog.Root.Types.Path():
		return f.Import(obj.Pkg().Path(), obj.Pkg().Name()) + "." + obj.Name()
	}
	return obj.Name()
}

// Type returns how generated code writes t, which has no type parameters.
func (f *File) Type(t types.Type) string {
	t = types.Unalias(t)
	if !f.spellable(t) && f.aliases[key(t)] != nil {
		return f.Object(f.aliases[key(t)])
	}
	named, ok := t.(*types.Named)
	switch {
	case !ok:
		return f.literalType(t)
	case !f.spellable(t):
		return f.mirror(t)
	}
	return f.Object(named.Obj()) + f.typeArguments(parts(t))
}

func (f *File) typeArguments(list []types.Type) string {
	if len(list) == 0 {
		return ""
	}
	return "[" + join(list, f.Type) + "]"
}

func (f *File) literalType(t types.Type) string {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return f.Import("unsafe", "unsafe") + ".Pointer"
		}
		if obj := types.Universe.Lookup(types.Typ[types.Default(t).(*types.Basic).Kind()].Name()); obj != nil {
			return f.Object(obj)
		}
	case *types.Pointer:
		return "*" + f.Type(t.Elem())
	case *types.Slice:
		return "[]" + f.Type(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), f.Type(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", f.Type(t.Key()), f.Type(t.Elem()))
	case *types.Chan:
		return [...]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}[t.Dir()] + " (" + f.Type(t.Elem()) + ")"
	case *types.Signature:
		return "func" + f.signature(nil, t, func(*types.Var) string { return "" })
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+strings.TrimPrefix(f.literalType(m.Type()), "func"))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			text := f.Type(field.Type())
			if !field.Embedded() || !f.embeddable(field) {
				text = field.Name() + " " + text
			}
			if tag := t.Tag(len(fields)); tag != "" {
				text += " " + strconv.Quote(tag)
			}
			fields = append(fields, text)
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	}
	f.Refuse(token.NoPos, "correct the package's type errors first", "a kernel depends on %s", t)
	return "int"
}

// signature writes the parameters and results of sig, after a receiver if that is not nil.
func (f *File) signature(receiver *types.Var, sig *types.Signature, name func(*types.Var) string) string {
	params := slices.Collect(sig.Params().Variables())
	if receiver != nil {
		params = slices.Insert(params, 0, receiver)
	}
	param := func(v *types.Var) string {
		if sig.Variadic() && v == params[len(params)-1] {
			return name(v) + " ..." + f.Type(v.Type().(*types.Slice).Elem())
		}
		return name(v) + " " + f.Type(v.Type())
	}
	result := func(v *types.Var) string {
		if v.Name() == "" {
			return f.Type(v.Type())
		}
		return name(v) + " " + f.Type(v.Type())
	}
	return "(" + join(params, param) + ") (" + join(slices.Collect(sig.Results().Variables()), result) + ")"
}

// mirror returns a type that has t's layout, and whose fields the package can select.
func (f *File) mirror(t types.Type) string {
	if f.mirrors[key(t)] == "" {
		name := f.Global("stoa" + word(t))
		f.mirrors[key(t)] = name
		fill := f.reserve()
		fill("// %s has the layout of %s.\ntype %[1]s %[3]s", name, describe(t), f.literalType(t.Underlying()))
	}
	return f.mirrors[key(t)]
}

func describe(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// word returns part of a name, to stand for t.
func word(t types.Type) (w string) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return title(strings.ReplaceAll(t.Name(), " ", ""))
	case *types.Named:
		w = title(t.Obj().Name())
	}
	for _, part := range parts(t) {
		w += word(part)
	}
	return w
}

func join[T any](list []T, text func(T) string) string {
	var all []string
	for _, x := range list {
		all = append(all, text(x))
	}
	return strings.Join(all, ", ")
}
