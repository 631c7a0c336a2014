// Package effects finds what Go code may read and write, of some parameters and of
// package variables. It errs toward too much: it follows calls, but ignores the
// order of statements and which call a helper was reached by.
package effects

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// A Place is a variable or one of its fields, with all that is inside it or reached through it.
type Place struct {
	Root *types.Var
	Path string // such as "Pos.X", through any pointers; empty for the whole
}

// Covers reports whether the field of root at path is in p, or has p in it.
func (p Place) Covers(root *types.Var, path string) bool {
	within := func(inner, outer string) bool { return outer == "" || strings.HasPrefix(inner+".", outer+".") }
	return p.Root == root && (within(path, p.Path) || within(p.Path, path))
}

// Effects lists places in the order of their names.
type Effects struct{ Reads, Writes []Place }

// OfFunc returns the effects of a call of decl on its parameters and on package variables.
func OfFunc(prog *load.Program, pkg *load.Package, decl *ast.FuncDecl) Effects {
	a := newAnalysis(prog)
	for v := range pkg.Info.Defs[decl.Name].(*types.Func).Signature().Params().Variables() {
		a.bind(v, refs{{Place: Place{Root: v}}: true})
	}
	return a.solve(func() { a.read(a.function(pkg, decl)) })
}

// OfPackage returns the effects of all code in pkg on package variables. What an exported
// function returns a reference to counts as written.
func OfPackage(prog *load.Program, pkg *load.Package) Effects {
	a := newAnalysis(prog)
	return a.solve(func() {
		for _, file := range pkg.Files {
			for _, d := range file.Decls {
				fn, ok := d.(*ast.FuncDecl)
				if !ok {
					(&walker{analysis: a, pkg: pkg, results: refs{}}).walk(d)
					continue
				}
				if results := a.function(pkg, fn); fn.Name.IsExported() {
					a.escape(results)
				}
			}
		}
	})
}

// A ref is a place that an expression denotes, or that its value refers to.
type ref struct {
	Place
	closed bool // it is somewhere inside the place, so selecting a field tells no more
	held   bool // it is a local struct or array, in which something refers to the place
}

type refs map[ref]bool

func (r refs) with(change func(*ref)) refs {
	out := refs{}
	for x := range r {
		change(&x)
		out[x] = true
	}
	return out
}

type analysis struct {
	prog          *load.Program
	variables     map[*types.Var]refs
	results       map[ast.Node]refs
	visited       map[ast.Node]bool // in this round
	reads, writes map[Place]bool
	grew          bool
}

func newAnalysis(prog *load.Program) *analysis {
	return &analysis{
		prog: prog, variables: map[*types.Var]refs{}, results: map[ast.Node]refs{},
		reads: map[Place]bool{}, writes: map[Place]bool{},
	}
}

// solve repeats round until it finds no new reference.
func (a *analysis) solve(round func()) Effects {
	for a.grew = true; a.grew; {
		a.grew, a.visited = false, map[ast.Node]bool{}
		round()
	}
	sorted := func(set map[Place]bool) []Place {
		return slices.SortedFunc(maps.Keys(set), func(p, q Place) int {
			return cmp.Or(cmp.Compare(p.Root.Pkg().Path(), q.Root.Pkg().Path()), cmp.Compare(p.Root.Name(), q.Root.Name()), cmp.Compare(p.Path, q.Path))
		})
	}
	return Effects{sorted(a.reads), sorted(a.writes)}
}

func (a *analysis) add(to, from refs) {
	before := len(to)
	maps.Copy(to, from)
	a.grew = a.grew || len(to) > before
}

func (a *analysis) bind(v *types.Var, to refs) {
	if a.variables[v] == nil {
		a.variables[v] = refs{}
	}
	a.add(a.variables[v], to)
}

func (a *analysis) read(r refs) {
	for x := range r {
		a.reads[x.Place] = true
	}
}

func (a *analysis) write(r refs) {
	for x := range r {
		if !x.held {
			a.writes[x.Place] = true
		}
	}
}

// escape records that unknown code gets r.
func (a *analysis) escape(r refs) {
	a.read(r)
	a.write(r.with(func(x *ref) { x.held = false }))
}

// function returns what the results of decl may refer to.
func (a *analysis) function(pkg *load.Package, decl *ast.FuncDecl) refs {
	fn := pkg.Info.Defs[decl.Name]
	if fn == nil || decl.Body == nil {
		return nil
	}
	return a.body(pkg, decl, decl.Body, fn.Type())
}

// body visits a function or a function literal of type t, once in each round.
func (a *analysis) body(pkg *load.Package, fn ast.Node, body *ast.BlockStmt, t types.Type) refs {
	if a.results[fn] == nil {
		a.results[fn] = refs{}
	}
	if sig, ok := t.(*types.Signature); ok && !a.visited[fn] {
		a.visited[fn] = true
		(&walker{analysis: a, pkg: pkg, results: a.results[fn]}).walk(body)
		for v := range sig.Results().Variables() {
			a.add(a.results[fn], a.variables[v])
		}
	}
	return a.results[fn]
}

// contains reports whether t, or a field or an array element in it, matches.
func contains(t types.Type, match func(types.Type) bool) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return contains(f.Type(), match) })
	case *types.Array:
		return contains(u.Elem(), match)
	}
	return match(t)
}

// isReference reports whether something can be written through a value of t.
func isReference(t types.Type) bool {
	if p, ok := types.Unalias(t).(*types.TypeParam); ok {
		return !onlyBasic(p.Constraint())
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Struct, *types.Array:
		return false
	}
	return true
}

// onlyBasic reports whether a constraint allows only basic types.
func onlyBasic(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return true
	case *types.Union:
		return !slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return !onlyBasic(term.Type()) })
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), onlyBasic)
	}
	return false
}

// followed reports whether a value of t is traced to where its parts are used. Any
// other is read whole where it is copied.
func followed(t types.Type) bool {
	_, isBasic := t.Underlying().(*types.Basic)
	return contains(t, func(t types.Type) bool {
		basic, _ := t.Underlying().(*types.Basic)
		return isReference(t) || !isBasic && basic != nil && basic.Kind() == types.String
	})
}
