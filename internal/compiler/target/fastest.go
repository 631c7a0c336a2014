package target

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// worthDoubling is the most time that a row may take with two vectors in flight, as a part
// of that with one. Wider groups waste more where their lanes part ways, and on short spans.
const worthDoubling = 0.9

// Fastest is like [Level.Compile] for the function that build returns for some number of
// lanes. If the loop would mostly wait for results or jump, and mostLanes allow it, each pass takes two vectors of rows.
// If they allow any number, a nest may be interchanged instead. The lightest loops run two groups in turn.
func (l *Level) Fastest(build func(lanes int) (*ssa.Func, error), mostLanes int) (program *regalloc.Program, laneByLane []string, err error) {
	f, err := build(l.Lanes)
	if err != nil {
		return nil, nil, err
	}
	f.Lanes = l.Lanes
	for _, tidy := range []func(*ssa.Func){ssa.DropDead, ssa.Share, ssa.DropDead, ssa.Hoist} {
		tidy(f)
	}
	if mostLanes == math.MaxInt && ssa.Interchange(f) || l.Timing != nil && ssa.Twice(f) {
		return l.Compile(f)
	}
	program, laneByLane, err = l.Compile(f)
	if err != nil || l.Timing == nil || 2*l.Lanes > mostLanes {
		return program, laneByLane, err
	}
	one := estimateRows(program, l.Timing)
	if one.busy >= worthDoubling*one.cycles && !one.jumpy {
		return program, laneByLane, nil
	}
	if f, err = build(2 * l.Lanes); err != nil {
		return nil, nil, err
	}
	// These two look for masks that halving takes apart.
	ssa.MergeChecks(f)
	if ssa.SkipBlends(f); !ssa.Halve(f) {
		return program, laneByLane, nil
	}
	doubled, _, err := l.Compile(f)
	if err != nil {
		return nil, nil, err
	}
	doubled.Lanes *= 2
	two := estimateRows(doubled, l.Timing)
	if two.cycles/2 < worthDoubling*one.cycles || one.jumpy && two.cycles/2 <= one.cycles {
		program = doubled
	}
	return program, laneByLane, nil
}
