package emit

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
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
