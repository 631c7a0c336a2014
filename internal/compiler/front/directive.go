package front

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// The stock kernels alone may be given the very same slice twice.
const stockPath = "github.com/stoa-ecs/stoa/asm"

// misspaced matches a line that would be a whole directive but for its spaces.
var misspaced = regexp.MustCompile(`^//\s*stoa\s*:\s*kernel\s+[\pL\pN_]+(\s+\S+=\S+)*\s*$`)

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// Package is the outcome of the front end.
type Package struct {
	Kernels  []*ir.Kernel
	Uses     *Uses
	Declared map[string]bool // the names that the package has on any platform, or in its tests

	importedAside map[string]bool // the names of imports in its tests and on other platforms
}

// Lower finds the kernels of the root package. Its error joins a [diag.Refusal]
// for each one that is refused.
func Lower(prog *load.Program) (*Package, error) {
	aside, err := prog.Aside(prog.Root)
	if err != nil {
		return nil, err
	}
	out := &Package{
		Uses: &Uses{
			decls: map[*load.Package]map[string]ast.Node{}, seen: map[ast.Node]*types.Error{},
			causes: map[types.Object]types.Object{},
		},
		Declared: map[string]bool{}, importedAside: map[string]bool{},
	}
	files := slices.Concat(prog.Root.Files, aside)
	for _, file := range files {
		for name := range fingerprint.Decls(file) {
			out.Declared[name] = true
		}
	}
	for _, file := range aside {
		for _, spec := range file.Imports {
			out.importedAside[importName(spec)] = true
		}
	}
	var errs []error
	for i, file := range files {
		for _, group := range file.Comments {
			for _, c := range group.List {
				if !strings.HasPrefix(c.Text, fingerprint.Directive) {
					if misspaced.MatchString(c.Text) && marked(file, group) != nil {
						errs = append(errs, &diag.Refusal{
							Pos: prog.Fset.Position(c.Pos()), Remedy: "write //stoa:kernel as one word",
							Reason: "with a space in it, the directive is an ordinary comment",
						})
					}
					continue
				}
				k, err := out.kernel(prog, file, group, c, i >= len(prog.Root.Files))
				if errs = append(errs, err); err == nil {
					out.Kernels = append(out.Kernels, k)
				}
			}
		}
	}
	return out, errors.Join(errs...)
}

// marked returns the function that doc is directly above, or nil.
func marked(file *ast.File, doc *ast.CommentGroup) *ast.FuncDecl {
	for _, d := range file.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Doc == doc {
			return fn
		}
	}
	return nil
}

// kernel lowers the function that the directive c marks.
func (p *Package) kernel(prog *load.Program, file *ast.File, doc *ast.CommentGroup, c *ast.Comment, aside bool) (_ *ir.Kernel, err error) {
	defer diag.Catch(&err)
	l := &lowerer{
		prog: prog, uses: p.Uses, kernel: &ir.Kernel{}, fixed: map[*ir.Var]bool{},
		lookups: map[*ir.Slice]*diag.Refusal{}, accumulations: map[*ir.Var]*diag.Refusal{},
	}
	if aside || prog.Constrained(file) {
		l.refuse(c, "move it to a file that every build has", "the kernel is in a test file or one with build constraints")
	}
	decl := marked(file, doc)
	if decl == nil {
		l.refuse(c, "put it directly above a func, with no blank line between", "the directive marks no function")
	}
	if decl.Recv != nil || decl.Type.TypeParams != nil || decl.Body == nil || slices.Contains([]string{"_", "init", "main"}, decl.Name.Name) {
		l.refuse(decl.Name, "mark an ordinary function; it may call methods and generic functions", "a kernel needs a name and a body, and has no receiver or type parameters")
	}
	for _, name := range strings.Fields("bool false float32 float64 int int32 len true uint32") {
		if obj := prog.Root.Types.Scope().Lookup(name); obj != nil {
			l.refuse(&ast.Ident{NamePos: obj.Pos()}, "rename it", "the package declares its own %s, and generated code needs Go's", name)
		}
	}
	words := strings.Fields(c.Text)
	if len(words) < 2 || words[0] != fingerprint.Directive || !token.IsIdentifier(words[1]) {
		l.refuse(c, "write //stoa:kernel Name, and in row form param=Component after it", "the directive does not name the function to generate")
	}
	k := l.kernel
	k.Name, k.Source, k.Pos = words[1], decl.Name.Name, prog.Fset.Position(decl.Name.Pos())
	k.InPlace = prog.Root.Types.Path() == stockPath
	l.push(prog.Root, decl, token.NoPos)
	if _, ok := l.pkg.Info.Defs[decl.Name].(*types.Func); !ok {
		l.refuse(decl.Name, "rename one of them", "%s is declared twice", k.Source)
	}
	k.Body = l.capture(func() { l.function(l.bindings(c, file, words[2:])) })

	for _, name := range []string{k.Name, k.Name + "Access"} {
		if p.Declared[name] || types.Universe.Lookup(name) != nil || slices.Contains([]string{"_", "init", "main"}, name) || importedAs(prog.Root, name) || p.importedAside[name] {
			l.refuse(c, "choose another name", "the name %s is taken", name)
		}
		if p.Declared[name] = true; !k.RowForm {
			break
		}
	}
	return k, nil
}

// importedAs reports whether a file of pkg gives an import this name.
func importedAs(pkg *load.Package, name string) bool {
	return slices.ContainsFunc(pkg.Files, func(f *ast.File) bool {
		return pkg.Info.Scopes[f] != nil && pkg.Info.Scopes[f].Lookup(name) != nil
	})
}

// importName returns the name of an import that was not loaded, going by its path.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(majorVersion.ReplaceAllString(strings.Trim(spec.Path.Value, "\"`"), ""))
}

// bindings resolves the words param=Component of a directive.
func (l *lowerer) bindings(c *ast.Comment, file *ast.File, words []string) map[string]types.Object {
	bound := map[string]types.Object{}
	for _, word := range words {
		at := &ast.Ident{NamePos: c.Pos() + token.Pos(strings.LastIndex(c.Text, word))}
		param, component, ok := strings.Cut(word, "=")
		if !ok || param == "" || component == "" {
			l.refuse(at, "write param=Component, with no spaces", "%q is no binding", word)
		}
		if param == "_" || !slices.ContainsFunc(paramNames(l.decl.Type.Params), func(id *ast.Ident) bool { return id.Name == param }) {
			l.refuse(at, "bind one of its parameters", "%s has no parameter %q", l.decl.Name.Name, param)
		}
		obj := l.findVariable(file, component)
		if obj == nil {
			if pkg, _, ok := strings.Cut(component, "."); ok && l.findName(file, pkg) == nil {
				l.refuse(at, "import it here, with the name _ if nothing else uses it", "this file imports no package %s", pkg)
			}
			l.refuse(at, "name a package variable that holds the result of core.Define", "%q is no package variable", component)
		}
		for other, def := range bound {
			if other == param || def == obj {
				l.refuse(at, "bind each parameter and each component once", "%q repeats an earlier binding", word)
			}
		}
		bound[param] = obj
	}
	return bound
}

// findVariable resolves Name or pkg.Name as file sees it, or returns nil.
func (l *lowerer) findVariable(file *ast.File, name string) types.Object {
	first, member, qualified := strings.Cut(name, ".")
	obj := l.findName(file, first)
	if pkg, ok := obj.(*types.PkgName); ok && token.IsExported(member) {
		obj, qualified = pkg.Imported().Scope().Lookup(member), false
	}
	if _, ok := obj.(*types.Var); !ok || qualified {
		return nil
	}
	return obj
}

// findName resolves a name as file sees it, or returns nil. A blank import answers to
// its package's name, because Go does not count a directive as a use of an import.
func (l *lowerer) findName(file *ast.File, name string) types.Object {
	if _, obj := l.pkg.Info.Scopes[file].LookupParent(name, token.NoPos); obj != nil {
		return obj
	}
	for _, spec := range file.Imports {
		if pkg, ok := l.pkg.Info.Defs[spec.Name].(*types.PkgName); ok && pkg.Name() == "_" && pkg.Imported().Name() == name {
			return pkg
		}
	}
	return nil
}
