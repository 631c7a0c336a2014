package emit

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

const testerPath = "github.com/stoa-ecs/stoa/kernels/kerneltest"

// A source is a Go file without its header, package clause and imports.
type source struct {
	suffix   string // of its name
	preamble string // goes before the package clause
	body     string
}

// code is Go that is being written. It is formatted later.
type code struct{ strings.Builder }

func (c *code) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func list(items []string) string { return strings.Join(items, ", ") }

// use returns a member of one of the packages that chooseNames imports.
func (g *generator) use(path, member string) string { return g.Imports()[path] + "." + member }

func (g *generator) core(member string) string { return g.use(declare.CorePath, member) }

// format returns the whole file. No other name is that of an import, so the imports
// that it needs are those whose names it selects from.
func (g *generator) format(s source) ([]byte, error) {
	clause := "package " + g.Program.Root.Types.Name()
	file, err := parser.ParseFile(token.NewFileSet(), "", clause+"\n"+s.body, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("internal error: the generated Go does not parse: %w", err)
	}
	used := map[string]bool{}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := selector.X.(*ast.Ident); ok {
				used[id.Name] = true
			}
		}
	}
	var std, others code
	for _, p := range slices.Sorted(maps.Keys(g.Imports())) {
		name, group := g.Imports()[p], &std
		if !used[name] {
			continue
		}
		if strings.Contains(p, ".") {
			group = &others
		}
		if name == path.Base(p) {
			name = ""
		}
		group.line("%s %q", name, p)
	}
	imports := ""
	if std.Len()+others.Len() > 0 {
		imports = fmt.Sprintf("import (\n%s\n%s)", &std, &others)
	}
	return format.Source(fmt.Appendf(nil, "%s\n\n%s\n\n%s\n\n%s\n\n%s", load.Header, s.preamble, clause, imports, s.body))
}
