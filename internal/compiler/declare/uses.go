package declare

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// A use is a declaration that a kernel depends on.
type use struct {
	pkg  *load.Package
	node ast.Node
}

// uses is the set of functions, types and constants that one kernel depends on.
type uses struct {
	*finder
	kernel    *ir.Kernel
	seen      map[ast.Node]bool
	work      []use
	wellTyped bool
}

// checkUses refuses what k depends on and has a type error, or differs between
// builds. It reports whether the only type errors are in k's own statements, and notes those in k.
func (f *finder) checkUses(k *ir.Kernel) bool {
	u := &uses{finder: f, kernel: k, seen: map[ast.Node]bool{}, wellTyped: true}
	u.add(k.Scope.Package, k.Decl)
	if fn, ok := k.Scope.Package.Info.Defs[k.Decl.Name].(*types.Func); ok {
		for p := range fn.Signature().TypeParams().TypeParams() {
			if arg := k.Scope.TypeArgs[p]; arg != nil {
				u.addMethods(k.Decl.Pos(), p, arg)
				u.checkCause(k.Decl.Name.Pos(), k.Scope.Package, f.constrainedType(arg))
			}
		}
	}
	for i := 0; i < len(u.work); i++ {
		u.visit(u.work[i].pkg, u.work[i].node)
	}
	return u.wellTyped
}

func (u *uses) add(pkg *load.Package, node ast.Node) {
	if !u.seen[node] {
		u.seen[node] = true
		u.work = append(u.work, use{pkg, node})
	}
}

// source returns the package of obj, or nil for one that the user does not answer for.
func (u *uses) source(obj types.Object) *load.Package {
	if obj.Pkg() == nil || u.prog.Settled(obj.Pkg().Path()) {
		return nil
	}
	home, _ := u.prog.Source(obj.Pkg().Path()) // a failed import is a type error of the importer
	return home
}

func (u *uses) visit(pkg *load.Package, node ast.Node) {
	u.checkTypes(pkg, node.Pos(), node.End())
	_, isFunc := node.(*ast.FuncDecl)
	ast.Inspect(node, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		switch obj := pkg.Info.Uses[id].(type) {
		case *types.PkgName:
			// A failed import is reported once, and its uses not at all.
			for _, spec := range pkg.FileOf(id.Pos()).Imports {
				if spec.Pos() <= obj.Pos() && obj.Pos() < spec.End() {
					u.checkTypes(pkg, spec.Pos(), spec.End())
				}
			}
		case *types.Const, *types.TypeName:
			if home := u.source(obj); home != nil && obj.Parent() == obj.Pkg().Scope() && u.declsOf(home)[obj.Name()] != nil {
				u.add(home, u.declsOf(home)[obj.Name()])
			}
		case *types.Var:
			if !obj.IsField() && obj.Type() == types.Typ[types.Invalid] && obj.Parent() == obj.Pkg().Scope() {
				u.wellTyped = false
				u.refuse(id.Pos(), "correct its declaration first", "the type of %s is not known", id.Name)
			}
		case *types.Func:
			u.addFunc(id.Pos(), obj)
		}
		if obj := pkg.Info.Uses[id]; obj != nil && isFunc {
			u.checkBuilds(id.Pos(), pkg, obj)
			if generic, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
				args := pkg.Info.Instances[id].TypeArgs
				for i := range min(args.Len(), generic.TypeParams().Len()) {
					u.addMethods(id.Pos(), generic.TypeParams().At(i), args.At(i))
				}
			}
		}
		return true
	})
}

func (u *uses) addFunc(at token.Pos, fn *types.Func) {
	home := u.source(fn)
	if home == nil || home.Decl(fn) == nil {
		return
	}
	decl := home.Decl(fn)
	if u.prog.Constrained(home.FileOf(decl.Pos())) {
		u.refuse(at, "declare it in a file that every build has", "%s is in a file with build constraints, and may differ between builds", fn.Name())
		return
	}
	u.add(home, decl)
}

// addMethods adds the methods of arg that generic code can call through p.
func (u *uses) addMethods(at token.Pos, p *types.TypeParam, arg types.Type) {
	constraint, ok := p.Underlying().(*types.Interface)
	if !ok {
		return
	}
	for m := range constraint.Methods() {
		obj, _, _ := types.LookupFieldOrMethod(arg, true, m.Pkg(), m.Name())
		if fn, ok := obj.(*types.Func); ok {
			u.addFunc(at, fn)
		}
	}
}

func (u *uses) checkTypes(pkg *load.Package, lo, hi token.Pos) {
	for _, err := range pkg.Errors {
		if lo <= err.Pos && err.Pos <= hi && !strings.HasPrefix(err.Msg, "\t") {
			u.refusals = append(u.refusals, diag.TypeError(err))
			if inStatement(u.kernel.Decl.Body, err.Pos) {
				u.kernel.TypeErrors = append(u.kernel.TypeErrors, err)
			} else {
				u.wellTyped = false
			}
		}
	}
}

// inStatement reports whether pos is in body, and in no declaration of a type there.
func inStatement(body *ast.BlockStmt, pos token.Pos) bool {
	holds := func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }
	for n := range ast.Preorder(body) {
		if _, isType := n.(*ast.TypeSpec); isType && holds(n) {
			return false
		}
	}
	return holds(body)
}
