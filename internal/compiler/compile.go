// Package compiler is the kernel compiler behind kernels/kernelgen. This file is
// the whole pipeline; each stage is a package below it.
//
//	load         parses and type-checks
//	front        inlines calls and splits structs, giving the typed IR of package ir
//	vectorise    turns the row loop into masked vector code, in the form of package ssa
//	avx2, neon   each rewrite what their level lacks, and print its assembly
//	regalloc     assigns registers, and spills
//	emit         writes the wrappers, the portable Go and the test
//	manifest     writes what lets a program notice that its kernels are stale
package compiler

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/avx2"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/emit"
	"github.com/stoa-ecs/stoa/internal/compiler/front"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/manifest"
	"github.com/stoa-ecs/stoa/internal/compiler/neon"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
	"github.com/stoa-ecs/stoa/internal/compiler/vectorise"
)

// levels are the instruction sets that every kernel is compiled for.
var levels = []*target.Level{avx2.Level, neon.Level}

// irPasses run once for each kernel. The portable code is printed from their result.
var irPasses = []func(*ir.Kernel){ir.Prune, ir.KeepLengthChecks, ir.DropUnused, ir.Prune, ir.GuardSums, ir.Classify}

type pass struct {
	name string
	run  func(*ssa.Func)
}

// ssaPasses run on the vector code for one level. It is verified after each.
func ssaPasses(level *target.Level) []pass {
	return []pass{
		{"drop dead values", ssa.DropDead},
		{"mask sums", ssa.MaskSums},
		{"drop dead values", ssa.DropDead},
		{"legalise", func(f *ssa.Func) {
			for _, rule := range level.Legalise {
				ssa.Rewrite(f, rule)
				ssa.DropDead(f)
			}
		}},
		{"drop unchanging variables", ssa.Share},
		{"hoist", ssa.Hoist},
		{"share hoisted values", ssa.Share},
		{"hoist bounds checks", ssa.HoistBounds},
		{"drop dead values", ssa.DropDead},
		{"pipeline", func(f *ssa.Func) {
			if level.Timing != nil {
				ssa.Pipeline(f, *level.Timing)
			}
		}},
		{"hoist", ssa.Hoist},
		{"share hoisted values", ssa.Share},
		{"drop dead values", ssa.DropDead},
		{"sink loads", ssa.Sink},
		{"raise stores", ssa.Raise},
	}
}

// Compile returns the generated files of the program's root package, by name. There
// are none if it has no kernels.
func Compile(prog *load.Program) (map[string][]byte, error) {
	source, err := front.Lower(prog)
	if err != nil || len(source.Kernels) == 0 {
		return nil, err
	}
	out := &emit.Package{Types: prog.Root.Types, Declared: source.Declared, Levels: levels}
	var errs []error
	var marked []manifest.Kernel
	for _, k := range source.Kernels {
		marked = append(marked, manifest.Kernel{Name: k.Name, Source: k.Source})
		compiled, err := compileKernel(k)
		out.Kernels, errs = append(out.Kernels, compiled), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	files, err := emit.Files(out)
	if err != nil {
		return nil, err
	}
	files[manifest.Name], err = manifest.File(prog, marked, source.Declared)
	return files, err
}

func compileKernel(k *ir.Kernel) (*emit.Kernel, error) {
	for _, pass := range irPasses {
		pass(k)
	}
	compiled := &emit.Kernel{Kernel: k}
	for _, level := range levels {
		f := vectorise.Kernel(k, level.Lanes)
		for _, pass := range slices.Insert(ssaPasses(level), 0, pass{"vectorise", func(*ssa.Func) {}}) {
			pass.run(f)
			if err := ssa.Verify(f); err != nil {
				return nil, fmt.Errorf("%v: internal error for %s, after %q: %w", k.Pos, level.Name, pass.name, err)
			}
		}
		program := regalloc.Allocate(f, &level.Machine)
		if program.Slots > target.MaxSlots {
			return nil, &diag.Refusal{
				Pos: k.Pos, Remedy: "split it into several kernels",
				Reason: fmt.Sprintf("the kernel holds more than %d values at once", target.MaxSlots),
			}
		}
		compiled.Programs = append(compiled.Programs, program)
	}
	return compiled, nil
}
