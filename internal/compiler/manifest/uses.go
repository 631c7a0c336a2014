package manifest

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// The compiler knows the types of package core by name, and does not read them.
const corePath = "github.com/stoa-ecs/stoa/core"

// A ref names a declaration, which need not exist.
type ref struct{ path, name string }

type decl struct {
	pkg  *load.Package
	file *ast.File
	node ast.Node
}

// An index holds the packages that the kernels have reached.
type index struct {
	prog      *load.Program
	names     map[string]string // of packages, by path
	read      map[string]bool
	decls     map[ref]decl
	sometimes map[ref]bool // declared only in some builds
}

func newIndex(prog *load.Program) *index {
	return &index{prog, map[string]string{}, map[string]bool{}, map[ref]decl{}, map[ref]bool{}}
}

// lookup finds a declaration. Those in files with build constraints are left out:
// a kernel cannot depend on them, and they differ between hosts.
func (x *index) lookup(r ref) (decl, bool) {
	if !x.read[r.path] {
		x.read[r.path] = true
		x.add(r.path)
	}
	d, ok := x.decls[r]
	return d, ok
}

// add ignores a package that cannot be read. The front end refuses a kernel that needs it.
func (x *index) add(path string) {
	pkg, err := x.prog.Source(path)
	if err != nil {
		return
	}
	aside, _ := x.prog.Aside(pkg)
	for i, file := range slices.Concat(pkg.Files, aside) {
		always := i < len(pkg.Files) && !x.prog.Constrained(file)
		for name, node := range fingerprint.Decls(file) {
			if always {
				x.decls[ref{path, name}] = decl{pkg, file, node}
			} else {
				x.sometimes[ref{path, name}] = true
			}
		}
	}
}

// A walk gathers what one kernel uses.
type walk struct {
	*index
	uses      map[ref]bool
	types     []ref
	selectors map[string]bool // those whose meaning depends on the methods of other types
}

// usesOf returns every declaration that can change the meaning of a function, and
// the names that would change it if they were declared.
func (x *index) usesOf(fn ref) map[ref]bool {
	w := &walk{index: x, uses: map[ref]bool{}, selectors: map[string]bool{}}
	w.follow(fn)
	for before := 0; before != len(w.uses); {
		before = len(w.uses)
		for _, t := range w.types {
			for _, name := range slices.Collect(maps.Keys(w.selectors)) {
				method := ref{t.path, t.name + "." + name}
				w.follow(method)
				w.uses[method] = true
			}
		}
	}
	return w.uses
}

func (w *walk) follow(r ref) {
	if w.uses[r] || w.prog.Standard(r.path) {
		return
	}
	d, ok := w.lookup(r)
	if !ok {
		return
	}
	w.uses[r] = true
	w.names[r.path] = d.pkg.Types.Name()
	switch node := d.node.(type) {
	case *ast.TypeSpec:
		w.types = append(w.types, r)
	case *ast.FuncDecl:
		w.directives(d, node)
	}
	for _, part := range fingerprint.Parts(r.name, d.node) {
		w.syntax(d.pkg, part)
	}
}

// directives notes the packages that a kernel's components come from.
func (w *walk) directives(d decl, fn *ast.FuncDecl) {
	for _, word := range fingerprint.Directives(fn) {
		for _, spec := range d.file.Imports {
			name := d.pkg.Info.PkgNameOf(spec)
			if name == nil {
				continue
			}
			if pkg, q := name.Imported(), fingerprint.Qualifier(word); q == name.Name() || q == pkg.Name() {
				w.names[pkg.Path()] = pkg.Name()
			}
		}
	}
}

func (w *walk) syntax(pkg *load.Package, root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.StructType:
			for _, field := range n.Fields.List {
				if !isOpaque(field.Type) {
					w.syntax(pkg, field.Type)
				}
			}
			return false
		case *ast.SelectorExpr:
			if s := pkg.Info.Selections[n]; s != nil && (len(s.Index()) > 1 || isAbstract(s.Obj())) {
				w.selectors[n.Sel.Name] = true
			}
		case *ast.Ident:
			w.object(pkg, pkg.Info.Uses[n])
		}
		return true
	})
}

// isOpaque reports whether a field of this type is the same to a kernel whatever the
// types inside it are.
func isOpaque(t ast.Expr) bool {
	switch t.(type) {
	case *ast.StarExpr, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		return true
	}
	return false
}

// isAbstract reports whether obj is a method of an interface or a constraint.
func isAbstract(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return ok && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// object follows a name that from uses.
func (w *walk) object(from *load.Package, obj types.Object) {
	if obj == nil {
		return
	}
	if obj.Parent() == types.Universe {
		w.uses[ref{from.Types.Path(), obj.Name()}] = true
		return
	}
	pkg := obj.Pkg()
	if pkg == nil {
		return
	}
	if obj.Parent() == pkg.Scope() {
		w.names[pkg.Path()] = pkg.Name()
		if _, isType := obj.(*types.TypeName); !isType || pkg.Path() != corePath {
			w.follow(ref{pkg.Path(), obj.Name()})
		}
		return
	}
	if fn, ok := obj.(*types.Func); ok && pkg.Path() != corePath && !w.prog.Standard(pkg.Path()) {
		if home, err := w.prog.Source(pkg.Path()); err == nil && home.Decl(fn) != nil {
			w.follow(ref{pkg.Path(), fingerprint.FuncName(home.Decl(fn))})
		}
	}
}
