package declare

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// checkBuilds refuses the use of a constant or a type that may differ between
// builds: the generated code would keep the present one in all of them.
func (f *finder) checkBuilds(at token.Pos, pkg *load.Package, obj types.Object) {
	cause := f.constrained(obj)
	if cause == nil {
		cause = f.constrainedType(obj.Type())
	}
	f.checkCause(at, pkg, cause)
}

func (f *finder) checkCause(at token.Pos, pkg *load.Package, cause types.Object) {
	if cause == nil {
		return
	}
	name := cause.Name()
	if cause.Pkg().Path() != pkg.Types.Path() {
		name = cause.Pkg().Name() + "." + name
	}
	f.refuse(at, "declare it in a file that every build has, or pass the value as a parameter",
		"the kernel depends on %s, which is in a file with build constraints and may differ between builds", name)
}

// constrainedType is constrained for the type of a variable or a field.
func (f *finder) constrainedType(t types.Type) types.Object {
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		return f.constrained(named.Obj())
	}
	return nil
}

// constrained returns a constant or a type from a file with build constraints, if
// obj is one or is defined by one. A struct's fields count only where they are used.
func (f *finder) constrained(obj types.Object) (cause types.Object) {
	switch obj.(type) {
	case *types.Const, *types.TypeName:
	default:
		return nil
	}
	if obj.Pkg() == nil || obj.Parent() != obj.Pkg().Scope() || obj.Pkg().Path() == CorePath {
		return nil
	}
	if cause, ok := f.causes[obj]; ok {
		return cause
	}
	f.causes[obj] = nil
	defer func() { f.causes[obj] = cause }()
	home, err := f.prog.Source(obj.Pkg().Path())
	if err != nil {
		return nil
	}
	decl := f.declsOf(home)[obj.Name()]
	if decl == nil {
		return nil
	}
	if f.prog.Constrained(home.FileOf(decl.Pos())) {
		return obj
	}
	if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
		decl = definition(group, obj.Name())
	}
	ast.Inspect(decl, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && cause == nil {
			cause = f.constrained(home.Info.Uses[id])
		}
		_, fields := n.(*ast.StructType)
		return !fields
	})
	return cause
}

// definition returns the line of a group that gives a constant its value, which
// may be an earlier one than its own.
func definition(group *ast.GenDecl, name string) (line *ast.ValueSpec) {
	for _, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		if line == nil || len(spec.Values) > 0 {
			line = spec
		}
		if slices.ContainsFunc(spec.Names, func(id *ast.Ident) bool { return id.Name == name }) {
			break
		}
	}
	return line
}
