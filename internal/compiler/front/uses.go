package front

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Uses is the set of functions, types and constants that the kernels depend on.
type Uses struct {
	decls  map[*load.Package]map[string]ast.Node
	seen   map[ast.Node]*types.Error
	causes map[types.Object]types.Object // the results of constrained
}

func (u *Uses) declsOf(pkg *load.Package) map[string]ast.Node {
	if u.decls[pkg] == nil {
		u.decls[pkg] = map[string]ast.Node{}
		for _, file := range pkg.Files {
			for name, node := range fingerprint.Decls(file) {
				u.decls[pkg][name] = node
			}
		}
	}
	return u.decls[pkg]
}

// add records a declaration with the types and constants that it names, and
// returns the first type error in any of them.
func (u *Uses) add(prog *load.Program, pkg *load.Package, node ast.Node) (first *types.Error) {
	if err, ok := u.seen[node]; ok {
		return err
	}
	u.seen[node] = nil
	defer func() { u.seen[node] = first }()
	if first = errorIn(pkg, node.Pos(), node.End()); first != nil {
		return first
	}
	ast.Inspect(node, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		switch obj := pkg.Info.Uses[id].(type) {
		case *types.PkgName:
			// A failed import is reported once, and its uses not at all.
			for _, spec := range pkg.FileOf(id.Pos()).Imports {
				if spec.Pos() <= obj.Pos() && obj.Pos() < spec.End() && first == nil {
					first = errorIn(pkg, spec.Pos(), spec.End())
				}
			}
		case *types.Const, *types.TypeName:
			if first == nil && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() && prog.InModule(obj.Pkg().Path()) && obj.Pkg().Path() != corePath {
				if home, err := prog.Source(obj.Pkg().Path()); err == nil && u.declsOf(home)[obj.Name()] != nil {
					first = u.add(prog, home, u.declsOf(home)[obj.Name()])
				}
			}
		}
		return first == nil
	})
	return first
}

func errorIn(pkg *load.Package, lo, hi token.Pos) *types.Error {
	for i, err := range pkg.Errors {
		if lo <= err.Pos && err.Pos <= hi {
			return &pkg.Errors[i]
		}
	}
	return nil
}
