package stale

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A layout is the modules and the workspace around a program. They are read directly,
// because starting the go command would cost more than all the rest of the check.
type layout struct {
	modules map[string]string // directories, by module path
	bases   []string          // the directories of the workspace and of the main module
}

// findLayout looks upward from the given directories, the working directory and the binary.
func findLayout(starts []string) *layout {
	if dir, err := os.Getwd(); err == nil {
		starts = append(starts, dir)
	}
	if path, err := os.Executable(); err == nil {
		starts = append(starts, filepath.Dir(path))
	}
	l := &layout{modules: map[string]string{}}
	for _, start := range starts {
		if work := cmp.Or(os.Getenv("GOWORK"), above(start, "go.work")); work != "" && work != "off" {
			l.bases = append(l.bases, filepath.Dir(work))
			for _, dir := range arguments(work, "use") {
				l.add(resolve(filepath.Dir(work), dir))
			}
		}
		if mod := above(start, "go.mod"); mod != "" {
			l.add(filepath.Dir(mod))
		}
	}
	if main := l.modules[buildInfo().Main.Path]; main != "" {
		l.bases = append(l.bases, main)
	}
	return l
}

func (l *layout) add(dir string) {
	if module := moduleIn(dir); module != "" && l.modules[module] == "" {
		l.modules[module] = dir
	}
}

// vendor returns the vendor directory that the build used, or nothing.
func (l *layout) vendor() string {
	if dir := stoaDir(); dir != "" {
		if !strings.HasSuffix(dir, "/vendor/"+stoaModule) {
			return ""
		}
		return strings.TrimSuffix(dir, "/"+stoaModule)
	}
	for _, base := range l.bases {
		if exists(filepath.Join(base, "vendor", "modules.txt")) {
			return filepath.Join(base, "vendor")
		}
	}
	return ""
}

// replacement returns the directory that a replace directive means by path, or nothing.
func (l *layout) replacement(module, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	for _, base := range l.bases {
		if dir := filepath.Join(base, path); moduleIn(dir) == module {
			return dir
		}
	}
	if len(l.bases) == 0 {
		return ""
	}
	return filepath.Join(l.bases[0], path) // a fork may declare another path
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// above returns the nearest file of this name in dir or its ancestors, or nothing.
func above(dir, name string) string {
	for !exists(filepath.Join(dir, name)) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return filepath.Join(dir, name)
}

// moduleIn returns the path of the module whose root is dir, or nothing.
func moduleIn(dir string) string {
	return cmp.Or(arguments(filepath.Join(dir, "go.mod"), "module")...)
}

// arguments returns the argument of each directive with this verb in a go.mod or go.work file.
func arguments(file, verb string) []string {
	text, _ := os.ReadFile(file) // a file that cannot be read has none
	return parseArguments(string(text), verb)
}

func parseArguments(text, verb string) (args []string) {
	inBlock := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !inBlock {
			rest, ok := strings.CutPrefix(line, verb)
			if !ok {
				continue
			}
			line = strings.TrimSpace(rest)
		}
		arg, _, _ := strings.Cut(line, "//")
		arg = strings.TrimSpace(arg)
		if quoted, err := strconv.QuotedPrefix(line); err == nil {
			arg, _ = strconv.Unquote(quoted)
		}
		switch arg {
		case "(", ")":
			inBlock = arg == "("
		case "", "()":
		default:
			args = append(args, arg)
		}
	}
	return args
}
