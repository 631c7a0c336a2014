package strict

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

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Format returns a whole generated file. The preamble goes before its package clause.
// No other name is that of an import, so the imports
// that it needs are those whose names it selects from.
func (f *File) Format(preamble, body string) ([]byte, error) {
	clause := "package " + f.prog.Root.Types.Name()
	file, err := parser.ParseFile(token.NewFileSet(), "", clause+"\n"+body, parser.SkipObjectResolution)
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
	var std, others strings.Builder
	for _, p := range slices.Sorted(maps.Keys(f.Imports())) {
		name, group := f.Imports()[p], &std
		if !used[name] {
			continue
		}
		if strings.Contains(p, ".") {
			group = &others
		}
		if name == path.Base(p) {
			name = ""
		}
		fmt.Fprintf(group, "%s %q\n", name, p)
	}
	imports := ""
	if std.Len()+others.Len() > 0 {
		imports = fmt.Sprintf("import (\n%s\n%s)", &std, &others)
	}
	return format.Source(fmt.Appendf(nil, "%s\n\n%s\n\n%s\n\n%s\n\n%s", load.Header, preamble, clause, imports, body))
}
