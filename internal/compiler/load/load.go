// Package load parses and type-checks a package that holds kernels, and on demand
// the packages whose functions they call.
//
// It needs only the go command and the standard library: a generator with other
// imports could not be started by go run from a user's tidied module.
package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// Header is the first line of every generated file.
const Header = fingerprint.Header

// Prefix starts the name of every generated file.
const Prefix = "kernels_gen"

// Kmath is the package that, with those below it, follows a kernel's floating-point rules as it is written.
const Kmath = "github.com/stoa-ecs/stoa/kernels/kmath"

// Math64 is the package whose functions stand in for those of package math. A program
// has it whether or not it imports it.
const Math64 = Kmath + "/math64"

// listed is what go list says of a package.
type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles, CgoFiles             []string
	TestGoFiles, IgnoredGoFiles   []string
	ImportMap                     map[string]string
	Module                        *struct{ Path, Dir string }
	Standard                      bool
	Match                         []string
	Error                         *struct{ Err string }
}

// Program is a package and all that it depends on.
type Program struct {
	Fset *token.FileSet
	Root *Package

	listed  map[string]*listed
	sources map[string]*Package // nil while a package is being checked
	exports types.Importer
}

// Load reads the package in dir. Type errors are kept in the package and do not
// stop it, since the package may already call what is about to be generated.
func Load(dir string) (*Program, error) {
	arch, err := goCommand(dir, nil, "env", "GOARCH")
	if err != nil {
		return nil, err
	}
	// Export data holds the values of constants such as math.MaxInt. They must be
	// those of a 64-bit int wherever the generator runs.
	var env []string
	if sizes := types.SizesFor("gc", string(bytes.TrimSpace(arch))); sizes == nil || sizes.Sizeof(types.Typ[types.Int]) != 8 {
		env = []string{"GOARCH=amd64"}
	}
	out, err := goCommand(dir, env, "list", "-e", "-deps", "-export",
		"-json=ImportPath,Name,Dir,Export,GoFiles,CgoFiles,TestGoFiles,IgnoredGoFiles,ImportMap,Module,Match,Standard,Error", ".", Math64)
	if err != nil {
		return nil, err
	}
	p := &Program{Fset: token.NewFileSet(), listed: map[string]*listed{}, sources: map[string]*Package{}}
	p.exports = importer.ForCompiler(p.Fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(p.listed[path].Export)
	})
	root := new(listed)
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		l := new(listed)
		if err := dec.Decode(l); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if p.listed[l.ImportPath] = l; slices.Contains(l.Match, ".") {
			root = l
		}
	}
	if len(root.CgoFiles) > 0 {
		return nil, fmt.Errorf("package %s uses cgo, so it cannot hold Go assembly; move the kernels to a package of their own", root.ImportPath)
	}
	p.Root, err = p.Source(root.ImportPath)
	return p, err
}

func goCommand(dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// Source returns a package of the program with its syntax.
func (p *Program) Source(path string) (*Package, error) {
	l, err := p.find(path)
	if err != nil {
		return nil, err
	}
	if pkg, seen := p.sources[path]; pkg != nil {
		return pkg, nil
	} else if seen {
		return nil, fmt.Errorf("package %s is in an import cycle", path)
	}
	files, err := readFiles(l.Dir, l.GoFiles)
	if err != nil {
		return nil, err
	}
	return p.check(l, files)
}

// Replace makes files the whole source of the root package. Its imports must be
// among those that were loaded. It lets tests try many programs on one Load.
func (p *Program) Replace(files ...File) error {
	pkg, err := p.check(p.listed[p.Root.Types.Path()], files)
	if err == nil {
		p.Root = pkg
	}
	return err
}

// With returns a copy of the program whose root package has one more file. Its imports must be among those that were loaded.
func (p *Program) With(file File) (*Program, error) {
	with := *p
	with.sources = maps.Clone(p.sources)
	root, err := with.check(p.listed[p.Root.Types.Path()], []File{file}, p.Root.Files...)
	with.Root = root
	return &with, err
}

func (p *Program) find(path string) (*listed, error) {
	switch l := p.listed[path]; {
	case l == nil:
		return nil, fmt.Errorf("package %q was not found", path)
	case len(l.GoFiles) == 0 && l.Error != nil:
		return nil, errors.New(l.Error.Err)
	default:
		return l, nil
	}
}

// imports resolves the imports of one package.
type imports struct {
	*Program
	from *listed
}

// Import uses export data where there is any. There is none for a package that
// does not compile, as when its own kernels have not been generated yet.
func (im imports) Import(path string) (*types.Package, error) {
	if mapped, ok := im.from.ImportMap[path]; ok {
		path = mapped
	}
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	l, err := im.find(path)
	if err != nil {
		return nil, err
	}
	if l.Export != "" && l != im.from {
		return im.exports.Import(path)
	}
	pkg, err := im.Source(path)
	if err != nil {
		return nil, err
	}
	return pkg.Types, nil
}

// InModule reports whether a package is in the same module as the root package.
func (p *Program) InModule(path string) bool {
	l := p.listed[path]
	return l != nil && l.Module != nil && l.Module.Dir == p.Root.ModuleDir
}

// ModuleOf returns the path of the module that a package is in. It is empty for the
// standard library.
func (p *Program) ModuleOf(path string) string {
	if l := p.listed[path]; l != nil && l.Module != nil {
		return l.Module.Path
	}
	return ""
}

// Standard reports whether a package is in the standard library.
func (p *Program) Standard(path string) bool {
	l := p.listed[path]
	return l != nil && l.Standard
}

// Settled reports whether kernels take a package's functions as they are, without copying or
// checking them: it is in the standard library, or is Stoa's core or one of its kernel packages.
func (p *Program) Settled(path string) bool {
	const stoa = "github.com/stoa-ecs/stoa/"
	return path != p.Root.Types.Path() && (p.Standard(path) || path == stoa+"core" || strings.HasPrefix(path+"/", stoa+"kernels/"))
}
