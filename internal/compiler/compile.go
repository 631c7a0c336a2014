// Package compiler is the kernel compiler behind kernels/kernelgen. This file is
// the whole pipeline; each stage is a package below it.
//
//	load         parses and type-checks
//	declare      reads the directives
//	pairs        writes a kernel in Go around each pair function
//	front        finds the loops, and gives each a typed form with its calls inlined
//	flow         turns branches into masks, and finds what the rows pass to each other
//	plan         picks the loops that get vector code
//	vectorise    gives a loop lanes and registers, in the form of package ssa
//	target       optimises that for one level, such as avx2 or neon, and allocates registers
//	strict       copies the source as portable Go, under the floating-point rules
//	emit         joins the two, and writes the files
//	manifest     records the source that they were made from
package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/avx2"
	"github.com/stoa-ecs/stoa/internal/compiler/avx512"
	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/emit"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/neon"
	"github.com/stoa-ecs/stoa/internal/compiler/pairs"
	"github.com/stoa-ecs/stoa/internal/compiler/plan"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
	"github.com/stoa-ecs/stoa/internal/compiler/vectorise"
)

// levels are the instruction sets that every kernel is compiled for, those of one
// architecture in order of preference.
var levels = []*target.Level{avx512.Level, avx2.Level, neon.Level}

// planning has costs estimated for AVX2, which most processors have.
var planning = plan.Options{Target: vectorise.Target{Lanes: avx2.Level.Lanes, Masks: avx2.Level.Masks()}}

type kernel struct {
	*emit.Kernel
	loops      []*plan.Loop
	laneByLane map[*plan.Loop][][]string // the operations that each level lacks
}

// Compile returns the generated files of the program's root package, by name. There
// are none if it has no kernels.
func Compile(prog *load.Program) (map[string][]byte, error) {
	expanded, kernels, err := compileAll(prog)
	if err != nil || len(kernels) == 0 {
		return nil, err
	}
	out := &emit.Package{Program: expanded.Program, Levels: levels}
	for _, k := range kernels {
		out.Kernels = append(out.Kernels, k.Kernel)
	}
	files, err := emit.Files(out)
	if err == nil && expanded.Text != nil {
		files[pairs.File] = expanded.Text
	}
	return files, err
}

// compileAll returns the kernels of the root package, or an error that joins every refusal.
func compileAll(source *load.Program) (expanded *pairs.Expansion, kernels []*kernel, err error) {
	if expanded, err = pairs.Expand(source); err != nil {
		return nil, nil, err
	}
	prog := expanded.Program
	declared, refusals := declare.Kernels(prog)
	refusals = append(refusals, expanded.Refusals...)
	for _, k := range declared {
		k.Pair = expanded.Pairs[k.Name]
		loops, refused := plan.Kernel(prog, k, planning)
		for _, r := range refused {
			pairs.Relocate(r, k.Marked().Pos)
		}
		refusals = append(refusals, refused...)
		kernels = append(kernels, &kernel{Kernel: &emit.Kernel{Kernel: k}, loops: loops, laneByLane: map[*plan.Loop][][]string{}})
	}
	if len(refusals) > 0 {
		return nil, nil, join(append(refusals, strict.Refusals(prog, declared)...))
	}
	for _, k := range kernels {
		plan.Walk(k.loops, func(l *plan.Loop) { err = errors.Join(err, k.compile(l)) })
	}
	return expanded, kernels, err
}

// join returns one error for the refusals, in the order of the source and with none twice.
func join(refusals []*diag.Refusal) error {
	compare := func(a, b *diag.Refusal) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Offset, b.Pos.Offset), cmp.Compare(a.Reason, b.Reason))
	}
	slices.SortStableFunc(refusals, compare)
	var errs []error
	for _, r := range slices.CompactFunc(refusals, func(a, b *diag.Refusal) bool { return compare(a, b) == 0 }) {
		errs = append(errs, r)
	}
	return errors.Join(errs...)
}

// compile adds a loop to the kernel, with its code for each level.
func (k *kernel) compile(l *plan.Loop) error {
	if l.Plan == nil {
		return nil
	}
	loop := emit.Loop{Plan: l.Plan}
	for i, level := range levels {
		if l.Code == nil {
			break
		}
		narrower := 0
		if i+1 < len(levels) && levels[i+1].Arch == level.Arch {
			narrower = levels[i+1].Lanes
		}
		build := func(lanes int) (*ssa.Func, error) {
			return l.Code.Func(vectorise.Target{Lanes: lanes, Masks: level.Masks(), Narrower: narrower})
		}
		mostLanes := l.Code.MostLanes()
		if k.Pair != nil {
			mostLanes = level.Lanes // a call has one vector of entities
		}
		program, laneByLane, err := level.Fastest(build, mostLanes)
		if err != nil {
			return fmt.Errorf("%v: internal error for %s: %w", l.Site.Pos, level.Name, err)
		}
		loop.Programs, k.laneByLane[l] = append(loop.Programs, program), append(k.laneByLane[l], laneByLane)
	}
	k.Loops = append(k.Loops, loop)
	for _, masked := range l.Masked {
		if err := k.compile(masked); err != nil {
			return err
		}
	}
	return nil
}
