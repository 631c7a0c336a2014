package ssa

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Timing is a rough model of a processor, for [Pipeline].
type Timing struct {
	Latency   func(v *Value) int // cycles until the result can be used
	Divider   func(v *Value) int // cycles for which v keeps others of its kind waiting
	PerCycle  int                // instructions that start in a cycle
	Window    int                // instructions among which it finds work by itself
	Registers int                // vectors that may be live at once, beside those the loop never changes
}

const (
	maxStages    = 6
	stageCycles  = 40  // the longest chain within a stage, if there are stages enough
	maxPipelined = 600 // values in a body; filling the pipeline repeats them
)

// Pipeline overlaps the passes of each innermost loop whose body is a long chain of
// dependent operations. Such a chain fills the processor's scheduler with waiting
// instructions, and leaves its units idle. So the chain is cut into stages, and
// one pass runs each stage for a different value of the counter: the first stage
// furthest ahead. No result changes.
func Pipeline(f *Func, t Timing) {
	past := false // the first row loop
	replaceLoops(f, func(b *Builder, v *Value) bool {
		if v.Region.Rows && past {
			return false
		}
		past = past || v.Region.Rows
		loop, ok := asCounted(f, v)
		// A Gather must stay behind the Check of its indices.
		if !ok || len(loop.Body) > maxPipelined || slices.ContainsFunc(loop.Body, func(v *Value) bool { return v.Region != nil || v.Op == Gather || v.Op == Fetch }) {
			return false
		}
		p := &pipeline{counted: loop, Timing: t}
		chain, busy := p.measure()
		if chain <= stageCycles || chain*len(loop.Body) <= busy*t.Window {
			return false
		}
		for i, cycles := range []int{stageCycles, stageCycles, chain/4 + 8, chain/3 + 8, chain/2 + 8} {
			p.isolate = i == 0 && slices.ContainsFunc(loop.Body, func(v *Value) bool { return t.Divider(v) > 0 })
			stages := p.cut(cycles)
			if 1 < stages && stages <= maxStages && pressure(p.build(NewBuilder(&Func{values: f.values, MasksAreVectors: f.MasksAreVectors}))) <= t.Registers {
				p.replace(b)
				return true
			}
		}
		return false
	})
}

type pipeline struct {
	counted
	Timing
	early map[*Value]bool // depends on no variable but those that count, so it can run ahead
	ahead map[*Value]int  // by how many passes it does

	// A quotient or a root shares no stage with its operands or its users, so that
	// the divider never waits.
	isolate bool
}

// measure returns the longest chain that can run ahead, and the least time that a pass takes.
func (p *pipeline) measure() (chain, busy int) {
	p.early = map[*Value]bool{}
	for phi := range p.steps {
		p.early[phi] = true
	}
	ready := map[*Value]int{}
	for i, v := range p.Body {
		p.early[v] = v.HasResult() && (!v.Op.Accesses() || p.mayLoadAhead(i))
		for _, a := range v.Args {
			p.early[v] = p.early[v] && (p.early[a] || !p.inside[a]) && (a.Class() == Scalar || v.Class() != Scalar)
			ready[v] = max(ready[v], ready[a])
		}
		if ready[v] += p.Latency(v); p.early[v] {
			chain = max(chain, ready[v])
		}
		busy += p.Divider(v)
	}
	return chain, max(busy, len(p.Body)/p.PerCycle)
}

// cut puts each value in the last stage that it can be in, and returns the number
// of stages.
func (p *pipeline) cut(cycles int) (stages int) {
	p.ahead = map[*Value]int{}
	height := map[*Value]int{} // cycles from its start to the end of its stage
	for _, v := range slices.Backward(p.Body) {
		slow := p.isolate && p.Divider(v) > 0
		if !p.early[v] {
			p.ahead[v] = 0
		} else if height[v] > 0 && !p.again(v, 0) && (slow || height[v]+p.Latency(v) > cycles) {
			p.ahead[v], height[v] = p.ahead[v]+1, 0
		}
		if height[v] += p.Latency(v); slow {
			height[v] = cycles
		}
		for _, a := range v.Args {
			if p.ahead[v] > p.ahead[a] {
				p.ahead[a], height[a] = p.ahead[v], height[v]
			} else if p.ahead[v] == p.ahead[a] {
				height[a] = max(height[a], height[v])
			}
		}
		stages = max(stages, p.ahead[v]+1)
	}
	return stages
}

// again reports whether a later stage should compute v again, and not keep it in
// a register for this many passes.
func (p *pipeline) again(v *Value, passes int) bool {
	fetched := func(v *Value) bool { return !p.inside[v] || v.Class() == Scalar || v.Op == Load || v.Op == Broadcast }
	return fetched(v) || passes > 1 && v.Op != Div && v.Op != Sqrt && !slices.ContainsFunc(v.Args, func(a *Value) bool { return !fetched(a) })
}

// replace appends the pipelined loop. What follows it goes on reading the old Phis.
func (p *pipeline) replace(b *Builder) {
	// Filling the pipeline reads memory, which only a loop that runs may do.
	var inner *Region
	b.Region(When, &Region{Phis: p.Phis, Cond: p.Cond}, func() { inner = p.build(b) })
	for i, phi := range p.Phis {
		phi.Args[1] = inner.Phis[i]
	}
}

// A stage is a value of the old body, some passes ahead.
type stage struct {
	v     *Value
	ahead int
}

// build appends the code that fills the pipeline, and then the new loop. That
// starts with a copy of each old Phi, whose first value is the old one.
func (p *pipeline) build(b *Builder) *Region {
	r := &Region{Rows: p.Rows, Brief: p.Brief}
	made := map[stage]*Value{}
	filling := map[stage]*Value{}
	for _, phi := range p.Phis {
		made[stage{phi, 0}], filling[stage{phi, 0}] = b.NewPhi(phi), phi
		r.Phis = append(r.Phis, made[stage{phi, 0}])
	}
	r.Cond = []*Value{made[stage{p.counter, 0}], p.end}
	last := p.last(b)

	// at returns v for the given pass. Near the end the counter stays at its last
	// value, so nothing else is read; what is computed from then on is never used.
	var at func(known map[stage]*Value, s stage) *Value
	at = func(known map[stage]*Value, s stage) *Value {
		switch v := s.v; {
		case !p.inside[v]:
			return v
		case known[s] != nil:
		case v == p.counter:
			known[s] = b.Do(SMin, b.Imm(SAddImm, ir.None, int64(s.ahead)*p.step, known[stage{v, 0}]), last)
		case v.Op == Phi:
			distance := b.Do(SSub, at(known, stage{p.counter, s.ahead}), known[stage{p.counter, 0}])
			known[s] = b.Do(SAdd, known[stage{v, 0}], b.Do(SMul, distance, b.Int(p.steps[v]/p.step)))
		default:
			var args []*Value
			for _, a := range v.Args {
				args = append(args, at(known, stage{a, s.ahead}))
			}
			known[s] = b.like(v, args)
		}
		return known[s]
	}

	// A value that a later stage reads waits in one variable for each pass between.
	var waiting []stage
	wait := func(v *Value, until int) {
		if !p.inside[v] || v.Op == Phi || p.again(v, p.ahead[v]-until) {
			return
		}
		for s := (stage{v, until}); s.ahead < p.ahead[v] && made[s] == nil; s.ahead++ {
			made[s], waiting = b.NewPhi(at(filling, s)), append(waiting, s)
			r.Phis = append(r.Phis, made[s])
		}
	}
	for _, v := range p.Body {
		for _, a := range v.Args {
			wait(a, p.ahead[v])
		}
	}
	for _, phi := range p.Phis {
		wait(phi.Args[1], 0)
	}

	// A stage reads what an earlier one left before that one runs again, which saves
	// moves. But the divider's work is started first.
	order := slices.Clone(p.Body)
	rank := func(v *Value) int {
		if p.isolate && p.ahead[v] == 0 {
			return maxStages
		}
		return p.ahead[v]
	}
	slices.SortStableFunc(order, func(a, b *Value) int { return cmp.Compare(rank(a), rank(b)) })
	b.Region(Loop, r, func() {
		for _, v := range order {
			if v.Op.Stores() { // a load that waits for its first use can wait no longer
				for _, load := range p.Body {
					if p.early[load] && p.f.conflict(load, v) {
						at(made, stage{load, 0})
					}
				}
			}
			if !p.early[v] || !p.again(v, 0) {
				at(made, stage{v, p.ahead[v]})
			}
		}
		for i, phi := range p.Phis {
			r.Phis[i].Args[1] = at(made, stage{phi.Args[1], 0})
		}
		for _, s := range waiting {
			made[s].Args[1] = at(made, stage{s.v, s.ahead + 1})
		}
	})
	return r
}

// pressure returns the most vectors of a region that are live at once.
func pressure(r *Region) (most int) {
	own, live := map[*Value]bool{}, map[*Value]bool{}
	for _, v := range slices.Concat(r.Phis, r.Body) {
		own[v] = v.Class() != Scalar
	}
	read := func(values []*Value) {
		for _, v := range values {
			if own[v] {
				live[v] = true
			}
		}
		most = max(most, len(live))
	}
	for _, phi := range r.Phis {
		read(phi.Args[1:])
	}
	for _, v := range slices.Backward(r.Body) {
		delete(live, v)
		read(v.Args)
	}
	return most
}
