package compiler

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/emit"
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/plan"
)

// Explain says, for each kernel of the package in dir, how its loops run and why. It writes nothing.
func Explain(dir string) (string, error) {
	prog, err := load.Load(dir)
	if err != nil {
		return "", err
	}
	_, kernels, err := compileAll(prog)
	if err != nil {
		return "", err
	}
	var e explanation
	for _, k := range kernels {
		e.line(0, "%s: %s", position(k.Marked().Pos), k.Marked().Name)
		e.loops(1, k, k.loops)
	}
	return e.String(), nil
}

type explanation struct{ strings.Builder }

func (e *explanation) line(depth int, format string, args ...any) {
	fmt.Fprintf(e, strings.Repeat("    ", depth)+format+"\n", args...)
}

func position(p token.Position) string { return fmt.Sprint(filepath.Base(p.Filename), ":", p.Line) }

func (e *explanation) loops(depth int, k *kernel, loops []*plan.Loop) {
	for _, l := range loops {
		name := "the loop at " + position(l.Site.Pos)
		if l.Site.Stmt == nil {
			name = "the loop over the span"
		} else if k.Pair != nil {
			name = "the loop over the entities"
		}
		if l.Code == nil {
			e.line(depth, "%s runs in Go: %s", name, strings.Join(l.Why, "; "))
		} else {
			e.line(depth, "%s is vectorised", name)
			e.line(depth+1, "it is estimated to take %.2f of the time that Go would", l.Share)
			if least := l.Plan.Vector.Least; least > 1 {
				e.line(depth+1, "Go runs fewer than %d rows, since a call would cost more than it gains", least)
			}
			e.vector(depth+1, k, l)
		}
		if l.Plan != nil {
			for _, sum := range l.Plan.Sums {
				e.line(depth+1, "%s is gathered in %d partial results", sum.Var.Name, ir.Partials)
			}
		}
		if l.Site.Stmt == nil {
			e.masked(depth+1, l)
		}
		e.loops(depth+1, k, l.Inner)
	}
}

// masked says where the masked loops of a kernel in row form fall short of the plain one.
func (e *explanation) masked(depth int, plain *plan.Loop) {
	if plain.Masked == nil {
		e.line(depth, "every row counts as changing the components that it could write")
		return
	}
	for i, l := range plain.Masked {
		if plain.Code != nil && l.Code == nil {
			e.line(depth, "it runs in Go %s: %s", [...]string{"under a mask", "while its writes are tracked"}[i], strings.Join(l.Why, "; "))
		}
		for _, site := range l.Plan.Masked.InGo {
			e.line(depth, "the loop at %s runs in Go while writes are tracked, since it may make one", position(site.Pos))
		}
	}
	for _, p := range plain.Masked[0].Plan.Masked.Untraced {
		e.line(depth, "every row counts as changing %s, which is written through a function value, an embedded pointer or a copy of unknown length", p.Var.Name())
	}
}

func (e *explanation) vector(depth int, k *kernel, l *plan.Loop) {
	for _, s := range l.Graph.States {
		switch {
		case s.Kind == flow.Reduced && !s.Ordered(), s.Kind == flow.Chosen:
			e.line(depth, "each lane keeps its own %s, and the lanes are combined at the end", s.Var.Name)
		case s.Kind == flow.Passed:
			e.line(depth, "%s is passed from each lane to the next", s.Var.Name)
		}
	}
	for _, v := range l.Ones {
		e.line(depth, "Go runs it unless %s is 1, since it is the faster at other strides", v.Name)
	}
	for _, a := range l.Plan.Rows.Aliases {
		if names := strings.Join(a.Names, " and "); a.Joined {
			e.line(depth, "%s are parts of one slice; Go runs the rows that are too close for a vector", names)
		} else {
			e.line(depth, "Go runs all of it if %s overlap, as they come from one slice", names)
		}
	}
	for _, v := range l.Graph.Bounded {
		e.line(depth, "Go runs the groups of rows in which %s reaches its limit", v.Name)
	}
	for _, v := range l.Graph.Records {
		e.line(depth, "Go runs the groups of rows that change %s, since whether one does depends on it", v.Name)
	}
	e.places(depth, "is read lane by lane, since its elements are not side by side", l.Code.Gathers)
	var stores []*flow.Place
	for _, p := range l.Code.Scatters {
		stores = append(stores, cmp.Or(p.Store, p))
	}
	e.places(depth, "is written lane by lane, in the order of the rows, since its elements are not side by side", stores)
	programs := k.Loops[slices.IndexFunc(k.Loops, func(loop emit.Loop) bool { return loop.Plan == l.Plan })].Programs
	for i, level := range levels {
		if programs[i].Lanes > level.Lanes {
			e.line(depth, "%s runs two vectors of rows at once, since with one it would wait for results", level.Name)
		}
		for _, operation := range k.laneByLane[l][i] {
			e.line(depth, "%s runs lane by lane, since %s has no instruction for it", operation, level.Name)
		}
	}
}

func (e *explanation) places(depth int, what string, places []*flow.Place) {
	var said []string
	for _, p := range places {
		if text := fmt.Sprintf("%s at %s", p.Text, position(p.Pos)); !slices.Contains(said, text) {
			said = append(said, text)
			e.line(depth, "%s %s", text, what)
		}
	}
}
