package strict

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"strings"
)

// Names hands out names that hide nothing and that nothing hides. No local name is
// that of a package-level declaration or an import, whichever comes first.
type Names struct {
	global, local map[string]bool
	imports       map[string]string // by path
}

// NewNames returns the names of a package that already declares some.
func NewNames(declared map[string]bool) *Names {
	n := &Names{global: map[string]bool{}, local: map[string]bool{}, imports: map[string]string{}}
	maps.Copy(n.global, declared)
	return n
}

// choose returns want without its dots, and with a number after it if that is taken.
func (n *Names) choose(want string, taken map[string]bool) string {
	if want = strings.ReplaceAll(want, ".", ""); want == "_" || want == "" {
		want = "unused"
	}
	name := want
	for i := 2; n.global[name] || taken[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; i++ {
		name = fmt.Sprint(want, i)
	}
	return name
}

// Global returns a new name for a package-level declaration.
func (n *Names) Global(want string) string {
	name := n.choose(want, n.local)
	n.global[name] = true
	return name
}

// Import returns the name under which every generated file imports a package.
func (n *Names) Import(path, name string) string {
	if n.imports[path] == "" {
		n.imports[path] = n.Global(name)
	}
	return n.imports[path]
}

// Imports returns the name of each package that a file may have used, by path.
func (n *Names) Imports() map[string]string { return n.imports }

// Runtime returns a member of package kernelrt.
func (n *Names) Runtime(member string) string { return n.Import(Runtime, "kernelrt") + "." + member }

// Locals are the names inside one function. All differ, so any can be used wherever its scope reaches.
type Locals struct {
	names *Names
	taken map[string]bool
}

// NewLocals starts a function.
func (n *Names) NewLocals() *Locals { return &Locals{n, map[string]bool{}} }

// Local returns a new name.
func (l *Locals) Local(want string) string {
	name := l.names.choose(want, l.taken)
	l.taken[name], l.names.local[name] = true, true
	return name
}

// title returns name with a capital.
func title(name string) string {
	first := []rune(name)[0]
	return strings.ToUpper(string(first)) + name[len(string(first)):]
}
