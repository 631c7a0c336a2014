// Package emit writes a package's generated files: the wrappers with their
// portable code, the assembly of each level with its declarations, and a test.
package emit

import (
	"errors"
	"fmt"
	"go/types"
	"maps"
	"path"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Package is everything that the files are made from.
type Package struct {
	Types    *types.Package
	Declared map[string]bool // names that generated code must not declare or hide
	Levels   []*target.Level
	Kernels  []*Kernel
}

// Kernel is a compiled kernel.
type Kernel struct {
	*ir.Kernel
	Programs []*regalloc.Program // for each level

	simd   string // the assembly function
	slices string // the function over slices, which in slice form is the wrapper
}

func (k *Kernel) asmParams() []ssa.Param { return k.Programs[0].Params }

type generator struct {
	*Package
	pkg     *types.Package
	scope   *scope
	aliases map[string]string

	level, lanes, yield, pause string // names that all kernels share
}

// Files returns the text of each file, by name.
func Files(p *Package) (map[string][]byte, error) {
	g := &generator{Package: p, pkg: p.Types, scope: newScope(nil), aliases: map[string]string{}}
	maps.Copy(g.scope.taken, p.Declared)
	g.chooseNames()

	files := map[string][]byte{}
	var errs []error
	add := func(suffix string, f *goFile, preamble string) {
		text, err := f.finish(preamble)
		files[load.Prefix+suffix], errs = text, append(errs, err)
	}
	add(".go", g.wrappers(), "//lint:file-ignore S1*,SA4*,SA9003 The portable code follows its source step by step.")
	add("_test.go", g.tests(), "")
	var archs []string
	for i, level := range p.Levels {
		var funcs []target.Func
		for _, k := range p.Kernels {
			funcs = append(funcs, target.Func{Symbol: k.simd, Program: k.Programs[i]})
		}
		archs = append(archs, level.Arch)
		add("_"+level.Arch+".go", g.declarations(level), "//go:build !purego")
		files[load.Prefix+"_"+level.Arch+".s"] = fmt.Appendf(nil, "%s\n\n//go:build !purego\n\n#include \"funcdata.h\"\n#include \"textflag.h\"\n%s",
			load.Header, level.Print(funcs, g.yield))
	}
	add("_other.go", g.declarations(&target.Level{Name: "Portable"}), "//go:build purego || !("+strings.Join(archs, " || ")+")")
	return files, errors.Join(errs...)
}

func (g *generator) chooseNames() {
	for _, p := range []string{"math", "math/rand/v2", "testing", corePath, rtPath, testerPath} {
		g.alias(p, path.Base(strings.TrimSuffix(p, "/v2")))
	}
	g.level, g.lanes = g.scope.name("stoaLevel"), g.scope.name("stoaLanes")
	g.yield, g.pause = g.scope.name("stoaYield"), g.scope.name("stoaPause")
	imports := g.newFile()
	for _, k := range g.Kernels {
		if k.simd, k.slices = g.scope.name("stoa"+k.Name+"SIMD"), k.Name; k.RowForm {
			k.slices = g.scope.name("stoa" + k.Name + "Columns")
		}
		for _, p := range k.Params {
			if imports.typeName(p.Type); p.Component != nil {
				imports.objectName(p.Component)
			}
		}
		for _, p := range k.Results {
			imports.typeName(p.Type)
			for _, f := range p.Fields {
				imports.typeName(f.Type)
			}
		}
	}
}

// elem returns the name of a type of the IR.
func (f *goFile) elem(t ir.Type) string {
	if t == ir.Entity {
		return f.use(corePath, "Entity")
	}
	return t.String()
}

// partials returns the type of the array in which assembly keeps a reduction.
func partials(r *ir.Reduction) string {
	switch {
	case r.Ordered():
		return fmt.Sprintf("[%d]%v", ir.Partials, r.Var.Type)
	case r.Var.Type == ir.Int:
		return "[8]int32"
	}
	return fmt.Sprintf("[8]%v", r.Var.Type)
}

// declarations declares the assembly of a level. With no lanes it has stand-ins,
// which are never called.
func (g *generator) declarations(level *target.Level) *goFile {
	f := g.newFile()
	f.line("const (\n%s = %s\n%s = %d\n)", g.level, f.use(rtPath, level.Name), g.lanes, level.Lanes)
	if level.Lanes > 0 {
		f.line("\n// Each function runs rows p0 to p1, and returns the first that it has not run.")
	}
	for _, k := range g.Kernels {
		var params []string
		for i, p := range k.asmParams() {
			t := "int"
			switch {
			case p.Var != nil:
				t = p.Var.Type.String()
			case p.Reduction != nil:
				t = "*" + partials(p.Reduction)
			case p.Whole:
				t = "[]" + f.elem(p.Slice.Elem)
			case p.Slice != nil:
				t = "*" + f.elem(p.Slice.Elem)
			}
			params = append(params, target.ParamName(i)+" "+t)
		}
		if decl := fmt.Sprintf("func %s(%s) int", k.simd, strings.Join(params, ", ")); level.Lanes > 0 {
			f.line("\n//go:noescape\n%s", decl)
		} else {
			f.line("\n%s { return p0 }", decl)
		}
	}
	return f
}
