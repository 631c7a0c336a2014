package stale

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"unicode"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

const (
	stoaModule = "github.com/stoa-ecs/stoa"
	thisFile   = "/kernels/internal/stale/locate.go"
)

// stoaDir returns the directory that Stoa was built from, or nothing under -trimpath.
func stoaDir() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return strings.TrimSuffix(file, thisFile)
	}
	return ""
}

var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
})

// builtWith returns what the binary records of a module.
func builtWith(module string) debug.Module {
	for _, m := range buildInfo().Deps {
		if m.Path == module {
			return *m
		}
	}
	if main := buildInfo().Main; main.Path == module && main.Sum != "" {
		return main
	}
	return debug.Module{Path: module, Version: local}
}

// local is the version of a module that is a directory of the user's.
const local = "(devel)"

// locate returns the directory of each package, or nothing for one that is not to be
// checked. The first is the kernels' own, whose generated file is named.
//
// Kernels in the module cache cannot be edited or regenerated, and are not checked.
// Vendored ones are checked against their own module, because the versions of its
// dependencies are not its choice.
func locate(file string, packages []fingerprint.Package) []string {
	dirs := make([]string, len(packages))
	root := packages[0]
	if m := builtWith(root.Module); cmp.Or(m.Replace, &m).Sum != "" {
		return dirs
	}
	var starts []string
	if filepath.IsAbs(file) {
		dirs[0] = filepath.Dir(file)
		starts = dirs[:1:1]
	}
	layout := sync.OnceValue(func() *layout { return findLayout(starts) })
	if dirs[0] == "" {
		dirs[0] = layout().packageDir(root)
	}
	if dirs[0] == "" || !exists(dirs[0]) {
		return make([]string, len(packages))
	}
	vendored := strings.HasSuffix(filepath.ToSlash(dirs[0]), "/vendor/"+root.Path)
	for i, p := range packages {
		switch {
		case i == 0 || len(p.Decls) == 0:
		case p.Module == root.Module:
			if rel, err := filepath.Rel(root.Path, p.Path); err == nil {
				dirs[i] = filepath.Join(dirs[0], rel)
			}
		case vendored:
		case p.Module == stoaModule && stoaDir() != "":
			dirs[i] = filepath.Join(stoaDir(), strings.TrimPrefix(p.Path, stoaModule))
		default:
			dirs[i] = layout().packageDir(p)
		}
	}
	return dirs
}

// packageDir returns the directory that the go command took p from, or nothing.
func (l *layout) packageDir(p fingerprint.Package) string {
	m := builtWith(p.Module)
	source := cmp.Or(m.Replace, &m)
	var dir string
	switch vendor := l.vendor(); {
	case m.Version == local && m.Replace == nil:
		dir = l.modules[m.Path]
	case source.Sum == "" && vendor != "":
		dir = filepath.Join(vendor, m.Path)
	case source.Version == local:
		dir = l.replacement(m.Path, source.Path)
	default:
		dir = filepath.Join(moduleCache(), escape(source.Path+"@"+source.Version))
	}
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, strings.TrimPrefix(p.Path, p.Module))
}

func moduleCache() string {
	if cache, _, ok := strings.Cut(stoaDir(), "/"+stoaModule+"@"); ok {
		return cache
	}
	home, _ := os.UserHomeDir()
	gopath := append(filepath.SplitList(os.Getenv("GOPATH")), filepath.Join(home, "go"))
	return cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(gopath[0], "pkg", "mod"))
}

// escape spells a path as the module cache does, which is without capitals.
func escape(path string) string {
	var b strings.Builder
	for _, r := range path {
		if unicode.IsUpper(r) {
			b.WriteByte('!')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
