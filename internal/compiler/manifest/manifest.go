// Package manifest writes the generated file that records which declarations a
// package's kernels were made from. It works from the type-checked source alone, and
// knows nothing of how kernels are compiled.
package manifest

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Name is the name of the file.
const Name = fingerprint.RecordFile

// Kernel names a wrapper, and the marked function that it was made from.
type Kernel struct{ Name, Source string }

// File returns the text of the file. Sources names a []any of the marked functions, and
// declared holds the names that the file must not hide.
func File(prog *load.Program, kernels []Kernel, sources string, declared map[string]bool) ([]byte, error) {
	alias := "kernelrt"
	for declared[alias] {
		alias += "_"
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "%s\n\npackage %s\n\n", load.Header, prog.Root.Types.Name())
	fmt.Fprintf(&b, "import %s %q\n\n", strings.TrimSuffix(alias, "kernelrt"), "github.com/stoa-ecs/stoa/kernels/kernelrt")
	fmt.Fprintf(&b, "// The program stops here if it was built from other source than its kernels were.\n")
	fmt.Fprintf(&b, "func init() {\n%s.CheckSource(%d, []%[1]s.SourcePackage{\n", alias, fingerprint.Version)
	for _, p := range records(prog, kernels) {
		fmt.Fprintf(&b, "{Path: %q, Name: %q", p.Path, p.Name)
		if len(p.Decls) > 0 {
			fmt.Fprintf(&b, ", Module: %q, Decls: []%s.SourceDecl{\n", p.Module, alias)
			for _, d := range p.Decls {
				fmt.Fprintf(&b, "{Name: %q, Hash: %q, Kernels: %q},\n", d.Name, d.Hash, d.Kernels)
			}
			b.WriteString("}")
		}
		b.WriteString("},\n")
	}
	fmt.Fprintf(&b, "}, %s...)\n}\n", sources)
	return format.Source(b.Bytes())
}

// records returns the kernels' own package, and then the others by path.
func records(prog *load.Program, kernels []Kernel) (packages []fingerprint.Package) {
	root := prog.Root.Types.Path()
	index := newIndex(prog)
	users := map[string]map[string][]string{} // by package and declaration
	for _, k := range kernels {
		for use := range index.usesOf(ref{root, k.Source}) {
			if users[use.path] == nil {
				users[use.path] = map[string][]string{}
			}
			users[use.path][use.name] = append(users[use.path][use.name], k.Name)
		}
	}
	packages = append(packages, fingerprint.Package{Path: root, Name: index.names[root]})
	for _, path := range slices.Sorted(maps.Keys(index.names)) {
		if path != root {
			packages = append(packages, fingerprint.Package{Path: path, Name: index.names[path]})
		}
	}
	for i := range packages {
		p := &packages[i]
		p.Module = prog.ModuleOf(p.Path)
		for _, name := range slices.Sorted(maps.Keys(users[p.Path])) {
			record := fingerprint.Decl{Name: name, Kernels: strings.Join(users[p.Path][name], " ")}
			if d, ok := index.decls[ref{p.Path, name}]; ok {
				record.Hash = fingerprint.Hash(d.file, name, d.node, packages)
			} else if index.sometimes[ref{p.Path, name}] {
				continue
			}
			p.Decls = append(p.Decls, record)
		}
	}
	return packages
}
