// Package emit writes a package's generated files: the wrappers with their
// portable code, the assembly of each level with its declarations, and a test.
package emit

import (
	"errors"
	"fmt"
	"go/types"
	"path"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/manifest"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Package is everything that the files are made from.
type Package struct {
	Program *load.Program
	Levels  []*target.Level // those of one architecture in order of preference
	Kernels []*Kernel
}

// Kernel is a compiled kernel.
type Kernel struct {
	*ir.Kernel
	Loops []Loop
}

// Loop is a planned loop.
type Loop struct {
	*ir.Plan
	Programs []*regalloc.Program // one for each level, or none if Vector is nil
}

type generator struct {
	*Package
	*strict.Copier
	kernels []*kernel

	yield, pause string // functions that all kernels share
	sources      string // the variable that lists the marked functions

	// The constants that tell whether assembly may run at all, and at each level that has a narrower one.
	vector string
	allows map[*target.Level]string
}

// A kernel is a [Kernel] with the names of its functions.
type kernel struct {
	*Kernel
	slices  string // the function over slices, which in slice form is the wrapper
	symbols map[*ir.Plan]*symbols
	results []types.Type // with the type arguments filled in
	columns []column     // in row form
	metered bool         // it is the copy for the test, and needs no wrapper over a span

	// In row form, each masked loop is in a copy of its own. They all share their symbols and fields.
	variants []*kernel
	masked   *ir.Masked        // of such a copy
	spanName string            // of its function over a span
	fields   map[string]string // the variable that holds each column's core.Field, by the column's name
}

// symbols are the functions that run a loop's vector code.
type symbols struct {
	base  string // at the last level of each architecture
	wider map[*target.Level]string
}

// Files returns the text of each file, by name. Its error may join several [diag.Refusal].
func Files(p *Package) (map[string][]byte, error) {
	declared, err := declare.Declared(p.Program)
	if err != nil {
		return nil, err
	}
	for _, k := range p.Kernels {
		declared[k.Name] = true
		if k.RowForm {
			declared[k.Name+"Access"] = true
		}
	}
	g := &generator{Package: p, Copier: strict.NewCopier(strict.NewFile(p.Program, strict.NewNames(declared)), "")}
	g.chooseNames()

	const copied = "//lint:file-ignore S1*,SA4*,SA9003,ST1*,U1000 The copies follow their source step by step."
	sources := []source{{".go", copied, g.wrappers()}}
	sources = append(sources, source{"_test.go", copied, g.tests()})
	files := map[string][]byte{}
	for _, arch := range g.architectures() {
		sources = append(sources, source{"_" + arch + ".go", "//go:build !purego", g.declarations(arch)})
		files[load.Prefix+"_"+arch+".s"] = fmt.Appendf(nil, "%s\n\n//go:build !purego\n\n#include \"funcdata.h\"\n#include \"textflag.h\"\n%s", load.Header, g.assembly(arch))
	}
	sources = append(sources, source{"_other.go", "//go:build purego || !(" + strings.Join(g.architectures(), " || ") + ")", g.declarations("")})

	var errs []error
	for _, r := range g.Refusals() {
		errs = append(errs, r)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	for _, s := range sources {
		if files[load.Prefix+s.suffix], err = g.Format(s.preamble, s.body); err != nil {
			return nil, err
		}
	}
	var marked []manifest.Kernel
	for _, k := range p.Kernels {
		marked = append(marked, manifest.Kernel{Name: k.Marked().Name, Source: k.Marked().Decl.Name.Name})
	}
	files[manifest.Name], err = manifest.File(p.Program, marked, g.sources, declared)
	return files, err
}

// chooseNames gives out the names that people meet, before a local can take one.
func (g *generator) chooseNames() {
	for _, p := range []string{"math", "math/rand/v2", "testing", "unsafe", declare.CorePath, strict.Runtime, testerPath} {
		g.Import(p, path.Base(strings.TrimSuffix(p, "/v2")))
	}
	g.vector, g.yield, g.pause = g.Global("stoaVector"), g.Global("stoaYield"), g.Global("stoaPause")
	g.sources = g.Global("stoaSources")
	g.allows = map[*target.Level]string{}
	for _, level := range g.widerLevels() {
		g.allows[level] = g.Global("stoa" + level.Name)
	}
	for _, compiled := range g.Kernels {
		k := &kernel{Kernel: compiled, slices: compiled.Name, symbols: map[*ir.Plan]*symbols{}}
		if k.RowForm {
			k.slices = g.Global("stoa" + k.Name + "Columns")
			k.fields = map[string]string{}
			g.addVariants(k)
		}
		for _, l := range k.Loops {
			if l.Vector != nil {
				k.symbols[l.Plan] = g.newSymbols("stoa" + k.Marked().Name + suffixOf(l.Masked) + "SIMD")
			}
		}
		g.kernels = append(g.kernels, k)
	}
}

func (g *generator) newSymbols(name string) *symbols {
	s := &symbols{base: g.Global(name), wider: map[*target.Level]string{}}
	for _, level := range g.widerLevels() {
		s.wider[level] = g.Global(s.base + "_" + level.Name)
	}
	return s
}
