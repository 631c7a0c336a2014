package declare

import (
	"go/ast"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// needed are the predeclared names that generated code uses of its own accord.
var needed = strings.Fields("bool false float32 float64 int int8 int16 int32 int64 len nil true uint uint8 uint16 uint32 uint64")

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// Declared returns the names that the root package declares, on any platform or in its tests.
func Declared(prog *load.Program) (map[string]bool, error) {
	aside, err := prog.Aside(prog.Root)
	return declared(slices.Concat(prog.Root.Files, aside)), err
}

func declared(files []*ast.File) map[string]bool {
	names := map[string]bool{}
	for name := range declarations(files) {
		names[name] = true
	}
	return names
}

// reserved returns the names that a new declaration in pkg cannot have.
func reserved(pkg *load.Package, aside []*ast.File) map[string]bool {
	names := map[string]bool{"_": true, "init": true, "main": true}
	maps.Copy(names, declared(slices.Concat(pkg.Files, aside)))
	for _, file := range pkg.Files {
		if scope := pkg.Info.Scopes[file]; scope != nil {
			for _, name := range scope.Names() {
				names[name] = true
			}
		}
	}
	for _, file := range aside {
		for _, spec := range file.Imports {
			names[importName(spec)] = true
		}
	}
	return names
}

// importName returns the name of an import that was not loaded, going by its path.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(majorVersion.ReplaceAllString(strings.Trim(spec.Path.Value, "\"`"), ""))
}

// declarations returns what files declare, methods apart, by name. A constant stands
// for its whole group, on which its value may depend.
func declarations(files []*ast.File) map[string]ast.Node {
	decls := map[string]ast.Node{}
	for _, file := range files {
		for name, d := range fingerprint.Decls(file) {
			if f, ok := d.(*ast.FuncDecl); !ok || f.Recv == nil {
				decls[name] = d
			}
		}
	}
	return decls
}

func (f *finder) declsOf(pkg *load.Package) map[string]ast.Node {
	if f.decls[pkg] == nil {
		f.decls[pkg] = declarations(pkg.Files)
	}
	return f.decls[pkg]
}
