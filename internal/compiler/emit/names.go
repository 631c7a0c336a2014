package emit

import (
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// The packages that generated code may import, beside those of the user's types.
const (
	corePath   = "github.com/stoa-ecs/stoa/core"
	rtPath     = "github.com/stoa-ecs/stoa/kernels/kernelrt"
	testerPath = "github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// A scope hands out names that hide nothing and that nothing hides.
type scope struct {
	outer *scope
	taken map[string]bool
	next  map[string]int
}

func newScope(outer *scope) *scope { return &scope{outer, map[string]bool{}, map[string]int{}} }

func (s *scope) has(name string) bool {
	if s == nil {
		return name == "_" || token.IsKeyword(name) || types.Universe.Lookup(name) != nil
	}
	return s.taken[name] || s.outer.has(name)
}

// name returns want without its dots, and with a number after it if that is taken.
func (s *scope) name(want string) string {
	if want = strings.ReplaceAll(want, ".", ""); want == "_" {
		want = "unused"
	}
	name := want
	for s.has(name) {
		s.next[want]++
		name = fmt.Sprint(want, s.next[want]+1)
	}
	s.taken[name] = true
	return name
}

// A goFile is a Go file that is being written.
type goFile struct {
	*generator
	strings.Builder
	imported map[string]bool
}

func (g *generator) newFile() *goFile { return &goFile{generator: g, imported: map[string]bool{}} }

func (f *goFile) line(format string, args ...any) { fmt.Fprintf(f, format+"\n", args...) }

// alias returns the name under which every file imports a package. All are given
// out before any local name is.
func (g *generator) alias(path, name string) string {
	if g.aliases[path] == "" {
		g.aliases[path] = g.scope.name(name)
	}
	return g.aliases[path]
}

// use imports one of the compiler's own choice of packages, and returns its member.
func (f *goFile) use(path, member string) string {
	f.imported[path] = true
	return f.aliases[path] + "." + member
}

// qualifier is a [types.Qualifier] that imports the package.
func (f *goFile) qualifier(p *types.Package) string {
	if p.Path() == f.pkg.Path() {
		return ""
	}
	f.imported[p.Path()] = true
	return f.alias(p.Path(), p.Name())
}

func (f *goFile) typeName(t types.Type) string { return types.TypeString(t, f.qualifier) }

func (f *goFile) objectName(obj types.Object) string {
	return strings.TrimPrefix(f.qualifier(obj.Pkg())+"."+obj.Name(), ".")
}

// finish returns the formatted file. Preamble goes before the package clause.
func (f *goFile) finish(preamble string) ([]byte, error) {
	var std, others []string
	for _, p := range slices.Sorted(maps.Keys(f.imported)) {
		spec := fmt.Sprintf("%s %q", f.aliases[p], p)
		if f.aliases[p] == path.Base(p) {
			spec = fmt.Sprintf("%q", p)
		}
		if strings.Contains(p, ".") {
			others = append(others, spec)
		} else {
			std = append(std, spec)
		}
	}
	text := fmt.Sprintf("%s\n\n%s\n\npackage %s\n\nimport (\n%s\n\n%s\n)\n\n%s",
		load.Header, preamble, f.pkg.Name(), strings.Join(std, "\n"), strings.Join(others, "\n"), f)
	out, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("internal error: the generated Go does not parse: %w", err)
	}
	return out, nil
}
