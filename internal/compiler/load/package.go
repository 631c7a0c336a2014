package load

import (
	"errors"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// File is a source file.
type File struct {
	Name string // without a directory
	Text []byte
}

// Package is a type-checked package, without the files that kernelgen wrote.
type Package struct {
	Dir, ModuleDir string
	Types          *types.Package
	Info           *types.Info
	Files          []*ast.File
	Errors         []types.Error

	funcs map[string]*ast.FuncDecl
	aside []string // files of the package that are not in this build
}

// Generated reports whether kernelgen wrote text.
func Generated(text []byte) bool { return fingerprint.Generated(text) }

func readFiles(dir string, names []string) ([]File, error) {
	var files []File
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		// An empty file is what a crash may leave of a generated one.
		if !Generated(text) && (len(text) > 0 || !strings.HasPrefix(name, Prefix)) {
			files = append(files, File{name, text})
		}
	}
	return files, nil
}

// check parses files, and type-checks them together with some that are parsed already.
func (p *Program) check(l *listed, files []File, parsed ...*ast.File) (*Package, error) {
	pkg := &Package{
		Dir:   l.Dir,
		Files: slices.Clone(parsed),
		funcs: map[string]*ast.FuncDecl{},
		aside: append(l.TestGoFiles, l.IgnoredGoFiles...),
		Info: &types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Implicits:  map[ast.Node]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
			Instances:  map[*ast.Ident]types.Instance{},
			Scopes:     map[ast.Node]*types.Scope{},
		},
	}
	if l.Module != nil {
		pkg.ModuleDir = l.Module.Dir
	}
	for _, f := range files {
		file, err := parser.ParseFile(p.Fset, filepath.Join(l.Dir, f.Name), f.Text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg.Files = append(pkg.Files, file)
	}
	conf := types.Config{
		Importer: imports{p, l},
		Sizes:    types.SizesFor("gc", "amd64"), // the same on every host
		Error: func(err error) {
			if e, ok := errors.AsType[types.Error](err); ok {
				pkg.Errors = append(pkg.Errors, e)
			}
		},
	}
	p.sources[l.ImportPath] = nil
	pkg.Types, _ = conf.Check(l.ImportPath, p.Fset, pkg.Files, pkg.Info) // conf.Error saw them all
	p.sources[l.ImportPath] = pkg
	for _, file := range pkg.Files {
		for _, d := range file.Decls {
			if d, ok := d.(*ast.FuncDecl); ok {
				if fn, ok := pkg.Info.Defs[d.Name].(*types.Func); ok {
					pkg.funcs[funcKey(fn)] = d
				}
			}
		}
	}
	return pkg, nil
}

// funcKey names fn alike whether it came from source or from export data.
func funcKey(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		t := types.Unalias(recv.Type())
		if p, ok := t.(*types.Pointer); ok {
			t = types.Unalias(p.Elem())
		}
		if n, ok := t.(*types.Named); ok {
			return n.Obj().Name() + "." + fn.Name()
		}
		return "." + fn.Name()
	}
	return fn.Name()
}

// Decl returns the declaration of fn, or nil.
func (p *Package) Decl(fn *types.Func) *ast.FuncDecl { return p.funcs[funcKey(fn)] }

// FileOf returns the file that holds pos, or nil.
func (p *Package) FileOf(pos token.Pos) *ast.File {
	for _, f := range p.Files {
		if f.FileStart <= pos && pos <= f.FileEnd {
			return f
		}
	}
	return nil
}

// Constrained reports whether file is left out of some builds, by its name or by
// a //go:build or +build line.
func (p *Program) Constrained(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if c.Pos() < file.Package && (constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text)) {
				return true
			}
		}
	}
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	everywhere, err := nowhere.MatchFile("", filepath.Base(p.Fset.File(file.Package).Name()))
	return err != nil || !everywhere
}

// Aside parses the files that belong to the package only in its tests or on other
// platforms, as far as they can be parsed.
func (p *Program) Aside(pkg *Package) ([]*ast.File, error) {
	files, err := readFiles(pkg.Dir, pkg.aside)
	var parsed []*ast.File
	for _, f := range files {
		file, _ := parser.ParseFile(p.Fset, filepath.Join(pkg.Dir, f.Name), f.Text, parser.ParseComments|parser.SkipObjectResolution)
		if file != nil && file.Name.Name == pkg.Types.Name() {
			parsed = append(parsed, file)
		}
	}
	return parsed, err
}
