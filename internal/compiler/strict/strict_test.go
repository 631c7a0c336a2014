package strict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

const library = `package lib

import "math/rand/v2"

var (
	table   = []float32{1, 2}
	changed = []float32{1, 2}
	leaked  = []float32{1, 2}
	drawn   = rand.Float32()
	Hook    = func(x float32) float32 { return x }
)

func first(s []float32) float32 { return s[0] }
func reset(s []float32)         { s[0] = 0 }

func Reset()             { reset(changed) }
func Leak() []float32    { return leaked[1:] }
func Table() float32     { return first(table) * 2 }
func Changed() float32   { return changed[0] * 2 }
func Leaked() float32    { return leaked[0] * 2 }
func Drawn() float32     { return drawn * 2 }
func Unchanged() float32 { return changed[0] + drawn }

func Halvings(n int) (count float32) {
	for ; n > 0; n /= 2 {
		count++
	}
	return count
}

type Shape interface{ Area() float32 }
`

// kernelOf returns a function that loads a kernel which returns an expression.
func kernelOf(t *testing.T) func(expr string) (*load.Program, []*ir.Kernel) {
	const head = "package p\n\nimport \"example.com/m/lib\"\n\n"
	m := toolchain.NewModule(t, map[string]string{"p.go": head, "lib/lib.go": library})
	prog, err := load.Load(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return func(expr string) (*load.Program, []*ir.Kernel) {
		text := head + "//stoa:kernel K\nfunc k(s lib.Shape, z complex64) float32 { return " + expr + " }\n"
		if err := prog.Replace(load.File{Name: "p.go", Text: []byte(text)}); err != nil {
			t.Fatal(err)
		}
		kernels, refusals := declare.Kernels(prog)
		if len(refusals) > 0 {
			t.Fatal(refusals)
		}
		return prog, kernels
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	kernel := kernelOf(t)
	for expr, want := range map[string]string{
		"lib.Table()":     "",
		"lib.Unchanged()": "",
		"lib.Changed()":   "lib.changed is no table of constants",
		"lib.Leaked()":    "lib.leaked is no table of constants",
		"lib.Drawn()":     "lib.drawn is no table of constants",
		"lib.Hook(1)":     "lib.Hook is a package variable",
		"s.Area()":        "s.Area is a method of an interface",
		"real(z * z)":     "complex products",
	} {
		got := strict.Refusals(kernel(expr))
		if len(got) != min(len(want), 1) || !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: the refusals are %v, want %q", expr, got, want)
		}
	}
}

// A helper that needs no change is called, unless its loop has to take steps.
func TestOnlyWhatChangesIsCopied(t *testing.T) {
	t.Parallel()
	prog, kernels := kernelOf(t)("lib.Halvings(9) + lib.Table() + lib.Table()")
	for step, want := range map[string]string{
		"":       "return lib.Halvings(9) + stoaTable() + stoaTable()",
		"step()": "return stoaHalvings(9) + stoaTable() + stoaTable()",
	} {
		c := strict.NewCopier(strict.NewFile(prog, strict.NewNames(nil)), step)
		if got := c.Kernel(kernels[0], nil).Body(); got != want {
			t.Errorf("the body is %q, want %q", got, want)
		}
		if helpers := c.Take(); !strings.Contains(helpers, step) || strings.Count(helpers, "func stoaTable(") != 1 {
			t.Errorf("with the step %q, the helpers are\n%s", step, helpers)
		}
	}
}
