// Package pairs writes the Go around each pair function: the wrapper that users call, and an ordinary kernel that runs
// the function for one group of entities and their list. The rest of the compiler then takes that kernel as it would any other.
package pairs

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// File is the name of the file that holds that Go.
const File = load.Prefix + "_pairs.go"

const runtimePath = declare.SpacePath + "/pairrt"

// Expansion is a program with the Go around its pair functions.
type Expansion struct {
	Program  *load.Program
	Text     []byte              // of the file, or nil if there is none
	Pairs    map[string]*ir.Pair // by the names of the kernels that run them
	Refusals []*diag.Refusal     // of the pair functions that were left out
}

// Expand returns the root package with its file.
func Expand(prog *load.Program) (*Expansion, error) {
	declared, refusals := declare.Pairs(prog)
	x := &Expansion{Program: prog, Pairs: map[string]*ir.Pair{}, Refusals: refusals}
	if len(declared) == 0 {
		return x, nil
	}
	taken, err := declare.Declared(prog)
	if err != nil {
		return nil, err
	}
	for _, p := range declared {
		taken[p.Name] = true
	}
	file := strict.NewFile(prog, strict.NewNames(taken))
	var body strings.Builder
	for _, p := range declared {
		w, refused := newWriter(prog, file, p)
		if x.Refusals = append(x.Refusals, refused...); len(refused) == 0 {
			x.Pairs[w.kernel] = p
			body.WriteString(w.write())
		}
	}
	if len(x.Pairs) == 0 {
		return x, nil
	}
	if x.Text, err = file.Format("//lint:file-ignore S1*,ST1*,U1000 It is written the same for every function.", body.String()); err != nil {
		return nil, err
	}
	x.Program, err = prog.With(load.File{Name: File, Text: x.Text})
	return x, err
}

// Relocate moves a refusal from the file, which its reader has not seen, to the pair function.
func Relocate(r *diag.Refusal, to token.Position) {
	inFile := func(pos token.Position) bool { return filepath.Base(pos.Filename) == File }
	if r.Calls = slices.DeleteFunc(r.Calls, inFile); inFile(r.Pos) {
		r.Pos = to
	}
}

// code is Go that is being written. It is formatted later.
type code struct{ strings.Builder }

func (c *code) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func list(items []string) string { return strings.Join(items, ", ") }
