package strict

import (
	"go/ast"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// An instance is a function with its type arguments. Its decl is nil for code outside any function.
type instance struct {
	ir.Scope
	decl       *ast.FuncDecl
	localTypes map[*types.TypeName]*types.Named
}

func newInstance(scope ir.Scope, decl *ast.FuncDecl) *instance {
	return &instance{scope, decl, map[*types.TypeName]*types.Named{}}
}

// TypeOf returns the type of e, with the type arguments filled in.
func (in *instance) TypeOf(e ast.Expr) types.Type {
	t := in.Package.Info.TypeOf(e)
	if t == nil {
		return types.Typ[types.Invalid]
	}
	return in.Resolve(t)
}

func (in *instance) isConstant(e ast.Expr) bool { return in.Package.Info.Types[e].Value != nil }

// Resolve returns t with the type arguments filled in. It is no alias.
func (in *instance) Resolve(t types.Type) types.Type {
	if t = types.Unalias(t); len(in.TypeArgs) == 0 {
		return t
	}
	switch t := t.(type) {
	case *types.TypeParam:
		if arg := in.TypeArgs[t]; arg != nil {
			return types.Unalias(arg)
		}
	case *types.Pointer:
		return types.NewPointer(in.Resolve(t.Elem()))
	case *types.Slice:
		return types.NewSlice(in.Resolve(t.Elem()))
	case *types.Array:
		return types.NewArray(in.Resolve(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(in.Resolve(t.Key()), in.Resolve(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), in.Resolve(t.Elem()))
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, in.resolveTuple(t.Params()), in.resolveTuple(t.Results()), t.Variadic())
	case *types.Struct:
		var fields []*types.Var
		var tags []string
		for f := range t.Fields() {
			tags = append(tags, t.Tag(len(fields)))
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), in.Resolve(f.Type()), f.Embedded()))
		}
		return types.NewStruct(fields, tags)
	case *types.Interface:
		var methods []*types.Func
		for m := range t.Methods() {
			methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), in.Resolve(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case *types.Named:
		return in.resolveNamed(t)
	}
	return t
}

func (in *instance) resolveTuple(t *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range t.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), in.Resolve(v.Type())))
	}
	return types.NewTuple(vars...)
}

func (in *instance) resolveNamed(t *types.Named) types.Type {
	obj := t.Obj()
	if t.TypeArgs().Len() > 0 {
		named, err := types.Instantiate(nil, t.Origin(), in.resolveList(t.TypeArgs()), false)
		if err != nil {
			panic(err) // without validation, only a wrong number of arguments fails
		}
		return named
	}
	// A type that is declared inside a generic function is another one in each instance.
	if !isLocal(obj) || obj.Parent() == nil || in.decl == nil || obj.Pos() < in.decl.Pos() || in.decl.End() < obj.Pos() {
		return t
	}
	if in.localTypes[obj] == nil {
		in.localTypes[obj] = types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
		in.localTypes[obj].SetUnderlying(in.Resolve(t.Underlying()))
	}
	return in.localTypes[obj]
}

func (in *instance) resolveList(list *types.TypeList) (resolved []types.Type) {
	for t := range list.Types() {
		resolved = append(resolved, in.Resolve(t))
	}
	return resolved
}

// isLocal reports whether obj is declared inside a function.
func isLocal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() }

// has reports whether t is a basic type with one of the properties.
func has(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

// pointee returns what t points to, or else t.
func pointee(t types.Type) (_ types.Type, isPointer bool) {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return types.Unalias(p.Elem()), true
	}
	return types.Unalias(t), false
}

// fieldOf returns field i of a struct, or of the one that t points to.
func fieldOf(t types.Type, i int) *types.Var {
	t, _ = pointee(t)
	return t.Underlying().(*types.Struct).Field(i)
}
