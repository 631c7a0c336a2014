package stale

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// A change is a declaration that is not as it was recorded.
type change struct {
	fingerprint.Decl
	path string    // its file, or the directory if it is gone
	when time.Time // the latest time at which it can have changed
}

// compare returns how the package in dir differs from its record. What cannot be
// read has not changed.
func compare(dir string, record fingerprint.Package, all []fingerprint.Package) (changes []change) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil
	}
	paths := []string{dir}
	found := map[string]bool{}
	for _, entry := range entries {
		if entry.IsDir() || !isSource(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		paths = append(paths, path)
		text, err := os.ReadFile(path)
		if err != nil {
			return nil
		}
		file := parse(text, record.Name)
		if file == nil {
			continue
		}
		decls := fingerprint.Decls(file)
		for _, d := range record.Decls {
			if node := decls[d.Name]; node != nil {
				found[d.Name] = true
				if fingerprint.Hash(file, d.Name, node, all) != d.Hash {
					changes = append(changes, change{d, path, modified(path)})
				}
			}
		}
	}
	for _, d := range record.Decls {
		if d.Hash != "" && !found[d.Name] {
			changes = append(changes, change{d, dir, modified(paths...)})
		}
	}
	return changes
}

func isSource(name string) bool {
	ignored := name[0] == '.' || name[0] == '_' || strings.HasSuffix(name, "_test.go")
	return strings.HasSuffix(name, ".go") && !ignored
}

// parse returns nil for a file that cannot hold what a kernel uses: one that kernelgen
// wrote, has a build line, is of another package, or is no Go.
func parse(text []byte, pkg string) *ast.File {
	if fingerprint.Generated(text) {
		return nil
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || file.Name.Name != pkg {
		return nil
	}
	for _, group := range file.Comments {
		isBuildLine := func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text) }
		if group.Pos() < file.Package && slices.ContainsFunc(group.List, isBuildLine) {
			return nil
		}
	}
	return file
}

// modified returns when any of the files was last written.
func modified(paths ...string) (last time.Time) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
