// Package plan decides how each loop of a kernel runs.
//
// The row loop of a nest is its outermost loop whose passes are independent. That
// decides the order of float sums, and so the bits. Which loop of the nest gets the
// lanes is then only a matter of speed.
package plan

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/front"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/vectorise"
)

// Loop is one loop of a kernel, and how it runs.
type Loop struct {
	Site  *ir.Site
	Plan  *ir.Plan        // nil if it runs in Go just as it is written
	Graph *flow.Graph     // nil unless its passes are independent
	Code  *vectorise.Loop // nil if Go runs it
	Ones  []*ir.Var       // Go runs it too unless these are 1
	Why   []string        // Go runs it
	Share float64         // of Go's time that the code is estimated to take
	Inner []*Loop         // the loops in it, if Go runs it

	Masked []*Loop // of the loop over a span, if that has a Plan: see [ir.Masked]

	refusals []*diag.Refusal // why it is no row loop
	capable  bool            // it could have vector code, whether or not that pays
}

// Walk calls visit for each loop, outer ones first.
func Walk(loops []*Loop, visit func(*Loop)) {
	for _, l := range loops {
		visit(l)
		Walk(l.Inner, visit)
	}
}

func some(loops []*Loop, test func(*Loop) bool) (found bool) {
	Walk(loops, func(l *Loop) { found = found || test(l) })
	return found
}

// Options are what a plan is made for.
type Options struct {
	Target vectorise.Target // a typical one, on which costs are estimated
	Always bool             // give a loop vector code even if Go would be faster
}

type planner struct {
	Options
	prog   *load.Program
	kernel *ir.Kernel
}

// Kernel plans the loops of k. A kernel needs one loop whose rows are independent.
// Any other is scalar code around that.
func Kernel(prog *load.Program, k *ir.Kernel, options Options) ([]*Loop, []*diag.Refusal) {
	sites := front.Sites(prog, k)
	if len(sites) == 0 && len(k.TypeErrors) == 0 {
		return nil, []*diag.Refusal{{
			Pos: k.Pos, Reason: "the kernel has no loop outside function literals",
			Remedy: "loop over its slices in a named function, or bind its parameters to components in the directive",
		}}
	}
	p := planner{options, prog, k}
	// A loop of a fixed length beside one over the data only prepares or finishes.
	overData := slices.ContainsFunc(sites, func(s *ir.Site) bool { return s.Passes == 0 })
	var loops []*Loop
	var refusals []*diag.Refusal
	accepted := false
	for _, site := range sites {
		l := p.loop(site, len(sites) == 1, false)
		loops = append(loops, l)
		if site.Stmt == nil && l.Plan != nil {
			l.Masked = p.maskedLoops(l)
		}
		if overData && site.Passes > 0 {
			continue
		}
		accepted = accepted || len(l.refusals) == 0 || some(l.Inner, func(inner *Loop) bool { return inner.capable })
		Walk([]*Loop{l}, func(l *Loop) { refusals = append(refusals, l.refusals...) })
	}
	if accepted && !slices.ContainsFunc(refusals, func(r *diag.Refusal) bool { return r.Mistake }) {
		return loops, nil
	}
	return nil, refusals
}

func (l *Loop) vectorised() bool { return l.Code != nil }

const tooShort = "it is too short for vectors"

// short reports whether a loop is known to end before it has filled the widest vector.
func short(site *ir.Site) bool { return 0 < site.Passes && site.Passes < ir.Partials }

// loop plans a nest. If only, it is the kernel's one outermost loop. InRow says that the row loop is around it.
func (p planner) loop(site *ir.Site, only, inRow bool) *Loop {
	l := &Loop{Site: site}
	if short(site) && !only {
		l.Why = []string{tooShort}
	} else {
		p.analyse(l, only, inRow)
	}
	if p.kernel.Pair != nil {
		return l // lanes in the loop over the neighbours would reorder its sums
	}
	if l.vectorised() && len(l.Code.Gathers)+len(l.Code.Scatters) == 0 && !takesSubSlice(site.Inner) && !short(site) {
		return l
	}
	for _, inner := range site.Inner {
		l.Inner = append(l.Inner, p.loop(inner, false, inRow || l.Graph != nil))
	}
	innerSums := some(l.Inner, func(inner *Loop) bool { return inner.Plan != nil && len(inner.Plan.Sums) > 0 })
	if innerSums && l.Plan != nil {
		dropGuards(l.Plan)
	}
	switch {
	case !l.vectorised():
	case innerSums:
		l.leaveToGo("its lanes go to the loop in it that sums over a sub-slice")
	case short(site) && len(l.Inner) > 0 && (int(site.Passes) < p.Target.Lanes || some(l.Inner, (*Loop).vectorised)):
		l.leaveToGo(tooShort)
	case some(l.Inner, func(inner *Loop) bool { return inner.vectorised() && inner.Share+callShare < l.Share }):
		l.leaveToGo("the loop in it is estimated to gain more from the lanes")
	default:
		l.Inner = nil
	}
	return l
}

func (l *Loop) leaveToGo(why string) {
	l.Code, l.Plan.Vector = nil, nil
	l.because(why)
}

func (l *Loop) because(why string) {
	if !slices.Contains(l.Why, why) {
		l.Why = append(l.Why, why)
	}
}

func takesSubSlice(sites []*ir.Site) bool {
	return slices.ContainsFunc(sites, func(s *ir.Site) bool { return s.SubSlice || takesSubSlice(s.Inner) })
}

// analyse finds out whether a loop's passes are independent, and if so gives it code.
func (p planner) analyse(l *Loop, only, inRow bool) {
	rows, refusals := front.Lower(p.prog, p.kernel, l.Site, true)
	if len(refusals) == 0 {
		rows = p.chooseBuffers(l.Site, rows)
	}
	if len(refusals) == 0 && p.kernel.InPlace {
		refusals = p.checkInPlace(rows)
	}
	if l.refusals = refusals; len(refusals) > 0 {
		for _, r := range refusals {
			l.because(r.Reason)
		}
		return
	}
	options := flow.Options{Matches: func(b *ir.Buffer) bool { return only && p.matches(b) }}
	for _, v := range rows.Inputs {
		if l.Site.Stmt == nil && v.Origin.Hidden == ir.Ranged {
			options.Length = v
		}
	}
	graph, obstacles := flow.Build(rows, options)
	guards := guardSums(rows, graph)
	if len(guards) > 0 {
		graph, obstacles = flow.Build(rows, options)
	}
	for _, o := range obstacles {
		l.because(o.Reason)
		if !o.Pos.IsValid() {
			o.Pos = l.Site.Pos
		}
		if o.Dependence {
			l.refusals = append(l.refusals, &diag.Refusal{Pos: o.Pos, Reason: o.Reason, Remedy: o.Remedy})
		}
	}
	if graph == nil {
		if l.Site.Stmt == nil {
			l.Plan = describe(l.Site, rows) // which says what columns it touches
		}
		return
	}
	l.Graph, l.Plan = graph, describe(l.Site, rows)
	l.Plan.Matched, l.Plan.Guards = graph.Matched, guards
	l.Plan.Sums = sums(graph)
	if len(l.Plan.Sums) > 0 && inRow && !l.Site.SubSlice {
		l.Plan, l.Why = nil, []string{"it is inside the row loop, so its sums keep their order"}
		return
	}
	p.vectorise(l, rows, options)
}

// chooseBuffers returns the loop with a buffer for each slice, if its views of one slice may
// well be apart, and only that lets their accesses run in vectors. Otherwise it returns joined.
func (p planner) chooseBuffers(site *ir.Site, joined *ir.Rows) *ir.Rows {
	isJoined := func(a ir.Aliases) bool { return a.Joined }
	isCertain := func(a ir.Aliases) bool { return a.Certain }
	if !slices.ContainsFunc(joined.Aliases, isJoined) || slices.ContainsFunc(joined.Aliases, isCertain) {
		return joined
	}
	options := flow.Options{Matches: func(*ir.Buffer) bool { return false }}
	if graph, _ := flow.Build(joined, options); graph != nil && len(graph.Serial) == 0 {
		return joined
	}
	apart, refusals := front.Lower(p.prog, p.kernel, site, false)
	if len(refusals) > 0 {
		return joined
	}
	return apart
}

// matches reports whether the wrapper can vouch for the length of a buffer that the row indexes.
func (p planner) matches(b *ir.Buffer) bool {
	if p.kernel.RowForm {
		return b.Origin != nil && (b.Origin.Param != nil || b.Origin.Hidden == ir.Flags)
	}
	return b.Param != nil
}

// describe returns the plan of a loop that Go runs, with all that it touches.
func describe(site *ir.Site, rows *ir.Rows) *ir.Plan {
	plan := &ir.Plan{Site: site, Rows: rows}
	assigned, written := ir.Writes(rows.Body)
	read := map[*ir.Buffer]bool{}
	ir.Walk(rows.Body, func(s ir.Stmt) {
		if load, ok := s.(*ir.Load); ok {
			read[load.From.Buffer] = true
		}
	})
	for _, b := range rows.Buffers {
		if b.Origin != nil && read[b] {
			plan.Reads = append(plan.Reads, b)
		}
		if b.Origin != nil && written[b] {
			plan.Writes = append(plan.Writes, b)
		}
	}
	plan.Assigns = slices.DeleteFunc(slices.Clone(rows.Inputs), func(v *ir.Var) bool { return !assigned[v] })
	return plan
}

// checkInPlace refuses a loop that would notice if two of its slices were the very same.
func (p planner) checkInPlace(rows *ir.Rows) (refusals []*diag.Refusal) {
	var index *ir.Var
	stored := false
	ir.Walk(rows.Body, func(s ir.Stmt) {
		var a *ir.Access
		late := stored
		switch s := s.(type) {
		case *ir.Load:
			a = s.From
		case *ir.Store:
			a, stored = s.To, true
		default:
			return
		}
		x := a.Indices[0].X
		if index == nil {
			index = x.Var
		}
		if late || x.Op != ir.Ref || x.Var != index || x.Var.Origin == nil || len(a.Indices) > 1 {
			refusals = append(refusals, &diag.Refusal{
				Pos: a.Pos, Remedy: "take inplace out of the directive",
				Reason: "a kernel that works in place reads at its row's index, and then writes there once",
			})
		}
	})
	return refusals
}
